#include "methods/series/driven_series.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "methods/series/likelihood.hpp"
#include "methods/series/series_frame.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

constexpr std::size_t kFewestToRegress = 24;
/// A step lacks the sources that a plan needs once this share of them is absent.
constexpr float kTooAbsent = 0.34F;

/// How many readings a typical gap would have held, within what can be left out of a fit.
std::size_t held_run(std::span<const float> series) {
  double cells = 1e-9;
  double squares = 0;
  double run = 0;
  for (const float value : series) {
    run = std::isnan(value) ? run + 1 : 0;
    cells += run > 0 ? 1 : 0;
    squares += run > 0 ? 2 * run - 1 : 0;
  }
  const auto known = static_cast<double>(count_observed(series));
  const double typical = squares / cells * known / static_cast<double>(series.size());
  return static_cast<std::size_t>(std::max(1.0, std::min(std::max(typical, 12.0), known / 15)));
}

/// How much likelier a source is to be absent in the target's gaps than elsewhere.
double shared_absence(std::span<const float> target, std::span<const float> source) {
  double absent[2] = {};
  double steps[2] = {1e-9, 1e-9};
  for (std::size_t t = 0; t < target.size(); ++t) {
    const std::size_t in_gap = std::isnan(target[t]) ? 1 : 0;
    steps[in_gap] += 1;
    absent[in_gap] += std::isnan(source[t]) ? 1 : 0;
  }
  return absent[1] / steps[1] - absent[0] / steps[0];
}

std::vector<float> scaled_errors(std::vector<float> target, std::span<const float> means,
                                 std::span<const float> scales) {
  for (std::size_t t = 0; t < target.size(); ++t) {
    // On the floor, a reading says nothing of the errors around it.
    target[t] = scales[t] > 0 ? (target[t] - means[t]) / scales[t] : NAN;
  }
  return target;
}

/// The least value, where a tenth of the readings have it.
std::optional<float> floor_of(std::span<const float> series) {
  float least = std::numeric_limits<float>::max();
  for (const float value : series) least = value < least ? value : least;
  const auto count = static_cast<std::size_t>(std::ranges::count(series, least));
  return 10 * count >= count_observed(series) ? std::optional(least) : std::nullopt;
}

/// The share of the errors' variance that smoothing leaves in the gaps; all of it without gaps.
double unexplained_share(const Process& process, const Spacing& spacing,
                         std::span<const float> errors) {
  std::vector<float> variances(errors.size());
  Smoother(process, spacing, errors).variances(variances);
  const auto gaps = static_cast<double>(errors.size() - count_observed(errors));
  return gaps > 0
             ? std::accumulate(variances.begin(), variances.end(), 0.0) / gaps / process.variance()
             : 1;
}

}  // namespace

std::vector<DrivenSeries::Plan> DrivenSeries::plans_for(const DriverDesign& design,
                                                        std::size_t target, std::size_t variables) {
  const auto values = design.given(target);
  const std::size_t observed = count_observed(values);
  if (observed < kFewestToRegress) return {};
  Plan safe{static_cast<Index>(target)};
  Plan full = safe;
  for (const Index source : design.sources_for(target, variables)) {
    const bool companion = shared_absence(values, design.given(source)) > 0.35;
    if (full.sources.size() < DriverDesign::kMostSources) {
      full.sources.push_back(source);
      if (companion) full.needed.push_back(source);
    }
    if (!companion) safe.sources.push_back(source);
    if (safe.sources.size() == DriverDesign::kMostSources) break;
  }
  if (full.needed.empty()) return {safe};
  std::size_t served[2] = {};
  const auto absence = design.absence(full.needed);
  for (std::size_t t = 0; t < values.size(); ++t) {
    if (absence[t] < kTooAbsent) ++served[std::isnan(values[t]) ? 1 : 0];
  }
  const bool useful = 10 * served[1] > values.size() - observed && 3 * served[0] > observed;
  return useful ? std::vector{safe, full} : std::vector{safe};
}

