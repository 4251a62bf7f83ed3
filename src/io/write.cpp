#include <fmt/format.h>

#include <cmath>

#include "core/memory.hpp"
#include "io/array/array_dataset.hpp"
#include "io/format.hpp"
#include "io/formats/formats.hpp"
#include "io/naming.hpp"
#include "table/plan.hpp"

namespace tenfill {
namespace {

using io::Export;
using io::Format;
using io::Path;

bool is_stream(const Path& path) {
  std::error_code unreadable;
  return std::filesystem::is_other(std::filesystem::status(path, unreadable));
}

const Format& named_format(const Path& path) {
  if (const Format* format = io::find_format(path)) return *format;
  if (is_stream(path)) return *io::find_format("-");
  check_writable(path);
  throw InputError(fmt::format("{}: the extension names no format; use one of {}", path.string(),
                               io::known_extensions()));
}

bool in_kind(const Dataset& dataset, const Path& path) {
  const Format* own = io::format_named(dataset.format);
  if (path == "-" && own->text) return true;
  if (const Format* format = io::find_format(path)) {
    return format == own || (format->sheet && (own->sheet || own->typed));
  }
  return own->name == io::kFramesFormat || is_stream(path) ||
         io::extension_of(path) == io::extension_of(dataset.source);
}

void check_in_kind(const Dataset& dataset, const Path& path) {
  // What a typed format cannot take back, a sheet can.
  const Format* own = io::format_named(dataset.format);
  if (!own->typed || io::find_format(path) == own)
    io::naming_file(path, [&] { dataset.check_write(); });
}

Path stage_for(std::string_view format, const Path& path, Outputs& outputs) {
  return format == io::kFramesFormat ? outputs.stage_folder(path) : outputs.stage(path);
}

void check_target(std::string_view format, const Path& path) {
  Outputs trial;
  stage_for(format, path, trial);
}

void require_grid_memory(const Observations& data) {
  if (data.storage() == Storage::dense) return;
  require_memory(static_cast<double>(cell_count(data.shape())) * sizeof(double),
                 fmt::format("a whole grid of {} cells", fmt::join(data.shape(), " x ")));
}

void check_fit(const Export& what, const Path& path) {
  const Format& format = named_format(path);
  io::naming_file(path == "-" ? "standard output" : path, [&] {
    if (format.grid) require_grid_memory(what.data);
    if (format.check != nullptr) format.check(what);
  });
}

void write_staged(Export what, const Path& path, const Path& draft) {
  check_fit(what, path);
  const Format& format = named_format(path);
  if (format.grid) what.data = what.data.to(Storage::dense);
  format.write(what, draft);
}

void write_export(const Export& what, const Path& path, Outputs& outputs) {
  write_staged(what, path, stage_for(named_format(path).name, path, outputs));
}

/// The observed cells, as another format gets them.
Observations known_of(const Dataset& dataset) {
  const Observations& data = dataset.observations();
  return data.storage() == Storage::list ? data : dataset.as_array(data.values()).value_or(data);
}

Export converted(const Dataset& dataset, Observations data) {
  Export what{std::move(data), known_of(dataset), &dataset};
  if (const auto* array = dynamic_cast<const io::ArrayDataset*>(&dataset)) {
    array->check_convertible();
    if (!array->name().empty()) what.name = array->name();
  }
  return what;
}

Export as_flags(const Dataset& dataset, const Observations& marks) {
  return {marks, marks, &dataset, "filled", true};
}

/// A list's observations, followed by those of its gaps that have a value.
Observations with_gaps(const Dataset& dataset, const Values& values) {
  const Observations& known = dataset.observations();
  Cells::Columns columns;
  for (std::size_t n = 0; n < known.order(); ++n) {
    columns.emplace_back(known.cells().axis(n).begin(), known.cells().axis(n).end());
  }
  std::vector<double> all = known.values().copy<double>();
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (std::isnan(values[k])) continue;
    all.push_back(values[k]);
    for (std::size_t n = 0; n < columns.size(); ++n) {
      columns[n].push_back(dataset.gaps()->cells().axis(n)[k]);
    }
  }
  return Observations::list(known.axes(), Cells(std::move(columns)), std::move(all));
}

}  // namespace

