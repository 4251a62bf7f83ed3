#include "select/auto/recipe.hpp"

#include <algorithm>
#include <cmath>

#include "core/moments.hpp"
#include "methods/common/quiet_monitor.hpp"
#include "methods/common/registry.hpp"
#include "select/metrics.hpp"
#include "select/stack/transformed_model.hpp"
#include "select/tune.hpp"

namespace tenfill {
namespace {

/// Records the error on a sample of the held-out cells, and never stops the fit.
class CurveMonitor : public QuietMonitor {
 public:
  CurveMonitor(const Monitor& outer, const Split& split, const Transform& transform)
      : QuietMonitor(outer), transform_(transform) {
    constexpr std::size_t kSample = 2000;
    std::vector<std::size_t> places;
    for (std::size_t k = 0; k < split.truth.size(); k += split.truth.size() / kSample + 1) {
      places.push_back(k);
      truth_.push_back(split.truth[k]);
    }
    cells_ = split.cells.pick(places);
  }

  bool inspect(Step& step, const Predictor& current) override {
    step.validation_rmse = errors_of(transform_.back(current.predict(cells_), cells_), truth_).rmse;
    return true;
  }

 private:
  const Transform& transform_;
  Cells cells_;
  std::vector<double> truth_;
};

Observations transformed(const Observations& data, const Transform& transform) {
  if (transform.changes_nothing()) return data;
  return data.with_values(transform.forward(data.values(), data.shape()));
}

std::unique_ptr<Model> in_own_units(std::unique_ptr<Model> model, const Transform& transform) {
  if (transform.changes_nothing()) return model;
  return std::make_unique<TransformedModel>(std::move(model), transform);
}

std::unique_ptr<Model> cook_with(const Recipe& recipe, const Observations& data,
                                 const Transform& transform, FitContext context) {
  if (!context.start.empty()) context.start = transform.forward(context.start, data.shape());
  const Method& method = *find_base_method(recipe.method);
  return in_own_units(method.fit(transformed(data, transform), recipe.settings, context),
                      transform);
}

}  // namespace

bool suits_a_root(const Observations& data) {
  const Moments values = moments(data.values());
  return values.least >= 0 && values.most - values.mean > 2.5 * (values.mean - values.least);
}

std::unique_ptr<Model> cook(const Recipe& recipe, const Observations& data, FitContext context) {
  return cook_with(recipe, data, Transform(data, recipe.power, recipe.units), std::move(context));
}

std::unique_ptr<Model> cook_watched(Recipe& recipe, const Split& split, FitContext context) {
  const Transform transform(split.train, recipe.power, recipe.units);
  // A mixture would have to fill the whole table for each point of the curve.
  if (recipe.method == "mixture") return cook_with(recipe, split.train, transform, context);
  if (!recipe.tuned) {
    CurveMonitor curve(context.monitor, split, transform);
    return cook_with(
        recipe, split.train, transform,
        {.monitor = curve, .seed = context.seed, .effort = context.effort, .start = context.start});
  }
  // Only recipes without a units axis are tuned, so the truth is transformed like any values.
  const Split changed{transformed(split.train, transform), split.cells,
                      transform.forward(split.truth, {}).copy<double>()};
  Tuning tuning = tune(*find_base_method(recipe.method), changed, recipe.settings, context);
  recipe.settings = std::move(tuning.settings);
  return in_own_units(std::move(tuning.model), transform);
}

}  // namespace tenfill
