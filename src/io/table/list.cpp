#include "io/table/list.hpp"

#include <fmt/format.h>

#include <limits>

#include "core/memory.hpp"
#include "table/ids.hpp"

namespace tenfill::table {
namespace {

/// Gives the cells of an index column numbers as they come, and their final order at the end.
class AxisReader {
 public:
  AxisReader(const Table& table, const ListPlan& plan, std::size_t axis)
      : table_(table),
        index_(plan.index[axis]),
        numbered_(plan.numbered),
        declared_(plan.declared.empty() ? 0 : plan.declared[axis]) {
    constexpr std::size_t kDaysTo2100 = 47'482;
    if (!index_.bin.empty()) bin_.emplace(index_.bin);
    if (bin_ && bin_->whole_days()) by_day_.resize(kDaysTo2100, kUnseen);
  }

  Index read(const Row& row) {
    const std::string_view field = row.fields[index_.column];
    if (bin_) return read_binned(row, field);
    const Index index = fields_.add(field);
    if (index == ids_.size() + times_.size()) [[unlikely]]
      meet(row, field);
    return index;
  }

  void prefetch(const Row& row) const {
    if (!bin_) fields_.prefetch(row.fields[index_.column]);
  }

  [[nodiscard]] MadeAxis finish(const ReadOptions& options) const {
    const bool part = options.parts > 1;
    const Holes holes = part                    ? Holes::none
                        : options.complete_time ? Holes::all
                        : bin_                  ? Holes::none
                                                : Holes::bounded;
    MadeAxis made = dated()              ? axis_of_times(times_, index_.bin, holes)
                    : numbered_ && !part ? axis_of_positions(ids_, declared_)
                                         : axis_of_ids(ids_);
    if (!numbered_) made.axis.name = table_.name(index_.column);
    made.axis.time = index_.time.has_value();
    if (index_.time) made.axis.ordered = true;
    made.axis.size = std::max<std::size_t>(made.axis.size, 1);  // A part may be empty.
    return made;
  }

 private:
  [[nodiscard]] bool dated() const { return bin_ || (index_.time && !index_.time->plain()); }

  /// Timestamps seldom recur, so only their bins are kept.
  Index read_binned(const Row& row, std::string_view field) {
    if (field == last_field_ && !times_.empty()) return last_index_;
    last_field_ = field;
    const Ticks local = index_.time->read(table_, row.begin, field).local;
    const auto day = static_cast<std::size_t>(local / kDay);
    if (local < 0 || day >= by_day_.size()) return last_index_ = bin_index(local);
    if (by_day_[day] == kUnseen) by_day_[day] = bin_index(local);
    return last_index_ = by_day_[day];
  }

  Index bin_index(Ticks local) {
    const Ticks start = bin_->start(local);
    const Index index = fields_.add({reinterpret_cast<const char*>(&start), sizeof start});
    if (index == times_.size()) times_.push_back({start});
    return index;
  }

  void meet(const Row& row, std::string_view field) {
    if (dated()) return times_.push_back(index_.time->read(table_, row.begin, field));
    std::string id = canonical_id(unquoted(field));
    if (id.empty()) table_.fail(row.begin, index_.column, "the id is missing");
    if (numbered_) id = checked_position(row, id);
    ids_.push_back(std::move(id));
  }

  [[nodiscard]] std::string checked_position(const Row& row, const std::string& id) const {
    if (!all_digits(id)) {
      table_.fail(row.begin, index_.column, shown(id) + " is not an index, a whole number from 1");
    }
    const std::size_t first = id.find_first_not_of('0');
    if (first == std::string::npos)
      table_.fail(row.begin, index_.column, "the index is 0, but indices start at 1");
    double number = 0;
    if (declared_ > 0 && parse_plain(id, '.', number) && number > static_cast<double>(declared_)) {
      table_.fail(row.begin, index_.column,
                  fmt::format("index {} is past the stated size, {}", shown(id), declared_));
    }
    return id.substr(first);
  }

