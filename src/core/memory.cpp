#include "core/memory.hpp"

#include <fmt/format.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "core/control_group.hpp"
#include "core/parallel.hpp"
#include "tenfill/error.hpp"

namespace tenfill {

double available_memory() {
  static const ControlGroups groups;
  double bytes = std::min(1024 * kernel_figure("/proc/meminfo", "MemAvailable:", HUGE_VAL),
                          groups.free_bytes());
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

void return_free_memory() { malloc_trim(0); }

void* allocate_aligned(std::size_t bytes) {
  constexpr std::size_t kCacheLine = 64;
  constexpr std::size_t kHugePage = std::size_t{1} << 21;
  const bool huge = bytes >= 2 * kHugePage;
  void* memory = nullptr;
  if (posix_memalign(&memory, huge ? kHugePage : kCacheLine, bytes) != 0) throw std::bad_alloc();
  if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

void clear_bytes(void* memory, std::size_t bytes) {
  run_blocks(bytes, std::size_t{1} << 21, [memory](std::size_t first, std::size_t end) {
    std::memset(static_cast<char*>(memory) + first, 0, end - first);
  });
}

void free_aligned(void* memory) noexcept { std::free(memory); }

}  // namespace tenfill
