#include "methods/nuclear/descent.hpp"

#include <cmath>
#include <utility>

namespace tenfill {

template <class T>
NuclearDescent<T>::NuclearDescent(const NuclearProblem& problem, const Values& start)
    : problem_(problem),
      grid_(problem, start, 2),
      last_(problem.cells()),
      pull_(problem.cells(), 0),
      grids_(problem.terms.size(), grid_.x.data()) {
  grid_.copy_to(last_.data());
  for (const NormTerm& term : problem.terms)
    shrinkers_.emplace_back(term.unfolding, 0, problem.exact);
}

template <class T>
void NuclearDescent<T>::analyse(std::span<const double> thresholds) {
  Sweep<T>{shrinkers_, grids_}.analyse(thresholds);
}

template <class T>
Sweep<T> NuclearDescent<T>::pulling(std::span<const double> thresholds,
                                    std::span<const double> shares) {
  if (std::exchange(holds_trial_, false)) std::ranges::fill(pull_, T{0});
  for (std::size_t n = 0; n < shrinkers_.size(); ++n) shrinkers_[n].prepare(thresholds[n]);
  return {shrinkers_, grids_, pull_.data(),
          [this, shares, add_pull = cellwise<T>().add_pull](std::size_t n, ConstMatrix<T> shrunk,
                                                            std::size_t first, std::size_t stride) {
            add_pull(shrunk, &pull_[first], &grid_.x[first], stride, static_cast<T>(shares[n]));
            return 0.0;
          }};
}

template <class T>
typename NuclearDescent<T>::Outcome NuclearDescent<T>::step(std::span<const double> thresholds,
                                                            std::span<const double> shares,
                                                            double momentum) {
  Sweep<T> sweep = pulling(thresholds, shares);
  sweep.update = [&, follow_pull = cellwise<T>().follow_pull](std::size_t first,
                                                              std::size_t count) {
    return follow_pull(&pull_[first], &grid_.x[first], &last_[first], &grid_.known[first], count,
                       static_cast<T>(momentum));
  };
  const auto [squares, agreement] = sweep.run(Summing::exact).updated;
  if (!std::isfinite(squares)) throw FitError("the fit diverged");
  return {problem_.beyond_rounding<T>(std::sqrt(squares), std::ranges::min(thresholds)),
          agreement < 0};
}

template <class T>
const T* NuclearDescent<T>::trial(std::span<const double> thresholds,
                                  std::span<const double> shares) {
  Sweep<T> sweep = pulling(thresholds, shares);
  sweep.update = [&](std::size_t first, std::size_t count) {
    for (std::size_t at = first; at < first + count; ++at) {
      pull_[at] = grid_.x[at] + (grid_.known[at] != 0 ? 0 : pull_[at]);
    }
    return CellSums{};
  };
  sweep.run(std::nullopt);
  holds_trial_ = true;
  return pull_.data();
}

template <class T>
void NuclearDescent<T>::scale_momentum(double ratio) {
  for (std::size_t at = 0; at < last_.size(); ++at) {
    grid_.x[at] = last_[at] + static_cast<T>(ratio) * (grid_.x[at] - last_[at]);
  }
}

template <class T>
std::unique_ptr<Model> NuclearDescent<T>::finish() {
  pull_ = Buffer<T>();
  return grid_.model(last_.data());
}

template class NuclearDescent<float>;
template class NuclearDescent<double>;

}  // namespace tenfill
