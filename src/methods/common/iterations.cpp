#include "methods/common/iterations.hpp"

#include <fmt/format.h>

namespace tenfill {

bool Iterations::next(Step step, const Predictor& current) {
  monitor_.poll();
  step.iteration = done() + 1;
  const bool wanted = monitor_.inspect(step, current);
  history_.push_back(step);
  monitor_.progress("fitting", static_cast<double>(done()) / most_);
  if (step.change < tolerance_) {
    end_ = End::converged;
  } else if (!wanted) {
    end_ = End::monitor;
  } else if (done() >= most_) {
    end_ = End::exhausted;
  }
  return end_ == End::running;
}

void Iterations::describe(Summary& summary) const {
  summary.iterations = done();
  summary.history = history_;
  summary.converged = end_ != End::exhausted || scheduled_;
  if (end_ == End::converged) {
    summary.stopped = fmt::format("the change fell under {}", tolerance_);
  } else if (end_ == End::monitor) {
    summary.stopped = "the validation error stopped falling";
  } else if (end_ == End::exhausted) {
    summary.stopped = fmt::format("it ran all {} iterations", most_);
  }
  if (!summary.converged && tolerance_ > 0) {
    summary.warnings.push_back(fmt::format(
        "the fit had not converged after {} iterations; raise the setting 'iterations'", most_));
  }
}

}  // namespace tenfill
