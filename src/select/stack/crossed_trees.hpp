#pragma once

#include "core/parallel.hpp"
#include "kernels/trees.hpp"

namespace tenfill {

/// Trees for each half of the gaps, and for each cell the sum of the other half's.
struct CrossedTrees {
  CrossedTrees(const Features& features, std::span<const float> target,
               std::span<const float> weights, std::span<const std::size_t> gaps,
               const TreeOptions& options)
      : sums(target.size()) {
    run_tasks(2, [&](std::size_t half) {
      std::vector<float> own(weights.begin(), weights.end());
      for (std::size_t k = 0; k < own.size(); ++k) own[k] *= gaps[k] % 2 == half ? 1.0F : 0.0F;
      halves[half] = Trees(features, target, own, options);
      const auto all = halves[half].sum(features);
      for (std::size_t k = 0; k < own.size(); ++k) {
        if (gaps[k] % 2 != half) sums[k] = all[k];
      }
    });
  }

  [[nodiscard]] Trees averaged(double scale) const {
    Trees both;
    for (const Trees& half : halves) both.add(half, scale / 2);
    return both;
  }

  Trees halves[2];
  std::vector<float> sums;
};

}  // namespace tenfill
