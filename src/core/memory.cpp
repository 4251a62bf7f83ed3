#include "core/memory.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <string>

#include "tenfill/error.hpp"

namespace tenfill {
namespace {

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

/// The number after `key` in a file of the kernel's, or its first number for an empty key.
double kernel_figure(const char* path, std::string_view key, double otherwise) {
  std::ifstream file(path);
  for (std::string word; !key.empty() && file >> word && word != key;) {
  }
  double figure = 0;
  return file >> figure ? figure : otherwise;
}

}  // namespace

double available_memory() {
  double bytes = 1024 * kernel_figure("/proc/meminfo", "MemAvailable:", kUnlimited);
  bytes = std::min(bytes, kernel_figure("/sys/fs/cgroup/memory.max", "", kUnlimited) -
                              kernel_figure("/sys/fs/cgroup/memory.stat", "anon", 0));
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    const double mapped = kernel_figure("/proc/self/statm", "", 0) * getpagesize();
    bytes = std::min(bytes, static_cast<double>(limit.rlim_cur) - mapped);
  }
  return std::max(bytes, 0.0);
}

void require_memory(double bytes, std::string_view what) {
  constexpr double kAlwaysThere = 1 << 24;
  if (bytes <= kAlwaysThere) return;
  const double available = available_memory();
  if (bytes <= available) return;
  throw InputError(fmt::format("{} needs {:.3g} GB of memory, and {:.3g} GB is available", what,
                               bytes / 1e9, available / 1e9));
}

void* allocate_aligned(std::size_t bytes) {
  constexpr std::size_t kCacheLine = 64;
  constexpr std::size_t kHugePage = std::size_t{1} << 21;
  const bool huge = bytes >= 2 * kHugePage;
  void* memory = nullptr;
  if (posix_memalign(&memory, huge ? kHugePage : kCacheLine, bytes) != 0) throw std::bad_alloc();
  if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

void free_aligned(void* memory) noexcept { std::free(memory); }

}  // namespace tenfill
