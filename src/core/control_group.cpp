#include "core/control_group.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>

namespace tenfill {
namespace {

bool lists_controller(const std::string& list, const std::string& controller) {
  return ("," + list + ",").find("," + controller + ",") != std::string::npos;
}

/// The process's group under a controller of version 1, or for "" under version 2.
std::filesystem::path own_group(const std::filesystem::path& root, const std::string& controller) {
  std::ifstream file(root / "proc/self/cgroup");
  for (std::string id, list, group;
       std::getline(file, id, ':') && std::getline(file, list, ':') && std::getline(file, group);) {
    if (lists_controller(list, controller)) return group;
  }
  return {};
}

}  // namespace

double kernel_figure(const std::filesystem::path& path, std::string_view key, double otherwise) {
  std::ifstream file(path);
  for (std::string word; !key.empty() && file >> word && word != key;) {
  }
  double figure = 0;
  return file >> figure ? figure : otherwise;
}

ControlGroups::ControlGroups(const std::filesystem::path& root) {
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    // See proc(5): the group at the top, the mount point, and at the end type, source and options.
    std::istringstream stream(line);
    const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
    if (words.size() < 10) continue;
    const std::string& type = words[words.size() - 3];
    for (const std::string controller : {"", "memory", "cpu"}) {
      const bool mounted = controller.empty()
                               ? type == "cgroup2"
                               : type == "cgroup" && lists_controller(words.back(), controller);
      if (!mounted) continue;
      folders_.push_back(root / std::filesystem::path(words[4]).relative_path());
      for (const auto& step : own_group(root, controller).lexically_relative(words[3])) {
        if (step == "." || step == "..") break;
        folders_.push_back(folders_.back() / step);
      }
    }
  }
}

double ControlGroups::free_bytes() const {
  double bytes = HUGE_VAL;
  for (const auto& folder : folders_) {
    const auto left = [&](const char* limit, const char* anonymous, const char* shared) {
      const double most = kernel_figure(folder / limit, "", HUGE_VAL);
      if (most >= 0x1p62) return HUGE_VAL;
      return most - kernel_figure(folder / "memory.stat", anonymous, 0) -
             kernel_figure(folder / "memory.stat", shared, 0);
    };
    bytes = std::min({bytes, left("memory.max", "anon", "shmem"),
                      left("memory.limit_in_bytes", "total_rss", "total_shmem")});
  }
  return bytes;
}

double ControlGroups::cores() const {
  double cores = HUGE_VAL;
  for (const auto& folder : folders_) {
    // No quota is "max" in version 2, and -1 in version 1.
    double quota = 0;
    double period = 0;
    if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
      quota = kernel_figure(folder / "cpu.cfs_quota_us", "", -1);
      period = kernel_figure(folder / "cpu.cfs_period_us", "", 0);
    }
    if (quota > 0 && period > 0) cores = std::min(cores, quota / period);
  }
  return cores;
}

}  // namespace tenfill
