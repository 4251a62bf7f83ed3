#include "methods/common/builder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/memory.hpp"
#include "core/wording.hpp"

namespace tenfill {

Observations prepare_for(const Method& method, const Observations& data) {
  if (data.count() == 0) throw InputError("nothing is observed: every cell is missing");
  if (method.non_negative) {
    data.values().visit([&](auto values) {
      const auto negative = std::ranges::find_if(values, [](auto value) { return value < 0; });
      if (negative == values.end()) return;
      throw InputError(
          fmt::format("{} takes no negative value, and the data has {}; als and bayes do",
                      method.name, *negative));
    });
  }
  if (method.composite) return data;
  if (method.storage == Storage::dense && data.storage() == Storage::list) {
    // Before the grid is made, which would take long only for the method to refuse it.
    const double grid = sizeof(float) * static_cast<double>(cell_count(data.shape()));
    require_memory(
        grid * static_cast<double>(data.order() + 4),
        fmt::format("{} on a whole grid of {} cells", method.name, shape_text(data.shape())));
  }
  return data.to(method.storage);
}

}  // namespace tenfill
