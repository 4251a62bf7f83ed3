#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/random.hpp"
#include "methods/synth/truth.hpp"

namespace tenfill {
namespace {

/// Chooses index i with a probability like (i + 1)^−0.6, by inverting the continuous law.
std::size_t popular_index(Random& random, std::size_t length) {
  constexpr double kPower = 0.4;
  const double top = std::pow(static_cast<double>(length) + 1, kPower);
  const double drawn = std::pow(1 + random.uniform() * (top - 1), 1 / kPower);
  return std::min(static_cast<std::size_t>(drawn) - 1, length - 1);
}

/// `count` different offsets, in order. The first two axes, users and items, follow the power law.
std::vector<std::size_t> rated_offsets(const Shape& shape, std::size_t count, Random& random) {
  std::vector<std::size_t> offsets;
  offsets.reserve(count);
  for (int round = 0; offsets.size() < count; ++round) {
    const auto kept = static_cast<std::ptrdiff_t>(offsets.size());
    while (offsets.size() < count) {
      std::size_t offset = 0;
      for (std::size_t n = 0; n < shape.size(); ++n) {
        // In a crowded list the popular cells run out.
        offset = offset * shape[n] +
                 (n < 2 && round < 8 ? popular_index(random, shape[n]) : random.below(shape[n]));
      }
      offsets.push_back(offset);
    }
    std::sort(offsets.begin() + kept, offsets.end());
    std::inplace_merge(offsets.begin(), offsets.begin() + kept, offsets.end());
    offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
  }
  return offsets;
}

/// A mean, a bias for each index and a CP product, with this deviation in all.
class Tastes {
 public:
  static constexpr double kDeviation = 0.7;

  Tastes(const Shape& shape, std::size_t rank, Random& random) : rank_(rank) {
    for (const std::size_t length : shape) {
      rows_.emplace_back(length * (rank + 1));
      random.normals(rows_.back());
    }
  }

  [[nodiscard]] double rating(const Cells& cells, std::size_t k) const {
    const auto entry = [&](std::size_t n, std::size_t r) {
      return rows_[n][cells.axis(n)[k] * (rank_ + 1) + r];
    };
    double biases = 0;
    double products = 0;
    for (std::size_t n = 0; n < rows_.size(); ++n) biases += entry(n, rank_);
    for (std::size_t r = 0; r < rank_; ++r) {
      double product = 1;
      // Further axes, such as time, only bend the match between user and item.
      for (std::size_t n = 0; n < rows_.size(); ++n)
        product *= n < 2 ? entry(n, r) : 0.95 + 0.3 * entry(n, r);
      products += product;
    }
    return 3.2 + kDeviation * (biases / std::sqrt(2.0 * static_cast<double>(rows_.size())) +
                               products / std::sqrt(2.0 * static_cast<double>(rank_)));
  }

 private:
  std::size_t rank_;
  std::vector<std::vector<float>> rows_;
};

}  // namespace

Synthetic synth_ratings(const SynthOptions& options) {
  const Shape& shape = options.shape;
  const auto cells = static_cast<double>(cell_count(shape));
  const double given = std::max(std::round(*options.observed * cells), 1.0);
  const double indices = std::accumulate(shape.begin(), shape.end(), 0.0);
  require_memory(1.1 * given * static_cast<double>(28 + 4 * shape.size()) +
                     4 * indices * static_cast<double>(options.rank.front() + 1),
                 fmt::format("a list of {} ratings", given));
  Random random(options.seed, kGapStream);
  auto offsets = rated_offsets(
      shape, static_cast<std::size_t>(std::min(given + std::ceil(given / 10), cells)), random);

  std::vector<std::size_t> others;
  const std::size_t wanted = offsets.size() - static_cast<std::size_t>(given);
  for (std::size_t k = 0; k < offsets.size(); ++k) {
    const std::size_t offset = offsets[k];
    if (random.below(offsets.size() - k) < wanted - others.size()) {
      others.push_back(offset);
    } else {
      offsets[k - others.size()] = offset;
    }
  }
  offsets.resize(offsets.size() - others.size());

  Random truth_random(options.seed, kTruthStream);
  Random noise_random(options.seed, kNoiseStream);
  const Tastes tastes(shape, options.rank.front(), truth_random);
  const auto listed = [&](const std::vector<std::size_t>& at, double noise) {
    const Cells list = Cells::at_offsets(shape, at);
    std::vector<double> values(at.size());
    for (std::size_t k = 0; k < at.size(); ++k) {
      const double error = noise > 0 ? noise * Tastes::kDeviation * noise_random.normal() : 0;
      values[k] = std::clamp(tastes.rating(list, k) + error, 1.0, 5.0);
    }
    return Observations::list(shape, list, Values(std::move(values)).to(options.precision));
  };
  return {listed(offsets, options.noise), listed(others, 0)};
}

}  // namespace tenfill
