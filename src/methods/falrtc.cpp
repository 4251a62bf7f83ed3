// FaLRTC (Liu, Musialski, Wonka and Ye, IEEE TPAMI 35(1), 2013). The paper's points P and Z are
// not stored: its step X = (bZ + BP)/(B + b) is the same as momentum on the last two W.
#include <cmath>

#include "methods/common/iterations.hpp"
#include "methods/nuclear/descent.hpp"

namespace tenfill {
namespace {

struct FalrtcOptions : NuclearOptions {
  std::optional<double> mu{};
  int iterations = 3000;
  double tolerance = 1e-3;
};

/// Nesterov's weights: b for this step, and B, the sum of the earlier ones.
struct NesterovWeights {
  double sum = 0;

  [[nodiscard]] double next(double lipschitz) const {
    return (1 + std::sqrt(1 + 4 * lipschitz * sum)) / (2 * lipschitz);
  }
  /// Z's share of X.
  [[nodiscard]] double reach(double lipschitz) const {
    return next(lipschitz) / (sum + next(lipschitz));
  }
};

template <class T>
class Falrtc {
 public:
  Falrtc(const NuclearProblem& problem, const FalrtcOptions& options, const Values& start)
      : problem_(problem),
        descent_(problem, start),
        thresholds_(problem.terms.size(), problem.norm()) {
    descent_.analyse(thresholds_);
    for (std::size_t n = 0; n < thresholds_.size(); ++n) {
      const double weight = problem.terms[n].weight;
      scales_.push_back(options.mu ? *options.mu / problem.unit / std::max(weight, 1e-100)
                                   : descent_.shrinkers()[n].values().front());
    }
  }

  /// One step with the thresholds tₙ = share · scaleₙ. Returns the gradient's norm.
  double step(double share, double next_share) {
    for (std::size_t n = 0; n < scales_.size(); ++n) thresholds_[n] = share * scales_[n];
    descent_.analyse(thresholds_);
    // Near the answer the cost curves as much as it can, so a search only pays with a fixed μ.
    problem_.exact ? search_line(share) : void(lipschitz_ = bound(share));

    const double before = weights_.sum;
    const double weight = weights_.next(lipschitz_);
    weights_.sum += weight;
    const double reach = weights_.reach(problem_.exact ? lipschitz_ : bound(next_share));
    const auto outcome = descent_.step(thresholds_, shares(), reach * before / weight);
    if (outcome.overshot && !problem_.exact) weights_ = {};
    return outcome.length * lipschitz_;
  }

  [[nodiscard]] NuclearDescent<T>& descent() { return descent_; }

 private:
  /// The gradient's Lipschitz constant, Σₙ αₙ/tₙ.
  [[nodiscard]] double bound(double share) const {
    double sum = 0;
    for (std::size_t n = 0; n < scales_.size(); ++n)
      sum += problem_.terms[n].weight / (share * scales_[n]);
    return sum;
  }

  /// The cₙ for which W = X − G/L.
  [[nodiscard]] std::vector<double> shares() const {
    std::vector<double> result;
    for (std::size_t n = 0; n < scales_.size(); ++n) {
      result.push_back(problem_.terms[n].weight / (thresholds_[n] * lipschitz_));
    }
    return result;
  }

  /// One term of F = Σₙ αₙ Σᵢ h(σᵢ, tₙ).
  [[nodiscard]] double cost(std::size_t n, const Shrinker<T>& analysed) const {
    const double t = thresholds_[n];
    double sum = 0;
    for (const double value : analysed.values())
      sum += value < t ? value * value / (2 * t) : value - t / 2;
    return problem_.terms[n].weight * sum;
  }

