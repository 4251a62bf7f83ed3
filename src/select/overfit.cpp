#include "select/overfit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "select/race/walk.hpp"

namespace tenfill {
namespace {

/// An error this many times another is clearly worse.
constexpr double kClearly = 1.05;

/// What the method's own values of the `suspects` do, if that is clearly better than `error`.
std::optional<std::string> better_defaults(Race& race, const Settings& given,
                                           const Settings& suspects, double error) {
  // Given iterations stay, so that this fit is no longer than the one that it checks.
  Settings others = given;
  const auto is_tried = [&](const auto& entry) {
    return suspects.contains(entry.first) && entry.first != "iterations";
  };
  if (std::erase_if(others, is_tried) == 0) return {};
  const Race::Entry usual = race.rival(race.entries()[0], others, false, Effort::quick);
  if (usual.curve.least * kClearly >= error) return {};
  const Settings& used = usual.fits[0]->summary.settings;
  Settings advice;
  for (const SettingSpec& spec : usual.entrant.method->settings) {
    if (spec.searched && used.contains(spec.key)) advice.insert(*used.find(spec.key));
  }
  return fmt::format("the defaults ({}) reach {:.3g}", describe_settings(advice),
                     usual.curve.least);
}

}  // namespace

std::optional<std::string> overfit_warning(Race& race, const Settings& given) {
  const Method& method = *race.entries()[0].entrant.method;
  const LearningCurve& fit = race.entries()[0].curve;
  if (!method.stops_early || fit.best_iteration == 0) return {};
  const Step& best = fit.history[static_cast<std::size_t>(fit.best_iteration) - 1];
  const Step& last = fit.history.back();

  Settings suspects;
  std::vector<std::string> keys;
  for (const SettingSpec& spec : method.settings) {
    const auto found = given.find(spec.key);
    if (found == given.end() || !(spec.searched || spec.key == "iterations")) continue;
    suspects.insert(*found);
    keys.push_back(spec.key);
  }
  // An exact fit's errors wander in their last digits.
  if (suspects.empty() || last.validation_rmse < 1e-4 * fit.history.front().validation_rmse)
    return {};

  const bool rose =
      last.validation_rmse > kClearly * best.validation_rmse && last.train_rmse < best.train_rmse;
  std::string evidence;
  if (rose) {
    evidence = fmt::format(
        "after iteration {} the training error falls from {:.3g} to {:.3g}, while the error on "
        "held-out cells rises from {:.3g} to {:.3g}",
        best.iteration, best.train_rmse, last.train_rmse, best.validation_rmse,
        last.validation_rmse);
  } else if (last.validation_rmse > 1.5 * last.train_rmse) {
    const auto defaults = better_defaults(race, given, suspects, last.validation_rmse);
    if (!defaults) return {};
    evidence =
        fmt::format("the training error is {:.3g} but that on held-out cells {:.3g}, where {}",
                    last.train_rmse, last.validation_rmse, *defaults);
  } else {
    return {};
  }
  return fmt::format(
      "the given settings ({}) overfit: {}. Use a lower rank or a stronger penalty, or leave out "
      "{} to have held-out cells choose",
      describe_settings(suspects), evidence, fmt::join(keys, ", "));
}

}  // namespace tenfill
