#include "methods/common/offer.hpp"
#include "methods/factor/factor_model.hpp"
#include "methods/factor/penalised.hpp"

namespace tenfill {
namespace {

struct BiasOptions : factor::Stopping {
  double lambda = 4;
};

std::unique_ptr<Model> fit_bias(const Observations& data, const BiasOptions& options,
                                const FitContext& context) {
  const Moments values = moments(data.values());
  const factor::CellList list(data, values, factor::centred(values));
  factor::Penalised fit(list, factor::with_biases({}, list.order()), list.bounds(), 0);
  for (std::size_t n = 0; n < list.order(); ++n) fit.penalty.set(n, n, {.fixed = options.lambda});
  const auto iterate = [&] { return fit.solve(sparse::RowMove::minimise); };
  return fit.finish("bias", fit.run(iterate, options, context.monitor), {});
}

std::vector<SearchRange> search_bias(const Observations& /*data*/, const Settings& /*given*/) {
  return {{"lambda", factor::multiples(1, {1000, 100, 25, 10, 4, 2, 1, 0.1, 1e-3, 0}), 4}};
}

std::vector<Offer> offer_bias(const Profile& profile, Effort /*effort*/) {
  const Offer::Tier tier = profile.dense() ? Offer::Tier::third : Offer::Tier::plain;
  return {{.name = "bias", .work = profile.observed * 300, .tier = tier}};
}

}  // namespace

Method bias_method() {
  MethodBuilder<BiasOptions> builder(
      {.name = "bias",
       .about = "The mean plus an offset for each index of each axis: the baseline for ratings.",
       .source = "The baseline predictor of Koren, \"Factorization meets the neighborhood\", 2008, "
                 "for any number of axes.",
       .storage = Storage::list,
       .fills_new_rows = true,
       .search = search_bias,
       .restore = factor::restore_factors,
       .offer = offer_bias},
      fit_bias);
  builder
      .setting("lambda", &BiasOptions::lambda,
               "the ridge on each offset: as many cells at the mean added to its row", kNonNegative)
      .searched();
  return factor::add_stopping(builder).build();
}

}  // namespace tenfill
