#include "methods/factor/penalty.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "methods/factor/row_algebra.hpp"

namespace tenfill::factor {
namespace {

/// Any pull this strong holds an entry still, and products of such numbers stay finite.
float bounded_pull(double strength) { return static_cast<float>(std::min(strength, 1e14)); }

}  // namespace

Penalty::Penalty(const CellList& list, const Factorisation& model, double power)
    : list_(list), model_(model) {
  for (std::size_t n = 0; n < list.order(); ++n) {
    std::vector<float>& weights = weights_.emplace_back(list.shape()[n]);
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const auto count = static_cast<double>(list.by(n).count(i));
      weights[i] = bounded_pull(power == 1 ? count : std::pow(count, power));
    }
    const std::vector<float> zeros(model.matrices[n].columns(), 0);
    columns_.push_back({zeros, zeros, zeros, zeros});
  }
}

void Penalty::set(std::size_t term, std::size_t axis, const Pull& pull) {
  Columns& columns = columns_[axis];
  const std::size_t first = model_.first_column(term, axis);
  for (std::size_t r = first; r < first + model_.terms()[term].rank; ++r) {
    columns.by_count[r] = bounded_pull(pull.by_count);
    columns.centre[r] = static_cast<float>(pull.centre);
    columns.fixed[r] = bounded_pull(pull.fixed);
    columns.anchor[r] = static_cast<float>(pull.anchor);
  }
}

void Penalty::describe(std::size_t axis, std::size_t row, float* precision, float* mean) const {
  const Columns& columns = columns_[axis];
  const float weight = weights_[axis][row];
#pragma omp simd
  for (std::size_t r = 0; r < columns.fixed.size(); ++r) {
    const float by_count = weight * columns.by_count[r];
    precision[r] = by_count + columns.fixed[r];
    mean[r] = (by_count * columns.centre[r] + columns.fixed[r] * columns.anchor[r]) /
              (precision[r] + std::numeric_limits<float>::min());
  }
}

double Penalty::cost() const {
  double cost = 0;
  for (std::size_t n = 0; n < list_.order(); ++n) {
    const Columns& columns = columns_[n];
    const auto add = [&](std::size_t first, std::size_t end, float* sums) {
      for (std::size_t i = first; i < end; ++i) {
        if (list_.by(n).count(i) == 0) continue;
        const float* row = model_.matrices[n].row(i);
        const float weight = weights_[n][i];
#pragma omp simd
        for (std::size_t r = 0; r < columns.fixed.size(); ++r) {
          const float off_centre = row[r] - columns.centre[r];
          const float off_anchor = row[r] - columns.anchor[r];
          sums[r] += weight * columns.by_count[r] * off_centre * off_centre +
                     columns.fixed[r] * off_anchor * off_anchor;
        }
      }
    };
    const auto sums = sum_blocks(list_.shape()[n], columns.fixed.size(), add);
    cost += std::accumulate(sums.begin(), sums.end(), 0.0) / 2;
  }
  return cost;
}

}  // namespace tenfill::factor
