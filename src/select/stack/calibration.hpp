#pragma once

#include <memory>
#include <span>

#include "problem/units.hpp"
#include "select/stack/spread_bend.hpp"

namespace tenfill {

/// Split-conformal intervals: a value ± q · spread, where q is a quantile of the held-out errors
/// over their spreads. Spreads are in standard form.
class Calibration {
 public:
  Calibration() = default;

  /// Where the cells are of several `quantities`, each has its own q, which leans on that of all.
  /// So do cells with small and large spreads, as far as so many `independent` gaps can show.
  Calibration(std::span<const float> errors, std::span<const float> spreads,
              std::span<const Index> quantities, double independent);
  explicit Calibration(const ModelState& state);

  /// Spreads under their quantity's limit from now on get at least the widths of `sure`.
  void set_apart(std::vector<double> limits, Calibration sure);

  /// Half of each interval's width, in standard form.
  [[nodiscard]] std::vector<double> half_widths(std::span<const float> spreads, const Cells& cells,
                                                const Units& units, double level) const;

  /// Multiplies all its widths.
  void widen(double factor);

  [[nodiscard]] ModelState state() const;

 private:
  [[nodiscard]] double quantile(double level) const;
  [[nodiscard]] double width_of(double spread, std::size_t quantity) const;

  /// Of the spreads. Only a model of version 1 has another.
  double power_ = 1;
  SpreadBend bend_;
  /// For each quantity, or for none.
  std::vector<double> factors_;
  /// Evenly spaced order statistics of the scores, and how many scores there were.
  std::vector<double> scores_;
  double count_ = 0;
  std::shared_ptr<const Calibration> sure_;
  std::vector<double> limits_;
};

/// Whether so many held-out cells show the quantile of this level. Beyond that it is extrapolated.
[[nodiscard]] bool supports_level(std::size_t held_out, double level);

}  // namespace tenfill
