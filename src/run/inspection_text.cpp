#include <fmt/format.h>

#include "core/wording.hpp"
#include "tenfill/inspect.hpp"

namespace tenfill {
namespace {

std::string axis_text(const Axis& axis) {
  std::vector<std::string> facts{with_commas(axis.size)};
  if (!axis.name.empty()) facts[0] = fmt::format("{}, length {}", axis.name, facts[0]);
  if (axis.name.empty()) facts[0] = "length " + facts[0];
  if (axis.time) facts.push_back(axis.bin.empty() ? "time" : "time by " + axis.bin);
  if (axis.ordered && !axis.time) facts.emplace_back(*axis.ordered ? "ordered" : "not ordered");
  if (!axis.periods.empty()) {
    facts.push_back(fmt::format("cycles of {} steps", fmt::join(axis.periods, " and ")));
  }
  std::string text = fmt::to_string(fmt::join(facts, ", "));
  if (axis.labels.empty()) return text;
  const bool in_sequence = axis.time || axis.ordered == true;
  return text + ": " +
         (in_sequence ? axis.labels.front() + " to " + axis.labels.back()
                      : first_few(axis.labels, 8));
}

}  // namespace

std::string to_text(const Inspection& inspection) {
  constexpr std::size_t kIndent = 10;
  std::string text;
  const auto add = [&text](const std::string& heading, const std::vector<std::string>& lines) {
    for (std::size_t k = 0; k < lines.size(); ++k) {
      text += hanging(k == 0 ? heading : "", lines[k], kIndent);
    }
  };
  add("File", inspection.file);
  add("Shape", {fmt::format("{}, {} of {}", shape_text(shape_of(inspection.axes)),
                            inspection.storage == Storage::dense ? "a grid" : "a list",
                            inspection.precision == Precision::float32 ? "float32" : "float64")});
  for (std::size_t n = 0; n < inspection.axes.size(); ++n) {
    add(fmt::format("Axis {}", n), {axis_text(inspection.axes[n])});
  }
  std::vector<std::string> columns;
  for (const ColumnSummary& column : inspection.columns) {
    columns.push_back(
        fmt::format("{}: {}{}", column.name, to_text(column.kind),
                    column.left_missing > 0 ? ", " + counted(column.left_missing, "gap") : ""));
  }
  constexpr std::size_t kMostListed = 60;
  if (columns.size() > kMostListed) {
    columns[kMostListed - 1] = fmt::format("and {} more", columns.size() - kMostListed + 1);
    columns.resize(kMostListed);
  }
  add("Columns", columns);
  std::string observed = counted(inspection.observed, "value");
  if (inspection.observed > 0) {
    observed += fmt::format(", from {:.6g} to {:.6g}, mean {:.6g}", inspection.least,
                            inspection.most, inspection.mean);
  }
  add("Observed", {observed});
  if (inspection.repeated > 0) {
    add("Repeated",
        {counted(inspection.repeated, "value") + " for a cell that was already listed"});
  }
  const double missing = inspection.missing;
  const double cells = missing + static_cast<double>(inspection.observed - inspection.repeated);
  add("Missing", {fmt::format("{} ({})",
                              missing < 1e15 ? counted(static_cast<std::size_t>(missing), "cell")
                                             : fmt::format("{:.3g} cells", missing),
                              percent(missing / cells))});
  add("Gaps", inspection.gaps);
  for (const std::string& warning : inspection.warnings) text += "Warning: " + warning + '\n';
  return text;
}

}  // namespace tenfill
