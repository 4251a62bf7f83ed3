#include "tenfill/error.hpp"
#include "tenfill/files.hpp"

namespace tenfill {

/// Stands in until the library reads tables.
[[gnu::weak]] std::unique_ptr<CellFile> read_cells(const std::filesystem::path& path,
                                                   const std::vector<Axis>&, const ReadOptions&) {
  throw InputError(path.string() + ": this build reads no tables");
}

}  // namespace tenfill
