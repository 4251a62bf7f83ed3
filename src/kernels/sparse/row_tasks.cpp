#include "kernels/sparse/row_tasks.hpp"

#include <algorithm>

#include "core/parallel.hpp"

#ifdef __SSE2__
#include <pmmintrin.h>
#endif

namespace tenfill::sparse {
namespace {

#ifdef __SSE2__
class FlushToZero {
 public:
  FlushToZero() { _mm_setcsr(before_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
  ~FlushToZero() { _mm_setcsr(before_); }
  FlushToZero(const FlushToZero&) = delete;
  FlushToZero& operator=(const FlushToZero&) = delete;

 private:
  unsigned before_ = _mm_getcsr();
};
#else
struct FlushToZero {};
#endif

void run_range(const RangeTask& task, std::size_t first, std::size_t end) {
  [[maybe_unused]] const FlushToZero flush;
  if (first < end) task(first, end);
}

}  // namespace

void for_own_rows(const SortedCells& cells, std::size_t row_cost, const RangeTask& task) {
  constexpr std::size_t kLeastWork = 4096;
  constexpr std::size_t kTasksPerThread = 24;
  const std::size_t first = cells.first_row();
  const std::size_t end = cells.end_row();
  const auto held = static_cast<std::size_t>(cells.cells(end) - cells.cells(first)) / cells.order();
  const std::size_t work = held + (end - first) * row_cost;
  const std::size_t threads = free_threads();
  const std::size_t worthwhile = 1 + work / (kLeastWork + 16 * row_cost);
  const std::size_t parts = threads == 1 ? 1 : std::min(worthwhile, kTasksPerThread * threads);
  const auto cuts = cells.cut(first, end, parts, row_cost);
  run_tasks(parts, [&](std::size_t part) { run_range(task, cuts[part], cuts[part + 1]); });
}

void for_blocks(std::size_t count, std::size_t block, const RangeTask& task) {
  run_blocks(count, block,
             [&](std::size_t first, std::size_t end) { run_range(task, first, end); });
}

}  // namespace tenfill::sparse
