// LRTC-TNN (Chen, Yang and Sun, Transportation Research Part C 117, 2020).
#include <fmt/format.h>

#include <cmath>

#include "methods/common/iterations.hpp"
#include "methods/common/offer.hpp"
#include "methods/nuclear/admm.hpp"
#include "methods/nuclear/offer.hpp"

namespace tenfill {
namespace {

struct TnnOptions : NuclearOptions {
  double theta = 0.1;
  std::optional<double> rho{};
  double rho_growth = 1.05;
  std::optional<int> iterations{};
  double tolerance = 1e-4;
};

/// 1/‖Y‖, but with no threshold above a third of ‖Y‖, at which a matrix's fill would swing wildly.
double first_tnn_rho(const NuclearProblem& problem) {
  const double heaviest = std::ranges::max(problem.terms, {}, &NormTerm::weight).weight;
  return std::max(1.0, 3 * heaviest) / problem.norm();
}

/// The published run: 100 steps, in which ρ grows by 1.05 each.
int scheduled_steps(double growth) {
  return static_cast<int>(std::min(std::round(100 * std::log(1.05) / std::log(growth)), 1000.0));
}

template <class T>
std::unique_ptr<Model> run_tnn(const NuclearProblem& problem, const TnnOptions& options,
                               const FitContext& context) {
  // The schedule's end counts as convergence only where the residual is this small by then.
  constexpr double kSettled = 0.01;
  const int schedule = scheduled_steps(options.rho_growth);
  Admm<T> admm(problem, context,
               options.rho ? *options.rho * problem.unit : first_tnn_rho(problem));
  Iterations run(context.monitor, options.iterations.value_or(3 * schedule), options.tolerance);
  Step step;
  double travelled = 0;
  const auto completed = [&] {
    return !options.iterations && run.done() >= schedule && step.change < kSettled;
  };
  do {
    const Residuals residuals = admm.step(options.rho_growth);
    step.change = std::max(residuals.primal, residuals.step);
    // A fill that has hardly left its start, and moves only by the size of the threshold, is
    // frozen.
    travelled += residuals.step;
    if (travelled < kSettled && residuals.dual > kSettled) step.change = residuals.dual;
  } while (run.next(step, admm) && !completed());

  auto model = admm.finish();
  run.describe(model->summary);
  if (model->summary.stopped.empty())
    model->summary.stopped = "rho had grown as far as in the published run";
  if (admm.collapsed()) report_collapse(model->summary, problem, options.tolerance, "rho");
  return model;
}

std::unique_ptr<Model> fit_tnn(const Observations& data, const TnnOptions& options,
                               const FitContext& context) {
  const NuclearProblem problem(data, options, options.theta, options.rho.has_value());
  if (auto model = problem.trivial_model()) return model;
  // The default tolerance is a thousand times float32's rounding, which is twice as fast.
  const bool coarse = !problem.exact && options.tolerance >= TnnOptions().tolerance &&
                      problem.spread<float>() <= problem.spread<double>();
  return coarse || data.values().precision() == Precision::float32
             ? run_tnn<float>(problem, options, context)
             : run_tnn<double>(problem, options, context);
}

std::vector<Offer> offer_tnn(const Profile& profile, Effort effort) {
  if (!profile.dense() || !profile.matrix()) return {};
  // Faster growth freezes the fill before it has crossed long gaps.
  const double growth = profile.whole_curves || effort == Effort::thorough ? 1.06
                        : effort == Effort::quick                          ? 1.12
                                                                           : 1.09;
  const double likeliest = profile.picture || profile.data.schema().axis ? 0.02 : 0.1;
  std::vector<Offer> offers;
  for (const double theta : {0.02, 0.1, 0.25}) {
    offers.push_back(
        nuclear_offer({.name = fmt::format("tnn-{}", theta),
                       .settings = {{"theta", theta}, {"rho_growth", growth}},
                       .tier = theta == likeliest ? Offer::Tier::first : Offer::Tier::second,
                       .good_start = theta <= 0.1},
                      profile.data.shape(), 4.9 / std::log(growth)));
  }
  return offers;
}

}  // namespace

Method tnn_method() {
  return with_weights(MethodBuilder<TnnOptions>(
                          {.name = "tnn",
                           .about = "As halrtc, but the largest singular values are not lowered. "
                                    "Suits traffic and other sensor cubes.",
                           .source = "Chen, Yang and Sun, Transportation Research Part C 117, "
                                     "2020. Without rho, its start is ours, and even a spared "
                                     "value is dropped while it is under the threshold.",
                           .offer = offer_tnn,
                           .uses_device = true},
                          fit_tnn))
      .setting("theta", &TnnOptions::theta,
               "The share of each axis's singular values that is not lowered.", kFraction)
      .setting(
          "rho", &TnnOptions::rho,
          "The first ADMM penalty, in units of 1/data. Given, the published steps run, but from "
          "gaps at the mean and not at 0, and with rho grown after each step and not before; "
          "by default it is about 1 over the data's norm.",
          kPositive)
      .setting("rho_growth", &TnnOptions::rho_growth,
               "What rho is multiplied by after each iteration.", {.least = 1, .most = 10})
      .setting("iterations", &TnnOptions::iterations,
               "The most iterations. By default it runs until rho has grown as much as in 100 "
               "steps of 1.05.",
               {.least = 1})
      .setting("tolerance", &TnnOptions::tolerance,
               "Stop once the relative residual and step are under this; 0 runs all iterations.",
               kNonNegative)
      .build();
}

}  // namespace tenfill
