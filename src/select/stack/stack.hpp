#pragma once

#include "select/stack/certainties.hpp"
#include "select/stack/floors.hpp"
#include "select/stack/spread_law.hpp"

namespace tenfill {

/// Out-of-fold predictions in standard form, to learn a stack from.
struct StackProblem {
  const Evidence& held;
  const Units& units;
  std::span<const float> truth;
  /// The made-up gap of each cell. Cells of one gap never judge each other.
  std::span<const std::size_t> gaps;

  /// By variable where there are few enough, and by kind of gap where the cells differ in that.
  [[nodiscard]] CellKinds scheme() const;
};

[[nodiscard]] std::vector<Index> kinds_of(const Evidence& evidence, const Units& units,
                                          CellKinds scheme);

/// Turns several fits into one estimate with a spread, as learned on held-out cells: a blend, a
/// model of the error's size, a correction of what is predictable in the error, and the fits that
/// know when a value rests on its floor or is settled.
class Stack {
 public:
  enum class Freedom {
    /// The single fit's values stand as they are.
    none,
    /// Fits are blended, and trees may correct the result.
    blend,
    /// Each variable's mean alone.
    mean,
  };

  /// `cross_fitted` receives for each cell the estimate of a stack that did not learn from it.
  Stack(const StackProblem& problem, Freedom freedom, Estimates& cross_fitted);
  /// `like` has the columns of the clues that it will be given.
  Stack(const ModelState& state, const Clues& like, const Units& units);

  [[nodiscard]] Estimates apply(const Evidence& evidence, const Units& units) const;

  /// Multiplies all its spreads.
  void widen(double factor) {
    for (double& spread : kind_spreads_) spread *= factor;
    for (double& spread : least_spreads_) spread *= factor;
  }

  [[nodiscard]] std::size_t members() const { return weights_.members; }
  /// Each fit's weight, averaged over these cells.
  [[nodiscard]] std::vector<double> shares(const Evidence& evidence, const Units& units) const;
  [[nodiscard]] bool corrects() const { return !correction_.empty(); }
  [[nodiscard]] ModelState state() const;

 private:
  template <class Derive>
  [[nodiscard]] Features features_around(const Evidence& evidence, const std::vector<float>& blend,
                                         Derive derive) const;
  [[nodiscard]] Features spread_features(const Evidence& evidence,
                                         const std::vector<float>& blend) const;
  [[nodiscard]] Features correction_features(const Evidence& evidence,
                                             const Estimates& blend) const;
  void learn(const StackProblem& problem, Freedom freedom, Estimates& cross_fitted);
  void fit_spread(const StackProblem& problem, std::span<const Index> kinds,
                  Estimates& cross_fitted);
  void fit_correction(const StackProblem& problem, std::span<const Index> kinds,
                      Estimates& cross_fitted);

  CellKinds scheme_;
  BlendWeights weights_;
  /// How many facts and levels its clues have.
  std::vector<Index> clues_;
  /// 1 for each fit that gives spreads.
  std::vector<Index> with_spreads_;
  /// The spread is its kind's, times the law's factor and the exponential of the trees' sum.
  std::vector<double> kind_spreads_;
  /// For each parent.
  std::vector<double> least_spreads_;
  SpreadLaw law_;
  Trees spread_;
  Floors floors_;
  Certainties certainties_;
  /// The quantities of which no cell was held out. Their spread is at least their scale.
  std::vector<Index> unjudged_;
  /// In spreads.
  Trees correction_;
  /// For each kind, a factor on the spread once the value is known: for what the correction has
  /// taken off the error, and for the doubt of forecasts.
  std::vector<double> last_factors_;
};

}  // namespace tenfill