std::vector<float> DrivenSeries::usable_target(const DriverDesign& design) const {
  std::vector<float> target = design.absence(plan_.needed);
  const auto values = design.given(plan_.target);
  for (std::size_t t = 0; t < target.size(); ++t)
    target[t] = target[t] < kTooAbsent ? values[t] : NAN;
  return target;
}

DrivenSeries::DrivenSeries(const DriverDesign& design, Plan plan, int trees, std::uint64_t seed,
                           const Output& output)
    : plan_(std::move(plan)) {
  const std::vector<float> target = usable_target(design);
  const std::size_t run = held_run(design.given(plan_.target));
  Regression regression{.scales = std::vector<float>(target.size(), 1)};
  {
    std::vector<std::size_t> groups;
    const Features features = design.linear_features(plan_.sources, &groups);
    ridge_ = BlockRidge(features, groups, target, run, regression.means);
  }
  std::vector<float> errors = scaled_errors(target, regression.means, regression.scales);
  const auto sample = [&] {
    ProcessSample some;
    some.add(design.time(), errors, 1500);
    return some;
  };
  process_ = fit_process(sample());
  // Where the errors around the gaps tell most of those in them, trees have little left to add.
  if (trees > 0 &&
      (floor_of(target) || unexplained_share(process_, design.spacing(), errors) > 0.3)) {
    const double rows = std::min(0.6, 5000 / static_cast<double>(count_observed(target)));
    grow(design, target,
         {.trees = trees, .leaf = 5, .features = 0.8, .rows = rows, .run = run, .seed = seed},
         regression);
    errors = scaled_errors(target, regression.means, regression.scales);
    process_ = fit_process(sample(), process_);
  }
  write(design, regression, std::move(errors), output);
}

void DrivenSeries::grow(const DriverDesign& design, std::span<const float> target,
                        const ForestOptions& options, Regression& regression) {
  Features features = design.tree_features(plan_.sources);
  features.push_back(regression.means);
  std::vector<float> left(target.begin(), target.end());
  add_scaled(left, -1, regression.means);
  const BinnedFeatures binned(features);
  OwnRows own[2];
  direct_ = ForestRegressor(binned, target, options, own[0]);
  correction_ = ForestRegressor(binned, left, options, own[1]);
  const auto& [direct, disagreement] = own[0];
  const std::vector<float>& corrections = own[1].out_of_bag;

  // Least squares on the errors out of bag, drawn towards an even blend.
  double aa = 0, ab = 0, bb = 0, ay = 0, by = 0, yy = 1e-12, usual = 1e-12;
  for (std::size_t t = 0; t < target.size(); ++t) {
    usual += disagreement[t] / static_cast<double>(target.size());
    if (std::isnan(target[t])) continue;
    const double a = direct[t] - regression.means[t];
    aa += a * a;
    ab += a * corrections[t];
    bb += corrections[t] * corrections[t];
    ay += a * left[t];
    by += corrections[t] * left[t];
    yy += left[t] * left[t];
  }
  const double prior = 0.3 * yy;
  const double determinant = (aa + prior) * (bb + prior) - ab * ab;
  const double first = ((ay + prior / 2) * (bb + prior) - (by + prior / 2) * ab) / determinant;
  const double share = std::clamp(first, 0.0, 1.0);
  const double rest = std::clamp((by + prior / 2 - share * ab) / (bb + prior), 0.0, 1 - share);
  blend_ = {static_cast<float>(share), static_cast<float>(rest), static_cast<float>(usual), 0};
  blend(direct, corrections, disagreement, regression);
  grow_floor(binned, target, options, regression);
}

void DrivenSeries::grow_floor(const BinnedFeatures& features, std::span<const float> target,
                              ForestOptions options, Regression& regression) {
  const auto floor = floor_of(target);
  if (!floor) return;
  blend_[3] = *floor;
  std::vector<float> marks;
  for (const float value : target)
    marks.push_back(std::isnan(value) ? NAN : value == *floor ? 1.0F : 0);
  options.leaf = 2;
  options.features = 1;
  OwnRows own;
  on_floor_ = ForestRegressor(features, marks, options, own);
  settle(own.out_of_bag, regression);
}

