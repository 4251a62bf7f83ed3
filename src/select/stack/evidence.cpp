#include "select/stack/evidence.hpp"

#include <algorithm>
#include <cmath>

namespace tenfill {
namespace {

/// A fit that alone, or among many with one twin, puts a cell beyond all that is plausible has gone
/// astray there, in a way that held-out cells seldom show. It is taken to say what the nearest of
/// the others says.
void recall_runaways(Evidence& evidence, const Units& units) {
  constexpr std::size_t kFewestFits = 3;
  constexpr std::size_t kManyFits = 6;
  // Another fit that goes this share of the way bears it out.
  constexpr float kSupport = 0.6F;
  // So sure a fit has found an exact relation, such as a total.
  constexpr float kExact = 0.005F;
  Features& fits = evidence.predictions;
  std::vector<float> others;
  std::vector<std::pair<double, double>> ranges;
  for (std::size_t q = 0; q < units.quantities(); ++q) ranges.push_back(units.plausible(q));
  for (std::size_t m = 0; fits.size() >= kFewestFits && m < fits.size(); ++m) {
    for (std::size_t k = 0; k < evidence.size(); ++k) {
      const auto [lowest, highest] = ranges[evidence.quantities[k]];
      if (!(fits[m][k] < lowest || fits[m][k] > highest)) continue;
      const float sign = fits[m][k] > highest ? 1 : -1;
      others.clear();
      for (std::size_t other = 0; other < fits.size(); ++other) {
        if (other != m) others.push_back(sign * fits[other][k]);
      }
      std::ranges::sort(others, std::greater());
      const float nearest = others[fits.size() >= kManyFits ? 1 : 0];
      if (nearest > kSupport * sign * fits[m][k]) continue;
      std::vector<float>& spreads = evidence.spreads[m];
      if (!spreads.empty() && spreads[k] < std::min(kExact * sign * fits[m][k], 1.0F)) continue;
      fits[m][k] = sign * nearest;
      if (!spreads.empty()) spreads[k] = std::min(spreads[k], static_cast<float>(highest - lowest));
    }
  }
}

}  // namespace

Prediction prediction_of(const Posterior& posterior, const Cells& cells) {
  return {posterior.predict(cells), posterior.spread(cells)};
}

Evidence::Evidence(const std::vector<Prediction>& fits, Clues around, const Cells& cells,
                   const Units& units)
    : clues(std::move(around)), quantities(cells.size()) {
  for (std::size_t k = 0; k < size(); ++k)
    quantities[k] = static_cast<Index>(units.quantity(cells, k));
  for (const Prediction& fit : fits) {
    predictions.push_back(standard_values(fit.values, cells, units));
    auto& sizes = spreads.emplace_back(fit.spreads.size());
    for (std::size_t k = 0; k < sizes.size(); ++k) {
      const double scale = units.scale(quantities[k]);
      sizes[k] = static_cast<float>(fit.spreads[k] / (scale > 0 ? scale : 1));
    }
  }
  recall_runaways(*this, units);
}

void Evidence::append(const Evidence& more) {
  append_rows(predictions, more.predictions);
  append_rows(spreads, more.spreads);
  clues.append(more.clues);
  quantities.insert(quantities.end(), more.quantities.begin(), more.quantities.end());
}

void doubt_extrapolations(std::span<const Index> quantities, const Units& units,
                          Estimates& estimates) {
  for (std::size_t k = 0; k < quantities.size(); ++k) {
    const auto [lowest, highest] = units.plausible(quantities[k]);
    float& value = estimates.values[k];
    float& spread = estimates.spreads[k];
    if (!(value < lowest || value > highest)) continue;
    const auto beyond = static_cast<float>(value - (value > highest ? highest : lowest));
    const float loose = std::min(spread, 1.0F);
    value -= beyond * loose * loose * (2 - loose * loose);
    spread = std::hypot(spread, beyond * std::min(2 * loose, 0.6F));
  }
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
