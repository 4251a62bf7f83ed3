#include "kernels/cluster_bank.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "kernels/product.hpp"
#include "kernels/scratch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cluster_bank.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file again for each instruction set.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace tenfill::bank::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, kLanes> kTag;
using Part = hn::Vec<decltype(kTag)>;
constexpr std::size_t kPartLanes = hn::MaxLanes(kTag);

/// All sixteen lanes. Narrower vectors go through each loop side by side, which hides their
/// latency.
struct Lanes {
  Part parts[kLanes / kPartLanes];
};

template <class Make>
HWY_INLINE Lanes by_part(const Make& make) {
  Lanes lanes;
#pragma GCC unroll 4
  for (std::size_t k = 0; k < kLanes / kPartLanes; ++k) lanes.parts[k] = make(k);
  return lanes;
}

HWY_INLINE Lanes all(float value) {
  return by_part([&](std::size_t /*k*/) HWY_ATTR { return hn::Set(kTag, value); });
}
HWY_INLINE Lanes get(const float* entries, std::size_t at) {
  return by_part([&](std::size_t k)
                     HWY_ATTR { return hn::LoadU(kTag, entries + at * kLanes + k * kPartLanes); });
}
HWY_INLINE void put(const Lanes& value, float* entries, std::size_t at) {
#pragma GCC unroll 4
  for (std::size_t k = 0; k < kLanes / kPartLanes; ++k)
    hn::StoreU(value.parts[k], kTag, entries + at * kLanes + k * kPartLanes);
}
HWY_INLINE Lanes operator+(const Lanes& a, const Lanes& b) {
  return by_part([&](std::size_t k) HWY_ATTR { return hn::Add(a.parts[k], b.parts[k]); });
}
HWY_INLINE Lanes operator-(const Lanes& a) {
  return by_part([&](std::size_t k) HWY_ATTR { return hn::Neg(a.parts[k]); });
}
HWY_INLINE Lanes operator*(const Lanes& a, const Lanes& b) {
  return by_part([&](std::size_t k) HWY_ATTR { return hn::Mul(a.parts[k], b.parts[k]); });
}
HWY_INLINE Lanes mul_add(const Lanes& a, const Lanes& b, const Lanes& c) {
  return by_part([&](std::size_t k)
                     HWY_ATTR { return hn::MulAdd(a.parts[k], b.parts[k], c.parts[k]); });
}

/// Sweeps a lower triangle into minus its inverse. Returns the log of its determinant.
HWY_INLINE Lanes sweep(float* matrix, std::size_t size, float* column) {
  Lanes logs = all(0);
  Lanes product = all(1);
  for (std::size_t k = 0; k < size; ++k) {
    const auto place = [k](std::size_t i) {
      return std::max(i, k) * (std::max(i, k) + 1) / 2 + std::min(i, k);
    };
    for (std::size_t i = 0; i < size; ++i) put(get(matrix, place(i)), column, i);
    const Lanes diagonal = get(column, k);
    const Lanes pivot = by_part(
        [&](std::size_t n) HWY_ATTR { return hn::Max(diagonal.parts[n], hn::Set(kTag, 1e-6F)); });
    const Lanes inverse =
        by_part([&](std::size_t n) HWY_ATTR { return hn::Div(hn::Set(kTag, 1), pivot.parts[n]); });
    for (std::size_t i = 0; i < size; ++i) {
      // The pivot's own row is set below.
      if (i == k) continue;
      const Lanes factor = -(get(column, i) * inverse);
      float* row = matrix + i * (i + 1) / 2 * kLanes;
      for (std::size_t j = 0; j <= i; ++j)
        put(mul_add(factor, get(column, j), get(row, j)), row, j);
    }
    for (std::size_t i = 0; i < size; ++i) put(get(column, i) * inverse, matrix, place(i));
    put(-inverse, matrix, place(k));
    product = product * pivot;
    if (k % 4 == 3 || k + 1 == size) {
      logs =
          logs + by_part([&](std::size_t n) HWY_ATTR { return hn::Log(kTag, product.parts[n]); });
      product = all(1);
    }
  }
  return logs;
}

