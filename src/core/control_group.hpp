#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace tenfill {

/// The number after `key` in a file of the kernel's, or its first number for an empty key.
[[nodiscard]] double kernel_figure(const std::filesystem::path& path, std::string_view key,
                                   double otherwise);

/// The limits that a container or a batch system sets: those of this process's control groups, of
/// version 1 or 2, and of their parents. Each is infinite where there is none.
class ControlGroups {
 public:
  /// `root` holds proc/ and the mount points that it lists.
  explicit ControlGroups(const std::filesystem::path& root = "/");

  /// What the tightest group can still take. Cached files give way, so they do not count as used.
  [[nodiscard]] double free_bytes() const;
  /// The tightest quota of processor time, in cores.
  [[nodiscard]] double cores() const;

 private:
  std::vector<std::filesystem::path> folders_;
};

}  // namespace tenfill
