#pragma once

#include "select/stack/blend.hpp"
#include "select/stack/evidence.hpp"

namespace tenfill {

/// The size of a blend's error as a product of powers: of the spreads that the fits give, of an
/// amount's level, and of Clues::remoteness and Clues::roughness. Unlike trees, it carries on to
/// gaps that are longer than any that were held out.
class SpreadLaw {
 public:
  SpreadLaw() = default;

  /// A Laplace regression of the errors' `sizes`, within each parent kind. `shares` are the fits'
  /// weights in the blend: until the cells say otherwise, its spread follows theirs by as much.
  SpreadLaw(const Evidence& held, const Units& units, std::span<const float> blend,
            std::span<const float> sizes, std::span<const std::size_t> gaps,
            std::span<const double> shares);
  SpreadLaw(const ModelState& state, std::size_t members);

  [[nodiscard]] std::vector<float> factors(const Evidence& evidence, const Units& units,
                                           std::span<const float> blend) const;

  void save(ModelState& state) const;

 private:
  /// The logarithm of one fit's spreads or, after the last, of one of the others.
  [[nodiscard]] std::vector<float> logarithms(std::size_t term, const Evidence& evidence,
                                              const Units& units,
                                              std::span<const float> blend) const;

  /// One for each term; empty for none.
  std::vector<double> powers_;
  /// What is added to each fit's spreads, so that one of 0 has a logarithm.
  std::vector<double> cushions_;
};

}  // namespace tenfill
