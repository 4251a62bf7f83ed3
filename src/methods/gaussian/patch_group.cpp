#include "methods/gaussian/patch_group.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "kernels/product.hpp"
#include "ops/portable/patches.hpp"

namespace tenfill {

Field PatchGroup::rows_of(const Field& grid, std::span<const Patches::Match> matches) const {
  Field rows(matches.size() * mean_.size());
  float* to = rows.data();
  for (const Patches::Match& match : matches) {
    const float* box = &grid[match.box];
    for (const std::size_t cell : patches_.mirrors()[match.mirror]) *to++ = box[cell];
  }
  return rows;
}

PatchGroup::PatchGroup(const Patches& patches, const Field& grid,
                       std::span<const Patches::Match> members)
    : patches_(patches), mean_(patches.cells().size()), covariance_(mean_.size() * mean_.size()) {
  const std::size_t size = mean_.size();
  Field& samples = samples_ = rows_of(grid, members);
  const float furthest =
      std::ranges::max_element(members, {}, &Patches::Match::distance)->distance + 1e-20F;
  Field weights(members.size());
  float total = 0;
  for (std::size_t k = 0; k < members.size(); ++k)
    total += weights[k] = portable::PatchRules::kNearest - members[k].distance / furthest;
  const Strided<float> rows({samples.data(), members.size(), size});
  compute(Product<float>{
      {{weights.data(), 1, members.size()}}, rows, {mean_.data(), 1, size}, 1 / total});
  widely([&] {
    for (std::size_t k = 0; k < members.size(); ++k) {
      const float root = std::sqrt(weights[k] / total);
      for (std::size_t c = 0; c < size; ++c)
        samples[k * size + c] = root * (samples[k * size + c] - mean_[c]);
    }
  });
  compute(Product<float>{rows.turned(), rows, {covariance_.data(), size, size}});
  for (std::size_t c = 0; c < size; ++c) scale_ += covariance_[c * size + c];
  scale_ = scale_ / static_cast<float>(size) + 1e-9F;
}

void PatchGroup::widen(const PatchGroup& overall, double prior, double noise) {
  const auto weight = static_cast<float>(prior * scale_ / overall.scale_);
  add_scaled(covariance_, weight, overall.covariance_);
  for (std::size_t c = 0; c < mean_.size(); ++c) {
    covariance_[c * mean_.size() + c] += static_cast<float>(noise) * scale_;
  }
}

Field PatchGroup::estimates(const Field& grid, const Field& marks,
                            std::span<const Patches::Match> solved) const {
  const std::size_t size = mean_.size();
  Field known = rows_of(marks, solved);
  Field residual = rows_of(grid, solved);
  Field estimate(residual.size());
  std::vector<float> squares(solved.size(), 0);
  for (std::size_t p = 0; p < solved.size(); ++p) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t c = 0; c < size; ++c) {
      const std::size_t k = p * size + c;
      estimate[k] = mean_[c];
      known[k] = 1 - known[k];
      residual[k] = known[k] * (residual[k] - mean_[c]);
      sum += residual[k] * residual[k];
    }
    squares[p] = sum;
  }
  // The unknowns are the weights of the observed cells' covariances. Only their image is kept.
  Field direction = residual;
  Field image(residual.size());
  const auto left = [&] { return std::reduce(squares.begin(), squares.end()); };
  const float enough = portable::PatchRules::kSolved * left();
  for (int step = 0; step < portable::PatchRules::kMostSteps && left() > enough; ++step) {
    compute(Product<float>{{{direction.data(), solved.size(), size}},
                           {{covariance_.data(), size, size}},
                           {image.data(), solved.size(), size}});
    widely([&] {
      for (std::size_t p = 0; p < solved.size(); ++p) {
        if (squares[p] <= portable::PatchRules::kExact * scale_) continue;
        float* x = &estimate[p * size];
        float* r = &residual[p * size];
        float* d = &direction[p * size];
        float* y = &image[p * size];
        const float* m = &known[p * size];
        const float* own = &samples_[p * size];
        float along = 0;
        float curvature = 0;
#pragma omp simd reduction(+ : along, curvature)
        for (std::size_t c = 0; c < size; ++c) {
          along += d[c] * own[c];
          curvature += d[c] * y[c];
        }
        curvature -= along * along;
        const float length = curvature > 0 ? squares[p] / curvature : 0;
        float next = 0;
#pragma omp simd reduction(+ : next)
        for (std::size_t c = 0; c < size; ++c) {
          y[c] -= along * own[c];
          x[c] += length * y[c];
          r[c] -= length * y[c] * m[c];
          next += r[c] * r[c];
        }
        const float keep = next / std::exchange(squares[p], next);
#pragma omp simd
        for (std::size_t c = 0; c < size; ++c) d[c] = r[c] + keep * d[c];
      }
    });
  }
  return estimate;
}

}  // namespace tenfill
