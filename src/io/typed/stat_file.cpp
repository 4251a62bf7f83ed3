#include "io/typed/stat_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "io/typed/stat_table.hpp"
#include "table/ids.hpp"
#include "table/words.hpp"

namespace tenfill::io {
namespace {

using table::FrameColumn;
using table::Ticks;

/// How a column's numbers count time.
struct StatClock {
  [[nodiscard]] table::Moment moment(double number) const {
    return {std::isnan(number) ? table::kNoTime
                               : epoch + std::llround(number * static_cast<double>(unit))};
  }
  [[nodiscard]] double number(table::Moment moment) const {
    return static_cast<double>(moment.local - epoch) / static_cast<double>(unit);
  }

  Ticks epoch;
  Ticks unit;
};

/// A date is a number, and only its display format says so.
std::optional<StatClock> clock_of(const StatColumn& column, std::string_view extension) {
  const Ticks from_1960 = table::Date{1960, 1, 1}.ticks();
  std::string_view format = column.format;
  std::optional<StatClock> clock;
  if (extension == ".dta") {
    format.remove_prefix(std::min(format.find_first_not_of("%-"), format.size()));
    if (format.starts_with("td") || format.starts_with('d')) clock = {from_1960, table::kDay};
    if (format.starts_with("tc")) clock = {from_1960, table::kSecond / 1000};
  } else if (format = format.substr(0, format.find_last_not_of("0123456789.") + 1);
             extension == ".xpt" || extension == ".sas7bdat") {
    if (table::is_among(
            format, "date|ddmmyy|mmddyy|yymmdd|e8601da|b8601da|is8601da|weekdate|worddate|monyy"))
      clock = {from_1960, table::kDay};
    if (table::is_among(format, "datetime|dateampm|e8601dt|b8601dt|is8601dt"))
      clock = {from_1960, table::kSecond};
  } else if (table::is_among(format, "date|adate|edate|jdate|sdate|qyr|moyr|datetime|ymdhms")) {
    clock = {table::Date{1582, 10, 14}.ticks(), table::kSecond};
  }
  const auto too_far = [&](double number) {
    return std::abs(number * static_cast<double>(clock->unit)) > 2.5e17;  // 8,000 years
  };
  if (!clock || column.holds_text() || std::ranges::any_of(column.numbers, too_far))
    return std::nullopt;
  return clock;
}

/// Stata keeps the top of each integer type for its missing values.
double storable_in(readstat_type_t type, double number) {
  switch (type) {
    case READSTAT_TYPE_INT8:
      return std::clamp(std::round(number), -127.0, 100.0);
    case READSTAT_TYPE_INT16:
      return std::clamp(std::round(number), -32767.0, 32740.0);
    case READSTAT_TYPE_INT32:
      return std::clamp(std::round(number), -2147483647.0, 2147483620.0);
    default:
      return number;
  }
}

FrameColumn text_column(const StatColumn& column) {
  table::IdTable labels;
  std::vector<Index> codes(column.texts.size(), kUnseen);
  for (std::size_t row = 0; row < codes.size(); ++row) {
    if (!column.is_missing(column.at(row))) codes[row] = labels.add(column.texts[row]);
  }
  return FrameColumn::of_labels(column.name, std::move(codes), labels.texts());
}

class StatFile final : public TypedFile {
 public:
  StatFile(StatTable table, bool has_extras) : table_(std::move(table)), has_extras_(has_extras) {
    for (const StatColumn& column : table_.columns)
      clocks_.push_back(clock_of(column, table_.extension));
  }

  [[nodiscard]] table::Frame frame() const override {
    table::Frame frame{.rows = table_.rows};
    for (std::size_t k = 0; k < clocks_.size(); ++k) {
      const StatColumn& column = table_.columns[k];
      frame.columns.push_back(column.holds_text() ? text_column(column) : number_column(k));
    }
    return frame;
  }

  [[nodiscard]] std::string describe() const override {
    return fmt::format("a {} file; its declared missing values are gaps", table_.extension);
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    if (!has_extras_) return {};
    return {"the output lacks the file's notes and other characteristics, such as those of xtset"};
  }

