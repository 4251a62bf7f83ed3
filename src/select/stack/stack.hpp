#pragma once

#include "select/stack/blend.hpp"
#include "select/stack/calibration.hpp"
#include "select/stack/surroundings.hpp"

namespace tenfill {

/// What is known of some cells before their values are: all in standard form.
struct Evidence {
  /// One column for each fit.
  Features predictions{};
  /// A fit's own spread is among the facts. The kinds are what the blend's weights differ by.
  Clues clues{};

  void append(const Evidence& more);
};

/// In standard form. The spread is the root mean square error to expect.
struct Estimates {
  std::vector<float> values;
  std::vector<float> spreads;
};

/// Turns several fits into one estimate with a spread, as learned on held-out cells: a blend, a
/// model of the error's size, and a correction of what is predictable in the error.
class Stack {
 public:
  enum class Freedom {
    /// The single fit's values stand as they are.
    none,
    /// Fits are blended.
    blend,
    /// Fits are blended, and trees may correct the result.
    correct,
    /// The plain baseline alone.
    baseline,
  };

  /// `gaps` numbers the made-up gap of each cell; cells of one gap never judge each other.
  /// `cross_fitted` receives for each cell the estimate of a stack that did not learn from it.
  Stack(const Evidence& held, std::span<const float> truth, std::span<const std::size_t> gaps,
        std::size_t kinds, Freedom freedom, Estimates& cross_fitted);
  /// `like` is evidence of no cells, with as many columns as there will be.
  Stack(const ModelState& state, const Evidence& like, std::size_t kinds);

  [[nodiscard]] Estimates apply(const Evidence& evidence) const;

  [[nodiscard]] const BlendWeights& weights() const { return weights_; }
  [[nodiscard]] bool corrects() const { return !correction_.empty(); }
  [[nodiscard]] ModelState state() const;

 private:
  [[nodiscard]] std::vector<float> spreads_from(std::vector<float> logs,
                                                std::span<const Index> kinds) const;
  void fit_spread(const Evidence& held, std::span<const float> truth,
                  std::span<const std::size_t> gaps, Estimates& cross_fitted);
  void fit_correction(const Evidence& held, std::span<const float> truth,
                      std::span<const std::size_t> gaps, Estimates& cross_fitted);

  BlendWeights weights_;
  /// The spread is its kind's, times the exponential of the trees' sum.
  std::vector<double> kind_spreads_;
  Trees spread_;
  /// In spreads.
  Trees correction_;
};

}  // namespace tenfill