void DrivenSeries::blend(std::span<const float> direct, std::span<const float> corrections,
                         std::span<const float> disagreement, Regression& regression) const {
  for (std::size_t t = 0; t < direct.size(); ++t) {
    float& mean = regression.means[t];
    mean += blend_[0] * (direct[t] - mean) + blend_[1] * corrections[t];
    regression.scales[t] = std::sqrt(disagreement[t] / blend_[2] + 0.05F);
  }
}

void DrivenSeries::settle(std::span<const float> chances, Regression& regression) const {
  constexpr float kSure = 0.8F;
  for (std::size_t t = 0; t < chances.size(); ++t) {
    if (chances[t] < kSure) continue;
    regression.means[t] = blend_[3];
    regression.scales[t] = 0;
  }
}

void DrivenSeries::fill(const DriverDesign& design, const Output& output) const {
  const std::size_t steps = design.time().size;
  Regression regression{ridge_.predict(design.linear_features(plan_.sources), steps),
                        std::vector<float>(steps, 1)};
  if (!blend_.empty()) {
    Features features = design.tree_features(plan_.sources);
    features.push_back(regression.means);
    const BinnedFeatures binned = direct_.binned(features);
    std::vector<float> disagreement;
    const std::vector<float> direct = direct_.predict(binned, &disagreement);
    blend(direct, correction_.predict(binned), disagreement, regression);
    if (on_floor_) settle(on_floor_->predict(binned), regression);
  }
  write(design, regression,
        scaled_errors(usable_target(design), regression.means, regression.scales), output);
}

void DrivenSeries::write(const DriverDesign& design, const Regression& regression,
                         std::vector<float> errors, const Output& output) const {
  const Smoother smoother(process_, design.spacing(), errors);
  smoother.solve(errors);
  std::vector<float> variances(errors.size());
  smoother.variances(variances);
  const auto values = design.given(plan_.target);
  const auto lacking = design.absence(plan_.needed);
  const auto guessed = design.absence(plan_.sources);
  for (std::size_t t = 0; t < values.size(); ++t) {
    if (!std::isnan(values[t]) || lacking[t] >= kTooAbsent) continue;
    const float scale = regression.scales[t];
    output.fill[t] = regression.means[t] + scale * errors[t];
    // Sources that are themselves fills leave it as unsure as the series is by itself.
    output.variances[t] =
        std::max(scale * scale * variances[t], guessed[t] * guessed[t] * output.variances[t]);
  }
}

DrivenSeries::DrivenSeries(const ModelState& state, std::span<const double> cycles,
                           std::size_t series)
    : plan_{state.index("target", 1)[0], state.index("sources"), state.index("needed")},
      blend_(state.array("blend").copy<float>()),
      process_(saved_processes(state, 1)[0]) {
  const auto known = [series](Index s) { return s < series; };
  if (!known(plan_.target) || plan_.sources.size() > DriverDesign::kMostSources ||
      !std::ranges::all_of(plan_.sources, known) || !std::ranges::all_of(plan_.needed, known)) {
    throw InputError("the model is damaged: a regression names a series that it does not have");
  }
  const Field step(series, 0);
  const DriverDesign design({.size = 1}, cycles, step, step);
  ridge_.weights =
      state.array("slopes", design.linear_features(plan_.sources).size() + 1).copy<float>();
  if (blend_.empty()) return;
  blend_ = state.array("blend", 4).copy<float>();
  const std::size_t features = design.tree_features(plan_.sources).size() + 1;
  direct_ = ForestRegressor(state.part(0), features);
  correction_ = ForestRegressor(state.part(1), features);
  if (state.parts.size() > 2) on_floor_ = ForestRegressor(state.part(2), features);
}

ModelState DrivenSeries::state() const {
  ModelState state{
      .kind = "regression",
      .shape = {1},
      .arrays = {{"slopes", ridge_.weights}, {"blend", blend_}},
      .indices = {
          {"target", {plan_.target}}, {"sources", plan_.sources}, {"needed", plan_.needed}}};
  save_processes({&process_, 1}, state);
  if (!blend_.empty()) state.parts = {direct_.state(), correction_.state()};
  if (on_floor_) state.parts.push_back(on_floor_->state());
  return state;
}

}  // namespace tenfill
