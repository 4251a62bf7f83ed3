#include "select/stack/stack.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/moments.hpp"
#include "core/state.hpp"
#include "select/stack/crossed_trees.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// Takes from the blend whatever a fit adds by lying more than a spread from the fits' weighted
/// median. A fit can go astray in one real gap in a way that no held-out gap showed.
void ignore_strays(const Evidence& evidence, const BlendWeights& blend,
                   std::span<const Index> kinds, Estimates& estimates) {
  std::vector<std::pair<float, float>> fits(blend.members);
  for (std::size_t k = 0; fits.size() > 1 && k < estimates.values.size(); ++k) {
    float half = 0;
    float least = HUGE_VALF;
    float most = -HUGE_VALF;
    for (std::size_t m = 0; m < fits.size(); ++m) {
      const double weight = blend.weights[kinds[k] * fits.size() + m];
      fits[m] = {evidence.predictions[m][k], static_cast<float>(weight)};
      half += fits[m].second / 2;
      least = weight > 0 ? std::min(least, fits[m].first) : least;
      most = weight > 0 ? std::max(most, fits[m].first) : most;
    }
    if (!(most - least > estimates.spreads[k])) continue;
    std::ranges::sort(fits);
    std::size_t middle = 0;
    while (middle + 1 < fits.size() && (half -= fits[middle].second) > 0) ++middle;
    const float median = fits[middle].first;
    const float reach = estimates.spreads[k];
    for (const auto& [value, weight] : fits) {
      estimates.values[k] += weight * (std::clamp(value, median - reach, median + reach) - value);
    }
  }
}

/// What each cell's squared error is divided by in the blend: its spread, but not so little that
/// quiet cells, such as nights, would decide. Where a few large amounts still would, theirs is
/// nearer the spread's square.
std::vector<float> blend_divisors(const StackProblem& problem, const Estimates& blend) {
  constexpr double kEnoughGaps = 100;
  constexpr double kQuiet = 0.15;
  const auto& quantities = problem.held.quantities;
  const auto usual = mean_by_kind(blend.spreads, quantities, {1, problem.units.quantities()});
  std::vector<float> divisors = blend.spreads;
  for (std::size_t k = 0; k < divisors.size(); ++k)
    divisors[k] = std::max(divisors[k], static_cast<float>(kQuiet * usual[quantities[k]]));
  std::vector<float> errors(divisors.size());
  for (int round = 0; round < 2; ++round) {
    for (std::size_t k = 0; k < errors.size(); ++k)
      errors[k] = (blend.values[k] - problem.truth[k]) / std::sqrt(divisors[k]);
    if (effective_gaps(errors, problem.gaps) >= kEnoughGaps) break;
    for (std::size_t k = 0; k < errors.size(); ++k) {
      const auto size = static_cast<float>(blend.spreads[k] / usual[quantities[k]]);
      if (size > 1 && problem.units.support(quantities[k]) == Units::Support::amount)
        divisors[k] *= std::sqrt(size);
    }
  }
  return divisors;
}

/// For each parent, a spread that few of its held-out cells were under. A fit to all cells may be
/// far surer than its folds were, while the others in the blend err as before.
std::vector<double> least_by_parent(std::span<const float> spreads, std::span<const Index> kinds,
                                    CellKinds scheme) {
  constexpr double kFew = 0.02;
  std::vector<std::vector<double>> own(scheme.parents);
  for (std::size_t k = 0; k < spreads.size(); ++k)
    own[kinds[k] / scheme.siblings].push_back(spreads[k]);
  std::vector<double> least;
  for (auto& each : own) least.push_back(each.empty() ? 0 : quantile_of(each, kFew));
  return least;
}

