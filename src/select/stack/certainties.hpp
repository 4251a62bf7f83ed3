#pragma once

#include "select/stack/evidence.hpp"

namespace tenfill {

/// The fits that know some cells of a quantity exactly, as where another column settles them, and
/// nothing of the rest. A blend would blur the ones and spoil the others.
class Certainties {
 public:
  /// The most that they are ever off, in standard form, as a root mean square.
  static constexpr double kLargestError = 0.01;

  Certainties() = default;
  Certainties(const Evidence& held, const Units& units, std::span<const float> truth);
  Certainties(const ModelState& state, std::size_t members);

  [[nodiscard]] bool empty() const { return fits_.empty(); }
  /// As if those fits knew nothing at all, to learn a blend from.
  [[nodiscard]] Evidence withheld(Evidence evidence) const;
  /// For each cell, the fit that is certain of it, or kUnseen.
  [[nodiscard]] std::vector<Index> sources(const Evidence& evidence) const;
  void settle(const Evidence& evidence, Estimates& estimates) const;
  void save(ModelState& state) const;

 private:
  /// Calls use(cell, place of the claim) for the cells that are settled.
  template <class Use>
  void for_each_settled(const Evidence& evidence, const Use& use) const;

  /// For each claim that holds, in the order of the quantities.
  std::vector<Index> quantities_;
  std::vector<Index> fits_;
  std::vector<double> errors_;
};

}  // namespace tenfill
