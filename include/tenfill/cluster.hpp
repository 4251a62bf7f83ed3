#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "tenfill/model.hpp"

namespace tenfill {

/// The processes that share one fit. Each is given a consecutive part of the list, in process
/// order and with the same axes, and each ends with the whole model. All of them must make the same
/// calls in the same order. This base class is a single process.
class Cluster {
 public:
  using Bytes = std::vector<std::byte>;

  virtual ~Cluster() = default;

  [[nodiscard]] virtual std::size_t size() const { return 1; }
  /// Which process this is, from 0.
  [[nodiscard]] virtual std::size_t self() const { return 0; }

  /// Replaces each count by its sum over all processes.
  virtual void add_up(std::span<std::size_t> /*counts*/) const {}

  /// The sum of each count over the processes before this one.
  [[nodiscard]] virtual std::vector<std::size_t> add_up_earlier(
      std::span<const std::size_t> counts) const {
    std::vector<std::size_t> none(counts.size(), 0);
    return none;
  }

  /// Process p holds the rows from cuts[p] to cuts[p + 1] of a table; afterwards all hold all.
  virtual void share_rows(void* /*table*/, std::size_t /*row_bytes*/,
                          std::span<const std::size_t> /*cuts*/) const {}

  /// Sends parcels[p] to process p, and gives what each process sent to this one.
  [[nodiscard]] virtual std::vector<Bytes> exchange(std::vector<Bytes> parcels) const {
    return parcels;
  }
};

inline const Cluster kOneProcess{};

/// Where a long fit keeps its progress, so that it can go on after being killed.
class Checkpoint {
 public:
  /// The ModelState::kind of what is saved.
  static constexpr const char* kKind = "checkpoint";

  virtual ~Checkpoint() = default;

  /// What an earlier run saved last, if there was one.
  [[nodiscard]] virtual std::optional<ModelState> load() = 0;
  /// Whether to save now. Asked after each iteration.
  [[nodiscard]] virtual bool due() = 0;
  virtual void save(const ModelState& progress) = 0;
};

}  // namespace tenfill
