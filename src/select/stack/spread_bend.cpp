#include "select/stack/spread_bend.hpp"

#include <algorithm>
#include <cmath>

#include "core/moments.hpp"
#include "core/state.hpp"

namespace tenfill {

SpreadBend::SpreadBend(std::span<const double> scores, std::span<const float> spreads,
                       std::span<const Index> quantities, double independent, double level) {
  constexpr double kLentGaps = 30;
  constexpr double kMostKnots = 6;
  const auto count = static_cast<std::size_t>(std::min(independent / kLentGaps, kMostKnots));
  if (count < 2) return;
  usual_.assign(std::ranges::max(quantities) + std::size_t{1}, 0);
  std::vector<double> cells(usual_.size(), 0);
  for (std::size_t k = 0; k < scores.size(); ++k) {
    const Index q = quantities[k];
    usual_[q] += (std::log(spreads[k]) - usual_[q]) / ++cells[q];
  }
  std::vector<std::pair<double, double>> ranked;
  for (std::size_t k = 0; k < scores.size(); ++k)
    ranked.emplace_back(std::log(spreads[k]) - usual_[quantities[k]], scores[k]);
  // Equal spreads must not be ordered by their scores.
  std::ranges::stable_sort(ranked, {}, &std::pair<double, double>::first);
  std::vector<double> sorted;
  for (const auto& cell : ranked) sorted.push_back(cell.second);
  const double gaps = independent / static_cast<double>(count);
  for (std::size_t part = 0; part < count; ++part) {
    const std::size_t first = sorted.size() * part / count;
    const std::size_t size = sorted.size() * (part + 1) / count - first;
    knots_.push_back(ranked[first + size / 2].first);
    factors_.push_back(std::log(quantile_of({&sorted[first], size}, level)));
  }
  const double pooled = std::log(quantile_of(sorted, level));
  for (double& factor : factors_) factor = (factor - pooled) * gaps / (gaps + kLentGaps);
}

SpreadBend::SpreadBend(const ModelState& state) {
  if (!state.arrays.contains("knots")) return;
  usual_ = state.array("usual").copy<double>();
  knots_ = state.array("knots").copy<double>();
  factors_ = state.array("bends", knots_.size()).copy<double>();
  require_whole(std::ranges::is_sorted(knots_), "intervals");
}

void SpreadBend::save(ModelState& state) const {
  state.arrays["usual"] = usual_;
  state.arrays["knots"] = knots_;
  state.arrays["bends"] = factors_;
}

double SpreadBend::factor(double spread, std::size_t quantity) const {
  if (knots_.empty() || quantity >= usual_.size() || !(spread > 0)) return 1;
  const double size = std::log(spread) - usual_[quantity];
  const auto next =
      static_cast<std::size_t>(std::ranges::upper_bound(knots_, size) - knots_.begin());
  if (next == 0 || next == knots_.size()) return std::exp(factors_[next == 0 ? 0 : next - 1]);
  return std::exp(std::lerp(factors_[next - 1], factors_[next],
                            (size - knots_[next - 1]) / (knots_[next] - knots_[next - 1])));
}

}  // namespace tenfill
