// The first step of every row kernel: a few of a row's cells, with their z and their errors, in the
// first-level cache. Highway includes this once for each instruction set.
#if defined(TENFILL_SPARSE_TILE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENFILL_SPARSE_TILE_INL
#undef TENFILL_SPARSE_TILE_INL
#else
#define TENFILL_SPARSE_TILE_INL
#endif

#include <hwy/highway.h>

#include <algorithm>

#include "kernels/sparse/row_pass.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenfill::sparse::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, kLine>;
using Floats = hn::Vec<Tag>;
inline constexpr Tag kTag;
inline constexpr std::size_t kLanes = hn::MaxLanes(kTag);

/// Sets z and ŷ for `count` cells. A template argument of 0 means that the pass gives the number.
template <std::size_t kOthers, std::size_t kLines>
void multiply_rows(const RowPass& pass, const Index* HWY_RESTRICT cell, std::size_t count,
                   const float* HWY_RESTRICT own, float* HWY_RESTRICT z,
                   float* HWY_RESTRICT fitted) {
  const std::size_t others = kOthers != 0 ? kOthers : pass.others.size();
  const std::size_t width = kLines != 0 ? kLines * kLine : pass.width();
  const bool prefetch = pass.prefetch;
  std::array<const float*, kMaxOrder> matrices{};
  for (std::size_t m = 0; m < others; ++m) matrices[m] = pass.others[m];
  for (std::size_t k = 0; k < count; ++k, cell += others + 1, z += width) {
    std::array<const float*, kMaxOrder> rows;
    for (std::size_t m = 0; m < others; ++m) rows[m] = matrices[m] + cell[m] * width;
    for (std::size_t m = 0; prefetch && m < others; ++m) {
      const float* later = matrices[m] + cell[SortedCells::kLookAhead * (others + 1) + m] * width;
      for (std::size_t r = 0; r < width; r += kLine) __builtin_prefetch(later + r);
    }
    Floats sum = hn::Zero(kTag);
    for (std::size_t r = 0; r < width; r += kLanes) {
      Floats product = others == 0 ? hn::Set(kTag, 1.0F) : hn::Load(kTag, rows[0] + r);
      for (std::size_t m = 1; m < others; ++m) {
        product = hn::Mul(product, hn::Load(kTag, rows[m] + r));
      }
      hn::Store(product, kTag, z + r);
      sum = hn::MulAdd(product, hn::Load(kTag, own + r), sum);
    }
    fitted[k] = hn::GetLane(hn::SumOfLanes(kTag, sum));
  }
}

/// With weights, z, the values and the errors are all multiplied by the root of the cell's weight.
class Tile {
 public:
  static constexpr std::size_t kCells = 64;

  explicit Tile(const RowPass& pass)
      : pass_(pass), width_(pass.width()), own_(width_, 0.0F), z_(kCells * width_ + kLine, 0.0F) {
    std::fill_n(own_.begin(), pass.columns, 1.0F);
    const std::size_t lines = width_ / kLine;
    multiply_ = pass.others.size() == 1   ? multiplier<1>(lines)
                : pass.others.size() == 2 ? multiplier<2>(lines)
                                          : multiply_rows<0, 0>;
  }

  /// Calls `use` with each tile of a row loaded in turn.
  template <class Use>
  void for_row(const SortedCells& list, std::size_t row, Use use) {
    const float* own = pass_.own.row(row);
    for (std::size_t r = 0; r < pass_.own.columns(); r += kLanes) {
      const auto is_own = hn::FirstN(kTag, pass_.own.columns() - r);
      hn::Store(hn::IfThenElse(is_own, hn::Load(kTag, own + r), hn::Load(kTag, &own_[r])), kTag,
                &own_[r]);
    }
    cells = list.cells(row);
    for (std::size_t left = list.count(row); left > 0; left -= count) {
      count = std::min(left, kCells);
      multiply_(pass_, cells, count, own_.data(), z_.data(), fitted.data());
      use();
      cells += count * list.order();
    }
  }

