#include "kernels/cosine_transform.hpp"

#include <bit>
#include <cmath>
#include <numbers>

#include "core/wide.hpp"
#include "kernels/scratch.hpp"

namespace tenfill {
namespace {

/// The fibres of a panel, which has a row for each index of the axis.
constexpr std::size_t kPanelWidth = 32;
/// A shorter transform is faster as one matrix.
constexpr std::size_t kShortestHalved = 32;
constexpr double kEighthTurn = std::numbers::pi / 4;

void copy_rows(ConstMatrix<float> from, float* to, std::size_t stride) {
  if (from.cols < kPanelWidth) return copy_matrix(Strided<float>(from), to, stride);
  for (std::size_t i = 0; i < from.rows; ++i)
    std::memcpy(to + i * stride, &from(i, 0), kPanelWidth * sizeof(float));
}

/// Calls change(panel, spare panel) for all the fibres.
template <class Change>
void change_panels(const Unfolding& grid, const float* in, float* out, const Change& change) {
  const bool turned = grid.inner == 1;
  const std::size_t run = turned ? grid.outer : grid.inner;
  const std::size_t pieces = divide_up(run, kPanelWidth);
  share_loop(grid.fibres() / run * pieces, grid.cells() > 20000, [&](std::size_t task) {
    thread_local Buffer<float> buffer;
    buffer.resize(std::max(buffer.size(), 2 * grid.length * kPanelWidth), 0);
    float* const panel = buffer.data();
    const std::size_t first = task % pieces * kPanelWidth;
    const std::size_t count = std::min(kPanelWidth, run - first);
    const std::size_t at = turned ? first * grid.length : task / pieces * grid.slab() + first;
    float* const spare = panel + grid.length * kPanelWidth;
    if (turned) {
      copy_matrix(Strided(in + at, grid.length, count, 1, grid.length), panel, kPanelWidth);
      change(panel, spare);
      return copy_matrix(Strided<float>(panel, count, grid.length, 1, kPanelWidth), out + at,
                         grid.length);
    }
    copy_rows({in + at, grid.length, count, grid.inner}, panel, kPanelWidth);
    // Rows this far apart are no stream that the processor would foresee.
    for (std::size_t i = 0; first + 2 * kPanelWidth <= run && i < grid.length; ++i) {
      for (const std::size_t ahead : {3 * kPanelWidth / 2 - 1, 2 * kPanelWidth - 1}) {
        __builtin_prefetch(in + at + i * grid.inner + ahead, 0, 2);
        __builtin_prefetch(out + at + i * grid.inner + ahead, 1, 2);
      }
    }
    change(panel, spare);
    copy_rows({panel, grid.length, count, kPanelWidth}, out + at, grid.inner);
  });
}

void copy_panel_row(const float* __restrict from, float sign, float* __restrict to) {
  for (std::size_t f = 0; f < kPanelWidth; ++f) to[f] = sign * from[f];
}

}  // namespace

Matrix<double> cosine_basis(std::size_t size) {
  Matrix<double> basis(size, size);
  const auto length = static_cast<double>(size);
  std::vector<double> cosines(4 * size);
  for (std::size_t j = 0; j < cosines.size(); ++j) {
    cosines[j] = std::cos(std::numbers::pi * static_cast<double>(j) / (2 * length));
  }
  for (std::size_t k = 0; k < size; ++k) {
    const double norm = std::sqrt((k == 0 ? 1 : 2) / length);
    for (std::size_t i = 0; i < size; ++i)
      basis(k, i) = norm * cosines[k * (2 * i + 1) % (4 * size)];
  }
  return basis;
}

CosineTransform::CosineTransform(std::size_t size) {
  Rows rows;
  for (std::size_t i = 0; i < size; ++i) rows.push_back({i, 1});
  coefficients_ = second_kind(rows);
}

std::size_t CosineTransform::quick_length(std::size_t size) {
  return round_up(size, std::bit_floor(size / 48 + 1));
}

CosineTransform::Reflection CosineTransform::reflection(Row x, Row y, double angle) {
  return {x.at, y.at, static_cast<float>(std::cos(angle)),
          x.sign * y.sign * static_cast<float>(std::sin(angle))};
}

// Even cosines are symmetric, and see only the sums of mirrored cells; odd ones their differences.
CosineTransform::Rows CosineTransform::second_kind(const Rows& rows) {
  const std::size_t size = rows.size();
  const std::size_t half = size / 2;
  const bool halves = size >= kShortestHalved;
  const Matrix<double> basis = cosine_basis(halves && size % 2 == 0 ? 0 : size);
  if (!halves) return by_matrix(rows, [&](std::size_t k, std::size_t i) { return basis(k, i); });
  for (std::size_t i = 0; i < half; ++i)
    before_.push_back(reflection(rows[i], rows[size - 1 - i], kEighthTurn));
  const auto cut = static_cast<std::ptrdiff_t>(half);
  Rows parts[2] = {{rows.begin(), rows.end() - cut}, {rows.rbegin(), rows.rbegin() + cut}};
  for (const std::size_t odd : {0, 1}) {
    const auto folded = [&](std::size_t k, std::size_t i) {
      return basis(2 * k + odd, i) * (i < half ? std::numbers::sqrt2 : 1);
    };
    parts[odd] = size % 2 == 1 ? by_matrix(parts[odd], folded)
                 : odd == 1    ? fourth_kind(parts[odd])
                               : second_kind(parts[odd]);
  }
  Rows coefficients;
  for (std::size_t k = 0; k < size; ++k) coefficients.push_back(parts[k % 2][k / 2]);
  return coefficients;
}

// Mirrored cells are turned by their own angle, which leaves two transforms of the second kind.
CosineTransform::Rows CosineTransform::fourth_kind(const Rows& rows) {
  const std::size_t size = rows.size();
  const std::size_t half = size / 2;
  const auto length = static_cast<double>(size);
  const auto angle = [=](std::size_t i) {
    return kEighthTurn * static_cast<double>(2 * i + 1) / length;
  };
  if (size < kShortestHalved || size % 2 == 1) {
    return by_matrix(rows, [&](std::size_t k, std::size_t i) {
      return std::sqrt(2 / length) * std::cos(angle(i) * static_cast<double>(2 * k + 1));
    });
  }
  Rows cosines;
  Rows sines;
  for (std::size_t i = 0; i < half; ++i) {
    const Row mirror = rows[size - 1 - i];
    before_.push_back(reflection(rows[i], mirror, angle(i)));
    cosines.push_back(rows[i]);
    sines.push_back({mirror.at, i % 2 == 0 ? -mirror.sign : mirror.sign});
  }
  cosines = second_kind(cosines);
  sines = second_kind(sines);
  Rows coefficients{cosines[0]};
  for (std::size_t k = 1; k < half; ++k) {
    after_.push_back(reflection(cosines[k], sines[half - k], kEighthTurn));
    coefficients.insert(coefficients.end(), {sines[half - k], cosines[k]});
  }
  coefficients.push_back({sines[0].at, -sines[0].sign});
  return coefficients;
}

CosineTransform::Rows CosineTransform::by_matrix(
    const Rows& rows, const std::function<double(std::size_t, std::size_t)>& entry) {
  const std::size_t size = rows.size();
  Leaf& leaf = leaves_.emplace_back(Leaf{std::min(rows[0].at, rows.back().at), {size, size}});
  Rows coefficients;
  for (std::size_t k = 0; k < size; ++k) {
    for (std::size_t i = 0; i < size; ++i)
      leaf.matrix(k, rows[i].at - leaf.first) = rows[i].sign * static_cast<float>(entry(k, i));
    coefficients.push_back({leaf.first + k, 1});
  }
  return coefficients;
}

void CosineTransform::reflect(const std::vector<Reflection>& steps, bool reversed, float* panel) {
  widely([&] {
    for (std::size_t k = 0; k < steps.size(); ++k) {
      const Reflection step = steps[reversed ? steps.size() - 1 - k : k];
      float* const x = panel + step.x * kPanelWidth;
      float* const y = panel + step.y * kPanelWidth;
#pragma omp simd
      for (std::size_t f = 0; f < kPanelWidth; ++f) {
        const float first = step.cosine * x[f] + step.sine * y[f];
        y[f] = step.sine * x[f] - step.cosine * y[f];
        x[f] = first;
      }
    }
  });
}

void CosineTransform::multiply_leaves(Transpose turn, const float* in, float* out) const {
  for (const auto& [first, matrix] : leaves_) {
    compute(Product<float>{{matrix.view(), turn},
                           {{in + first * kPanelWidth, matrix.rows(), kPanelWidth}},
                           {out + first * kPanelWidth, matrix.rows(), kPanelWidth}});
  }
}

void CosineTransform::forward(const Unfolding& grid, const float* in, float* out) const {
  change_panels(grid, in, out, [&](float* panel, float* spare) {
    reflect(before_, false, panel);
    multiply_leaves(Transpose::no, panel, spare);
    reflect(after_, false, spare);
    widely([&] {
      for (std::size_t k = 0; k < coefficients_.size(); ++k) {
        const auto [at, sign] = coefficients_[k];
        copy_panel_row(spare + at * kPanelWidth, sign, panel + k * kPanelWidth);
      }
    });
  });
}

void CosineTransform::backward(const Unfolding& grid, const float* in, float* out) const {
  change_panels(grid, in, out, [&](float* panel, float* spare) {
    widely([&] {
      for (std::size_t k = 0; k < coefficients_.size(); ++k) {
        const auto [at, sign] = coefficients_[k];
        copy_panel_row(panel + k * kPanelWidth, sign, spare + at * kPanelWidth);
      }
    });
    reflect(after_, true, spare);
    multiply_leaves(Transpose::yes, spare, panel);
    reflect(before_, true, panel);
  });
}

}  // namespace tenfill
