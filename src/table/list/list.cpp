#include "table/list/list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/memory.hpp"
#include "table/ids.hpp"
#include "table/levels.hpp"
#include "table/typing.hpp"

namespace tenfill::table {
namespace {

/// Makes an axis of an index column.
class AxisMaker {
 public:
  AxisMaker(const Frame& frame, const ListPlan& plan, std::size_t axis)
      : frame_(frame),
        index_(plan.index[axis]),
        column_(frame.columns[index_.column]),
        numbered_(plan.numbered),
        declared_(plan.declared.empty() ? 0 : plan.declared[axis]) {}

  /// The places are those of the column's codes.
  [[nodiscard]] MadeAxis make(const ReadOptions& options) {
    std::vector<Index> met(std::max(column_.labels.size(), column_.times.size()), kUnseen);
    for (std::size_t row = 0; row < frame_.rows; ++row) {
      const Index code = column_.codes[row];
      if (code != kUnseen && met[code] != kUnseen) [[likely]]
        continue;
      const std::size_t count = ids_.size() + times_.size();
      dated() ? meet_time(row) : meet_id(row);
      met[code] = static_cast<Index>(count);
    }
    const bool part = options.parts > 1;
    const Holes holes = part                    ? Holes::none
                        : options.complete_time ? Holes::all
                        : !index_.bin.empty()   ? Holes::none
                                                : Holes::bounded;
    MadeAxis made = dated()              ? axis_of_times(times_, index_.bin, holes)
                    : numbered_ && !part ? axis_of_positions(ids_, declared_)
                                         : axis_of_ids(ids_);
    if (!numbered_) made.axis.name = frame_.name(index_.column);
    made.axis.time = index_.time.has_value();
    if (index_.time) made.axis.ordered = true;
    made.axis.size = std::max<std::size_t>(made.axis.size, 1);  // A part may be empty.
    for (Index& place : met) place = place == kUnseen ? kUnseen : made.places[place];
    made.places = std::move(met);
    return made;
  }

 private:
  [[nodiscard]] bool dated() const {
    return index_.time && (!index_.bin.empty() || !index_.time->plain());
  }

  void meet_time(std::size_t row) {
    const bool typed = column_.type == FrameColumn::Type::times && !column_.is_gap(row);
    const std::string text = typed ? "" : cell_label(column_, row);
    const auto time = typed ? column_.times[column_.codes[row]] : index_.time->parse(text);
    if (!time) frame_.fail(row, index_.column, index_.time->fault(text));
    times_.push_back(index_.bin.empty() ? *time : Moment{Bin(index_.bin).start(time->local)});
  }

  void meet_id(std::size_t row) {
    std::string id = canonical_id(cell_label(column_, row));
    if (id.empty()) frame_.fail(row, index_.column, "the id is missing");
    ids_.push_back(numbered_ ? checked_position(row, id) : std::move(id));
  }

  [[nodiscard]] std::string checked_position(std::size_t row, const std::string& id) const {
    if (!all_digits(id))
      frame_.fail(row, index_.column, shown(id) + " is not an index, a whole number from 1");
    const std::size_t first = id.find_first_not_of('0');
    if (first == std::string::npos)
      frame_.fail(row, index_.column, "the index is 0, but indices start at 1");
    double number = 0;
    if (declared_ > 0 && parse_plain(id, '.', number) && number > static_cast<double>(declared_)) {
      frame_.fail(row, index_.column,
                  fmt::format("index {} is past the stated size, {}", shown(id), declared_));
    }
    return id.substr(first);
  }

