#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "table/frame.hpp"
#include "tenfill/files.hpp"

namespace tenfill::table {

inline constexpr std::size_t kNoRow = std::numeric_limits<std::size_t>::max();

/// New content for one cell, in the type that its column had in the frame.
struct Cell {
  std::size_t column = 0;
  double number = std::numeric_limits<double>::quiet_NaN();
  /// For labels; empty in a column of numbers.
  std::string text{};
  Moment time{};
  /// A row of the frame that holds just this in the column, if one is known.
  std::size_t like = kNoRow;
  /// Whether it is an estimate, and not the time or an id of an added row.
  bool fill = false;
};

/// Takes a table's changes. Rows come in the frame's order, and cells by column.
class Patcher {
 public:
  virtual ~Patcher() = default;
  virtual void change(std::size_t row, std::span<const Cell> cells) = 0;
  /// Adds a row below `row`, or above it, after any that were added there. Other cells are empty.
  virtual void add(std::size_t row, bool above, std::span<const Cell> cells) = 0;
};

/// What a fit gave: fills, bounds or a draw.
struct Answer {
  Values values;
  /// Whether they are the whole grid, and not one for each of a list's Plan::gaps.
  bool whole_grid = true;
  /// Whether to write 1 for each cell that they fill and 0 for the others, in their place.
  bool as_flags = false;
  /// For each column, whether the writer takes it from the grid itself. See Plan::direct.
  std::vector<bool> taken{};
};

/// How a frame becomes observations, and how results go back into it.
class Plan {
 public:
  explicit Plan(const Frame& frame) : rows(frame.rows), types(frame.source_types) {}
  virtual ~Plan() = default;

  virtual void apply(const Answer& answer, Patcher& patcher) const = 0;
  /// As Dataset::as_array.
  [[nodiscard]] virtual std::optional<Observations> as_array(const Values& /*grid*/) const {
    return std::nullopt;
  }
  /// Where a cell of the frame lies in the grid, if it does.
  [[nodiscard]] virtual std::optional<std::size_t> offset_of(std::size_t /*row*/,
                                                             std::size_t /*column*/) const {
    return std::nullopt;
  }
  [[nodiscard]] bool listed() const { return data.storage() == Storage::list; }

  Observations data;
  /// A list's cells without a value.
  Cells gaps;
  /// A list's index columns and its values, as --index and --value name them.
  std::vector<std::string> index;
  std::string value;
  /// As in Dataset.
  std::vector<std::size_t> hidden_rows;
  std::vector<std::string> description;
  std::vector<std::string> warnings;
  /// For each column, the index along the last axis that holds just its numbers, row for row; else
  /// kUnseen. Empty for a list.
  std::vector<Index> direct;
  /// The frame's rows, and the type that each of its columns had.
  std::size_t rows = 0;
  std::vector<FrameColumn::Type> types;
};

/// Reads ReadOptions::mask for a table's rows by its columns of numbers.
using MaskReader = std::function<std::vector<std::uint8_t>(const Shape&)>;

/// Finds what each column is and how the rows lie: records, a series, stacked series or a list.
/// Throws InputError.
[[nodiscard]] std::unique_ptr<Plan> plan_frame(Frame frame, const ReadOptions& options,
                                               const MaskReader& read_mask = {});

struct ListPlan;
/// For a reader that has seen from the first rows that the frame is this list.
[[nodiscard]] std::unique_ptr<Plan> plan_frame(Frame frame, const ListPlan& list,
                                               const ReadOptions& options);

/// The changes to one column, for a writer of columns. Rows are those of the result, and rise.
struct ColumnChanges {
  /// These rows get what the frame has in the rows `like`: a label, in the column's own coding.
  std::vector<std::size_t> copies;
  std::vector<std::size_t> like;
  /// These get new values, from the one list that suits the column's type.
  std::vector<std::size_t> rows;
  std::vector<double> numbers;
  std::vector<std::string> texts;
  std::vector<Moment> times;
};

struct Changes {
  /// For each row of the result, the frame's row, or kNoRow for an added one, which starts empty.
  /// Empty where no row is added.
  std::vector<std::size_t> sources;
  std::vector<ColumnChanges> columns;
};

[[nodiscard]] Changes changes_of(const Plan& plan, const Answer& answer);

/// The data with the cells to leave alone that `marks` has for the frame's rows by its columns.
[[nodiscard]] Observations with_cells_left(const Plan& plan, std::span<const bool> marks);

/// A file that holds a frame. A format only says how to write it again.
class PlannedDataset : public Dataset {
 public:
  explicit PlannedDataset(std::unique_ptr<Plan> plan) : plan_(std::move(plan)) {}

  [[nodiscard]] const Observations& observations() const final { return plan_->data; }
  [[nodiscard]] std::vector<std::string> describe() const override { return plan_->description; }
  [[nodiscard]] std::vector<std::string> warnings() const override { return plan_->warnings; }
  [[nodiscard]] const CellFile* gaps() const final { return plan_->listed() ? &gaps_ : nullptr; }
  [[nodiscard]] std::vector<std::size_t> hidden_rows() const final { return plan_->hidden_rows; }
  [[nodiscard]] std::optional<Observations> as_array(const Values& grid) const final {
    return plan_->as_array(grid);
  }
  void write(const Values& grid, const std::filesystem::path& path) const final {
    write_answer({grid}, path);
  }

  [[nodiscard]] const Plan& plan() const { return *plan_; }
  virtual void write_answer(const Answer& answer, const std::filesystem::path& path) const = 0;

 private:
  struct GapRows final : CellFile {
    explicit GapRows(const PlannedDataset& whole) : list(whole) {}
    [[nodiscard]] const Cells& cells() const override { return list.plan_->gaps; }
    void write(const Values& values, const std::filesystem::path& path) const override {
      list.write_answer({values, false}, path);
    }
    const PlannedDataset& list;
  };

  std::unique_ptr<Plan> plan_;
  GapRows gaps_{*this};
};

}  // namespace tenfill::table
