#include "table/grid/grid_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/wording.hpp"
#include "table/grid/grid_values.hpp"
#include "table/ids.hpp"
#include "table/partial_plan.hpp"
#include "table/side.hpp"
#include "tenfill/error.hpp"

namespace tenfill::table {
namespace {

/// Whether names are dates, or rising numbers such as wavelengths that do not merely count them.
bool are_steps(const std::vector<std::string>& names) {
  constexpr std::size_t kFewestSteps = 12;
  double last = 0;
  const auto rises = [&](const std::string& name) {
    double number = 0;
    return parse_plain(name, '.', number) && std::exchange(last, number) < number;
  };
  const bool counted = names.back() == std::to_string(names.size());
  return (names.size() >= kFewestSteps && !counted && std::ranges::all_of(names, rises)) ||
         column_axis(names).time;
}

class GridPlan final : public Plan {
 public:
  GridPlan(Frame frame, std::optional<RestoredKeys> restored, const std::vector<Wish>& wishes,
           const ReadOptions& options, const MaskReader& read_mask)
      : Plan(frame),
        frame_(std::move(frame)),
        layout_(RowLayout::find(frame_, std::move(restored), wishes, options)) {
    const bool sideways = turn_sideways();
    for (std::size_t k = 0; k < layout_.roles.size(); ++k) {
      if (layout_.roles[k].use == Role::Use::variable) variables_.push_back(k);
      // A gap may get a label that no row of this table has.
      auto& levels = layout_.roles[k].levels;
      if (levels && wishes[k].known != nullptr && !wishes[k].known->levels.empty())
        levels = with_known(std::move(*levels), wishes[k].known->levels);
    }
    Values grid = grid_values(frame_, layout_, variables_);
    if (!options.mask.empty()) grid = masked(grid, read_mask);
    std::vector<Axis> axes = std::exchange(layout_.axes, plain_axes(shape_of(layout_.axes)));
    axes.push_back(frame_.has_names() ? column_axis(names_of(variables_))
                                      : Axis{.size = variables_.size(), .name = "column"});
    try {
      data = Observations::dense(std::move(axes), std::move(grid));
    } catch (const InputError&) {
      check_numbers(frame_, layout_, variables_, options);
      throw;
    }
    if (data.least() < 0 && !options.non_negative_for.empty())
      check_numbers(frame_, layout_, variables_, options);
    data = data.with_schema(schema(wishes, sideways));
    for (std::size_t slot = 0; slot < layout_.present.size() && !layout_.is_cube(); ++slot) {
      if (!layout_.present[slot]) hidden_rows.push_back(slot);
    }
    note_shared_slots();
    note_direct_columns();
    describe();
    warnings = layout_.warnings;
    keep_what_results_need();
  }

  void apply(const Answer& answer, Patcher& patcher) const override {
    const std::size_t width = variables_.size();
    const Values& known = data.values();
    std::vector<std::size_t> open;
    for (std::size_t k = 0; k < width; ++k) {
      if (answer.taken.empty() || !answer.taken[variables_[k]]) open.push_back(k);
    }
    if (open.empty()) return;
    std::vector<Cell> cells;
    auto added = layout_.added.begin();
    const auto add_beside = [&](std::size_t row, bool above) {
      for (; added != layout_.added.end() && added->beside == row && added->above == above;
           ++added) {
        cells = keys_of(*added);
        for (std::size_t k = 0; k < width; ++k) put(answer, kNoRow, added->slot, k, true, cells);
        std::ranges::sort(cells, {}, &Cell::column);
        patcher.add(row, above, cells);
      }
    };
    for (std::size_t row = 0; row < rows; ++row) {
      add_beside(row, true);
      cells.clear();
      const std::size_t slot = layout_.slot(row);
      const auto own = own_gaps_.find(row);
      known.visit([&](auto grid) {
        for (const std::size_t k : open) {
          const bool gap =
              own != own_gaps_.end() ? own->second[k] : std::isnan(grid[slot * width + k]);
          if (gap || answer.as_flags) put(answer, row, slot, k, gap, cells);
        }
      });
      if (!cells.empty()) patcher.change(row, cells);
      add_beside(row, false);
    }
  }

  [[nodiscard]] std::optional<std::size_t> offset_of(std::size_t row,
                                                     std::size_t column) const override {
    const auto variable = std::ranges::lower_bound(variables_, column);
    if (variable == variables_.end() || *variable != column) return std::nullopt;
    return layout_.slot(row) * variables_.size() + (variable - variables_.begin());
  }

