// SiLRTC (Liu, Musialski, Wonka and Ye, IEEE TPAMI 35(1), 2013).
#include "methods/common/iterations.hpp"
#include "methods/nuclear/descent.hpp"

namespace tenfill {
namespace {

struct SilrtcOptions : NuclearOptions {
  std::optional<double> threshold{};
  int iterations = 3000;
  double tolerance = 1e-3;
};

template <class T>
std::unique_ptr<Model> run_silrtc(const NuclearProblem& problem, const SilrtcOptions& options,
                                  const FitContext& context) {
  // A threshold leaves a bias of its own size, and a small one moves X slowly. So by default it is
  // lowered each time that X has nearly settled.
  const double lowest =
      options.threshold ? *options.threshold / problem.unit : 2e-5 * problem.spread<T>();
  double threshold = options.threshold ? lowest : 0.1 * problem.norm();
  std::vector<double> shares;
  for (const NormTerm& term : problem.terms) shares.push_back(term.weight);

  NuclearDescent<T> descent(problem, context.start);
  Iterations run(context.monitor, options.iterations, options.tolerance);
  double streak = 0;
  double change = 0;
  do {
    const std::vector<double> thresholds(shares.size(), threshold);
    descent.analyse(thresholds);
    const auto outcome =
        descent.step(thresholds, shares, problem.exact ? 0 : streak / (streak + 3));
    streak = outcome.overshot ? 0 : streak + 1;
    // The step over the threshold is the gradient, which stays large where X has merely frozen.
    const double gradient = outcome.length / threshold;
    change = threshold > lowest ? kNaN : gradient;
    if (gradient < 0.1) threshold = std::max(threshold / 4, lowest);
  } while (run.next({.change = change}, descent.grid()));

  auto model = descent.finish();
  run.describe(model->summary);
  if (descent.collapsed()) {
    report_collapse(model->summary, problem, options.tolerance, "threshold");
  }
  return model;
}

std::unique_ptr<Model> fit_silrtc(const Observations& data, const SilrtcOptions& options,
                                  const FitContext& context) {
  const NuclearProblem problem(data, options, 0, options.threshold.has_value());
  if (auto model = problem.trivial_model()) return model;
  return data.values().precision() == Precision::float32
             ? run_silrtc<float>(problem, options, context)
             : run_silrtc<double>(problem, options, context);
}

}  // namespace

Method silrtc_method() {
  return with_weights(MethodBuilder<SilrtcOptions>(
                          {.name = "silrtc",
                           .about = "Least sum of nuclear norms, by averaging the shrunk "
                                    "unfoldings. Simpler and slower than halrtc.",
                           .source = "Liu, Musialski, Wonka and Ye, IEEE TPAMI 35(1), 2013. "
                                     "Without threshold, its "
                                     "lowering and the momentum are ours."},
                          fit_silrtc))
      .setting("threshold", &SilrtcOptions::threshold,
               "What singular values are lowered by, in the data's unit. Given, the published "
               "iteration runs; by default it falls in steps.",
               kPositive)
      .setting("iterations", &SilrtcOptions::iterations, "The most iterations.", {.least = 1})
      .setting("tolerance", &SilrtcOptions::tolerance,
               "Stop once a step is under this share of the threshold; 0 runs all iterations.",
               kNonNegative)
      .build();
}

}  // namespace tenfill
