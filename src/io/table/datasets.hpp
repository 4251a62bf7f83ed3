#pragma once

#include <memory>

#include "io/table/sheet/table.hpp"
#include "table/list/list.hpp"

namespace tenfill::table {

/// The rows of a table that is this list.
[[nodiscard]] Listed read_listed(const Table& table, ListPlan plan, const ReadOptions& options);

/// A table that is this list, with a row for each cell.
[[nodiscard]] std::unique_ptr<Dataset> long_dataset(Table table, const ListPlan& plan,
                                                    const ReadOptions& options);

/// The cells that a list asks for. plan.value is where the answers go, maybe a new last column.
[[nodiscard]] std::unique_ptr<CellFile> asked_cells(Table table, ListPlan plan,
                                                    const std::vector<Axis>& axes,
                                                    const ReadOptions& options);

/// A sheet as records, series or a list, as the options or its columns say.
[[nodiscard]] std::unique_ptr<Dataset> sheet_dataset(const std::shared_ptr<const Sheet>& sheet,
                                                     const ReadOptions& options);
[[nodiscard]] std::unique_ptr<CellFile> sheet_cells(const std::shared_ptr<const Sheet>& sheet,
                                                    const std::vector<Axis>& axes,
                                                    const ReadOptions& options);
/// A sheet whose first columns hold ids, which are read as they are typed.
[[nodiscard]] Frame side_frame(const std::shared_ptr<const Sheet>& sheet,
                               const ReadOptions& options);

}  // namespace tenfill::table
