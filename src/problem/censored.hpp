#pragma once

#include "problem/tally.hpp"
#include "tenfill/model.hpp"

namespace tenfill {

/// The posterior of the gaps that lie within known limits. That they are missing tells more of them
/// than any observed cell can show, so they are not filled by the race but by a Tobit regression on
/// the other variables (of the logarithms, where all values are positive).
class CensoredFills {
 public:
  CensoredFills() = default;
  CensoredFills(const Observations& grid, const std::vector<Tally>& tallies);
  explicit CensoredFills(const ModelState& state);

  /// Rising.
  [[nodiscard]] const std::vector<std::size_t>& offsets() const { return offsets_; }
  /// The place of an offset in offsets(), if it has one.
  [[nodiscard]] std::optional<std::size_t> find(std::size_t offset) const;

  [[nodiscard]] double quantile(std::size_t place, double share) const;
  /// The mean and the standard deviation.
  [[nodiscard]] std::pair<double, double> moments(std::size_t place) const;

  [[nodiscard]] ModelState state() const;

 private:
  /// A normal distribution cut to limits, of the value or of its logarithm.
  struct Truncated {
    double mean;
    double deviation;
    double least;
    double most;
    bool logged;
  };

  void fit_variable(const Observations& grid, const std::vector<Tally>& tallies, std::size_t v);

  std::vector<std::size_t> offsets_;
  std::vector<Truncated> fills_;
};

}  // namespace tenfill
