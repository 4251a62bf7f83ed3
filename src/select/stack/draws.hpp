#pragma once

#include <future>
#include <mutex>

#include "select/stack/ensemble.hpp"

// A draw is an estimate plus its spread times noise. The noise comes from one member, so that it
// has that model's correlations and the doubt of its parameters (a Gaussian copula).
namespace tenfill {

/// Each cell by itself, with these means and spreads.
[[nodiscard]] std::vector<double> independent_draw(Prediction estimate, const Cells& cells,
                                                   const Units& units, std::uint64_t seed);

/// Draws the gaps of a grid together.
///
/// A blend is shrunk to predict well, which weakens the relations that an analysis of records is to
/// measure. So there, a variable takes the drawing member's own estimate, unless the blend departs
/// from that by more than chance explains; and the plain member draws wherever it will do.
class JointDrawer {
 public:
  JointDrawer(Observations grid, std::shared_future<Ensemble> ensemble)
      : grid_(std::move(grid)), ensemble_(std::move(ensemble)) {}

  /// `blend` has the estimates for the cells, among which a category's channels follow each other.
  /// `judged` has the held-out cells of the same grid, or none.
  [[nodiscard]] std::vector<double> draw(Prediction blend, const Cells& cells, const Units& units,
                                         const HeldOut& judged, std::uint64_t seed);

 private:
  /// Finds the member to draw from, and the variables that take its estimate.
  void choose_for_records(const Prediction& blend, const Cells& cells);
  /// Takes the weightiest member, unless another's errors last clearly longer. Single cells chose
  /// the weights, and too short a memory makes a total over a gap seem sure.
  void choose_for_grid(const Cells& cells);
  /// Compares the means of the member's noise over long gaps with those of the held-out errors.
  void measure_levels(const Prediction& blend, const Cells& cells, const HeldOut& judged);
  /// The member's posterior, or null.
  [[nodiscard]] std::shared_ptr<const Posterior> if_it_draws(std::size_t member,
                                                             const Cells& cells) const;
  /// For each quantity, whether the blend adds nothing to this member's estimate.
  [[nodiscard]] std::vector<bool> agreement(const Prediction& blend, const Prediction& own,
                                            const Cells& cells) const;

  Observations grid_;
  std::shared_future<Ensemble> ensemble_;
  std::once_flag chosen_;
  /// Null where no member can draw.
  std::shared_ptr<const Posterior> posterior_;
  /// For each quantity, whether it takes the member's estimate, and the factor on its spread.
  std::vector<bool> adopted_;
  std::vector<double> widening_;
  /// For each quantity, the mean square of the member's noise over a long gap, and what it should
  /// be. Empty where no such gap was held out.
  std::vector<double> own_levels_;
  std::vector<double> true_levels_;
};

}  // namespace tenfill
