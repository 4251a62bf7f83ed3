#include "methods/nuclear/exact_finish.hpp"

#include "methods/nuclear/tucker_fit.hpp"

namespace tenfill {
namespace {

/// Descends to rounding level, or until the residual stops falling fast. Returns the residual.
template <class T>
double descend_while_fast(TuckerFit<T>& fit, const Monitor& monitor) {
  constexpr double kRounding = std::is_same_v<T, float> ? 5e-8 : 1e-9;
  constexpr std::size_t kWindow = 4;
  constexpr double kLeastGain = 0.85;
  double residual = fit.measure();
  std::vector<double> best = {residual};
  while (residual > kRounding && residual < 10 * best.back() &&
         (best.size() <= kWindow || best.back() < kLeastGain * best[best.size() - 1 - kWindow])) {
    monitor.poll();
    fit.descend();
    residual = fit.measure();
    best.push_back(std::min(best.back(), residual));
  }
  return residual;
}

}  // namespace

template <class T>
std::optional<double> ExactFinish<T>::attempt(Admm<T>& admm, bool last_chance) {
  const Shape ranks = low_ranks<T>(problem_, admm.shrinkers());
  steady_ = ranks == ranks_ ? steady_ + 1 : 0;
  ranks_ = ranks;
  if (ranks.empty() || (steady_ < patience_ && !last_chance)) return {};
  steady_ = 0;
  patience_ *= 2;

  // Data that was stored as float32, or with seven digits, still counts as exact.
  constexpr double kExact = 5e-7;
  TuckerFit<T> fit(problem_, admm.grid(), admm.shrinkers());
  std::optional<TuckerFit<T>> exact;
  double least = 0;
  // A component too many can hide in the gaps, so the lowest ranks that are exact are taken.
  do {
    const double residual = descend_while_fast(fit, monitor_);
    if (residual < kExact) {
      exact.emplace(fit);
      least = residual;
    } else if (exact || !(residual < 1)) {
      break;
    }
  } while (fit.drop_faint_components());
  if (!exact) return {};
  exact->write();
  return least;
}

template class ExactFinish<float>;
template class ExactFinish<double>;

}  // namespace tenfill