  const Frame& frame_;
  const IndexColumn& index_;
  const FrameColumn& column_;
  bool numbered_;
  std::size_t declared_;
  /// In the order of the rows.
  std::vector<std::string> ids_;
  std::vector<Moment> times_;
};

/// Moves the rows without a value out of `known`, in place, since a list may fill the memory.
template <class T>
Values split_gaps(const Frame& frame, const Numbers& numbers, Cells::Columns& known,
                  Cells::Columns& gaps, std::vector<std::size_t>& gap_rows) {
  const std::span<const T> block = numbers.block.span<T>();
  const auto is_gap = [](T value) { return std::isnan(value); };
  if (block.size() == frame.rows && std::ranges::none_of(block, is_gap)) return numbers.block;
  Buffer<T> values;
  values.reserve(frame.rows);
  for (std::size_t row = 0; row < frame.rows; ++row) {
    const T value = block[numbers.first + row * numbers.stride];
    for (std::size_t n = 0; n < known.size(); ++n) {
      if (is_gap(value)) gaps[n].push_back(known[n][row]);
      known[n][values.size()] = known[n][row];
    }
    is_gap(value) ? gap_rows.push_back(row) : values.push_back(value);
  }
  for (std::vector<Index>& indices : known) indices.resize(values.size());
  return values;
}

/// A cell for each row and each column of values.
void list_variables(const Frame& frame, const std::vector<std::size_t>& columns,
                    const Cells::Columns& indices, Listed& listed) {
  const std::size_t order = indices.size();
  Cells::Columns known(order + 1);
  Cells::Columns gaps(order + 1);
  std::vector<double> values;
  for (std::size_t row = 0; row < frame.rows; ++row) {
    for (Index k = 0; k < columns.size(); ++k) {
      const double value = frame.columns[columns[k]].numbers[row];
      Cells::Columns& cells = std::isnan(value) ? gaps : known;
      for (std::size_t n = 0; n < order; ++n) cells[n].push_back(indices[n][row]);
      cells[order].push_back(k);
      std::isnan(value) ? listed.gap_rows.push_back(row) : values.push_back(value);
    }
  }
  Axis& axis =
      listed.axes.emplace_back(Axis{.size = columns.size(), .name = "column", .ordered = false});
  for (const std::size_t column : columns) axis.labels.push_back(frame.name(column));
  listed.cells = Cells(std::move(known));
  listed.values = std::move(values);
  listed.gaps = Cells(std::move(gaps));
}

}  // namespace

Listed list_of(Frame& frame, ListPlan& plan, const ReadOptions& options) {
  Listed listed;
  const std::size_t order = plan.index.size();
  const double least = options.non_negative_for.empty() ? -std::numeric_limits<double>::max() : 0;
  for (const std::size_t column : plan.values()) {
    std::size_t row = 0;
    const auto allowed = [&](double value) { return ++row, !(value < least || value == HUGE_VAL); };
    if (!frame.all_numbers(column, allowed)) check_number(frame, row - 1, column, options);
  }
  Cells::Columns known(order);
  const std::vector<std::size_t> columns = plan.columns();
  for (std::size_t n = 0; n < order; ++n) {
    FrameColumn& column = frame.columns[columns[n]];
    column = as_labels(std::move(column), frame.rows);
    if (plan.index[n].time) plan.index[n].time->settle(frame);
    MadeAxis made = AxisMaker(frame, plan, n).make(options);
    const bool again =
        std::count(columns.begin() + static_cast<std::ptrdiff_t>(n), columns.end(), columns[n]) > 1;
    known[n] = again ? std::vector(column.codes) : std::move(column.codes);
    for (Index& index : known[n]) index = made.places[index];
    listed.axes.push_back(std::move(made.axis));
  }
  if (!plan.more_values.empty()) {
    list_variables(frame, plan.values(), known, listed);
    return listed;
  }
  Cells::Columns gaps(order);
  if (!plan.value) {
    std::swap(known, gaps);
  } else if (const Numbers& numbers = frame.columns[*plan.value].numbers;
             numbers.block.precision() == Precision::float32) {
    listed.values = split_gaps<float>(frame, numbers, known, gaps, listed.gap_rows);
  } else {
    listed.values = split_gaps<double>(frame, numbers, known, gaps, listed.gap_rows);
  }
  listed.cells = Cells(std::move(known));
  listed.gaps = Cells(std::move(gaps));
  return listed;
}

}  // namespace tenfill::table
