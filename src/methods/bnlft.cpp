#include "methods/factor/factor_model.hpp"
#include "methods/factor/positive.hpp"

namespace tenfill {
namespace {

struct BnlftOptions : factor::PositiveOptions {
  BnlftOptions() : PositiveOptions(20) {}

  std::optional<double> bias_lambda;
};

std::unique_ptr<Model> fit_bnlft(const Observations& data, const BnlftOptions& options,
                                 const FitContext& context) {
  const Moments values = moments(data.values());
  const factor::CellList list(data, values, factor::uncentred(values));
  const std::size_t order = data.order();
  const double unit = list.scale().unit;
  const double lambda = options.lambda.value_or(factor::kCountRidge.fallback(unit, order));
  const double bias_lambda =
      options.bias_lambda.value_or(lambda / factor::penalty_unit(unit, order));
  const double shrink = options.shrink_or_default();

  const factor::Term cp = factor::cp_term(order, static_cast<std::size_t>(options.rank));
  factor::Penalised fit(list, factor::with_biases({cp}, order), list.bounds(),
                        factor::kCountRidge.power);
  const std::size_t terms = fit.model.terms().size();
  for (std::size_t t = 0; t < terms; ++t) {
    const bool is_bias = fit.model.terms()[t].order() == 1;
    factor::start_term(fit, t, values.mean / static_cast<double>(terms),
                       is_bias ? 0 : factor::kStartSpread, is_bias ? bias_lambda : lambda, shrink,
                       context.seed);
  }
  Summary summary = fit.run([&] { return multiply_factors(fit); }, options, context.monitor);
  return fit.finish("bnlft", std::move(summary),
                    {{"lambda", lambda}, {"bias_lambda", bias_lambda}, {"shrink", shrink}});
}

std::vector<SearchRange> search_bnlft(const Observations& data, const Settings& given) {
  return factor::positive_search(
      data, given, factor::kCountRidge.range("lambda", data, data.order()), BnlftOptions().rank);
}

}  // namespace

Method bnlft_method() {
  MethodBuilder<BnlftOptions> builder(
      {.name = "bnlft",
       .about = "Non-negative CP with a non-negative bias for each index, by multiplicative "
                "updates, for service measurements over time.",
       .source = "Luo, Wu, Yuan and Zhou, \"Temporal pattern-aware QoS prediction via biased "
                 "non-negative latent factorization of tensors\", 2020. The updates are "
                 "reconstructed from the model; an axis's biases move with its factors. Ours: "
                 "`shrink`.",
       .storage = Storage::list,
       .non_negative = true,
       .stops_early = true,
       .search = search_bnlft,
       .restore = factor::restore_factors},
      fit_bnlft);
  return factor::add_positive(builder, "lambda",
                              "the ridge on a row's factors, for each of its cells")
      .setting("bias_lambda", &BnlftOptions::bias_lambda,
               "the ridge on a bias, for each cell of its row; by default lambda without its unit",
               kNonNegative)
      .build();
}

}  // namespace tenfill
