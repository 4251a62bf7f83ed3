#include "io/side.hpp"

#include "io/naming.hpp"
#include "io/table/open.hpp"
#include "table/side.hpp"

namespace tenfill::io {

Observations with_side(Observations data, const ReadOptions& options) {
  for (const auto& side : options.side) {
    data = naming_file(side.second, [&] {
      return table::with_side(data, side.first, read_side_table(side.second, options));
    });
  }
  return data;
}

}  // namespace tenfill::io
