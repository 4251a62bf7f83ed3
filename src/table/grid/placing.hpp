#pragma once

#include <vector>

#include "table/grid/row_keys.hpp"

namespace tenfill::table {

/// Infers the keys of the rows that lack a time or an entity, from the places that the other rows
/// leave free. Returns false if the other rows make no even series or stack, or if too many rows
/// could lie in several places or in none.
[[nodiscard]] bool place_rows(RowKeys& keys, const std::vector<bool>& timeless,
                              const std::vector<bool>& nameless);

}  // namespace tenfill::table
