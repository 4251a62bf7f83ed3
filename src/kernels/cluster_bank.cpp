#include "kernels/cluster_bank.hpp"

#include <algorithm>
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
using Lanes = hn::Vec<decltype(kTag)>;

HWY_INLINE Lanes get(const float* entries, std::size_t at) {
  return hn::Load(kTag, entries + at * kLanes);
}
HWY_INLINE void put(Lanes value, float* entries, std::size_t at) {
  hn::Store(value, kTag, entries + at * kLanes);
}

/// Sweeps a lower triangle into minus its inverse. Returns the log of its determinant.
HWY_INLINE Lanes sweep(float* matrix, std::size_t size, float* column) {
  const Lanes one = hn::Set(kTag, 1);
  Lanes logs = hn::Zero(kTag);
  Lanes product = one;
  for (std::size_t k = 0; k < size; ++k) {
    const auto place = [k](std::size_t i) {
      return std::max(i, k) * (std::max(i, k) + 1) / 2 + std::min(i, k);
    };
    for (std::size_t i = 0; i < size; ++i) put(get(matrix, place(i)), column, i);
    const Lanes pivot = hn::Max(get(column, k), hn::Set(kTag, 1e-6F));
    const Lanes inverse = hn::Div(one, pivot);
    for (std::size_t i = 0, at = 0; i < size; ++i) {
      const Lanes factor = hn::Mul(get(column, i), inverse);
      for (std::size_t j = 0; j <= i; ++j, ++at) {
        put(hn::NegMulAdd(factor, get(column, j), get(matrix, at)), matrix, at);
      }
    }
    for (std::size_t i = 0; i < size; ++i) put(hn::Mul(get(column, i), inverse), matrix, place(i));
    put(hn::Neg(inverse), matrix, place(k));
    product = hn::Mul(product, pivot);
    if (k % 4 == 3 || k + 1 == size) {
      logs = hn::Add(logs, hn::Log(kTag, product));
      product = one;
    }
  }
  return logs;
}

}  // namespace

void read_rows(const Gaussians& gaussians, const GappedRows& rows, float* posteriors,
               MatrixView<float> logs) {
  const std::size_t p = rows.cells.cols;
  thread_local Buffer<float> buffer;
  float* column = room_in(buffer, (rows.cells.rows + 1) * p * kLanes);
  const MatrixView<float> all_forces{column + p * kLanes, rows.cells.rows, p * kLanes};
  compute(Product<float>{{rows.cells}, {{gaussians.precision.data(), p, p * kLanes}}, all_forces});
  for (std::size_t row = 0; row < rows.cells.rows; ++row) {
    const auto gaps = rows.gaps_of(row);
    const std::size_t m = gaps.size();
    for (std::size_t lane = 0; lane < kLanes; lane += hn::Lanes(kTag)) {
      const float* pull = gaussians.pull.data() + lane;
      float* forces = &all_forces(row, lane);
      float* means = posteriors + rows.slots[row] + lane;
      float* covariance = means + m * kLanes;
      const Lanes half = hn::Set(kTag, 0.5F);
      Lanes log = hn::Mul(hn::Neg(half), get(gaussians.offset.data() + lane, 0));
      for (std::size_t c = 0; c < p; ++c) {
        const Lanes slope = hn::NegMulAdd(half, get(forces, c), get(pull, c));
        log = hn::MulAdd(hn::Set(kTag, rows.cells(row, c)), slope, log);
      }
      for (std::size_t i = 0, at = 0; i < m; ++i) {
        const float* precision = gaussians.precision.data() + gaps[i] * p * kLanes + lane;
        for (std::size_t j = 0; j <= i; ++j) put(get(precision, gaps[j]), covariance, at++);
      }
      const Lanes height =
          hn::NegMulAdd(half, sweep(covariance, m, column), get(gaussians.height.data() + lane, 0));
      for (std::size_t i = 0, at = 0; i < m; ++i) {
        const Lanes own = hn::Sub(get(pull, gaps[i]), get(forces, gaps[i]));
        put(own, column, i);
        Lanes mean = hn::Zero(kTag);
        for (std::size_t j = 0; j <= i; ++j, ++at) {
          const Lanes entry = hn::Neg(get(covariance, at));
          put(entry, covariance, at);
          mean = hn::MulAdd(entry, get(column, j), mean);
          put(j < i ? hn::MulAdd(entry, own, get(means, j)) : mean, means, j);
        }
      }
      for (std::size_t i = 0; i < m; ++i) {
        log = hn::MulAdd(hn::Mul(half, get(means, i)), get(column, i), log);
      }
      hn::StoreU(hn::Add(hn::Add(log, height), hn::LoadU(kTag, &logs(row, lane))), kTag,
                 &logs(row, lane));
    }
  }
}

