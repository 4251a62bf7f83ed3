#include "methods/nuclear/admm.hpp"

#include <cmath>

namespace tenfill {

template <class T>
Admm<T>::Admm(const NuclearProblem& problem, const FitContext& context, double rho)
    : problem_(problem), grid_(problem, context.start, problem.terms.size()), rho_(rho) {
  for (const NormTerm& term : problem.terms)
    shrinkers_.emplace_back(term.unfolding, term.spared, problem.exact);
  grids_ = ops::AdmmGrids<T>::on(context.device, shrinkers_, grid_.x, grid_.known);
}

template <class T>
NuclearGrid<T>& Admm<T>::grid() {
  grids_->fetch();
  return grid_;
}

template <class T>
std::vector<double> Admm<T>::predict(const Cells& cells) const {
  grids_->fetch();
  return grid_.predict(cells);
}

template <class T>
Residuals Admm<T>::step(double growth) {
  std::vector<double> thresholds;
  for (const NormTerm& term : problem_.terms) thresholds.push_back(term.weight / rho_);
  // Float32 sums blur a shrunk grid by about 1e-7·‖Y‖²/τ, harmless while the residual is far
  // larger.
  const double blur = 1e-7 * problem_.norm() * rho_ * static_cast<double>(shrinkers_.size());
  const Summing summing =
      !problem_.exact && 4 * blur * problem_.norm() < last_.primal * problem_.spread<T>()
          ? Summing::quick
          : Summing::exact;

  const auto totals = grids_->step(thresholds, summing, static_cast<T>(1 / growth));
  rho_ *= growth;

  const auto [moved, multipliers] = totals.updated;
  const auto count = static_cast<double>(shrinkers_.size());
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
  grids_->fetch();
  grids_ = nullptr;
  return grid_.model(grid_.x.data());
}

template class Admm<float>;
template class Admm<double>;

}  // namespace tenfill
