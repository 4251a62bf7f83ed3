#include "io/table/datasets.hpp"

namespace tenfill::table {

std::unique_ptr<Dataset> sheet_dataset(const std::shared_ptr<const Sheet>& sheet,
                                       const ReadOptions& options) {
  const Layout layout =
      find_layout(*sheet, {MissingCodes(options.missing), options.header, named_columns(options)});
  if (layout.begin == layout.end) throw InputError("it has a header and no rows");
  return with_table(sheet, layout, options, [&](Table table) {
    name_rating_columns(table);
    if (auto plan = plan_list(table, options))
      return long_dataset(std::move(table), std::move(*plan), options);
    if (options.parts > 1)
      throw InputError("only a list can be read in parts; name its columns with --index");
    return wide_dataset(std::move(table), options);
  });
}

std::unique_ptr<CellFile> sheet_cells(const std::shared_ptr<const Sheet>& sheet,
                                      const std::vector<Axis>& axes, const ReadOptions& options) {
  LayoutHints hints{MissingCodes(), options.header, named_columns(options)};
  if (hints.names.empty()) {
    for (const Axis& axis : axes) hints.names.push_back(axis.name.empty() ? "axis" : axis.name);
  }
  Table table(sheet, find_layout(*sheet, hints), options);
  name_rating_columns(table);
  ListPlan plan = plan_asked(table, axes, options);
  return asked_cells(std::move(table), std::move(plan), axes, options);
}

}  // namespace tenfill::table
