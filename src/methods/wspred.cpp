#include <algorithm>

#include "methods/factor/descent.hpp"
#include "methods/factor/factor_model.hpp"
#include "methods/factor/positive.hpp"

namespace tenfill {
namespace {

struct WspredOptions : factor::PositiveOptions {
  WspredOptions() : PositiveOptions(10) {}

  double average = 0.1;
};

/// (ŷ − y)² + a·(ŷ − m)² = (1 + a)·(ŷ − t)² + a constant, for the target t = (y + a·m)/(1 + a).
struct PairBlend {
  Observations targets;
  /// The sum of the constants.
  double constant = 0;
};

PairBlend blend_with_means(const Observations& data, double a) {
  std::vector<double> targets = factor::group_cells(data, factor::main_pair(data.axes(), 1)).means;
  double constant = 0;
  for (std::size_t k = 0; k < targets.size(); ++k) {
    const double off = targets[k] - data.values()[k];
    constant += a / (1 + a) * off * off;
    targets[k] = data.values()[k] + a / (1 + a) * off;
  }
  return {data.with_values(std::move(targets)), constant};
}

/// The error on the observed values themselves, from at most some thousands of them.
class TrainingError {
 public:
  explicit TrainingError(const Observations& data) {
    std::vector<std::size_t> places;
    for (std::size_t k = 0; k < data.count(); k += data.count() / 8192 + 1) {
      places.push_back(k);
      truth_.push_back(data.values()[k]);
    }
    cells_ = data.cells().pick(places);
  }

  [[nodiscard]] double of(const Predictor& model) const {
    std::vector<double> misses = model.predict(cells_);
    std::ranges::transform(misses, truth_, misses.begin(), std::minus());
    return moments(std::move(misses)).rms;
  }

 private:
  Cells cells_;
  std::vector<double> truth_;
};

std::unique_ptr<Model> fit_wspred(const Observations& data, const WspredOptions& options,
                                  const FitContext& context) {
  const Moments values = moments(data.values());
  const double a = options.average;
  const PairBlend blend = blend_with_means(data, a);
  const factor::CellList list(blend.targets, values, factor::uncentred(values));
  const double lambda =
      options.lambda.value_or(factor::kPlainRidge.fallback(list.scale().unit, data.order()));
  const double shrink = options.shrink_or_default();

  factor::Penalised fit(list,
                        {factor::cp_term(data.order(), static_cast<std::size_t>(options.rank))},
                        factor::domain_of(data.values(), values), factor::kPlainRidge.power);
  factor::start_term(fit, 0, values.mean, factor::kStartSpread, lambda / (1 + a), shrink,
                     context.seed);
  factor::Descent descent(fit, false);
  const TrainingError training(data);
  const auto iterate = [&] {
    Step step = descent.searched_step();
    step.cost = (1 + a) * step.cost + blend.constant / 2;
    step.train_rmse = training.of(fit.model);
    return step;
  };
  return fit.finish("wspred", fit.run(iterate, options, context.monitor),
                    {{"lambda", lambda}, {"shrink", shrink}});
}

std::vector<SearchRange> search_wspred(const Observations& data, const Settings& given) {
  return factor::positive_search(
      data, given, factor::kPlainRidge.range("lambda", data, data.order()), WspredOptions().rank);
}

}  // namespace

Method wspred_method() {
  MethodBuilder<WspredOptions> builder(
      {.name = "wspred",
       .about = "CP that also keeps each user and service near their mean over time, by gradient "
                "descent.",
       .source = "Zhang, Zheng and Lyu, \"WSPred: a time-aware personalized QoS prediction "
                 "framework for web services\", 2011. Ours: `shrink`, and a line search with "
                 "momentum and a step scaled for each row.",
       .storage = Storage::list,
       .stops_early = true,
       .search = search_wspred,
       .restore = factor::restore_factors},
      fit_wspred);
  return factor::add_positive(builder, "lambda", "the ridge on every factor")
      .setting("average", &WspredOptions::average,
               "the weight of a cell's distance from the mean of its user and service",
               {.least = 0, .most = 1e6})
      .build();
}

}  // namespace tenfill