void add_rows(const GappedRows& rows, const float* posteriors, MatrixView<const float> shares,
              Sums& sums) {
  const std::size_t p = rows.cells.cols;
  thread_local Buffer<float> buffer;
  float* weighted = room_in(buffer, rows.cells.rows * p * (kLanes + 1));
  float* cells = weighted + rows.cells.rows * p * kLanes;
  std::size_t kept = 0;
  for (std::size_t row = 0; row < rows.cells.rows; ++row) {
    if (std::all_of(&shares(row, 0), &shares(row, 0) + kLanes, [](float x) { return x < 1e-3F; })) {
      continue;
    }
    const auto gaps = rows.gaps_of(row);
    for (std::size_t lane = 0; lane < kLanes; lane += hn::Lanes(kTag)) {
      const Lanes share = hn::LoadU(kTag, &shares(row, lane));
      const Lanes half = hn::Mul(share, hn::Set(kTag, 0.5F));
      const float* means = posteriors + rows.slots[row] + lane;
      float* first = sums.first.data() + lane;
      float* to = weighted + kept * p * kLanes + lane;
      put(hn::Add(share, get(sums.count.data() + lane, 0)), sums.count.data() + lane, 0);
      // A product of two known cells is met twice, and that of a known cell and a gap once.
      for (std::size_t c = 0; c < p; ++c) {
        const Lanes cell = hn::Set(kTag, rows.cells(row, c));
        put(hn::Mul(half, cell), to, c);
        put(hn::MulAdd(share, cell, get(first, c)), first, c);
      }
      for (std::size_t i = 0, at = gaps.size(); i < gaps.size(); ++i) {
        const Lanes own = hn::Mul(share, get(means, i));
        put(own, to, gaps[i]);
        put(hn::Add(own, get(first, gaps[i])), first, gaps[i]);
        float* second = sums.second.data() + gaps[i] * p * kLanes + lane;
        for (std::size_t j = 0; j <= i; ++j, ++at) {
          const Lanes moment = hn::MulAdd(get(means, i), get(means, j), get(means, at));
          put(hn::MulAdd(j < i ? share : half, moment, get(second, gaps[j])), second, gaps[j]);
        }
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
  const Lanes least = hn::Set(kTag, -25);
  double total = 0;
  for (std::size_t row = 0; row < logs.rows; ++row) {
    float* all = &logs(row, 0);
    for (float* x = all; x < all + run * runs; x += run) {
      float most = x[0];
#pragma omp simd reduction(max : most)
      for (std::size_t k = 0; k < run; ++k) most = x[k] > most ? x[k] : most;
      for (std::size_t k = 0; k < run; ++k) x[k] -= most;
      total += most;
    }
    for (std::size_t k = 0; k < logs.cols; k += hn::Lanes(kTag)) {
      const Lanes x = hn::LoadU(kTag, all + k);
      const Lanes share = hn::Exp(kTag, hn::Min(hn::Max(x, least), hn::Zero(kTag)));
      hn::StoreU(hn::IfThenElseZero(hn::Gt(x, least), share), kTag, all + k);
    }
    double product = 1;
    for (float* x = all; x < all + run * runs; x += run) {
      float sum = 0;
#pragma omp simd reduction(+ : sum)
      for (std::size_t k = 0; k < run; ++k) sum += x[k];
      for (std::size_t k = 0; k < run; ++k) x[k] *= 1 / sum;
      product *= sum;
      if (product > 1e100) total += std::log(std::exchange(product, 1));
    }
    total += std::log(product);
    std::fill(all + run * runs, all + logs.cols, 0.0F);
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