/// How much more doubt is left of forecasts than of other gaps, since a fold has only one end.
double doubt_of_forecasts(const StackProblem& problem, std::span<const float> sizes) {
  constexpr double kMost = 1.5;
  std::vector<float> scores;
  std::vector<float> own;
  std::vector<std::size_t> gaps;
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    scores.push_back(std::clamp(sizes[k], 0.3F, 3.0F));
    if (problem.held.clues.kinds[k] != kBeyondTheEnd) continue;
    own.push_back(scores[k]);
    gaps.push_back(problem.gaps[k]);
  }
  if (own.empty()) return 1;
  return std::clamp(small_sample_widening(own, gaps) / small_sample_widening(scores, problem.gaps),
                    1.0, kMost);
}

}  // namespace

CellKinds StackProblem::scheme() const {
  constexpr std::size_t kMostParents = 256;
  constexpr std::size_t kMostParentsWithSiblings = 64;
  const std::size_t parents = units.quantities() <= kMostParents ? units.quantities() : 1;
  const bool varied = !held.clues.kinds.empty() && std::ranges::max(held.clues.kinds) > 0;
  return {parents, varied && parents <= kMostParentsWithSiblings ? kGapKinds : 1};
}

std::vector<Index> kinds_of(const Evidence& evidence, const Units& units, CellKinds scheme) {
  std::vector<Index> kinds(evidence.size());
  for (std::size_t k = 0; k < kinds.size(); ++k) {
    const std::size_t parent = scheme.parents > 1 ? units.variable(evidence.quantities[k]) : 0;
    kinds[k] =
        static_cast<Index>(parent * scheme.siblings +
                           std::min<std::size_t>(evidence.clues.kinds[k], scheme.siblings - 1));
  }
  return kinds;
}

/// The facts, the fits' spreads, the blend, and `derive` of how far each fit and each level lies
/// from the blend.
template <class Derive>
Features Stack::features_around(const Evidence& evidence, const std::vector<float>& blend,
                                Derive derive) const {
  Features features = evidence.clues.facts;
  for (std::size_t m = 0; m < members(); ++m) {
    if (with_spreads_[m] != 0) features.emplace_back(evidence.spreads[m]).resize(blend.size());
  }
  features.push_back(blend);
  for (const Features* group : {&evidence.predictions, &evidence.clues.levels}) {
    for (const auto& values : *group) {
      auto& column = features.emplace_back(blend.size());
      for (std::size_t k = 0; k < blend.size(); ++k) column[k] = derive(values[k] - blend[k], k);
    }
  }
  return features;
}

Features Stack::spread_features(const Evidence& evidence, const std::vector<float>& blend) const {
  Features features =
      features_around(evidence, blend, [](float offset, std::size_t) { return std::abs(offset); });
  auto& discord = features.emplace_back(blend.size(), 0.0F);
  for (const auto& values : evidence.predictions) {
    for (std::size_t k = 0; k < blend.size(); ++k) discord[k] += std::abs(values[k] - blend[k]);
  }
  return features;
}

Features Stack::correction_features(const Evidence& evidence, const Estimates& blend) const {
  Features features = features_around(evidence, blend.values, [&](float offset, std::size_t k) {
    return offset / blend.spreads[k];
  });
  features.push_back(blend.spreads);
  return features;
}

Stack::Stack(const StackProblem& problem, Freedom freedom, Estimates& cross_fitted) {
  const auto& [held, units, truth, gaps] = problem;
  if (freedom == Freedom::blend) certainties_ = Certainties(held, units, truth);
  if (certainties_.empty()) {
    learn(problem, freedom, cross_fitted);
    return;
  }
  learn({certainties_.withheld(held), units, truth, gaps}, freedom, cross_fitted);
  certainties_.settle(held, cross_fitted);
}

