#pragma once

#include <filesystem>
#include <vector>

#include "io/table/sheet/table.hpp"
#include "table/plan.hpp"

namespace tenfill::table {

/// Writes a table again with only the fields that an answer changes. `keys` are those that its
/// frame was read with.
void write_patched(const Table& table, const std::vector<std::size_t>& keys, const Plan& plan,
                   const Answer& answer, const std::filesystem::path& path);

}  // namespace tenfill::table
