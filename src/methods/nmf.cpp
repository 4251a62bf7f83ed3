#include "methods/factor/nmf_model.hpp"
#include "methods/factor/positive.hpp"

namespace tenfill {
namespace {

struct NmfOptions : factor::PositiveOptions {
  NmfOptions() : PositiveOptions(10) { tolerance = 1e-4; }

  std::string solver = "cd";
};

// The cost λ/2·Σ(y − ŷ)² + ½·‖U‖² + ½·‖V‖² is λ times that of a plain ridge of 1/λ.
std::unique_ptr<Model> fit_nmf(const Observations& data, const NmfOptions& options,
                               const FitContext& context) {
  const Moments values = moments(data.values());
  const factor::CellList list(data, values, factor::uncentred(values));
  const double lambda =
      options.lambda.value_or(1 / factor::kPlainRidge.fallback(list.scale().unit, data.order()));
  const double shrink = options.shrink_or_default();

  // The fill is U·Vᵀ itself, unclamped: people read these factors.
  factor::Penalised fit(list,
                        {factor::cp_term(data.order(), static_cast<std::size_t>(options.rank))},
                        {.least = 0}, factor::kPlainRidge.power);
  const factor::Pull pull =
      factor::start_term(fit, 0, values.mean, 1, 1 / lambda, shrink, context.seed);
  const auto iterate = [&] {
    Step step = options.solver == "mu" ? factor::multiply_factors(fit)
                                       : fit.solve(sparse::RowMove::non_negative);
    step.cost *= lambda;
    return step;
  };
  Summary summary = fit.run(iterate, options, context.monitor);
  summary.settings = {{"lambda", lambda}, {"shrink", shrink}};
  auto model = std::make_unique<factor::NmfModel>(std::move(fit.model), pull);
  model->summary = std::move(summary);
  return model;
}

std::vector<SearchRange> search_nmf(const Observations& data, const Settings& given) {
  SearchRange lambdas = factor::kPlainRidge.range("lambda", data, data.order());
  for (SettingValue& value : lambdas.values) value = 1 / std::get<double>(value);
  return factor::positive_search(data, given, std::move(lambdas), NmfOptions().rank);
}

std::unique_ptr<Model> restore_nmf(const ModelState& state) {
  return std::make_unique<factor::NmfModel>(state);
}

}  // namespace

Method nmf_method() {
  MethodBuilder<NmfOptions> builder(
      {.name = "nmf",
       .about = "Non-negative matrix factorisation of the observed cells only, for parts that can "
                "be read. With more than two axes it is non-negative CP.",
       .source =
           "Lee and Seung, \"Algorithms for non-negative matrix factorization\", 2001, with a "
           "mask and a ridge, for `solver=mu`; coordinate descent as in Hsieh and Dhillon, "
           "2011. Ours: `shrink`, and starting values that follow the data's scale.",
       .storage = Storage::list,
       .non_negative = true,
       .stops_early = true,
       .fills_new_rows = true,
       .search = search_nmf,
       .restore = restore_nmf},
      fit_nmf);
  return factor::add_positive(builder, "lambda",
                              "the weight of the errors against the size of the factors; larger "
                              "fits the observed cells more closely",
                              kPositive)
      .setting("solver", &NmfOptions::solver,
               "`cd`, coordinate descent, or `mu`, the multiplicative update, which needs far more "
               "iterations")
      .choices({"cd", "mu"})
      .build();
}

}  // namespace tenfill
