#pragma once

#include <memory>

#include "io/bytes.hpp"
#include "io/table/export.hpp"
#include "tenfill/files.hpp"

/// The formats that list cells by their positions, counted from 1: .tns and Matrix Market.
namespace tenfill::table {

[[nodiscard]] std::unique_ptr<Dataset> tns_dataset(io::Bytes file, const ReadOptions& options);
[[nodiscard]] std::unique_ptr<CellFile> tns_cells(io::Bytes file, const std::vector<Axis>& axes);

[[nodiscard]] std::unique_ptr<Dataset> matrix_market_dataset(io::Bytes file,
                                                             const ReadOptions& options);
[[nodiscard]] std::unique_ptr<CellFile> matrix_market_cells(io::Bytes file,
                                                            const std::vector<Axis>& axes);

/// Throws InputError unless there are two axes.
void require_matrix(std::size_t order);
/// `comments` are whole lines that start with "%".
void write_matrix_market(const Listing& listing, std::string_view comments,
                         const std::filesystem::path& path);

}  // namespace tenfill::table
