#pragma once

#include <cstdint>

#include "core/memory.hpp"
#include "methods/nuclear/problem.hpp"

namespace tenfill {

/// The fill under way, in a problem's layout and unit.
template <class T>
class NuclearGrid : public Predictor {
 public:
  /// The gaps start from `start` or, if that is empty, from the observed mean. Throws InputError
  /// unless there is memory for the whole fit, with its further grids.
  NuclearGrid(const NuclearProblem& problem, const Values& start, std::size_t further_grids);

  [[nodiscard]] std::vector<double> predict(const Cells& cells) const override;

  /// The model whose gaps are those of `result`, a grid in this layout, which may be changed.
  /// Throws FitError where they are not finite.
  [[nodiscard]] std::unique_ptr<Model> model(T* result) const;

  void copy_to(T* twin) const;

  Buffer<T> x;
  /// 1 for an observed cell.
  Buffer<std::uint8_t> known;

 private:
  const NuclearProblem& problem_;
};

/// For a fit whose last iteration shrank every singular value to 0, so that its fill is all zeros.
/// Where the setting `cause` was given this throws FitError, unless a tolerance of 0 asked for that
/// very iterate. Otherwise the fit was merely cut short, and gets a warning.
void report_collapse(Summary& summary, const NuclearProblem& problem, double tolerance,
                     std::string_view cause);

}  // namespace tenfill