  const Table& table_;
  const IndexColumn& index_;
  bool numbered_;
  std::size_t declared_;
  std::optional<Bin> bin_;
  IdTable fields_;
  /// What each of fields_ stands for: an id or a time.
  std::vector<std::string> ids_;
  std::vector<Moment> times_;
  /// The bin of each day since 1970, once it is known, which spares the calendar's arithmetic.
  std::vector<Index> by_day_;
  std::string_view last_field_;
  Index last_index_ = 0;
};

/// Whether a list is so long that memory counts, and float32 keeps its values to a ten-thousandth
/// of their spread.
bool suits_float32(const Column& column, std::size_t rows) {
  constexpr std::size_t kLongList = 4'000'000;
  const double size = std::max(std::abs(column.least), std::abs(column.most));
  return rows > kLongList && size > 1e-12 && size < 1e12 && size < 1e3 * column.style.spread;
}

template <class T>
Listed read_rows(const Table& table, const ListPlan& plan, const ReadOptions& options,
                 std::size_t from, std::size_t to, std::size_t most_rows) {
  const std::size_t order = plan.index.size();
  require_memory(static_cast<double>(most_rows * (order * sizeof(Index) + sizeof(T))),
                 fmt::format("a list of {} rows", most_rows));
  std::vector<AxisReader> readers;
  Cells::Columns known(order);
  Cells::Columns gaps(order);
  Buffer<T> values;
  for (std::size_t n = 0; n < order; ++n) {
    readers.emplace_back(table, plan, n);
    (plan.value ? known : gaps)[n].reserve(most_rows);
  }
  values.reserve(plan.value ? most_rows : 0);
  BodyReader body(table, plan.columns(), from, to);
  // Rows are split a batch ahead, so that their ids are in cache when they are looked up.
  std::vector<Row> batch(16);
  for (std::size_t count = batch.size(); count == batch.size();) {
    for (count = 0; count < batch.size() && body.next(batch[count]); ++count) {
      for (const AxisReader& reader : readers) reader.prefetch(batch[count]);
    }
    for (const Row& row : std::span(batch).first(count)) {
      const double value = plan.value ? table.number(row, *plan.value) : NAN;
      if (std::abs(value) > std::numeric_limits<T>::max())
        throw Misfit("a value is too large for float32");
      Cells::Columns& cells = std::isnan(value) ? gaps : known;
      for (std::size_t n = 0; n < order; ++n) cells[n].push_back(readers[n].read(row));
      if (!std::isnan(value)) values.push_back(static_cast<T>(value));
    }
  }
  std::vector<Axis> axes;
  for (std::size_t n = 0; n < order; ++n) {
    MadeAxis made = readers[n].finish(options);
    for (Index& index : known[n]) index = made.places[index];
    for (Index& index : gaps[n]) index = made.places[index];
    axes.push_back(std::move(made.axis));
  }
  table.sheet->release(0, table.sheet->text.size());
  return {std::move(axes), Cells(std::move(known)), std::move(values), Cells(std::move(gaps))};
}

}  // namespace

Listed read_listed(const Table& table, const ListPlan& plan, const ReadOptions& options) {
  const Layout& layout = table.layout;
  const auto part_start = [&](std::size_t part) {
    const std::size_t size = layout.end - layout.begin;
    if (part == 0 || part >= options.parts) return part == 0 ? layout.begin : layout.end;
    return std::min(layout.end, table.sheet->line_from(layout.begin + size / options.parts * part));
  };
  const std::size_t from = part_start(options.part);
  const std::size_t to = part_start(options.part + 1);
  const std::size_t rows =
      std::min(table.sheet->count_lines(from, to), (to - from) / plan.index.size() + 1);
  const bool narrow = plan.value && suits_float32(table.columns[*plan.value], rows * options.parts);
  return narrow ? read_rows<float>(table, plan, options, from, to, rows)
                : read_rows<double>(table, plan, options, from, to, rows);
}

}  // namespace tenfill::table