void Stack::learn(const StackProblem& problem, Freedom freedom, Estimates& cross_fitted) {
  constexpr std::size_t kLeastToCorrect = 2000;
  constexpr double kLeastGapsToCorrect = 40;
  scheme_ = problem.scheme();
  last_factors_.assign(scheme_.count(), 1);
  const Evidence& held = problem.held;
  const auto kinds = kinds_of(held, problem.units, scheme_);
  for (const auto& spreads : held.spreads) with_spreads_.push_back(spreads.empty() ? 0 : 1);
  clues_ = {static_cast<Index>(held.clues.facts.size()),
            static_cast<Index>(held.clues.levels.size())};
  const auto blend_by = [&](std::span<const float> spreads) {
    Blend blend =
        fit_blend({held.predictions, problem.truth, kinds, scheme_, problem.gaps}, spreads);
    weights_ = std::move(blend.weights);
    cross_fitted.values = std::move(blend.cross_fitted);
  };
  if (freedom == Freedom::blend) {
    blend_by({});
  } else {
    const std::size_t members = held.predictions.size();
    weights_ = {members,
                std::vector<double>(scheme_.count() * members, freedom == Freedom::none ? 1 : 0)};
    cross_fitted.values = weights_.apply(held.predictions, kinds);
  }
  fit_spread(problem, kinds, cross_fitted);
  if (freedom != Freedom::blend) return;
  blend_by(blend_divisors(problem, cross_fitted));
  ignore_strays(held, weights_, kinds, cross_fitted);
  if (held.size() >= kLeastToCorrect &&
      static_cast<double>(std::ranges::max(problem.gaps)) >= kLeastGapsToCorrect) {
    fit_correction(problem, kinds, cross_fitted);
  }
  floors_ = Floors(held, problem.units, problem.truth, cross_fitted.values);
  floors_.rest(held, problem.units, cross_fitted.values);
}

void Stack::fit_spread(const StackProblem& problem, std::span<const Index> kinds,
                       Estimates& cross_fitted) {
  constexpr std::size_t kLeastForTrees = 200;
  const auto& [held, units, truth, gaps] = problem;
  std::vector<float> sizes(truth.size());
  for (std::size_t k = 0; k < sizes.size(); ++k)
    sizes[k] = std::abs(truth[k] - cross_fitted.values[k]);
  law_ = SpreadLaw(held, units, cross_fitted.values, sizes, gaps, weights_.shares(kinds));
  std::vector<float>& spreads = cross_fitted.spreads =
      law_.factors(held, units, cross_fitted.values);
  for (std::size_t k = 0; k < sizes.size(); ++k) sizes[k] /= spreads[k];
  kind_spreads_ = mean_by_kind(sizes, kinds, scheme_);
  for (std::size_t k = 0; k < sizes.size(); ++k)
    sizes[k] /= static_cast<float>(kind_spreads_[kinds[k]]);

  const double independent = effective_gaps(sizes, gaps);
  if (sizes.size() >= kLeastForTrees && independent >= 15) {
    const bool many = sizes.size() >= 25 * kLeastForTrees;
    const CrossedTrees trees(spread_features(held, cross_fitted.values), sizes,
                             std::vector<float>(sizes.size(), 1), gaps,
                             {.loss = TreeOptions::Loss::gamma,
                              .trees = many ? 30 : 16,
                              .depth = many ? 3 : 2,
                              .rate = many ? 0.2 : 0.15,
                              .ridge = 40});
    double gain = 0;
    for (std::size_t k = 0; k < sizes.size(); ++k)
      gain += sizes[k] - (sizes[k] * std::exp(-trees.sums[k]) + trees.sums[k]);
    if (gain > 0) spread_ = trees.averaged(1);
    for (std::size_t k = 0; gain > 0 && k < sizes.size(); ++k) {
      spreads[k] *= std::exp(trees.sums[k]);
      sizes[k] *= std::exp(-trees.sums[k]);
    }
  }
  // From the mean size of an error to its root mean square, which is larger where the tails are
  // heavy.
  constexpr double kNormalRatio = 1.25;
  constexpr double kLentCells = 5;
  struct Squares {
    double errors = 0, spreads = 0, cells = 0;
  };
  std::vector<Squares> squares(scheme_.parents);
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    const double spread = spreads[k] * kind_spreads_[kinds[k]];
    Squares& own = squares[kinds[k] / scheme_.siblings];
    own = {own.errors + std::pow(sizes[k] * spread, 2), own.spreads + spread * spread,
           own.cells + 1};
  }
  for (std::size_t kind = 0; kind < kind_spreads_.size(); ++kind) {
    const Squares& own = squares[kind / scheme_.siblings];
    const double sum = own.spreads > 0 ? own.cells * own.errors / own.spreads : 0;
    kind_spreads_[kind] *=
        std::sqrt((sum + kLentCells * kNormalRatio * kNormalRatio) / (own.cells + kLentCells));
  }
  for (std::size_t k = 0; k < sizes.size(); ++k)
    spreads[k] *= static_cast<float>(kind_spreads_[kinds[k]]);

  least_spreads_ = least_by_parent(spreads, kinds, scheme_);
  const double doubt = scheme_.siblings > kBeyondTheEnd ? doubt_of_forecasts(problem, sizes) : 1;
  for (std::size_t p = 0; doubt > 1 && p < scheme_.parents; ++p)
    last_factors_[p * scheme_.siblings + kBeyondTheEnd] = doubt;

  std::vector<bool> judged(units.quantities(), scheme_.parents == 1);
  for (const Index q : held.quantities) judged[q] = true;
  for (Index q = 0; q < judged.size(); ++q) {
    if (!judged[q]) unjudged_.push_back(q);
  }
}