  [[nodiscard]] std::optional<Observations> as_array(const Values& grid) const override {
    const std::vector<std::size_t> kept = number_variables();
    if (kept.size() == variables_.size() && layout_.present.empty() && !layout_.is_cube())
      return std::nullopt;
    if (kept.empty()) throw InputError("an array holds numbers, and the table has only labels");
    const std::vector<std::size_t> slots = slots_of_array();
    std::vector<double> numbers;
    for (const std::size_t slot : slots) {
      for (const std::size_t k : kept) numbers.push_back(grid[slot * variables_.size() + k]);
    }
    const Axis along = layout_.is_cube() ? Axis{.size = slots.size(), .name = "row"}
                                         : part_of_axis(data.axes().front(), slots);
    return Observations::dense({along, part_of_axis(data.axes().back(), kept)}, std::move(numbers));
  }

 private:
  static Axis part_of_axis(const Axis& axis, const std::vector<std::size_t>& kept) {
    if (kept.size() == axis.size) return axis;
    Axis part{.size = kept.size(), .name = axis.name, .ordered = axis.ordered, .time = axis.time};
    if (axis.labels.empty()) return part;
    for (const std::size_t index : kept) part.labels.push_back(axis.labels[index]);
    return part;
  }

  /// A series in the order of time, and a stack in the order of the file.
  [[nodiscard]] std::vector<std::size_t> slots_of_array() const {
    std::vector<std::size_t> slots;
    if (layout_.is_cube()) {
      slots = layout_.slots;
      for (const AddedRow& row : layout_.added) slots.push_back(row.slot);
      return slots;
    }
    for (std::size_t slot = 0; slot < layout_.slot_count(); ++slot) {
      if (layout_.present.empty() || layout_.present[slot]) slots.push_back(slot);
    }
    return slots;
  }

  [[nodiscard]] std::vector<std::string> names_of(const std::vector<std::size_t>& columns) const {
    std::vector<std::string> names;
    for (const std::size_t column : columns) names.push_back(frame_.name(column));
    return names;
  }

  /// Where dates or the like name the columns of numbers, those are steps and no variables, and
  /// labels describe the rows.
  bool turn_sideways() {
    std::vector<std::size_t> numeric;
    std::vector<std::size_t> labelled;
    for (std::size_t k = 0; k < layout_.roles.size(); ++k) {
      const Role& role = layout_.roles[k];
      if (role.use == Role::Use::variable) (role.levels ? labelled : numeric).push_back(k);
    }
    if (layout_.times || numeric.empty() || !are_steps(names_of(numeric))) return false;
    std::vector<std::size_t> rows(layout_.slot_count(), kNoRow);
    for (std::size_t row = 0; row < frame_.rows; ++row) rows[row] = row;
    for (const std::size_t column : labelled) {
      add_covariates(frame_, column, rows, layout_.axes[0]);
      layout_.roles[column] = {Role::Use::passed, Kind::id};
    }
    return true;
  }

  [[nodiscard]] std::vector<std::size_t> number_variables() const {
    std::vector<std::size_t> found;
    for (std::size_t k = 0; k < variables_.size(); ++k) {
      if (!layout_.roles[variables_[k]].levels && layout_.dating != variables_[k])
        found.push_back(k);
    }
    return found;
  }

  [[nodiscard]] Values masked(const Values& grid, const MaskReader& read_mask) const {
    const std::vector<std::size_t> numeric = number_variables();
    const std::vector<std::uint8_t> mask = read_mask({frame_.rows, numeric.size()});
    std::vector<double> cells = grid.copy<double>();
    for (std::size_t at = 0; at < mask.size(); ++at) {
      if (mask[at] == 0) continue;
      cells[layout_.slot(at / numeric.size()) * variables_.size() + numeric[at % numeric.size()]] =
          NAN;
    }
    return cells;
  }

  /// Whether the table is a bare matrix, whose columns have no names but their numbers.
  [[nodiscard]] bool is_bare() const {
    for (std::size_t k = 0; k < variables_.size(); ++k) {
      const FrameColumn& column = frame_.columns[variables_[k]];
      const Role& role = layout_.roles[variables_[k]];
      if (role.kind || role.driver || !column.censored.empty()) return false;
      if (!column.name.empty() && column.name != std::to_string(k)) return false;
    }
    return !layout_.times;
  }

