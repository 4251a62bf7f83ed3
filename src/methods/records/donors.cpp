#include "methods/records/donors.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/parallel.hpp"

namespace tenfill::records {
namespace {

/// The levels from a column's least value to its median, by rank alone.
constexpr float kHalfRange = 32;
constexpr NearestRows::Cost kLabelCost{32, 8};
constexpr NearestRows::Cost kNumberCost{56, 10};

/// How many of the sorted keys are `before` the key. It does not branch on them, since half of such
/// branches are guessed wrongly.
template <class Before>
std::size_t count_before(std::span<const float> sorted, float key, Before before) {
  std::size_t low = 0;
  for (std::size_t size = sorted.size(); size > 1; size -= size / 2)
    low += size / 2 * static_cast<std::size_t>(before(sorted[low + size / 2 - 1], key));
  return low + static_cast<std::size_t>(before(sorted[low], key));
}

}  // namespace

Donors::Donors(std::vector<Block> variables, Rows rows)
    : variables_(std::move(variables)),
      rows_(std::move(rows)),
      sorted_(variables_.size()),
      keys_(rows_.rows(), variables_.size()),
      rarities_(keys_),
      levels_(keys_.all().size()) {
  run_tasks(variables_.size(), [&](std::size_t v) {
    for (std::size_t row = 0; row < rows_.rows(); ++row) {
      keys_(row, v) = key_of(&rows_(row, 0), v);
      if (!std::isnan(keys_(row, v))) sorted_[v].push_back(keys_(row, v));
    }
    std::ranges::sort(sorted_[v]);
    for (std::size_t row = 0; row < rows_.rows(); ++row) {
      levels_[row * variables_.size() + v] = level_of(keys_(row, v), v, &rarities_(row, v));
    }
  });
  for (const Block& variable : variables_)
    costs_.push_back(variable.category ? kLabelCost : kNumberCost);
  nearest_ = NearestRows(levels_, costs_);
}

float Donors::key_of(const float* row, std::size_t variable) const {
  const Block& block = variables_[variable];
  const float* cells = row + block.first;
  if (!block.category || std::isnan(cells[0])) return cells[0];
  return static_cast<float>(std::max_element(cells, cells + block.width) - cells);
}

Donors::Level Donors::level_of(float key, std::size_t variable, float* rarity) const {
  const std::vector<float>& sorted = sorted_[variable];
  if (std::isnan(key) || sorted.empty()) return NearestRows::kGap;
  const std::size_t low = count_before(sorted, key, std::less());
  const std::size_t high = count_before(sorted, key, std::less_equal());
  const auto count = static_cast<float>(sorted.size());
  if (rarity != nullptr) *rarity = std::log(count / static_cast<float>(high - low));
  if (variables_[variable].category)
    return static_cast<Level>(std::min(key, 1000.0F) * kLabelCost.cap);
  const auto rank = static_cast<float>(low + high) / count;
  return static_cast<Level>(kHalfRange * (rank + 0.3F * (std::clamp(key, -6.0F, 6.0F) + 6)));
}

std::vector<Donors::Match> Donors::matches(const float* row, std::size_t self) const {
  constexpr std::size_t kMatches = 24;
  const std::size_t size = variables_.size();
  std::vector<float> keys(size);
  std::vector<Level> levels(size);
  for (std::size_t v = 0; v < size; ++v) {
    keys[v] = key_of(row, v);
    levels[v] = level_of(keys[v], v);
  }
  std::vector<Match> found;
  for (const std::uint32_t donor : nearest_.find(levels.data(), kMatches + 1)) {
    if (donor == self) continue;
    const Level* other = &levels_[donor * size];
    int sum = 0;
    int shared = 0;
    int equal = 0;
    float surprise = 0;
#pragma omp simd reduction(+ : sum, shared, equal, surprise)
    for (std::size_t v = 0; v < size; ++v) {
      const int both = (levels[v] | other[v]) >= 0 ? 1 : 0;
      const int same = keys[v] == keys_(donor, v) ? 1 : 0;
      sum += both * std::min<int>(std::abs(levels[v] - other[v]), costs_[v].cap);
      shared += both;
      equal += same;
      surprise += static_cast<float>(same) * rarities_(donor, v);
    }
    const float mean =
        (static_cast<float>(sum) / kHalfRange + 0.3F) / (static_cast<float>(shared) + 0.3F);
    found.push_back(
        {donor, std::log(mean), static_cast<float>(shared), static_cast<float>(equal), surprise});
  }
  return found;
}

}  // namespace tenfill::records
