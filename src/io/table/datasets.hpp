#pragma once

#include <memory>

#include "io/table/list.hpp"

namespace tenfill::table {

/// A row for each index of axis 0, and a column for each of axis 1.
[[nodiscard]] std::unique_ptr<Dataset> wide_dataset(Table table, const ReadOptions& options);

/// A row for each cell.
[[nodiscard]] std::unique_ptr<Dataset> long_dataset(Table table, ListPlan plan,
                                                    const ReadOptions& options);

/// Finds the columns of a table that hold the ids of `axes`, and the one for the answers.
[[nodiscard]] ListPlan plan_asked(const Table& table, const std::vector<Axis>& axes,
                                  const ReadOptions& options);

/// The cells that a list asks for. plan.value is where the answers go, maybe a new last column.
[[nodiscard]] std::unique_ptr<CellFile> asked_cells(Table table, ListPlan plan,
                                                    const std::vector<Axis>& axes,
                                                    const ReadOptions& options);

/// A sheet as a wide or a long table, as the options or its columns say.
[[nodiscard]] std::unique_ptr<Dataset> sheet_dataset(const std::shared_ptr<const Sheet>& sheet,
                                                     const ReadOptions& options);
[[nodiscard]] std::unique_ptr<CellFile> sheet_cells(const std::shared_ptr<const Sheet>& sheet,
                                                    const std::vector<Axis>& axes,
                                                    const ReadOptions& options);

}  // namespace tenfill::table
