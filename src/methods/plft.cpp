#include <fmt/format.h>

#include <algorithm>

#include "methods/factor/descent.hpp"
#include "methods/factor/factor_model.hpp"
#include "methods/factor/positive.hpp"

namespace tenfill {
namespace {

/// PositiveOptions::lambda is the paper's γ.
struct PlftOptions : factor::PositiveOptions {
  PlftOptions() : PositiveOptions(20) {}

  double beta = 1;
  std::string solver = "scaled";
  std::optional<double> eta;
  std::optional<double> scale;
};

/// Factors under 1 cannot predict more than the rank, so the data is divided by a scale. This one
/// starts them well inside the sigmoid's range, and leaves room for the greatest value.
double usual_scale(const Moments& values, const PlftOptions& options, std::size_t order) {
  const double rms = factor::uncentred(values).unit;
  return std::max(rms / std::pow(0.35, order), 4 * values.most) / options.rank;
}

/// A step that is safe for the longest row.
double usual_step(const factor::Penalised& fit, const factor::Pull& pull, std::size_t rank) {
  double steepest = 0;
  const double order = static_cast<double>(fit.list.order());
  const double typical = static_cast<double>(rank) * std::pow(pull.anchor, 2 * (order - 1));
  for (std::size_t n = 0; n < fit.list.order(); ++n) {
    for (std::size_t i = 0; i < fit.list.shape()[n]; ++i) {
      steepest = std::max(steepest, static_cast<double>(fit.list.by(n).count(i)) * typical +
                                        fit.penalty.precision(n, i));
    }
  }
  return 1 / (order * steepest * std::pow(std::min(pull.anchor, 0.25), 2) + 1e-12);
}

std::unique_ptr<Model> fit_plft(const Observations& data, const PlftOptions& options,
                                const FitContext& context) {
  const Moments values = moments(data.values());
  const std::size_t order = data.order();
  const auto rank = static_cast<std::size_t>(options.rank);
  // A given step belongs to the published iteration, which works on the data as it is.
  const bool plain = options.solver == "gd" || options.eta;
  const double scale =
      options.scale.value_or(options.eta ? 1 : usual_scale(values, options, order));
  const factor::CellList list(data, values, {0, scale});
  const double usual = factor::kCountRidge.fallback(factor::uncentred(values).unit, order);
  const double gamma = options.lambda.value_or(usual);
  const double shrink = options.shrink_or_default();

  factor::Penalised fit(list, {factor::cp_term(order, rank)}, list.bounds(), options.beta);
  const factor::Pull pull =
      factor::start_term(fit, 0, values.mean, 0.3, gamma, shrink, context.seed);
  const double eta = options.eta.value_or(usual_step(fit, pull, rank));
  factor::Descent descent(fit, true);
  const double start = fit.cost;
  const auto iterate = [&] { return plain ? descent.plain_step(eta) : descent.searched_step(); };
  Summary summary = fit.run(iterate, options, context.monitor);
  if (fit.cost > start) {
    summary.converged = false;
    summary.warnings.push_back(fmt::format(
        "the cost rose, so the step eta={:.3g} is too long; lower it or leave it out", eta));
  }
  Settings used{{"gamma", gamma}, {"shrink", shrink}, {"scale", scale}};
  if (plain) used.insert({{"eta", eta}, {"solver", std::string("gd")}});
  return fit.finish("plft", std::move(summary), std::move(used));
}

std::vector<SearchRange> search_plft(const Observations& data, const Settings& given) {
  auto ranges = factor::positive_search(
      data, given, factor::kCountRidge.range("gamma", data, data.order()), PlftOptions().rank);
  ranges.push_back({"beta", factor::multiples(1, {2.3, 1.5, 1, 0.5}), 2});
  return ranges;
}

}  // namespace

Method plft_method() {
  MethodBuilder<PlftOptions> builder(
      {.name = "plft",
       .about = "CP whose factors are sigmoids, so always positive, with a penalty that grows with "
                "each row's count: for ratings over time.",
       .source = "Dong, Song and Li, \"A nonlinear representation-based probabilistic latent "
                 "factorization tensor model\", 2025. Its cost and gradient are reconstructed from "
                 "the abstract and the algorithm table. Ours: `shrink`, `scale`, the starting "
                 "values and `solver=scaled`.",
       .storage = Storage::list,
       .non_negative = true,
       .stops_early = true,
       .search = search_plft,
       .restore = factor::restore_factors},
      fit_plft);
  return factor::add_positive(builder, "gamma",
                              "the ridge on a row's factors, times its count to the power beta")
      .setting("beta", &PlftOptions::beta, "the power of a row's count in its penalty",
               {.least = 0, .most = 4})
      .searched()
      .setting("solver", &PlftOptions::solver,
               "`scaled` finds its own step for each row; `gd` takes the published steps of one "
               "length")
      .choices({"scaled", "gd"})
      .setting("eta", &PlftOptions::eta, "the length of a step; giving it selects `gd`", kPositive)
      .setting("scale", &PlftOptions::scale,
               "what the data is divided by, since factors are under 1; 1 once eta is given",
               kPositive)
      .build();
}

}  // namespace tenfill