/// Writes the posterior of a row's gaps, and adds their part of the log of its density. Their
/// number is `kCount` unless that is 0, so that the usual few need no loops.
template <std::size_t kCount>
HWY_NOINLINE void read_gaps(const Gaussians& gaussians, std::span<const std::uint32_t> gaps,
                            std::size_t p, const float* HWY_RESTRICT forces,
                            float* HWY_RESTRICT means, float* HWY_RESTRICT column,
                            float* HWY_RESTRICT log) {
  const std::size_t m = kCount != 0 ? kCount : gaps.size();
  float* covariance = means + m * kLanes;
  for (std::size_t i = 0, at = 0; i < m; ++i) {
    const float* precision = gaussians.precision.data() + gaps[i] * p * kLanes;
    for (std::size_t j = 0; j <= i; ++j) put(get(precision, gaps[j]), covariance, at++);
  }
  Lanes twice = -sweep(covariance, m, column);
  for (std::size_t i = 0, at = 0; i < m; ++i) {
    const Lanes own = get(gaussians.pull.data(), gaps[i]) + -get(forces, gaps[i]);
    put(own, column, i);
    Lanes mean = all(0);
    for (std::size_t j = 0; j <= i; ++j, ++at) {
      const Lanes entry = -get(covariance, at);
      put(entry, covariance, at);
      mean = mul_add(entry, get(column, j), mean);
      put(j < i ? mul_add(entry, own, get(means, j)) : mean, means, j);
    }
  }
  for (std::size_t i = 0; i < m; ++i) twice = mul_add(get(means, i), get(column, i), twice);
  put(mul_add(all(0.5F), twice, get(log, 0)), log, 0);
}

}  // namespace

void read_rows(const Gaussians& gaussians, const GappedRows& rows, float* posteriors,
               MatrixView<float> logs) {
#if HWY_TARGET == HWY_EMU128 || HWY_TARGET == HWY_SCALAR
  // Emulated vectors are loops anyway, and each copy takes long to compile.
  constexpr std::array kReaders{&read_gaps<0>};
#else
  constexpr std::array kReaders{read_gaps<0>, read_gaps<1>, read_gaps<2>, read_gaps<3>,
                                read_gaps<4>, read_gaps<5>, read_gaps<6>};
#endif
  const std::size_t p = rows.cells.cols;
  thread_local Buffer<float> buffer;
  float* column = room_in(buffer, (rows.cells.rows + 1) * p * kLanes);
  const MatrixView<float> all_forces{column + p * kLanes, rows.cells.rows, p * kLanes};
  compute(Product<float>{{rows.cells}, {{gaussians.precision.data(), p, p * kLanes}}, all_forces});
  const Lanes less_half = all(-0.5F);
  const Lanes start =
      mul_add(less_half, get(gaussians.offset.data(), 0), get(gaussians.height.data(), 0));
  for (std::size_t row = 0; row < rows.cells.rows; ++row) {
    const float* forces = &all_forces(row, 0);
    Lanes log = start;
    for (std::size_t c = 0; c < p; ++c) {
      const Lanes slope = mul_add(less_half, get(forces, c), get(gaussians.pull.data(), c));
      log = mul_add(all(rows.cells(row, c)), slope, log);
    }
    put(log + get(&logs(row, 0), 0), &logs(row, 0), 0);
    const auto gaps = rows.gaps_of(row);
    if (gaps.empty()) continue;
    kReaders[gaps.size() < kReaders.size() ? gaps.size() : 0](
        gaussians, gaps, p, forces, posteriors + rows.slots[row], column, &logs(row, 0));
  }
}

