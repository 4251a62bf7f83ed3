#include "run/index_means.hpp"

#include <cmath>

#include "problem/tally.hpp"
#include "problem/wild.hpp"

namespace tenfill {

IndexMeans::IndexMeans(const Observations& grid) : units_(grid) {
  constexpr std::size_t kFewestValues = 5;
  const Observations standard = grid.with_values(units_.standard(grid));
  for (std::size_t n = 0; n < grid.order(); ++n) {
    std::vector<float> offsets;
    for (const Moments& own : moments_along(standard, n)) {
      const auto count = static_cast<double>(own.count);
      // A row of different quantities has no level of its own.
      const bool has_level = own.count >= kFewestValues && !units_.axis();
      offsets.push_back(has_level ? static_cast<float>(own.mean * count / (count + 2)) : 0);
    }
    offsets_.emplace_back(std::move(offsets));
  }
}

IndexMeans::IndexMeans(const ModelState& state, const Shape& shape) : units_(state.part(0), shape) {
  for (std::size_t n = 0; n < shape.size(); ++n)
    offsets_.push_back(state.array(std::to_string(n), shape[n]));
}

double IndexMeans::value(const Cells& cells, std::size_t k) const {
  double sum = 0;
  for (std::size_t n = 0; n < offsets_.size(); ++n) {
    if (cells.axis(n)[k] < offsets_[n].size()) sum += offsets_[n][cells.axis(n)[k]];
  }
  if (units_.axis() && cells.axis(*units_.axis())[k] == kUnseen) {
    for (std::size_t q = 0; q < units_.quantities(); ++q) sum += units_.plain(0, q);
    return sum / static_cast<double>(units_.quantities());
  }
  const std::size_t q = units_.quantity(cells, k);
  return units_.kept_in_domain(units_.plain(sum, q), q);
}

std::vector<std::size_t> IndexMeans::far_out(const Observations& grid) const {
  // In deviations. Heavy tails reach far, but seldom to just a code for missing.
  constexpr double kFarCode = 8;
  constexpr double kFarValue = 1000;
  std::vector<std::size_t> places;
  for (std::size_t at = 0; at < grid.values().size(); ++at) {
    const double value = grid.values()[at];
    const double distance = std::abs(units_.standard(value, at % units_.quantities()));
    if (distance > kFarCode && (distance > kFarValue || looks_like_code(value)))
      places.push_back(at);
  }
  return places;
}

ModelState IndexMeans::state() const {
  ModelState state{.kind = "index_means", .shape = {1}, .parts = {units_.state()}};
  for (std::size_t n = 0; n < offsets_.size(); ++n) state.arrays[std::to_string(n)] = offsets_[n];
  return state;
}

}  // namespace tenfill
