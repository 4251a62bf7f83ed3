#pragma once

#include <chrono>
#include <filesystem>

#include "cli/console.hpp"
#include "tenfill/cluster.hpp"

namespace tenfill::cli {

/// A checkpoint in a file, which has a model file's layout and checksum and is replaced whole. Only
/// the first process touches it: all of them hold the same state.
class CheckpointFile : public Checkpoint {
 public:
  /// Reads the file if there is one. Throws InputError, leaving it alone, if it is no checkpoint.
  CheckpointFile(std::filesystem::path path, const Cluster& cluster, Console& console);

  [[nodiscard]] std::optional<ModelState> load() override;
  /// As often as takes a twentieth of the time.
  [[nodiscard]] bool due() override;
  void save(const ModelState& progress) override;

  /// For when the model is safely written.
  void remove() const;

 private:
  using Clock = std::chrono::steady_clock;

  std::filesystem::path path_;
  bool writes_;
  Console& console_;
  std::optional<ModelState> saved_;
  Clock::time_point next_ = Clock::now();
};

}  // namespace tenfill::cli
