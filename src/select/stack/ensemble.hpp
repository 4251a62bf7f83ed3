#pragma once

#include "select/stack/calibration.hpp"
#include "select/stack/stack.hpp"
#include "tenfill/method.hpp"

namespace tenfill {

/// A fit in a blend, and how to make it again where it cannot condition.
struct Member {
  std::shared_ptr<const Model> model;
  const Method* method;
  Settings settings{};
  /// As Transform takes them. Empty where the method sees the data as it is.
  std::vector<double> powers{};
  /// Whether it is one of the plain fills, on the data's own scale.
  bool plain = false;
};

/// What a search of a grid learned, without the data: it fills any data of the same kind.
struct Ensemble {
  Ensemble(std::vector<Member> fits, Units standardiser, Stack learned, Calibration widths,
           bool single);
  explicit Ensemble(const ModelState& state);

  /// Each member's posterior for this data. Without `refit`, those that cannot condition give 0.
  [[nodiscard]] std::vector<std::shared_ptr<const Posterior>> condition(const Observations& data,
                                                                        const FitContext& context,
                                                                        bool refit) const;
  [[nodiscard]] std::shared_ptr<const Posterior> condition(std::size_t member,
                                                           const Observations& data,
                                                           const FitContext& context,
                                                           const Posterior* start = nullptr) const;
  /// The methods that must be fitted again for that.
  [[nodiscard]] std::vector<std::string> refitted(const Observations& data) const;

  /// Without the members' fills.
  [[nodiscard]] ModelState state() const;

  /// The most important first.
  std::vector<Member> members;
  Units units;
  Stack stack;
  Calibration calibration;
  /// Whether the values are those of the single member, and the stack only adds spreads.
  bool as_fitted;
};

/// Takes the filled grid and its spreads out of a method's state, and leaves its parameters.
void drop_fills(ModelState& state);

}  // namespace tenfill