  /// Sets the values and the errors of the loaded cells, and gives the sum of the squared errors.
  float find_errors(std::size_t row) {
    const std::size_t words = pass_.cells.order();
    const Index* cell = cells;
    for (std::size_t k = 0; k < count; ++k) {
      values[k] = std::bit_cast<float>(cell[k * words + words - 1]);
    }
    for (const TableLookup& table : pass_.tables) subtract(table, row);
    for (std::size_t k = 0; pass_.weighted && k < count; ++k) {
      roots[k] = z_[k * width_ + pass_.columns];
      values[k] *= roots[k];
    }
    Floats squares = hn::Zero(kTag);
    for (std::size_t k = 0; k < count; k += kLanes) {
      const Floats error =
          hn::IfThenElseZero(hn::FirstN(kTag, count - k),
                             hn::Sub(hn::Load(kTag, &values[k]), hn::Load(kTag, &fitted[k])));
      hn::Store(error, kTag, &errors[k]);
      squares = hn::MulAdd(error, error, squares);
    }
    return hn::GetLane(hn::SumOfLanes(kTag, squares));
  }

  /// After find_errors.
  [[nodiscard]] float unweighted_squares() const {
    Floats squares = hn::Zero(kTag);
    for (std::size_t k = 0; k < count; k += kLanes) {
      const Floats error =
          hn::IfThenElseZero(hn::FirstN(kTag, count - k),
                             hn::Div(hn::Load(kTag, &errors[k]), hn::Load(kTag, &roots[k])));
      squares = hn::MulAdd(error, error, squares);
    }
    return hn::GetLane(hn::SumOfLanes(kTag, squares));
  }

  /// sums += Σ factors[k] · z[k], over the row's own columns.
  void add_z(const float* HWY_RESTRICT factors, float* HWY_RESTRICT sums) const {
    for (std::size_t r = 0; r < pass_.own.columns(); r += kLanes) {
      const float* column = &z_[r];
      const auto add = [&](std::size_t k, Floats sum) HWY_ATTR {
        return hn::MulAdd(hn::Set(kTag, factors[k]), hn::Load(kTag, column + k * width_), sum);
      };
      Floats a = hn::Zero(kTag);
      Floats b = a;
      Floats c = a;
      Floats d = a;
      std::size_t k = 0;
      for (; k + 4 <= count; k += 4) {
        a = add(k, a);
        b = add(k + 1, b);
        c = add(k + 2, c);
        d = add(k + 3, d);
      }
      for (; k < count; ++k) a = add(k, a);
      const Floats total = hn::Add(hn::Add(a, b), hn::Add(c, d));
      hn::Store(hn::Add(total, hn::Load(kTag, sums + r)), kTag, sums + r);
    }
  }

  [[nodiscard]] const float* z() const { return z_.data(); }
  [[nodiscard]] std::size_t width() const { return width_; }

  const Index* cells = nullptr;
  std::size_t count = 0;
  alignas(64) std::array<float, kCells> values{};
  alignas(64) std::array<float, kCells> fitted{};
  alignas(64) std::array<float, kCells> errors{};
  alignas(64) std::array<float, kCells> roots{};

 private:
  void subtract(const TableLookup& table, std::size_t row) {
    const std::size_t words = pass_.cells.order();
    const float* entries = table.values.data() + row * table.row_step;
    const Index* first = cells + table.slots[0];
    const Index* second = cells + table.slots[1];
    const auto [first_step, second_step] = table.steps;
    for (std::size_t k = 0; k < count; ++k) {
      values[k] -= entries[first[k * words] * first_step + second[k * words] * second_step];
    }
  }

  using Multiplier = decltype(&multiply_rows<0, 0>);

  template <std::size_t kOthers>
  static Multiplier multiplier(std::size_t lines) {
    return lines == 1   ? multiply_rows<kOthers, 1>
           : lines == 2 ? multiply_rows<kOthers, 2>
           : lines == 3 ? multiply_rows<kOthers, 3>
                        : multiply_rows<kOthers, 0>;
  }

  const RowPass& pass_;
  std::size_t width_;
  Buffer<float> own_;
  Buffer<float> z_;
  Multiplier multiply_;
};

}  // namespace tenfill::sparse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