Observations io::whole_grid(const Dataset& dataset, const Values& grid) {
  if (auto own = dataset.as_array(grid)) return *own;
  return Observations::dense(dataset.observations().axes(), grid);
}

void check_output(const Dataset& dataset, const Path& path) {
  if (in_kind(dataset, path)) {
    check_in_kind(dataset, path);
    return check_target(dataset.format, path);
  }
  check_fit(converted(dataset, known_of(dataset)), path);
  check_target(named_format(path).name, path);
}

bool io::flags_by_row(const Dataset& dataset, const Path& path) {
  const auto* table = dynamic_cast<const table::PlannedDataset*>(&dataset);
  return table != nullptr && table->plan().listed() && named_format(path).sheet &&
         io::format_named(dataset.format)->sheet;
}

void io::write_row_flags(const Dataset& dataset, const Values& values, const Path& path,
                         Outputs& outputs) {
  dynamic_cast<const table::PlannedDataset&>(dataset).write_answer(
      {values, false, true}, stage_for(named_format(path).name, path, outputs));
}

void check_flags_output(const Dataset& dataset, const Path& path) {
  if (io::flags_by_row(dataset, path)) return check_target(named_format(path).name, path);
  require_grid_memory(dataset.observations());
  check_fit(as_flags(dataset, known_of(dataset)), path);
  check_target(named_format(path).name, path);
}

bool holds_whole_grid(const Path& path) {
  const Format* format = io::find_format(path);
  return format != nullptr && format->grid;
}

void write_filled(const Dataset& dataset, const Values& grid, const Path& path, Outputs& outputs) {
  const std::size_t cells = cell_count(dataset.observations().shape());
  if (grid.size() != cells) {
    throw InputError(fmt::format("there are {} values for {} cells", grid.size(), cells));
  }
  if (!in_kind(dataset, path)) {
    return write_export(converted(dataset, io::whole_grid(dataset, grid)), path, outputs);
  }
  check_in_kind(dataset, path);
  dataset.write(grid, stage_for(dataset.format, path, outputs));
}

void write_gaps(const Dataset& dataset, const Values& values, const Path& path, Outputs& outputs) {
  if (dataset.gaps() == nullptr || dataset.gaps()->cells().size() != values.size()) {
    throw InputError("there must be one value for each row of the list that has none");
  }
  if (in_kind(dataset, path)) return dataset.gaps()->write(values, outputs.stage(path));
  write_export(converted(dataset, with_gaps(dataset, values)), path, outputs);
}

void write_cells(const CellFile& cells, const Values& values, const Path& path, Outputs& outputs) {
  if (!holds_whole_grid(path)) return cells.write(values, outputs.stage(path));
  write_observations(Observations::dense(Shape{values.size()}, values), path, outputs);
}

void write_flags(const Dataset& dataset, const Values& grid, const Path& path, Outputs& outputs) {
  const Format& format = named_format(path);
  const Path draft = stage_for(format.name, path, outputs);
  const bool sheets = format.sheet && io::format_named(dataset.format)->sheet;
  if (sheets && dataset.write_flags(grid, draft)) return;
  const Values known = dataset.observations().to(Storage::dense).values();
  const std::vector<std::uint8_t> flags = io::fill_flags(known, grid);
  std::vector<float> marks(flags.begin(), flags.end());
  write_staged(as_flags(dataset, io::whole_grid(dataset, std::move(marks))), path, draft);
}

void write_observations(const Observations& data, const Path& path, Outputs& outputs) {
  write_export({data, data}, path, outputs);
}

}  // namespace tenfill