void add_rows(const GappedRows& rows, const float* posteriors, MatrixView<const float> shares,
              Sums& sums) {
  const std::size_t p = rows.cells.cols;
  thread_local Buffer<float> buffer;
  float* weighted = room_in(buffer, rows.cells.rows * p * (kLanes + 1));
  float* cells = weighted + rows.cells.rows * p * kLanes;
  float* first = sums.first.data();
  std::size_t kept = 0;
  for (std::size_t row = 0; row < rows.cells.rows; ++row) {
    if (std::all_of(&shares(row, 0), &shares(row, 0) + kLanes, [](float x) { return x < 1e-3F; })) {
      continue;
    }
    const auto gaps = rows.gaps_of(row);
    const Lanes share = get(&shares(row, 0), 0);
    const Lanes half = share * all(0.5F);
    const float* means = posteriors + rows.slots[row];
    float* to = weighted + kept * p * kLanes;
    put(share + get(sums.count.data(), 0), sums.count.data(), 0);
    // A product of two known cells is met twice, and that of a known cell and a gap once.
    for (std::size_t c = 0; c < p; ++c) {
      const Lanes cell = all(rows.cells(row, c));
      put(half * cell, to, c);
      put(mul_add(share, cell, get(first, c)), first, c);
    }
    for (std::size_t i = 0, at = gaps.size(); i < gaps.size(); ++i) {
      const Lanes own = share * get(means, i);
      put(own, to, gaps[i]);
      put(own + get(first, gaps[i]), first, gaps[i]);
      float* second = sums.second.data() + gaps[i] * p * kLanes;
      for (std::size_t j = 0; j <= i; ++j, ++at) {
        const Lanes moment = mul_add(get(means, i), get(means, j), get(means, at));
        put(mul_add(j < i ? share : half, moment, get(second, gaps[j])), second, gaps[j]);
      }
    }
    std::copy_n(&rows.cells(row, 0), p, cells + kept++ * p);
  }
  if (kept == 0) return;
  compute(Product<float>{{{cells, kept, p}, Transpose::yes},
                         {{weighted, kept, p * kLanes}},
                         {sums.second.data(), p, p * kLanes},
                         1,
                         1});
}

double share_rows(MatrixView<float> logs, std::size_t run, std::size_t runs) {
  // A smaller share is 0, which keeps denormal numbers out of the sums.
  const Part least = hn::Set(kTag, -25);
  double total = 0;
  for (std::size_t row = 0; row < logs.rows; ++row) {
    float* cells = &logs(row, 0);
    for (float* x = cells; x < cells + run * runs; x += run) {
      float most = x[0];
#pragma omp simd reduction(max : most)
      for (std::size_t k = 0; k < run; ++k) most = x[k] > most ? x[k] : most;
      for (std::size_t k = 0; k < run; ++k) x[k] -= most;
      total += most;
    }
    for (std::size_t k = 0; k < logs.cols; k += hn::Lanes(kTag)) {
      const Part x = hn::LoadU(kTag, cells + k);
      const Part share = hn::Exp(kTag, hn::Min(hn::Max(x, least), hn::Zero(kTag)));
      hn::StoreU(hn::IfThenElseZero(hn::Gt(x, least), share), kTag, cells + k);
    }
    double product = 1;
    for (float* x = cells; x < cells + run * runs; x += run) {
      float sum = 0;
#pragma omp simd reduction(+ : sum)
      for (std::size_t k = 0; k < run; ++k) sum += x[k];
      for (std::size_t k = 0; k < run; ++k) x[k] *= 1 / sum;
      product *= sum;
      if (product > 1e100) total += std::log(std::exchange(product, 1));
    }
    total += std::log(product);
    std::fill(cells + run * runs, cells + logs.cols, 0.0F);
  }
  return total;
}

}  // namespace tenfill::bank::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill::bank {

HWY_EXPORT(read_rows);
HWY_EXPORT(add_rows);
HWY_EXPORT(share_rows);

void read(const Gaussians& gaussians, const GappedRows& rows, float* posteriors,
          MatrixView<float> logs) {
  HWY_DYNAMIC_DISPATCH(read_rows)(gaussians, rows, posteriors, logs);
}

void add(const GappedRows& rows, const float* posteriors, MatrixView<const float> shares,
         Sums& sums) {
  HWY_DYNAMIC_DISPATCH(add_rows)(rows, posteriors, shares, sums);
}

double to_shares(MatrixView<float> logs, std::size_t run, std::size_t runs) {
  return HWY_DYNAMIC_DISPATCH(share_rows)(logs, run, runs);
}

}  // namespace tenfill::bank
#endif
