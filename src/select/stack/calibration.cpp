#include "select/stack/calibration.hpp"

#include <algorithm>
#include <cmath>

#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// A quantile needs this many scores beyond it.
constexpr double kFewestBeyond = 2;
constexpr double kUsualLevel = 0.9;

std::vector<double> order_statistics(std::vector<double> scores) {
  constexpr std::size_t kKept = 2001;
  std::ranges::sort(scores);
  if (scores.size() <= kKept) return scores;
  std::vector<double> kept;
  for (std::size_t k = 0; k < kKept; ++k)
    kept.push_back(scores[k * (scores.size() - 1) / (kKept - 1)]);
  return kept;
}

/// How much wider than the others each quantity's interval must be, for the shape of its errors.
std::vector<double> factors_by_quantity(std::span<const float> errors,
                                        std::span<const float> spreads,
                                        std::span<const Index> quantities) {
  constexpr double kLentCells = 40;
  const auto usual_quantile = [](std::vector<double>& scores) {
    const auto place =
        scores.begin() + std::lround(kUsualLevel * static_cast<double>(scores.size() - 1));
    std::nth_element(scores.begin(), place, scores.end());
    return *place;
  };
  std::vector<std::vector<double>> own(std::ranges::max(quantities) + std::size_t{1});
  std::vector<double> all;
  for (std::size_t k = 0; k < errors.size(); ++k)
    own[quantities[k]].push_back(all.emplace_back(errors[k] / spreads[k]));
  const double pooled = usual_quantile(all);
  std::vector<double> factors;
  for (std::vector<double>& scores : own) {
    const auto count = static_cast<double>(scores.size());
    factors.push_back(count > 0 && pooled > 0
                          ? std::pow(usual_quantile(scores) / pooled, count / (count + kLentCells))
                          : 1);
  }
  return factors;
}

}  // namespace

Calibration::Calibration(std::span<const float> given, std::span<const float> spreads,
                         std::span<const Index> quantities, bool may_flatten)
    : factors_(factors_by_quantity(given, spreads, quantities)),
      count_(static_cast<double>(given.size())) {
  std::vector<double> errors(given.begin(), given.end());
  for (std::size_t k = 0; k < errors.size(); ++k) errors[k] /= factors_[quantities[k]];
  constexpr double kNarrower = 0.95;
  std::vector<double> scores(errors.size());
  for (std::size_t k = 0; k < scores.size(); ++k) scores[k] = std::abs(errors[k]);
  scores_ = order_statistics(scores);
  const double constant = quantile(kUsualLevel) * count_;

  Calibration trial = *this;
  double least = std::numeric_limits<double>::infinity();
  for (const double power : {1.0, 0.75, 0.5, 0.25}) {
    double widths = 0;
    for (std::size_t k = 0; k < scores.size(); ++k) {
      const double width = std::pow(spreads[k], power);
      scores[k] = std::abs(errors[k]) / width;
      widths += width;
    }
    trial.power_ = power;
    trial.scores_ = order_statistics(scores);
    widths *= trial.quantile(kUsualLevel);
    if (power == 1 || widths < least) *this = trial;
    least = std::min(least, widths);
    if (!may_flatten || widths <= kNarrower * constant) return;
  }
}

Calibration::Calibration(const ModelState& state)
    : power_(state.array("power", 1)[0]),
      factors_(state.array("factors").copy<double>()),
      scores_(state.array("scores").copy<double>()),
      count_(state.array("count", 1)[0]) {
  if (scores_.empty() || !(count_ >= 1)) throw InputError("the model is damaged: it has no scores");
}

ModelState Calibration::state() const {
  return {.kind = "calibration",
          .shape = {1},
          .arrays = {{"power", std::vector{power_}},
                     {"factors", factors_},
                     {"scores", scores_},
                     {"count", std::vector{count_}}}};
}

bool supports_level(std::size_t held_out, double level) {
  return (1 - level) * static_cast<double>(held_out + 1) >= kFewestBeyond || level <= kUsualLevel;
}

double Calibration::quantile(double level) const {
  // Beyond the largest scores the tail is taken to fall exponentially, as it does before them.
  const double highest = std::max(1 - kFewestBeyond / (count_ + 1), kUsualLevel);
  if (level > highest) {
    const double slope = (quantile(highest) - quantile(1 - 4 * (1 - highest))) / std::log(4.0);
    return quantile(highest) + slope * std::log((1 - highest) / (1 - level));
  }
  // The score of rank (n + 1) · level covers a new cell with that probability.
  const double share = std::clamp(((count_ + 1) * level - 1) / std::max(count_ - 1, 1.0), 0.0, 1.0);
  const double place = share * static_cast<double>(scores_.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(scores_[below], scores_[std::min(below + 1, scores_.size() - 1)],
                   place - static_cast<double>(below));
}

std::vector<double> Calibration::half_widths(std::span<const float> spreads, const Cells& cells,
                                             const Units& units, double level) const {
  const double score = quantile(level);
  std::vector<double> widths;
  widths.reserve(spreads.size());
  for (std::size_t k = 0; k < spreads.size(); ++k) {
    const std::size_t q = units.quantity(cells, k);
    widths.push_back(score * (q < factors_.size() ? factors_[q] : 1) *
                     (power_ == 1 ? spreads[k] : std::pow(spreads[k], power_)));
  }
  return widths;
}

}  // namespace tenfill