void Stack::fit_correction(const StackProblem& problem, std::span<const Index> kinds,
                           Estimates& cross_fitted) {
  constexpr float kWildest = 6;
  constexpr double kWorthwhile = 0.003;
  const auto& [held, units, truth, gaps] = problem;
  auto& [values, spreads] = cross_fitted;
  std::vector<float> misses(truth.size());
  for (std::size_t k = 0; k < misses.size(); ++k) {
    misses[k] = std::clamp((truth[k] - values[k]) / spreads[k], -kWildest, kWildest);
  }
  // The same loss as the blend's, since the misses are in spreads.
  const CrossedTrees trees(correction_features(held, cross_fitted), misses, spreads, gaps,
                           {.trees = 48, .depth = 4, .rate = 0.14, .features = 0.35, .ridge = 100});
  double along = 0;
  double size = 0;
  double squares = 0;
  for (std::size_t k = 0; k < misses.size(); ++k) {
    const double miss = (truth[k] - values[k]) / spreads[k];
    along += spreads[k] * miss * trees.sums[k];
    size += spreads[k] * std::pow(trees.sums[k], 2);
    squares += spreads[k] * miss * miss;
  }
  const double scale = size > 0 ? std::clamp(along / size, 0.0, 1.0) : 0;
  if (!(scale * (2 * along - scale * size) > kWorthwhile * squares)) return;
  correction_ = trees.averaged(scale);
  std::vector<double> errors(scheme_.parents, 1e-300);
  std::vector<double> stated = errors;
  for (std::size_t k = 0; k < misses.size(); ++k) {
    values[k] += static_cast<float>(scale) * trees.sums[k] * spreads[k];
    errors[kinds[k] / scheme_.siblings] += std::pow(truth[k] - values[k], 2);
    stated[kinds[k] / scheme_.siblings] += std::pow(spreads[k], 2);
  }
  const auto left = [&](std::size_t kind) {
    const std::size_t parent = kind / scheme_.siblings;
    return std::sqrt(std::clamp(errors[parent] / stated[parent], 0.25, 1.0));
  };
  for (std::size_t kind = 0; kind < scheme_.count(); ++kind) last_factors_[kind] *= left(kind);
  for (std::size_t k = 0; k < misses.size(); ++k) spreads[k] *= static_cast<float>(left(kinds[k]));
}

