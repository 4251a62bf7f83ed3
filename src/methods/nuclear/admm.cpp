#include "methods/nuclear/admm.hpp"

#include <cmath>

#include "kernels/scratch.hpp"

namespace tenfill {

template <class T>
Admm<T>::Admm(const NuclearProblem& problem, const Values& start, double rho)
    : problem_(problem), grid_(problem, start, problem.terms.size()), rho_(rho) {
  // The grids are staggered, since a load waits for an earlier store to the same place in a page.
  constexpr std::size_t kPage = 4096 / sizeof(T);
  constexpr std::size_t kStagger = 448 / sizeof(T);
  const std::size_t stride = round_up(problem.cells(), kPage) + kStagger;
  storage_.resize(problem.terms.size() * stride);
  for (const NormTerm& term : problem.terms) {
    z_.push_back(&storage_[kStagger + z_.size() * stride]);
    grid_.copy_to(z_.back());
    shrinkers_.emplace_back(term.unfolding, term.spared, problem.exact);
  }
}

template <class T>
Residuals Admm<T>::step(double growth) {
  std::vector<double> thresholds;
  for (const NormTerm& term : problem_.terms) thresholds.push_back(term.weight / rho_);
  // Float32 sums blur a shrunk grid by about 1e-7·‖Y‖²/τ, harmless while the residual is far
  // larger.
  const double blur = 1e-7 * problem_.norm() * rho_ * static_cast<double>(z_.size());
  const Summing summing =
      !problem_.exact && 4 * blur * problem_.norm() < last_.primal * problem_.spread<T>()
          ? Summing::quick
          : Summing::exact;

  const Cellwise<T> cells = cellwise<T>();
  T* x = grid_.x.data();
  const Sweep<T> sweep{
      .shrinkers = shrinkers_,
      .grids = z_,
      .shared = x,
      .absorb =
          [&](std::size_t n, ConstMatrix<T> shrunk, std::size_t first, std::size_t stride) {
            return cells.take_away(shrunk, z_[n] + first, x + first, stride);
          },
      .update =
          [&](std::size_t first, std::size_t count) {
            return cells.admm_update(z_, x, grid_.known.data(), first, count,
                                     static_cast<T>(1 / growth));
          }};
  sweep.shrink_by(thresholds, summing);
  const auto totals = sweep.run(summing);
  rho_ *= growth;

  const auto [moved, multipliers] = totals.updated;
  const auto count = static_cast<double>(z_.size());
  if (!std::isfinite(totals.absorbed + multipliers)) throw FitError("the fit diverged");
  // The new X is the point nearest to all Mₙ, so their distance from it follows from the old one's.
  const double distance = std::sqrt(std::max(totals.absorbed / count - moved, 0.0));
  const double step = problem_.beyond_rounding<T>(std::sqrt(moved), std::ranges::max(thresholds));
  last_ = {.primal = distance / problem_.spread<T>(),
           .dual = multipliers > 0 ? step / std::sqrt(multipliers / count) : 1,
           .step = step / problem_.spread<T>()};
  return last_;
}

template <class T>
bool Admm<T>::collapsed() const {
  return all_shrunk_away<T>(shrinkers_);
}

template <class T>
std::unique_ptr<Model> Admm<T>::finish() {
  storage_ = Buffer<T>();
  return grid_.model(grid_.x.data());
}

template class Admm<float>;
template class Admm<double>;

}  // namespace tenfill
