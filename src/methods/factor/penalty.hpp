#pragma once

#include "methods/factor/cell_list.hpp"

namespace tenfill::factor {

/// What an entry a of a row with c cells pays:
/// ½·by_count·c^power·(a − centre)² + ½·fixed·(a − anchor)².
struct Pull {
  double by_count = 0;
  double centre = 0;
  double fixed = 0;
  double anchor = 0;
};

/// The quadratic penalty on a model's entries, in the list's scale.
class Penalty {
 public:
  /// No entry pays anything yet.
  Penalty(const CellList& list, const Factorisation& model, double power);

  /// For the columns of a term on one of its axes.
  void set(std::size_t term, std::size_t axis, const Pull& pull);

  /// A row's penalty as ½·Σ precision·(a − mean)², up to a constant.
  void describe(std::size_t axis, std::size_t row, float* precision, float* mean) const;

  /// The precision of a row's first column.
  [[nodiscard]] float precision(std::size_t axis, std::size_t row) const {
    return weights_[axis][row] * columns_[axis].by_count.front() + columns_[axis].fixed.front();
  }

  /// The penalty of all rows that have cells.
  [[nodiscard]] double cost() const;

 private:
  struct Columns {
    std::vector<float> by_count, centre, fixed, anchor;
  };

  const CellList& list_;
  const Factorisation& model_;
  /// For each axis, c^power of each row.
  std::vector<std::vector<float>> weights_;
  std::vector<Columns> columns_;
};

}  // namespace tenfill::factor
