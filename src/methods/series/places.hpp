#pragma once

#include <array>
#include <optional>

#include "tenfill/observations.hpp"

namespace tenfill {

/// The first axis whose indices have a latitude, a longitude or a position.
[[nodiscard]] std::optional<std::size_t> located_axis(const std::vector<Axis>& axes);

/// How alike two places are, as shares of the variance that follows distance.
struct SpatialCovariance {
  /// In the usual distances between neighbours.
  double range = 1;
  double nugget = 1;
  /// The variance of the slopes on the places' other numbers, such as height.
  double slopes = 0;
  /// Whether it is Matérn's of order 5/2, for a field without kinks, and not the exponential.
  bool smooth = false;
};

/// Where the indices of an axis lie. Without coordinates, each index is its own position.
class Places {
 public:
  static constexpr std::size_t kNeighbours = 12;

  /// Only places that `inform` are neighbours of others.
  Places(const Axis& axis, const std::vector<bool>& inform);

  /// The nearest first. None for a place whose coordinates are not known.
  [[nodiscard]] const std::vector<Index>& neighbours(std::size_t place) const {
    return near_[place];
  }
  /// From 0 to 1, since a few places tell little of their covariance.
  [[nodiscard]] double doubt() const;
  [[nodiscard]] bool has_numbers() const { return !numbers_.empty(); }

  struct Weights {
    std::array<float, kNeighbours> of{};
    /// The standard deviation of the error, in the covariance's unit.
    float deviation = 0;
  };

  /// Ordinary kriging of a place from those of its neighbours whose bits are set in `present`.
  class System {
   public:
    System(const Places& places, std::size_t place, const SpatialCovariance& covariance);
    [[nodiscard]] Weights weights(unsigned present) const;

   private:
    std::size_t count_;
    /// The share of the weights that goes by inverse squared distance.
    double doubt_;
    std::array<double, kNeighbours> closeness_{};
    /// Among the neighbours, and the place itself last.
    std::array<std::array<double, kNeighbours + 1>, kNeighbours + 1> covariances_{};
  };

 private:
  [[nodiscard]] double squared_distance(std::size_t a, std::size_t b) const;

  /// A column for each coordinate, and for each standardised number.
  std::vector<std::vector<double>> coordinates_;
  std::vector<std::vector<double>> numbers_;
  std::vector<std::vector<Index>> near_;
  double usual_distance_ = 1;
};

}  // namespace tenfill
