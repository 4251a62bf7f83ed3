#include "select/stack/evidence.hpp"

#include <algorithm>

namespace tenfill {
namespace {

bool blends_by_column(const Units& units) {
  constexpr std::size_t kMostColumns = 256;
  return units.axis() && units.quantities() <= kMostColumns;
}

}  // namespace

Opinion opinion_of(const Model& model, const Cells& cells) {
  return {model.predict(cells), model.spread(cells)};
}

std::vector<Opinion> opinions_of(const Members& members, const Cells& cells) {
  std::vector<Opinion> opinions;
  for (const auto& member : members) opinions.push_back(opinion_of(*member, cells));
  return opinions;
}

std::size_t kind_count(const Units& units) {
  return blends_by_column(units) ? units.quantities() : kGapKinds;
}

Evidence gather_evidence(const std::vector<Opinion>& opinions, Clues clues, const Cells& cells,
                         const Units& units) {
  Evidence evidence{.clues = std::move(clues)};
  for (const Opinion& opinion : opinions) {
    evidence.predictions.push_back(standard_values(opinion.values, cells, units));
    if (opinion.spreads.empty()) continue;
    auto& spreads = evidence.clues.facts.emplace_back(cells.size());
    const double scale = units.axis() || units.scale(0) == 0 ? 1 : units.scale(0);
    for (std::size_t k = 0; k < spreads.size(); ++k) {
      spreads[k] = static_cast<float>(opinion.spreads[k] / scale);
    }
  }
  for (std::size_t k = 0; blends_by_column(units) && k < cells.size(); ++k) {
    evidence.clues.kinds[k] = static_cast<Index>(units.quantity(cells, k));
  }
  return evidence;
}

std::vector<float> standard_values(std::span<const double> values, const Cells& cells,
                                   const Units& units) {
  std::vector<float> standard(values.size());
  for (std::size_t k = 0; k < values.size(); ++k) {
    standard[k] = static_cast<float>(units.standard(values[k], units.quantity(cells, k)));
  }
  return standard;
}

std::vector<double> plain_values(std::span<const float> values, const Cells& cells,
                                 const Units& units) {
  std::vector<double> plain(values.size());
  for (std::size_t k = 0; k < plain.size(); ++k) {
    const std::size_t quantity = units.quantity(cells, k);
    plain[k] = units.kept_in_domain(units.plain(values[k], quantity), quantity);
  }
  return plain;
}

std::vector<double> plain_spreads(std::span<const float> spreads, const Cells& cells,
                                  const Units& units) {
  std::vector<double> plain(spreads.size());
  for (std::size_t k = 0; k < plain.size(); ++k) {
    plain[k] = spreads[k] * units.scale(units.quantity(cells, k));
  }
  return plain;
}

Intervals intervals_around(const std::vector<double>& values, std::span<const double> half_widths,
                           const Cells& cells, const Units& units) {
  Intervals intervals{values, values};
  for (std::size_t k = 0; k < values.size(); ++k) {
    const std::size_t quantity = units.quantity(cells, k);
    const double half = half_widths[k] * units.scale(quantity);
    intervals.lower[k] = std::min(values[k], units.kept_in_domain(values[k] - half, quantity));
    intervals.upper[k] = std::max(values[k], units.kept_in_domain(values[k] + half, quantity));
  }
  return intervals;
}

}  // namespace tenfill