  /// Whether F(X) − F(W) ≥ ‖G‖²/2L.
  [[nodiscard]] bool falls_enough() {
    const T* trial = descent_.trial(thresholds_, shares());
    double fall = 0;
    for (std::size_t n = 0; n < scales_.size(); ++n) {
      Shrinker<T> probe(problem_.terms[n].unfolding, 0, true);
      probe.survey(trial, Summing::exact);
      probe.analyse(trial, 0);
      fall += cost(n, descent_.shrinkers()[n]) - cost(n, probe);
    }
    double squares = 0;
    for (const T value : descent_.grid().x) squares += std::pow(*trial++ - value, 2);
    return fall >= squares * lipschitz_ / 2;
  }

  void search_line(double share) {
    if (lipschitz_ == 0) lipschitz_ = bound(share) / 10;
    while (lipschitz_ < bound(share) && !falls_enough()) {
      const double reach = weights_.reach(lipschitz_);
      lipschitz_ /= 0.6;
      descent_.scale_momentum(weights_.reach(lipschitz_) / reach);
      descent_.analyse(thresholds_);
    }
  }

  const NuclearProblem& problem_;
  NuclearDescent<T> descent_;
  std::vector<double> thresholds_;
  std::vector<double> scales_;
  NesterovWeights weights_;
  double lipschitz_ = 0;
};

/// The thresholds as a share of the start's top singular values. They fall like k^−1.15.
double smoothing_share(int iteration, int falling, double last) {
  constexpr double kFirst = 0.3;

  if (iteration >= falling) return last;
  const double end = std::pow(falling, -1.15);
  return last + (kFirst - last) * (std::pow(iteration, -1.15) - end) / (1 - end);
}

template <class T>
std::unique_ptr<Model> run_falrtc(const NuclearProblem& problem, const FalrtcOptions& options,
                                  const FitContext& context) {
  const int falling = options.mu ? 0 : std::min(150, options.iterations / 2 + 2);
  const double last = 1e-4 * problem.spread<T>() / problem.norm();
  const auto share = [&](int iteration) {
    return options.mu ? 1 : smoothing_share(iteration, falling, last);
  };
  Falrtc<T> falrtc(problem, options, context.start);
  NuclearDescent<T>& descent = falrtc.descent();
  Iterations run(context.monitor, options.iterations, options.tolerance);
  double gradient = 0;
  do {
    gradient = falrtc.step(share(run.done() + 1), share(run.done() + 2));
  } while (run.next({.change = run.done() + 1 < falling ? kNaN : gradient}, descent.grid()));

  auto model = descent.finish();
  run.describe(model->summary);
  if (descent.collapsed()) report_collapse(model->summary, problem, options.tolerance, "mu");
  return model;
}

std::unique_ptr<Model> fit_falrtc(const Observations& data, const FalrtcOptions& options,
                                  const FitContext& context) {
  const NuclearProblem problem(data, options, 0, options.mu.has_value());
  if (auto model = problem.trivial_model()) return model;
  return data.values().precision() == Precision::float32
             ? run_falrtc<float>(problem, options, context)
             : run_falrtc<double>(problem, options, context);
}

}  // namespace

Method falrtc_method() {
  return with_weights(
             MethodBuilder<FalrtcOptions>(
                 {.name = "falrtc",
                  .about =
                      "Least sum of smoothed nuclear norms, by Nesterov's accelerated gradient.",
                  .source = "Liu, Musialski, Wonka and Ye, IEEE TPAMI 35(1), 2013. Without mu, its "
                            "range, the "
                            "step size and the restarts are ours."},
                 fit_falrtc))
      .setting("mu", &FalrtcOptions::mu,
               "The smoothing, in the data's unit. Given, it is held fixed and the published line "
               "search runs; by default it falls.",
               kPositive)
      .setting("iterations", &FalrtcOptions::iterations, "The most iterations.", {.least = 1})
      .setting("tolerance", &FalrtcOptions::tolerance,
               "Stop once the gradient's norm is under this; 0 runs all iterations.", kNonNegative)
      .build();
}

}  // namespace tenfill
