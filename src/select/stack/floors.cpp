#include "select/stack/floors.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/state.hpp"

namespace tenfill {
namespace {

float floor_of(const Units& units, std::size_t quantity) {
  return static_cast<float>(units.standard(units.least(quantity), quantity));
}

bool is_on_floor(float value, float floor) { return value < floor + 1e-4F; }

/// A blend further up has seen something that the fit on the floor has not, such as a rare shower.
bool is_near_floor(float blend, float floor) { return blend < floor + 0.25F; }

}  // namespace

Floors::Floors(const Evidence& held, const Units& units, std::span<const float> truth,
               std::span<const float> blend) {
  constexpr double kFewest = 8;
  struct Record {
    double cells = 0, right = 0, gain = 0;
  };
  std::map<std::pair<Index, Index>, Record> records;
  for (std::size_t k = 0; k < held.size(); ++k) {
    const Index q = held.quantities[k];
    if (units.support(q) != Units::Support::floored) continue;
    const float floor = floor_of(units, q);
    for (Index m = 0; m < held.predictions.size() && is_near_floor(blend[k], floor); ++m) {
      if (!is_on_floor(held.predictions[m][k], floor)) continue;
      Record& record = records[{q, m}];
      record.cells += 1;
      record.right += is_on_floor(truth[k], floor) ? 1 : 0;
      record.gain +=
          std::pow(std::max(blend[k], floor) - truth[k], 2) - std::pow(floor - truth[k], 2);
    }
  }
  for (const auto& [pair, record] : records) {
    const bool sure = record.cells >= kFewest && record.right >= 0.97 * record.cells &&
                      record.gain > -1e-4 * record.cells;
    if (sure) pairs_.insert(pairs_.end(), {pair.first, pair.second});
  }
}

void Floors::rest(const Evidence& evidence, const Units& units, std::span<float> values) const {
  if (pairs_.empty()) return;
  std::vector<std::vector<Index>> trusted(units.quantities());
  for (std::size_t at = 0; at < pairs_.size(); at += 2)
    trusted[pairs_[at]].push_back(pairs_[at + 1]);
  for (std::size_t k = 0; k < evidence.size(); ++k) {
    for (const Index m : trusted[evidence.quantities[k]]) {
      const float floor = floor_of(units, evidence.quantities[k]);
      // A hair below, so that it is the floor itself once it is kept in its domain.
      if (is_on_floor(evidence.predictions[m][k], floor) && is_near_floor(values[k], floor))
        values[k] = floor - 1e-5F;
    }
  }
}

Floors::Floors(const ModelState& state, std::size_t members, const Units& units)
    : pairs_(state.index("floors")) {
  bool sound = pairs_.size() % 2 == 0;
  for (std::size_t at = 0; at < pairs_.size(); ++at)
    sound &= pairs_[at] < (at % 2 == 0 ? units.quantities() : members);
  require_whole(sound, "stack");
}

}  // namespace tenfill
