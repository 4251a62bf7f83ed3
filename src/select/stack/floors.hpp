#pragma once

#include "select/stack/evidence.hpp"

namespace tenfill {

/// The fits that are right when they put a quantity on its floor, such as power at night. A blend
/// would lift it a little.
class Floors {
 public:
  Floors() = default;
  Floors(const Evidence& held, const Units& units, std::span<const float> truth,
         std::span<const float> blend);
  Floors(const ModelState& state, std::size_t members, const Units& units);

  /// Puts on their floors the values of which such a fit says so.
  void rest(const Evidence& evidence, const Units& units, std::span<float> values) const;
  void save(ModelState& state) const { state.indices["floors"] = pairs_; }

 private:
  /// A quantity, then a fit.
  std::vector<Index> pairs_;
};

}  // namespace tenfill
