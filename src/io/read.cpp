#include "io/foreign.hpp"
#include "io/format.hpp"
#include "io/formats/formats.hpp"
#include "io/mask.hpp"
#include "io/naming.hpp"
#include "io/side.hpp"

namespace tenfill {

std::unique_ptr<Dataset> read_dataset(const std::filesystem::path& path,
                                      const ReadOptions& options) {
  std::error_code unreadable;
  const io::Format* format = std::filesystem::is_directory(path, unreadable)
                                 ? io::format_named(io::kFramesFormat)
                                 : io::find_format(path);
  if (format == nullptr) format = io::find_format("-");
  auto dataset = io::naming_file(path, [&] {
    if (format->text) io::refuse_foreign(path);
    return format->read(path, options);
  });
  // Arrays have done this, each variable in its own shape.
  if (!options.leave.empty() && !format->grid) {
    dataset->amend(
        io::naming_file(path, [&] { return io::with_cells_left(*dataset, options.leave); }));
  }
  if (!options.side.empty()) dataset->amend(io::with_side(dataset->observations(), options));
  dataset->source = path;
  dataset->format = format->name;
  dataset->lossy = options.lossy;
  return dataset;
}

}  // namespace tenfill