  [[nodiscard]] std::unique_ptr<TypedFile> changed(const table::Changes& changes) const override {
    auto result = std::make_unique<StatFile>(*this);
    if (!changes.sources.empty()) result->table_.rows = changes.sources.size();
    for (std::size_t k = 0; k < clocks_.size(); ++k) {
      const StatColumn& old = table_.columns[k];
      const table::ColumnChanges& own = changes.columns[k];
      if (changes.sources.empty() && own.rows.empty() && own.copies.empty()) continue;
      std::vector<StatValue> values(result->table_.rows);
      for (std::size_t row = 0; row < values.size(); ++row) {
        const std::size_t from = changes.sources.empty() ? row : changes.sources[row];
        if (from != table::kNoRow) values[row] = old.at(from);
      }
      for (std::size_t n = 0; n < own.copies.size(); ++n)
        values[own.copies[n]] = old.at(own.like[n]);
      const auto labels = labels_of(old);
      for (std::size_t n = 0; n < own.rows.size(); ++n)
        values[own.rows[n]] = new_value(k, labels, own, n);
      StatColumn& column = result->table_.columns[k];
      column.numbers.clear();
      column.tags.clear();
      column.texts.clear();
      for (StatValue& value : values) column.append(std::move(value));
    }
    return result;
  }

  void check_save() const override { write_stat_table(table_, table_.extension, nullptr); }

  void save(const Path& path, const std::string& extension) const override {
    Sink sink(path);
    write_stat_table(table_, extension, &sink);
    sink.close();
  }

  void spell(std::size_t row, std::size_t k, bool fill, table::RowSink& sink) const override {
    const StatColumn& column = table_.columns[k];
    const StatValue value = column.at(row);
    if (column.is_missing(value)) return sink.text("");
    if (column.holds_text()) return sink.text(value.text);
    if (const auto& clock = clocks_[k])
      return sink.text(table::iso_text(clock->moment(value.number), false));
    sink.number(column.type == READSTAT_TYPE_FLOAT
                    ? fmt::to_string(static_cast<float>(value.number))
                    : fmt::to_string(value.number),
                fill);
  }

 private:
  /// Without those of missing codes, which are no levels.
  [[nodiscard]] std::map<double, std::string> labels_of(const StatColumn& column) const {
    std::map<double, std::string> labels;
    const auto set = table_.label_sets.find(column.label_set);
    if (set == table_.label_sets.end()) return labels;
    for (const auto& [value, label] : set->second.labels) {
      if (!column.is_missing(value)) labels.emplace(value.number, label);
    }
    return labels;
  }

  [[nodiscard]] FrameColumn number_column(std::size_t k) const {
    const StatColumn& column = table_.columns[k];
    std::vector<double> numbers = column.numbers;
    for (double& number : numbers) number = column.is_missing({number}) ? NAN : number;
    if (const auto& clock = clocks_[k]) {
      std::vector<table::Moment> times;
      for (const double number : numbers) times.push_back(clock->moment(number));
      return FrameColumn::of_times(column.name, std::move(times));
    }
    auto made = FrameColumn::of_labelled(column.name, std::move(numbers), labels_of(column));
    made.ordered = made.declared && column.measure >= READSTAT_MEASURE_ORDINAL;
    return made;
  }

  [[nodiscard]] StatValue new_value(std::size_t k, const std::map<double, std::string>& labels,
                                    const table::ColumnChanges& changes, std::size_t n) const {
    const StatColumn& column = table_.columns[k];
    if (column.holds_text()) return {.text = changes.texts[n]};
    if (const auto& clock = clocks_[k]) return {clock->number(changes.times[n])};
    if (changes.texts.empty()) return {storable_in(column.type, changes.numbers[n])};
    for (const auto& [code, label] : labels) {
      if (label == changes.texts[n]) return {code};
    }
    return {};
  }

  StatTable table_;
  std::vector<std::optional<StatClock>> clocks_;
  /// Stata's characteristics, which ReadStat skips.
  bool has_extras_;
};

}  // namespace

std::unique_ptr<TypedFile> open_stat_file(const Path& path, const std::string& encoding) {
  const bool has_extras =
      read_file(path).view.find("<characteristics><ch>") != std::string_view::npos;
  return std::make_unique<StatFile>(read_stat_table(path, encoding), has_extras);
}

}  // namespace tenfill::io
