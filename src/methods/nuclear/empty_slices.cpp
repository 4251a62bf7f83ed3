#include "methods/nuclear/empty_slices.hpp"

#include <fmt/format.h>

#include <cmath>

namespace tenfill {
namespace {

/// The indices along the axis whose slices have an observed cell.
std::vector<std::size_t> observed_slices(const Unfolding& axis,
                                         std::span<const std::uint8_t> known) {
  std::vector<bool> seen(axis.length, false);
  std::size_t left = axis.length;
  for (std::size_t row = 0; row < axis.outer * axis.length && left > 0; ++row) {
    const std::size_t index = row % axis.length;
    if (seen[index]) continue;
    const auto cells = known.subspan(row * axis.inner, axis.inner);
    seen[index] = std::ranges::find(cells, 1) != cells.end();
    left -= seen[index] ? 1 : 0;
  }
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < axis.length; ++index) {
    if (seen[index]) indices.push_back(index);
  }
  return indices;
}

template <class T>
std::vector<double> mean_of_rows(MatrixView<T> slab, const std::vector<std::size_t>& rows) {
  std::vector<double> mean(slab.cols, 0);
  for (const std::size_t i : rows) {
    for (std::size_t j = 0; j < slab.cols; ++j)
      mean[j] += slab(i, j) / static_cast<double>(rows.size());
  }
  return mean;
}

/// Whether the slice before is a better guess at an observed slice than the mean of them all.
template <class T>
bool neighbours_tell(const Unfolding& axis, T* grid, const std::vector<std::size_t>& observed) {
  double advantage = 0;
  for (std::size_t s = 0; s < axis.outer; ++s) {
    const MatrixView<T> slab{grid + s * axis.slab(), axis.length, axis.inner};
    const auto mean = mean_of_rows(slab, observed);
    for (std::size_t k = 1; k < observed.size(); ++k) {
      for (std::size_t j = 0; j < slab.cols; ++j) {
        const double value = slab(observed[k], j);
        advantage += std::pow(value - mean[j], 2) - std::pow(value - slab(observed[k - 1], j), 2);
      }
    }
  }
  return advantage > 0;
}

template <class T>
void mend_slab(MatrixView<T> slab, const std::vector<std::size_t>& observed, bool ordered) {
  const auto mean = mean_of_rows(slab, observed);
  std::size_t next = 0;
  for (std::size_t i = 0; i < slab.rows; ++i) {
    if (next < observed.size() && observed[next] == i) {
      ++next;
      continue;
    }
    const std::size_t before = observed[next == 0 ? 0 : next - 1];
    const std::size_t after = observed[std::min(next, observed.size() - 1)];
    const T share =
        after == before ? 0 : static_cast<T>(i - before) / static_cast<T>(after - before);
    for (std::size_t j = 0; j < slab.cols; ++j) {
      slab(i, j) = ordered ? slab(before, j) + share * (slab(after, j) - slab(before, j))
                           : static_cast<T>(mean[j]);
    }
  }
}

}  // namespace

template <class T>
std::vector<std::string> mend_empty_slices(const NuclearProblem& problem,
                                           std::span<const std::uint8_t> known, T* grid) {
  std::vector<std::string> warnings;
  for (std::size_t n = 0; n < problem.shape.size(); ++n) {
    const Unfolding unfolding = Unfolding::of(problem.shape, n);
    const auto observed = observed_slices(unfolding, known);
    if (observed.size() == unfolding.length) continue;
    const Axis& axis = problem.data.axes()[problem.source_axes[n]];
    const bool ordered =
        axis.ordered ? *axis.ordered : axis.time || neighbours_tell(unfolding, grid, observed);
    for (std::size_t slab = 0; !problem.exact && slab < unfolding.outer; ++slab) {
      mend_slab<T>({grid + slab * unfolding.slab(), unfolding.length, unfolding.inner}, observed,
                   ordered);
    }
    warnings.push_back(fmt::format(
        "nothing is observed at {} of the {} indices of axis {}, so low rank cannot fill them; {}",
        unfolding.length - observed.size(), unfolding.length,
        axis.name.empty() ? std::to_string(problem.source_axes[n]) : "'" + axis.name + "'",
        problem.exact ? "the published iteration draws them to 0"
        : ordered     ? "they were interpolated"
                      : "they were given the mean of the others"));
  }
  return warnings;
}

template std::vector<std::string> mend_empty_slices(const NuclearProblem&,
                                                    std::span<const std::uint8_t>, float*);
template std::vector<std::string> mend_empty_slices(const NuclearProblem&,
                                                    std::span<const std::uint8_t>, double*);

}  // namespace tenfill
