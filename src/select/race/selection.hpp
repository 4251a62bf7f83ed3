#pragma once

#include "select/race/policy.hpp"
#include "select/stack/blend.hpp"

namespace tenfill {

/// A fit that may join a blend.
struct Applicant {
  double work;
  /// The one that it starts from, which comes with it.
  std::optional<std::size_t> parent;
  /// Whether it is in whatever it adds.
  bool fixed;
};

/// Marks the set that is best by the logarithm of its error plus Policy::price times that of its
/// work, as far as adding and dropping one at a time finds it.
[[nodiscard]] std::vector<bool> worth_their_work(std::span<const Applicant> applicants,
                                                 const SubsetError& error, const Policy& policy);

/// Those of `count` fits that lead: the best, and each that takes this share off the error of a
/// blend of those before it.
[[nodiscard]] std::vector<std::size_t> leading_fits(std::size_t count, const SubsetError& error,
                                                    double least_gain);

}  // namespace tenfill
