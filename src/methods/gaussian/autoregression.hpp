#pragma once

#include <optional>

#include "kernels/field/vectors.hpp"
#include "kernels/owned_matrix.hpp"
#include "tenfill/model.hpp"

namespace tenfill {

/// Sensors that are regressed together.
struct SensorBlock {
  std::vector<Index> members;
  /// Sensors of earlier blocks. The members' noise is conditional on theirs, so the
  /// blocks multiply to one Gaussian, whose cost is linear in the sensors.
  std::vector<Index> neighbours{};
  /// Turns the block's inputs into white noise, a row for each member. Empty until it is learned.
  Matrix<float> filter{};
  /// For each past input, as the last sweep left them.
  std::vector<double> ridges{};
};

/// x(t) = Σₗ Aₗ·x(t − l) + noise, for standardised sensors.
struct Autoregression {
  /// A sensor, so many steps earlier.
  struct Input {
    Index sensor;
    std::size_t lag;
  };

  /// `lags` rise from 1 or more.
  Autoregression(std::vector<std::size_t> rising_lags, std::vector<SensorBlock> all_blocks)
      : lags(std::move(rising_lags)), blocks(std::move(all_blocks)) {}
  /// Throws InputError where the state is damaged.
  Autoregression(const ModelState& state, std::size_t sensors);
  void save(ModelState& state) const;

  /// The members and the neighbours now; then the members at each lag, and the neighbours at the
  /// first few.
  [[nodiscard]] std::vector<Input> inputs(const SensorBlock& block) const;

  /// From the mean products of the inputs over so many steps: regresses each sensor on its own
  /// past, and what that leaves on all the block's pasts with this ridge, or else with one for each
  /// lag that follows the evidence. Returns the least variance that a member has given all else, or
  /// 0 where the products are not positive definite.
  double learn(SensorBlock& block, const Matrix<double>& gram, double steps,
               std::optional<double> ridge) const;

  static constexpr std::size_t kNeighbourLags = 2;

  std::vector<std::size_t> lags;
  std::vector<SensorBlock> blocks;
};

/// Groups sensors that move together, from standardised rows without gaps. A block has at most
/// `size` members, and a third more neighbours.
[[nodiscard]] std::vector<SensorBlock> sensor_blocks(const Field& rows, std::size_t sensors,
                                                     std::size_t size);

}  // namespace tenfill
