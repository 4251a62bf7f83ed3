#include "io/format.hpp"
#include "io/naming.hpp"

namespace tenfill {

std::unique_ptr<Dataset> read_dataset(const std::filesystem::path& path,
                                      const ReadOptions& options) {
  const io::Format* format = io::find_format(path);
  if (format == nullptr) format = io::find_format("-");
  auto dataset = io::naming_file(path, [&] { return format->read(path, options); });
  dataset->source = path;
  dataset->format = format->name;
  return dataset;
}

}  // namespace tenfill
