#pragma once

#include <cstdint>
#include <span>

#include "tenfill/cluster.hpp"
#include "tenfill/monitor.hpp"

namespace tenfill {

class Backend;

/// How hard a search looks.
enum class Effort { quick, normal, thorough };

/// What a fit is given besides its data and settings.
struct FitContext {
  Monitor& monitor;
  std::uint64_t seed = 0;
  Effort effort = Effort::normal;
  /// A whole grid to start from, or empty. Methods that cannot use one ignore it.
  Values start{};
  /// Never null. More than one process needs Method::scales_out.
  const Cluster* cluster = &kOneProcess;
  /// May be null. Needs Method::scales_out.
  Checkpoint* checkpoint = nullptr;
  /// Marks the gaps of a grid that will stay missing, such as land. Empty means none.
  std::span<const std::uint8_t> unwanted{};
  /// A fit of the same method and settings to these cells, or to most of them, to go on from. May
  /// be null. Methods that cannot go on ignore it.
  const Model* resume = nullptr;
  /// The share of its usual work that the fit is to do. Methods that cannot do less ignore it.
  double share = 1;
  /// Whether the model is to serve other data too, so that every variable is validated and not
  /// only those with gaps.
  bool for_new_data = false;
  /// Where methods keep and work on their grids. Null is the host, and some methods know no other.
  const Backend* device = nullptr;
  /// Whether a later fit may go on from this one. If not, a model keeps less.
  bool may_resume = true;
};

}  // namespace tenfill
