#include "tenfill/cells.hpp"

#include "tenfill/error.hpp"

namespace tenfill {

std::size_t cell_count(const Shape& shape) {
  std::size_t count = 1;
  for (const std::size_t length : shape) {
    if (__builtin_mul_overflow(count, length, &count)) return SIZE_MAX;
  }
  return count;
}

Shape strides(const Shape& shape) {
  Shape steps(shape.size(), 1);
  for (std::size_t n = shape.size(); n-- > 1;) steps[n - 1] = steps[n] * shape[n];
  return steps;
}

Cells::Cells(Columns columns) : columns_(std::make_shared<const Columns>(std::move(columns))) {
  for (const auto& column : *columns_) {
    if (column.size() != size()) throw InputError("the index columns differ in length");
  }
}

Cells Cells::at_offsets(const Shape& shape, std::span<const std::size_t> offsets) {
  Columns columns(shape.size(), std::vector<Index>(offsets.size()));
  for (std::size_t k = 0; k < offsets.size() && !shape.empty(); ++k) {
    std::size_t rest = offsets[k];
    for (std::size_t n = shape.size(); n-- > 1; rest /= shape[n])
      columns[n][k] = static_cast<Index>(rest % shape[n]);
    columns[0][k] = static_cast<Index>(rest);
  }
  return Cells(std::move(columns));
}

std::vector<std::size_t> Cells::offsets(const Shape& shape) const {
  std::vector<std::size_t> result(size(), 0);
  for (std::size_t n = 0; n < order(); ++n) {
    const auto column = axis(n);
    for (std::size_t k = 0; k < result.size(); ++k) {
      const bool unseen = column[k] >= shape[n] || result[k] == SIZE_MAX;
      result[k] = unseen ? SIZE_MAX : result[k] * shape[n] + column[k];
    }
  }
  return result;
}

Cells Cells::pick(std::span<const std::size_t> places) const {
  Columns columns(order(), std::vector<Index>(places.size()));
  for (std::size_t n = 0; n < order(); ++n) {
    const auto column = axis(n);
    for (std::size_t k = 0; k < places.size(); ++k) columns[n][k] = column[places[k]];
  }
  return Cells(std::move(columns));
}

}  // namespace tenfill
