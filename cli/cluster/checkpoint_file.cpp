#include "cli/cluster/checkpoint_file.hpp"

#include <fmt/format.h>

#include "cli/destinations.hpp"
#include "core/gather.hpp"
#include "tenfill/model_file.hpp"

namespace tenfill::cli {

CheckpointFile::CheckpointFile(std::filesystem::path path, const Cluster& cluster, Console& console)
    : path_(std::move(path)), writes_(cluster.self() == 0), console_(console) {
  std::string own;
  if (writes_ && std::filesystem::exists(path_)) {
    const SavedModel saved = read_model(path_);
    if (saved.state.kind != kKind) {
      throw InputError(fmt::format("{}: it is a model, not a checkpoint", path_.string()));
    }
    own = model_to_bytes(saved);
  }
  const std::vector<char> bytes = gathered<char>(own, cluster);
  if (!bytes.empty()) saved_ = model_from_bytes({bytes.data(), bytes.size()}).state;
}

std::optional<ModelState> CheckpointFile::load() {
  if (saved_) console_.message(fmt::format("Going on from the checkpoint {}.\n", path_.string()));
  return std::exchange(saved_, std::nullopt);
}

bool CheckpointFile::due() { return writes_ && Clock::now() >= next_; }

void CheckpointFile::save(const ModelState& progress) {
  constexpr int kWorkPerSave = 20;
  const auto start = Clock::now();
  write_together(console_, [&](Outputs& outputs) {
    write_model({.axes = plain_axes(progress.shape), .state = progress}, path_, outputs);
  });
  const auto now = Clock::now();
  next_ =
      now + std::max<Clock::duration>(kWorkPerSave * (now - start), std::chrono::milliseconds(100));
}

void CheckpointFile::remove() const {
  if (writes_ && std::filesystem::is_regular_file(path_)) std::filesystem::remove(path_);
}

}  // namespace tenfill::cli
