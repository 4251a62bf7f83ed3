#include "table/plan.hpp"

#include <algorithm>
#include <cmath>

#include "table/grid/grid_plan.hpp"
#include "table/list/list.hpp"
#include "table/partial_plan.hpp"
#include "table/totals.hpp"
#include "table/typing.hpp"
#include "tenfill/error.hpp"

namespace tenfill::table {
namespace {

class ChangeCollector final : public Patcher {
 public:
  explicit ChangeCollector(const Plan& plan) : plan_(plan) {
    changes.columns.resize(plan.types.size());
  }

  void change(std::size_t row, std::span<const Cell> cells) override { put(row + added_, cells); }

  void add(std::size_t row, bool above, std::span<const Cell> cells) override {
    list_sources(above ? row : row + 1);
    put(changes.sources.size(), cells);
    changes.sources.push_back(kNoRow);
    ++added_;
  }

  void finish() {
    if (added_ > 0) list_sources(plan_.rows);
  }

  Changes changes;

 private:
  void list_sources(std::size_t end) {
    while (changes.sources.size() - added_ < end)
      changes.sources.push_back(changes.sources.size() - added_);
  }

  void put(std::size_t row, std::span<const Cell> cells) {
    for (const Cell& cell : cells) {
      ColumnChanges& column = changes.columns[cell.column];
      if (cell.like != kNoRow) {
        column.copies.push_back(row);
        column.like.push_back(cell.like);
        continue;
      }
      column.rows.push_back(row);
      // A column with no value at all has the type of numbers, also where it is to get labels.
      const bool word = std::isnan(cell.number) && !cell.text.empty() &&
                        plan_.types[cell.column] == FrameColumn::Type::numbers;
      switch (word ? FrameColumn::Type::labels : plan_.types[cell.column]) {
        case FrameColumn::Type::numbers:
          column.numbers.push_back(cell.number);
          break;
        case FrameColumn::Type::labels:
          column.texts.push_back(cell.text);
          break;
        case FrameColumn::Type::times:
          column.times.push_back(cell.time);
      }
    }
  }

  const Plan& plan_;
  std::size_t added_ = 0;
};

std::unique_ptr<Plan> plan_any(Frame frame, std::optional<ListPlan> list,
                               const ReadOptions& options, const MaskReader& read_mask) {
  for (const FrameColumn& column : frame.columns) frame.source_types.push_back(column.type);
  const std::vector<Wish> wishes =
      list ? wishes_of_list(frame, *list, options) : wishes_of(frame, options);
  const std::vector<std::string> warnings = type_columns(frame, wishes, options);
  const std::vector<std::size_t> totals =
      list || !options.mask.empty() ? std::vector<std::size_t>() : find_total_rows(frame);
  auto plan = plan_without_rows(
      std::move(frame), totals, "holds the sums of the rows above", [&](Frame data) {
        if (!list) list = evident_list(data, options);
        return list ? plan_list(std::move(data), std::move(*list), options)
                    : plan_grid(std::move(data), wishes, options, read_mask);
      });
  plan->warnings.insert(plan->warnings.begin(), warnings.begin(), warnings.end());
  return plan;
}

}  // namespace

std::unique_ptr<Plan> plan_frame(Frame frame, const ReadOptions& options,
                                 const MaskReader& read_mask) {
  if (frame.rows == 0 || frame.columns.empty()) throw InputError("it has no rows of data");
  ReadOptions settled = options;
  std::optional<ListPlan> list;
  if (!options.index.empty() || !options.value.empty())
    list = given_list(typed_sample(frame, options), settled);
  return plan_any(std::move(frame), std::move(list), settled, read_mask);
}

std::unique_ptr<Plan> plan_frame(Frame frame, const ListPlan& list, const ReadOptions& options) {
  return plan_any(std::move(frame), list, options, {});
}

Observations with_cells_left(const Plan& plan, std::span<const bool> marks) {
  if (plan.listed())
    throw InputError("--leave marks the cells of an array or a wide table, and this is a list");
  Schema schema = plan.data.schema();
  std::vector<Fate> fates =
      schema.fates ? *schema.fates : std::vector<Fate>(plan.data.values().size());
  const std::size_t width = plan.types.size();
  for (std::size_t at = 0; at < std::min(marks.size(), plan.rows * width); ++at) {
    if (const auto offset = marks[at] ? plan.offset_of(at / width, at % width) : std::nullopt)
      fates[*offset] = Fate::leave;
  }
  schema.fates = std::make_shared<const std::vector<Fate>>(std::move(fates));
  return plan.data.with_schema(std::move(schema));
}

Changes changes_of(const Plan& plan, const Answer& answer) {
  ChangeCollector collector(plan);
  plan.apply(answer, collector);
  collector.finish();
  return std::move(collector.changes);
}

}  // namespace tenfill::table
