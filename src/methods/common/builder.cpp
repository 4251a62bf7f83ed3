#include "methods/common/builder.hpp"

#include <fmt/format.h>

#include <algorithm>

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
  return data.to(method.storage);
}

}  // namespace tenfill
