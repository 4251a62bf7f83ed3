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
  std::vector<std::vector<double>> own(std::ranges::max(quantities) + std::size_t{1});
  std::vector<double> all;
  for (std::size_t k = 0; k < errors.size(); ++k)
    own[quantities[k]].push_back(all.emplace_back(errors[k] / spreads[k]));
  const double pooled = quantile_of(all, kUsualLevel);
  std::vector<double> factors;
  for (std::vector<double>& scores : own) {
    const auto count = static_cast<double>(scores.size());
    factors.push_back(count > 0 && pooled > 0 ? std::pow(quantile_of(scores, kUsualLevel) / pooled,
                                                         count / (count + kLentCells))
                                              : 1);
  }
  return factors;
}

}  // namespace

Calibration::Calibration(std::span<const float> errors, std::span<const float> spreads,
                         std::span<const Index> quantities, double independent)
    : factors_(factors_by_quantity(errors, spreads, quantities)),
      count_(static_cast<double>(errors.size())) {
  std::vector<double> scores;
  for (std::size_t k = 0; k < errors.size(); ++k)
    scores.push_back(errors[k] / spreads[k] / factors_[quantities[k]]);
  bend_ = SpreadBend(scores, spreads, quantities, independent, kUsualLevel);
  for (std::size_t k = 0; k < scores.size(); ++k)
    scores[k] /= bend_.factor(spreads[k], quantities[k]);
  scores_ = order_statistics(std::move(scores));
}

Calibration::Calibration(const ModelState& state)
    : power_(state.array("power", 1)[0]),
      bend_(state),
      factors_(state.array("factors").copy<double>()),
      scores_(state.array("scores").copy<double>()),
      count_(state.array("count", 1)[0]) {
  if (scores_.empty() || !(count_ >= 1)) throw InputError("the model is damaged: it has no scores");
  if (!state.parts.empty())
    set_apart(state.array("limits").copy<double>(), Calibration(state.part(0)));
}

void Calibration::set_apart(std::vector<double> limits, Calibration sure) {
  limits_ = std::move(limits);
  sure_ = std::make_shared<Calibration>(std::move(sure));
}

void Calibration::widen(double factor) {
  for (double& score : scores_) score *= factor;
  if (!sure_) return;
  const auto wider = std::make_shared<Calibration>(*sure_);
  wider->widen(factor);
  sure_ = wider;
}

ModelState Calibration::state() const {
  ModelState state{.kind = "calibration",
                   .shape = {1},
                   .arrays = {{"power", std::vector{power_}},
                              {"factors", factors_},
                              {"scores", scores_},
                              {"count", std::vector{count_}}}};
  bend_.save(state);
  if (sure_) {
    state.arrays["limits"] = limits_;
    state.parts.push_back(sure_->state());
  }
  return state;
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

double Calibration::width_of(double spread, std::size_t quantity) const {
  return (quantity < factors_.size() ? factors_[quantity] : 1) * bend_.factor(spread, quantity) *
         (power_ == 1 ? spread : std::pow(spread, power_));
}

std::vector<double> Calibration::half_widths(std::span<const float> spreads, const Cells& cells,
                                             const Units& units, double level) const {
  const double score = quantile(level);
  const double sure_score = sure_ ? sure_->quantile(level) : 0;
  std::vector<double> widths;
  widths.reserve(spreads.size());
  for (std::size_t k = 0; k < spreads.size(); ++k) {
    const std::size_t q = units.quantity(cells, k);
    // A cell may seem sure for other reasons than the held-out ones did, as at night in a forecast.
    const bool sure = q < limits_.size() && spreads[k] < limits_[q];
    widths.push_back(std::max(score * width_of(spreads[k], q),
                              sure ? sure_score * sure_->width_of(spreads[k], q) : 0));
  }
  return widths;
}

}  // namespace tenfill
