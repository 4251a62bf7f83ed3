#pragma once

#include <functional>

#include "kernels/field/vectors.hpp"
#include "tenfill/method.hpp"

namespace tenfill {

/// A dense method's view of the data: float32, without units, and with every gap given a start.
class WorkingGrid {
 public:
  enum class Scaling {
    /// One scale for all cells. Amounts keep their 0, which is what makes them products.
    whole,
    /// A mean and a scale for each index of the last axis.
    columns,
  };

  /// `start` is a whole grid, or empty for the mean. `columns` is the length of a row.
  WorkingGrid(const Observations& data, const Values& start, Scaling scaling = Scaling::whole,
              std::size_t columns = 1);

  /// The grid in the data's units and precision, with the observed cells as they were. Throws
  /// FitError where it is not finite.
  [[nodiscard]] Values restore(std::span<const float> filled) const;

  [[nodiscard]] const std::vector<double>& origins() const { return origins_; }
  [[nodiscard]] const std::vector<double>& units() const { return units_; }

  Field values;
  /// 1 at a gap, 0 at an observed cell.
  Field gaps;

 private:
  /// Calls use(place, column) on all threads.
  template <class Use>
  void for_each_cell(Use use) const;

  Observations data_;
  std::vector<double> origins_;
  std::vector<double> units_;
};

/// A fit under way, whose grid is made only when a monitor asks for cells.
class GridSoFar : public Predictor {
 public:
  GridSoFar(Shape shape, std::function<Values()> grid)
      : shape_(std::move(shape)), grid_(std::move(grid)) {}

  [[nodiscard]] std::vector<double> predict(const Cells& cells) const override;

 private:
  Shape shape_;
  std::function<Values()> grid_;
};

/// FitContext::start, or else the fill of this method with its defaults.
[[nodiscard]] Values start_or_fill(std::string_view method, const Observations& data,
                                   const FitContext& context);

/// Throws InputError unless this many float32 copies of the grid fit in memory.
void require_copies(const Observations& data, double copies, std::string_view method);

}  // namespace tenfill
