#include "methods/factor/factor_model.hpp"
#include "methods/factor/positive.hpp"

namespace tenfill {
namespace {

struct NncpOptions : factor::PositiveOptions {
  NncpOptions() : PositiveOptions(10) {}
};

std::unique_ptr<Model> fit_nncp(const Observations& data, const NncpOptions& options,
                                const FitContext& context) {
  const factor::Term term = factor::cp_term(data.order(), static_cast<std::size_t>(options.rank));
  return factor::fit_multiplicative("nncp", data, term, factor::kPlainRidge, options, context);
}

std::vector<SearchRange> search_nncp(const Observations& data, const Settings& given) {
  return factor::positive_search(
      data, given, factor::kPlainRidge.range("lambda", data, data.order()), NncpOptions().rank);
}

}  // namespace

Method nncp_method() {
  MethodBuilder<NncpOptions> builder(
      {.name = "nncp",
       .about = "Non-negative CP by multiplicative updates, for service measurements over time.",
       .source = "Zhang, Sun, Liu and Guo, \"Temporal QoS-aware web service recommendation via "
                 "non-negative tensor factorization\", 2014. Ours: `shrink`.",
       .storage = Storage::list,
       .non_negative = true,
       .stops_early = true,
       .search = search_nncp,
       .restore = factor::restore_factors},
      fit_nncp);
  return factor::add_positive(builder, "lambda", "the ridge on every factor").build();
}

}  // namespace tenfill
