#include "select/stack/stack.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"

namespace tenfill {
namespace {

/// The facts, the blend, and `derive` of how far each fit and each level lies from the blend.
template <class Derive>
Features features_around(const Evidence& evidence, const std::vector<float>& blend, Derive derive) {
  Features features = evidence.clues.facts;
  features.push_back(blend);
  for (const Features* group : {&evidence.predictions, &evidence.clues.levels}) {
    for (const auto& values : *group) {
      auto& column = features.emplace_back(blend.size());
      for (std::size_t k = 0; k < blend.size(); ++k) column[k] = derive(values[k] - blend[k], k);
    }
  }
  return features;
}

Features spread_features(const Evidence& evidence, const std::vector<float>& blend) {
  Features features =
      features_around(evidence, blend, [](float offset, std::size_t) { return std::abs(offset); });
  auto& discord = features.emplace_back(blend.size(), 0.0F);
  for (const auto& values : evidence.predictions) {
    for (std::size_t k = 0; k < blend.size(); ++k) discord[k] += std::abs(values[k] - blend[k]);
  }
  return features;
}

Features correction_features(const Evidence& evidence, const Estimates& blend) {
  Features features = features_around(evidence, blend.values, [&](float offset, std::size_t k) {
    return offset / blend.spreads[k];
  });
  features.push_back(blend.spreads);
  return features;
}

/// Takes from the blend whatever a fit adds by lying more than a spread from the fits' weighted
/// median. A fit can go astray in one real gap in a way that no held-out gap showed.
void ignore_strays(const Evidence& evidence, const BlendWeights& blend, Estimates& estimates) {
  std::vector<std::pair<float, float>> fits(blend.members);
  for (std::size_t k = 0; fits.size() > 1 && k < estimates.values.size(); ++k) {
    float half = 0;
    for (std::size_t m = 0; m < fits.size(); ++m) {
      const double weight = blend.weights[evidence.clues.kinds[k] * fits.size() + m];
      fits[m] = {evidence.predictions[m][k], static_cast<float>(weight)};
      half += fits[m].second / 2;
    }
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

/// Trees for each half of the gaps, and for each cell the sum of the other half's.
struct CrossedTrees {
  CrossedTrees(const Features& features, std::span<const float> target,
               std::span<const float> weights, std::span<const std::size_t> gaps,
               const TreeOptions& options)
      : sums(target.size()) {
    run_tasks(2, [&](std::size_t half) {
      std::vector<float> own(weights.begin(), weights.end());
      for (std::size_t k = 0; k < own.size(); ++k) own[k] *= gaps[k] % 2 == half ? 1.0F : 0.0F;
      halves[half] = Trees(features, target, own, options);
      const auto all = halves[half].sum(features);
      for (std::size_t k = 0; k < own.size(); ++k) {
        if (gaps[k] % 2 != half) sums[k] = all[k];
      }
    });
  }

  [[nodiscard]] Trees averaged(double scale) const {
    Trees both;
    for (const Trees& half : halves) both.add(half, scale / 2);
    return both;
  }

  Trees halves[2];
  std::vector<float> sums;
};

}  // namespace

void Evidence::append(const Evidence& more) {
  append_rows(predictions, more.predictions);
  clues.append(more.clues);
}

Stack::Stack(const Evidence& held, std::span<const float> truth, std::span<const std::size_t> gaps,
             std::size_t kinds, Freedom freedom, Estimates& cross_fitted) {
  constexpr std::size_t kLeastToCorrect = 2000;
  const auto blend_by = [&](std::span<const float> spreads) {
    Blend blend = fit_blend({held.predictions, truth, held.clues.kinds, kinds, gaps}, spreads);
    weights_ = std::move(blend.weights);
    cross_fitted.values = std::move(blend.cross_fitted);
  };
  const bool blends = freedom == Freedom::blend || freedom == Freedom::correct;
  if (blends) {
    blend_by({});
  } else {
    const std::size_t members = held.predictions.size();
    weights_ = {members, std::vector<double>(kinds * members, freedom == Freedom::none ? 1 : 0)};
    cross_fitted.values = weights_.apply(held.predictions, held.clues.kinds);
  }
  kind_spreads_.resize(kinds);
  fit_spread(held, truth, gaps, cross_fitted);
  if (blends) blend_by(cross_fitted.spreads);
  ignore_strays(held, weights_, cross_fitted);
  if (freedom == Freedom::correct && truth.size() >= kLeastToCorrect) {
    fit_correction(held, truth, gaps, cross_fitted);
  }
}

std::vector<float> Stack::spreads_from(std::vector<float> logs,
                                       std::span<const Index> kinds) const {
  for (std::size_t k = 0; k < logs.size(); ++k) {
    logs[k] = static_cast<float>(kind_spreads_[kinds[k]]) * std::exp(logs[k]);
  }
  return logs;
}

void Stack::fit_spread(const Evidence& held, std::span<const float> truth,
                       std::span<const std::size_t> gaps, Estimates& cross_fitted) {
  constexpr std::size_t kLeastForTrees = 200;
  const auto& kinds = held.clues.kinds;
  std::vector<float> sizes(truth.size());
  for (std::size_t k = 0; k < sizes.size(); ++k)
    sizes[k] = std::abs(truth[k] - cross_fitted.values[k]);
  kind_spreads_ = mean_by_kind(sizes, kinds, kind_spreads_.size());
  for (std::size_t k = 0; k < sizes.size(); ++k)
    sizes[k] /= static_cast<float>(kind_spreads_[kinds[k]]);

  std::vector<float> logs(sizes.size(), 0);
  if (sizes.size() >= kLeastForTrees) {
    const bool many = sizes.size() >= 25 * kLeastForTrees;
    const CrossedTrees trees(spread_features(held, cross_fitted.values), sizes,
                             std::vector<float>(sizes.size(), 1), gaps,
                             {.loss = TreeOptions::Loss::gamma,
                              .trees = many ? 40 : 16,
                              .depth = many ? 3 : 2,
                              .rate = many ? 0.2 : 0.15,
                              .ridge = 40});
    double gain = 0;
    for (std::size_t k = 0; k < sizes.size(); ++k) {
      gain += sizes[k] - (sizes[k] * std::exp(-trees.sums[k]) + trees.sums[k]);
    }
    if (gain > 0) {
      spread_ = trees.averaged(1);
      logs = trees.sums;
    }
  }
  // From the mean size of an error to its root mean square.
  double squares = 0;
  for (std::size_t k = 0; k < sizes.size(); ++k)
    squares += std::pow(sizes[k] * std::exp(-logs[k]), 2);
  const double ratio = std::max(std::sqrt(squares / static_cast<double>(sizes.size())), 1.0);
  for (double& spread : kind_spreads_) spread *= ratio;
  cross_fitted.spreads = spreads_from(std::move(logs), kinds);
}

void Stack::fit_correction(const Evidence& held, std::span<const float> truth,
                           std::span<const std::size_t> gaps, Estimates& cross_fitted) {
  constexpr float kWildest = 6;
  constexpr double kWorthwhile = 0.003;
  auto& [values, spreads] = cross_fitted;
  std::vector<float> misses(truth.size());
  for (std::size_t k = 0; k < misses.size(); ++k) {
    misses[k] = std::clamp((truth[k] - values[k]) / spreads[k], -kWildest, kWildest);
  }
  // The same loss as the blend's, since the misses are in spreads.
  const CrossedTrees trees(correction_features(held, cross_fitted), misses, spreads, gaps,
                           {.trees = 70, .depth = 4, .rate = 0.1, .features = 0.35, .ridge = 100});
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
  for (std::size_t k = 0; k < misses.size(); ++k) {
    values[k] += static_cast<float>(scale) * trees.sums[k] * spreads[k];
  }
}

Estimates Stack::apply(const Evidence& evidence) const {
  const auto& kinds = evidence.clues.kinds;
  Estimates result{weights_.apply(evidence.predictions, kinds), {}};
  result.spreads =
      spreads_from(spread_.empty() ? std::vector<float>(kinds.size(), 0)
                                   : spread_.sum(spread_features(evidence, result.values)),
                   kinds);
  ignore_strays(evidence, weights_, result);
  if (correction_.empty()) return result;
  const auto shifts = correction_.sum(correction_features(evidence, result));
  for (std::size_t k = 0; k < shifts.size(); ++k) result.values[k] += shifts[k] * result.spreads[k];
  return result;
}

ModelState Stack::state() const {
  return {.kind = "stack",
          .shape = {1},
          .arrays = {{"weights", weights_.weights}, {"spreads", kind_spreads_}},
          .parts = {spread_.state(), correction_.state()}};
}

Stack::Stack(const ModelState& state, const Evidence& like, std::size_t kinds)
    : weights_{like.predictions.size(),
               state.array("weights", kinds * like.predictions.size()).copy<double>()},
      kind_spreads_(state.array("spreads", kinds).copy<double>()),
      spread_(state.part(0), spread_features(like, {}).size()),
      correction_(state.part(1), correction_features(like, {}).size()) {}

}  // namespace tenfill
