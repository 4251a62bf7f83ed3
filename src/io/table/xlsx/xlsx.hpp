#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "io/bytes.hpp"
#include "io/table/row_sink.hpp"

namespace tenfill::table {

inline constexpr std::size_t kMaxSheetRows = std::size_t{1} << 20;
inline constexpr std::size_t kMaxSheetColumns = std::size_t{1} << 14;

/// The worksheet of this name or position (from 1). Without one, the first that holds a table.
[[nodiscard]] std::shared_ptr<Sheet> workbook_sheet(io::Bytes file, const std::string& wanted);

/// A new workbook of one sheet.
[[nodiscard]] std::unique_ptr<RowSink> open_workbook_sink(const std::filesystem::path& path);

/// Throws InputError for a table that no worksheet holds.
void require_sheet_size(std::size_t rows, std::size_t columns);

}  // namespace tenfill::table