  [[nodiscard]] Variable variable_of(std::size_t column, const Wish& wish) const {
    const Role& role = layout_.roles[column];
    Variable variable{.name = frame_.name(column), .kind = role.kind, .driver = role.driver};
    if (role.levels) variable.levels = role.levels->labels;
    if (wish.known != nullptr) variable.name = wish.known->name;
    return variable;
  }

  [[nodiscard]] Schema schema(const std::vector<Wish>& wishes, bool sideways) const {
    const std::size_t width = variables_.size();
    Schema schema;
    for (std::size_t k = 0; k < layout_.roles.size(); ++k) {
      const Role& role = layout_.roles[k];
      if (role.use == Role::Use::passed)
        schema.passed.push_back({frame_.name(k), *role.kind, frame_.count_gaps(k)});
      // The blanks of keys, which the grid does not have.
      const bool names = role.use == Role::Use::entity;
      const bool key = names || role.use == Role::Use::time || layout_.dating == k;
      const std::size_t blanks = frame_.columns[k].dittos + (key ? frame_.count_gaps(k) : 0);
      if (blanks > 0)
        schema.passed.push_back({frame_.name(k), names ? Kind::id : Kind::text, blanks, true});
    }
    for (std::size_t k = 0; k < width; ++k) {
      for (Censored cell : frame_.columns[variables_[k]].censored) {
        cell.offset = layout_.slot(cell.offset) * width + k;
        if (std::isnan(data.values()[cell.offset])) schema.censored.push_back(cell);
      }
    }
    std::ranges::sort(schema.censored, {}, &Censored::offset);
    if (layout_.is_cube() && !layout_.present.empty()) {
      auto fates = std::make_shared<std::vector<Fate>>();
      for (const bool present : layout_.present)
        fates->insert(fates->end(), width, present ? Fate::fill : Fate::absent);
      schema.fates = std::move(fates);
    }
    if (sideways || is_bare()) return schema;
    schema.axis = data.order() - 1;
    for (const std::size_t column : variables_)
      schema.variables.push_back(variable_of(column, wishes[column]));
    return schema;
  }

  /// The grid cannot tell the gaps of rows that repeat a time.
  void note_shared_slots() {
    if (!layout_.shares_slots) return;
    std::vector<std::uint8_t> uses(layout_.slot_count());
    for (const std::size_t slot : layout_.slots) uses[slot] = uses[slot] == 0 ? 1 : 2;
    for (std::size_t row = 0; row < frame_.rows; ++row) {
      if (uses[layout_.slots[row]] < 2) continue;
      for (const std::size_t column : variables_)
        own_gaps_[row].push_back(frame_.columns[column].is_gap(row));
    }
    if (own_gaps_.empty()) return;
    layout_.warnings.push_back(
        fmt::format("{} share their {}time with another, first {}; the fit takes the "
                    "first value of each",
                    counted(own_gaps_.size(), "row"), layout_.is_cube() ? "series and " : "",
                    frame_.where(own_gaps_.begin()->first)));
  }

  void note_direct_columns() {
    direct.assign(frame_.columns.size(), kUnseen);
    if (!layout_.slots.empty() || layout_.slot_count() != frame_.rows) return;
    for (Index k = 0; k < variables_.size(); ++k) {
      const std::size_t column = variables_[k];
      const Role& role = layout_.roles[column];
      if (!role.levels && !role.driver && frame_.columns[column].censored.empty())
        direct[column] = k;
    }
  }

  void describe() {
    std::size_t labels = 0;
    std::vector<std::string> passing;
    std::vector<std::string> describing;
    for (std::size_t k = 0; k < layout_.roles.size(); ++k) {
      const Role& role = layout_.roles[k];
      labels += role.use == Role::Use::variable && role.levels ? 1 : 0;
      const bool aside = role.use == Role::Use::ignored && frame_.count_gaps(k) < frame_.rows;
      if (role.use == Role::Use::passed || aside) passing.push_back(shown(frame_.name(k)));
      if (role.use == Role::Use::covariate) describing.push_back(shown(frame_.name(k)));
    }
    description = {
        fmt::format("a wide table of {} and {} of numbers{}", counted(frame_.rows, "row"),
                    counted(variables_.size() - labels, "column"),
                    labels > 0 ? fmt::format(", and {} of labels", with_commas(labels)) : "")};
    if (!passing.empty())
      description.push_back("columns that pass through: " + first_few(passing, 12));
    description.insert(description.end(), layout_.description.begin(), layout_.description.end());
    if (!describing.empty())
      description.push_back("columns that describe each series: " + first_few(describing, 12));
  }

