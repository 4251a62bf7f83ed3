#include <dlfcn.h>

#include "core/memory.hpp"
#include "core/plugin.hpp"
#include "io/mask.hpp"
#include "io/typed/arrow_plugin.hpp"
#include "io/typed/stat_file.hpp"
#include "io/typed/typed_file.hpp"

namespace tenfill::io {
namespace {

class TypedDataset final : public table::PlannedDataset {
 public:
  TypedDataset(std::unique_ptr<TypedFile> file, std::vector<std::string> names,
               std::unique_ptr<table::Plan> plan)
      : PlannedDataset(std::move(plan)), file_(std::move(file)), names_(std::move(names)) {}

  void check_write() const override { file_->check_save(); }

  void write_answer(const table::Answer& answer, const Path& path) const override {
    const table::Changes changes = table::changes_of(plan(), answer);
    const auto changed = file_->changed(changes);
    const Format* target = find_format(path);
    if (target != nullptr && target->typed) return changed->save(path, extension_of(path));

    const std::size_t rows = changes.sources.empty() ? plan().rows : changes.sources.size();
    std::vector<bool> fills(rows * names_.size());
    for (std::size_t column = 0; column < names_.size(); ++column) {
      for (const std::size_t row : changes.columns[column].rows)
        fills[row * names_.size() + column] = true;
    }
    const auto sink = table::open_row_sink(path);
    for (const std::string& name : names_) sink->text(name);
    sink->end_row();
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t column = 0; column < names_.size(); ++column)
        changed->spell(row, column, fills[row * names_.size() + column], *sink);
      sink->end_row();
    }
    sink->close();
  }

 private:
  std::unique_ptr<TypedFile> file_;
  std::vector<std::string> names_;
};

std::unique_ptr<Dataset> typed_dataset(std::unique_ptr<TypedFile> file,
                                       const ReadOptions& options) {
  if (options.parts > 1) throw InputError("it cannot be read in parts; convert it to CSV or .tns");
  table::Frame frame = file->frame();
  frame.place = [](std::size_t row) { return "row " + std::to_string(row + 1); };
  std::vector<std::string> names;
  for (const table::FrameColumn& column : frame.columns) names.push_back(column.name);
  auto plan = table::plan_frame(std::move(frame), options,
                                [&](const Shape& shape) { return read_mask(options.mask, shape); });
  plan->description.insert(plan->description.begin(), file->describe());
  for (std::string& warning : file->warnings()) plan->warnings.push_back(std::move(warning));
  return std::make_unique<TypedDataset>(std::move(file), std::move(names), std::move(plan));
}

std::unique_ptr<Dataset> read_by_arrow(const Path& path, const ReadOptions& options) {
  constexpr const char* kAdvice =
      "Parquet and Feather need Arrow's library, which `pip install 'tenfill[all]'` and `make` "
      "provide; without it, export the table as CSV";
  void* open = plugin_function("libtenfill_arrow.so", "tenfill_open_arrow", RTLD_NOW, kAdvice);
  if (open == nullptr) throw InputError(kAdvice);
  const ArrowHost host{&table::frame_of_arrow, &require_memory};
  return typed_dataset(std::unique_ptr<TypedFile>(reinterpret_cast<decltype(&tenfill_open_arrow)>(
                           open)(read_file(path), host)),
                       options);
}

void refuse_new_typed(const Export& /*what*/) {
  throw InputError(
      "this format is only written for a fill of a file of its own kind; write CSV, .xlsx or an "
      "array instead");
}

}  // namespace

std::vector<Format> typed_formats() {
  std::vector<Format> formats = {
      {.name = "Parquet or Feather", .extensions = {".parquet", ".pq", ".feather", ".arrow"}},
      {.name = "Stata", .extensions = {".dta"}},
      {.name = "SPSS", .extensions = {".sav", ".zsav"}},
      {.name = "SPSS portable", .extensions = {".por"}},
      {.name = "SAS", .extensions = {".sas7bdat"}},
      {.name = "SAS transport", .extensions = {".xpt"}}};
  for (Format& format : formats) {
    format.typed = true;
    format.check = refuse_new_typed;
#ifdef TENFILL_WITH_READSTAT
    format.read = [](const Path& path, const ReadOptions& options) {
      return typed_dataset(open_stat_file(path, options.encoding), options);
    };
#endif
  }
  formats.front().read = read_by_arrow;
  return formats;
}

}  // namespace tenfill::io
