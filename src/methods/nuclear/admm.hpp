#pragma once

#include "methods/nuclear/grid.hpp"
#include "ops/admm_grids.hpp"

namespace tenfill {

/// How far an ADMM iterate is from the answer.
struct Residuals {
  /// How far the shrunk grids are from X, relative to the data's spread. Large where ρ is too
  /// small, however still X stands.
  double primal = 1;
  /// X's step relative to the multipliers Λ/ρ. Large where ρ is so high that it has frozen X.
  double dual = 1;
  /// X's step relative to the data's spread.
  double step = 1;
};

/// The iteration of HaLRTC and LRTC-TNN, with Zₙ = X + Λₙ/ρ as the only state besides X:
///
///     Mₙ = shrinkₙ(Zₙ, αₙ/ρ);   in the gaps X = meanₙ(Mₙ − Λₙ/ρ);   Λₙ −= ρ(Mₙ − X)
template <class T>
class Admm : public Predictor {
 public:
  /// `rho` is in the problem's unit.
  Admm(const NuclearProblem& problem, const FitContext& context, double rho);

  /// One iteration, after which ρ is multiplied by `growth`.
  Residuals step(double growth);

  /// Whether the last iteration shrank everything to 0.
  [[nodiscard]] bool collapsed() const;
  [[nodiscard]] double rho() const { return rho_; }
  [[nodiscard]] std::span<const Shrinker<T>> shrinkers() const { return shrinkers_; }
  /// X on the host. After a change to it, no further step may be taken.
  [[nodiscard]] NuclearGrid<T>& grid();
  [[nodiscard]] std::vector<double> predict(const Cells& cells) const override;

  /// Frees the multipliers, and gives the model of X.
  [[nodiscard]] std::unique_ptr<Model> finish();

 private:
  const NuclearProblem& problem_;
  NuclearGrid<T> grid_;
  std::vector<Shrinker<T>> shrinkers_;
  std::unique_ptr<ops::AdmmGrids<T>> grids_;
  double rho_;

  Residuals last_;
};

}  // namespace tenfill