  void keep_what_results_need() {
    for (std::size_t k = 0; k < frame_.columns.size(); ++k) {
      Role& role = layout_.roles[k];
      FrameColumn& column = frame_.columns[k];
      const bool constant = role.use == Role::Use::passed && role.kind == Kind::id &&
                            !layout_.added.empty() && frame_.count_gaps(k) == 0 &&
                            levels_of(column, frame_.rows).size() == 1;
      if (constant || role.use == Role::Use::entity || role.use == Role::Use::covariate)
        copied_.push_back(k);
      if (role.levels) role.levels->codes = std::vector<Index>();
      if (role.levels && column.type == FrameColumn::Type::numbers) continue;
      if (role.use != Role::Use::variable && !layout_.added.empty()) continue;
      column.release();
    }
    if (layout_.added.empty()) layout_.times.reset();
  }

  [[nodiscard]] Cell copy_of(std::size_t column, std::size_t row, std::string text) const {
    const FrameColumn& source = frame_.columns[column];
    const bool number = types[column] == FrameColumn::Type::numbers;
    return {.column = column,
            .number = number ? source.numbers[row] : NAN,
            .text = std::move(text),
            .like = source.dittos > 0 ? kNoRow : row};
  }

  [[nodiscard]] std::vector<Cell> keys_of(const AddedRow& row) const {
    std::vector<Cell> cells;
    if (layout_.times) layout_.times->spell(frame_, layout_.time_of(row.slot), row.example, cells);
    for (const std::size_t column : copied_)
      cells.push_back(
          copy_of(column, row.example, cell_label(frame_.columns[column], row.example)));
    return cells;
  }

  /// Adds the cell for variable k of a row, if it gets one.
  void put(const Answer& answer, std::size_t row, std::size_t slot, std::size_t k, bool gap,
           std::vector<Cell>& cells) const {
    const std::size_t column = variables_[k];
    const Role& role = layout_.roles[column];
    if (role.kind == Kind::id || layout_.dating == column) return;
    const double value = gap && !role.driver ? answer.values[slot * variables_.size() + k] : NAN;
    if (answer.as_flags) return cells.push_back(flag_cell(column, !std::isnan(value)));
    if (std::isnan(value) || (role.levels && role.levels->size() == 0)) return;
    if (!role.levels) {
      const bool spelled = types[column] == FrameColumn::Type::labels;
      return cells.push_back(number_fill(frame_.columns[column], column, row, value, spelled));
    }
    const auto last = static_cast<double>(role.levels->size() - 1);
    const auto level = static_cast<std::size_t>(std::lround(std::clamp(value, 0.0, last)));
    if (role.levels->examples[level] == kNoRow) {
      const std::string& label = role.levels->labels[level];
      double number = 0;
      return cells.push_back({column, parse_plain(label, '.', number) ? number : NAN, label});
    }
    cells.push_back(copy_of(column, role.levels->examples[level], role.levels->labels[level]));
    cells.back().fill = true;
  }

  Frame frame_;
  RowLayout layout_;
  std::vector<std::size_t> variables_;
  /// The columns that an added row takes from another of its station.
  std::vector<std::size_t> copied_;
  std::map<std::size_t, std::vector<bool>> own_gaps_;
};

}  // namespace

Cell number_fill(const FrameColumn& source, std::size_t column, std::size_t row, double value,
                 bool spelled) {
  const auto limit = std::ranges::lower_bound(source.censored, row, {}, &Censored::offset);
  if (limit != source.censored.end() && limit->offset == row)
    value = std::clamp(value, limit->least, limit->most);
  return {.column = column,
          .number = value,
          .text = spelled ? source.style.fill(value) : "",
          .fill = true};
}

Cell flag_cell(std::size_t column, bool filled) {
  return {
      .column = column, .number = filled ? 1.0 : 0.0, .text = filled ? "1" : "0", .fill = filled};
}

std::unique_ptr<Plan> plan_grid(Frame frame, const std::vector<Wish>& wishes,
                                const ReadOptions& options, const MaskReader& read_mask) {
  std::optional<RestoredKeys> restored = restore_keys(frame, wishes, options);
  if (!restored || restored->keys.unplaced.empty())
    return std::make_unique<GridPlan>(std::move(frame), std::move(restored), wishes, options,
                                      read_mask);
  return plan_without_rows(
      std::move(restored->frame), restored->keys.unplaced,
      "lacks its time or its series, and the rows around do not tell it",
      [&](Frame placed) { return plan_grid(std::move(placed), wishes, options, read_mask); });
}

}  // namespace tenfill::table
