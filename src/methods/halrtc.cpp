// HaLRTC (Liu, Musialski, Wonka and Ye, IEEE TPAMI 35(1), 2013).
#include <fmt/format.h>

#include "methods/common/iterations.hpp"
#include "methods/nuclear/admm.hpp"
#include "methods/nuclear/exact_finish.hpp"

namespace tenfill {
namespace {

struct HalrtcOptions : NuclearOptions {
  std::optional<double> rho{};
  std::optional<double> rho_growth{};
  int iterations = 1000;
  double tolerance = 1e-5;
};

/// Residual balancing: a larger ρ lowers the primal residual and raises the dual one.
double balancing_growth(const Residuals& last) {
  constexpr double kNudge = 1.2;
  if (last.primal > last.dual) return kNudge;
  return last.primal < last.dual / 4 ? 1 / kNudge : 1;
}

template <class T>
std::unique_ptr<Model> run_halrtc(const NuclearProblem& problem, const HalrtcOptions& options,
                                  const FitContext& context) {
  const double first_rho = options.rho ? *options.rho * problem.unit : 3 / problem.norm();
  const bool balances = !options.rho && !options.rho_growth;
  Admm<T> admm(problem, context, first_rho);
  ExactFinish<T> finish(problem, context.monitor);
  Iterations run(context.monitor, options.iterations, options.tolerance);
  Residuals residuals;
  double change = 0;
  std::optional<double> exact;
  do {
    residuals = admm.step(balances ? balancing_growth(residuals) : options.rho_growth.value_or(1));
    change = std::max(residuals.primal, residuals.dual);
    if (balances && options.tolerance > 0) exact = finish.attempt(admm, change < options.tolerance);
  } while (run.next({.change = exact ? 0 : change}, admm));

  auto model = admm.finish();
  run.describe(model->summary);
  if (exact) {
    model->summary.stopped =
        fmt::format("a tensor of low rank meets the observed cells within {:.0e}", *exact);
  }
  if (admm.collapsed()) report_collapse(model->summary, problem, options.tolerance, "rho");
  return model;
}

std::unique_ptr<Model> fit_halrtc(const Observations& data, const HalrtcOptions& options,
                                  const FitContext& context) {
  const NuclearProblem problem(data, options, 0, options.rho.has_value());
  if (auto model = problem.trivial_model()) return model;
  return data.values().precision() == Precision::float32
             ? run_halrtc<float>(problem, options, context)
             : run_halrtc<double>(problem, options, context);
}

}  // namespace

Method halrtc_method() {
  return with_weights(
             MethodBuilder<HalrtcOptions>({.name = "halrtc",
                                           .about = "Least sum of nuclear norms, by ADMM. Recovers "
                                                    "low-rank grids with scattered gaps exactly.",
                                           .source = "Liu, Musialski, Wonka and Ye, IEEE TPAMI "
                                                     "35(1), 2013. Without rho, the choice of it "
                                                     "and the finishing Tucker fit are ours.",
                                           .uses_device = true},
                                          fit_halrtc))
      .setting("rho", &HalrtcOptions::rho,
               "The ADMM penalty, in units of 1/data. Given, the published iteration runs; by "
               "default it follows the residuals.",
               kPositive)
      .setting("rho_growth", &HalrtcOptions::rho_growth,
               "What rho is multiplied by after each iteration; 1 where rho is given.",
               {.least = 1, .most = 10})
      .setting("iterations", &HalrtcOptions::iterations, "The most iterations.", {.least = 1})
      .setting(
          "tolerance", &HalrtcOptions::tolerance,
          "Stop once the relative primal and dual residuals are under this; 0 runs all iterations.",
          kNonNegative)
      .build();
}

}  // namespace tenfill