Estimates Stack::apply(const Evidence& evidence, const Units& units) const {
  if (evidence.clues.facts.size() != clues_[0] || evidence.clues.levels.size() != clues_[1]) {
    throw InputError("the data's axes are not of the kind that the model was fitted to");
  }
  const auto kinds = kinds_of(evidence, units, scheme_);
  Estimates result{weights_.apply(evidence.predictions, kinds), {}};
  result.spreads = law_.factors(evidence, units, result.values);
  const auto logs = spread_.empty() ? std::vector<float>(kinds.size(), 0)
                                    : spread_.sum(spread_features(evidence, result.values));
  for (std::size_t k = 0; k < logs.size(); ++k) {
    result.spreads[k] *= static_cast<float>(kind_spreads_[kinds[k]]) * std::exp(logs[k]);
    const auto least = static_cast<float>(least_spreads_[kinds[k] / scheme_.siblings]);
    result.spreads[k] = std::max(result.spreads[k], least);
    if (std::ranges::binary_search(unjudged_, evidence.quantities[k]))
      result.spreads[k] = std::max(result.spreads[k], 1.0F);
  }
  ignore_strays(evidence, weights_, kinds, result);
  if (!correction_.empty()) {
    const auto shifts = correction_.sum(correction_features(evidence, result));
    for (std::size_t k = 0; k < shifts.size(); ++k)
      result.values[k] += shifts[k] * result.spreads[k];
  }
  for (std::size_t k = 0; k < kinds.size(); ++k)
    result.spreads[k] *= static_cast<float>(last_factors_[kinds[k]]);
  floors_.rest(evidence, units, result.values);
  certainties_.settle(evidence, result);
  return result;
}

std::vector<double> Stack::shares(const Evidence& evidence, const Units& units) const {
  const auto kinds = kinds_of(evidence, units, scheme_);
  const auto sources = certainties_.sources(evidence);
  std::vector<Index> open;
  for (std::size_t k = 0; k < kinds.size(); ++k) {
    if (sources[k] == kUnseen) open.push_back(kinds[k]);
  }
  std::vector<double> shares = weights_.shares(open);
  for (std::size_t m = 0; m < members(); ++m) {
    const auto settled = static_cast<double>(std::ranges::count(sources, m));
    shares[m] = (shares[m] * static_cast<double>(open.size()) + settled) /
                static_cast<double>(kinds.size());
  }
  return shares;
}

ModelState Stack::state() const {
  ModelState state{
      .kind = "stack",
      .shape = {1},
      .arrays = {{"weights", weights_.weights},
                 {"spreads", kind_spreads_},
                 {"least", least_spreads_},
                 {"last_factors", last_factors_}},
      .indices = {{"kinds",
                   {static_cast<Index>(scheme_.parents), static_cast<Index>(scheme_.siblings)}},
                  {"with_spreads", with_spreads_},
                  {"clues", clues_},
                  {"unjudged", unjudged_}},
      .parts = {spread_.state(), correction_.state()}};
  law_.save(state);
  floors_.save(state);
  certainties_.save(state);
  return state;
}

Stack::Stack(const ModelState& state, const Clues& like, const Units& units)
    : scheme_{state.index("kinds", 2)[0], state.index("kinds", 2)[1]},
      with_spreads_(state.index("with_spreads")),
      kind_spreads_(state.array("spreads", scheme_.count()).copy<double>()),
      least_spreads_(state.array("least", scheme_.parents).copy<double>()),
      law_(state, with_spreads_.size()),
      floors_(state, with_spreads_.size(), units),
      certainties_(state, with_spreads_.size()),
      unjudged_(state.index("unjudged")),
      last_factors_(state.array("last_factors", scheme_.count()).copy<double>()) {
  weights_ = {with_spreads_.size(),
              state.array("weights", scheme_.count() * with_spreads_.size()).copy<double>()};
  require_whole(
      scheme_.siblings > 0 && (scheme_.parents == 1 || scheme_.parents == units.quantities()),
      "stack");
  clues_ = {static_cast<Index>(like.facts.size()), static_cast<Index>(like.levels.size())};
  Evidence none;
  none.clues = like;
  none.predictions = none.spreads = Features(members());
  spread_ = Trees(state.part(0), spread_features(none, {}).size());
  correction_ = Trees(state.part(1), correction_features(none, {}).size());
}

}  // namespace tenfill
