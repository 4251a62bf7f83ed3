#include "methods/factor/factor_model.hpp"
#include "methods/factor/positive.hpp"

namespace tenfill {
namespace {

struct NlfOptions : factor::PositiveOptions {
  NlfOptions() : PositiveOptions(15) {}
};

/// One cell for each pair, holding the pair's mean.
Observations averaged_over_others(const Observations& data, const factor::Term& pair) {
  if (data.order() <= 2) return data;
  const factor::Groups groups = factor::group_cells(data, pair);
  std::vector<double> means;
  for (const std::size_t first : groups.firsts) means.push_back(groups.means[first]);
  return Observations::list(data.axes(), data.cells().pick(groups.firsts), std::move(means));
}

std::unique_ptr<Model> fit_nlf(const Observations& data, const NlfOptions& options,
                               const FitContext& context) {
  const factor::Term pair = factor::main_pair(data.axes(), static_cast<std::size_t>(options.rank));
  return factor::fit_multiplicative("nlf", averaged_over_others(data, pair), pair,
                                    factor::kCountRidge, options, context);
}

std::vector<SearchRange> search_nlf(const Observations& data, const Settings& given) {
  const std::size_t order = std::min<std::size_t>(data.order(), 2);
  return factor::positive_search(data, given, factor::kCountRidge.range("lambda", data, order),
                                 NlfOptions().rank);
}

}  // namespace

Method nlf_method() {
  MethodBuilder<NlfOptions> builder(
      {.name = "nlf",
       .about = "Non-negative latent factors of a matrix, by multiplicative updates. It keeps the "
                "first two axes that are not time, and averages over any others.",
       .source = "Luo, Zhou, Xia and Zhu, \"An efficient non-negative matrix-factorization-based "
                 "approach to collaborative filtering for recommender systems\", 2014. Ours: "
                 "`shrink`.",
       .storage = Storage::list,
       .non_negative = true,
       .stops_early = true,
       .search = search_nlf,
       .restore = factor::restore_factors},
      fit_nlf);
  return factor::add_positive(builder, "lambda",
                              "the ridge on a row's factors, for each of its cells")
      .build();
}

}  // namespace tenfill
