#include "table/partial_plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/wording.hpp"
#include "table/grid/grid_plan.hpp"

namespace tenfill::table {
namespace {

using KeptRows = std::vector<std::size_t>;

std::optional<std::size_t> place_among(const KeptRows& kept, std::size_t row) {
  const auto place = std::ranges::lower_bound(kept, row);
  if (place == kept.end() || *place != row) return std::nullopt;
  return place - kept.begin();
}

/// A list's other columns are not.
bool is_read(const FrameColumn& column) {
  return column.type == FrameColumn::Type::numbers || !column.codes.empty();
}

Frame rows_of(Frame frame, const KeptRows& kept) {
  for (FrameColumn& column : frame.columns) {
    if (!is_read(column)) continue;
    std::vector<double> numbers;
    std::vector<Index> codes;
    for (const std::size_t row : kept) {
      column.type == FrameColumn::Type::numbers ? numbers.push_back(column.numbers[row])
                                                : codes.push_back(column.codes[row]);
    }
    column.numbers = {std::move(numbers)};
    column.codes = std::move(codes);
    std::erase_if(column.censored, [&](Censored cell) { return !place_among(kept, cell.offset); });
    for (Censored& cell : column.censored) cell.offset = place_among(kept, cell.offset).value_or(0);
  }
  frame.place = [kept, whole = Frame{.place = frame.place}](std::size_t row) {
    return whole.where(kept[row]);
  };
  frame.rows = kept.size();
  return frame;
}

/// Among flags, which every row gets, a row that was set aside gets zeros.
class WholeRowPatcher final : public Patcher {
 public:
  WholeRowPatcher(const KeptRows& kept, std::size_t rows, bool flags, Patcher& patcher)
      : kept_(kept), rows_(rows), flags_(flags), patcher_(patcher) {}

  void change(std::size_t row, std::span<const Cell> cells) override {
    if (flags_ && zeros_.empty()) {
      for (const Cell& cell : cells) zeros_.push_back(flag_cell(cell.column, false));
    }
    skip_to(kept_[row]);
    patcher_.change(next_++, in_whole(cells));
  }
  void add(std::size_t row, bool above, std::span<const Cell> cells) override {
    skip_to(kept_[row]);
    patcher_.add(kept_[row], above, in_whole(cells));
  }
  void finish() { skip_to(rows_); }

 private:
  void skip_to(std::size_t row) {
    for (; next_ < row && !zeros_.empty(); ++next_) patcher_.change(next_, zeros_);
    next_ = std::max(next_, row);
  }

  [[nodiscard]] std::vector<Cell> in_whole(std::span<const Cell> cells) const {
    std::vector<Cell> moved(cells.begin(), cells.end());
    for (Cell& cell : moved) cell.like = cell.like == kNoRow ? kNoRow : kept_[cell.like];
    return moved;
  }

  const KeptRows& kept_;
  std::size_t rows_;
  bool flags_;
  Patcher& patcher_;
  std::size_t next_ = 0;
  std::vector<Cell> zeros_;
};

class PartialPlan final : public Plan {
 public:
  PartialPlan(std::unique_ptr<Plan> part, KeptRows kept)
      : Plan(*part), part_(std::move(part)), kept_(std::move(kept)) {
    std::ranges::fill(direct, kUnseen);
  }

  void apply(const Answer& answer, Patcher& patcher) const override {
    WholeRowPatcher whole(kept_, rows, answer.as_flags, patcher);
    part_->apply(answer, whole);
    whole.finish();
  }
  [[nodiscard]] std::optional<Observations> as_array(const Values& grid) const override {
    return part_->as_array(grid);
  }
  [[nodiscard]] std::optional<std::size_t> offset_of(std::size_t row,
                                                     std::size_t column) const override {
    const auto place = place_among(kept_, row);
    return place ? part_->offset_of(*place, column) : std::nullopt;
  }

 private:
  std::unique_ptr<Plan> part_;
  KeptRows kept_;
};

}  // namespace

std::unique_ptr<Plan> plan_without_rows(Frame frame, std::span<const std::size_t> aside,
                                        std::string_view cause,
                                        const std::function<std::unique_ptr<Plan>(Frame)>& plan) {
  if (aside.empty()) return plan(std::move(frame));
  KeptRows kept;
  for (std::size_t row = 0; row < frame.rows; ++row) {
    if (!std::ranges::binary_search(aside, row)) kept.push_back(row);
  }
  std::vector<PassedColumn> unfilled;
  for (std::size_t k = 0; k < frame.columns.size(); ++k) {
    const FrameColumn& column = frame.columns[k];
    const auto gaps = static_cast<std::size_t>(std::ranges::count_if(
        aside, [&](std::size_t row) { return is_read(column) && column.is_gap(row); }));
    if (gaps > 0) unfilled.push_back({frame.name(k), Kind::text, gaps, true});
  }
  const std::string warning = fmt::format(
      "{} {}{}; such a row is kept out of the fit, and is not filled", frame.where(aside[0]), cause,
      aside.size() > 1 ? fmt::format(", like {} more", with_commas(aside.size() - 1)) : "");
  const std::size_t rows = frame.rows;
  std::unique_ptr<Plan> part = plan(rows_of(std::move(frame), kept));
  auto whole = std::make_unique<PartialPlan>(std::move(part), std::move(kept));
  whole->rows = rows;
  whole->warnings.push_back(warning);
  Schema schema = whole->data.schema();
  schema.passed.insert(schema.passed.end(), unfilled.begin(), unfilled.end());
  whole->data = whole->data.with_schema(std::move(schema));
  return whole;
}

}  // namespace tenfill::table
