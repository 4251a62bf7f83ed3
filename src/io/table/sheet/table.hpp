#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/table/sheet/column.hpp"
#include "table/short_number.hpp"
#include "tenfill/error.hpp"
#include "tenfill/files.hpp"

namespace tenfill::table {

/// A cell shows that the sampled rows gave a wrong idea of its column.
class Misfit : public InputError {
 public:
  using InputError::InputError;
};

/// A sheet, with where its data lies and what its columns hold.
class Table {
 public:
  /// Surveys the first rows and others spread over the sheet, or else every row.
  Table(std::shared_ptr<const Sheet> source, Layout found, const ReadOptions& options,
        bool every_row = false);

  /// A cell's number, even if it is a missing code, and NaN for a word that means missing. Empty
  /// for any other word. Throws InputError for a number with the other decimal mark.
  [[nodiscard]] std::optional<double> raw_number(const Row& row, std::size_t column) const {
    const std::string_view field = row.fields[column];
    const Quick quick = quick_[column];
    if (field.empty()) return NAN;
    double value = 0;
    const bool plain = (row.begin >= sizeof value && parse_short(field, quick.mark, value)) ||
                       parse_plain(field, quick.mark, value);
    if (plain && quick.works) [[likely]]
      return value;
    return typed_number(row, column);
  }

  /// A cell's number; NaN if it is missing. Throws InputError for anything else.
  [[nodiscard]] double number(const Row& row, std::size_t column) const;

  /// A fill that looks like the column's other numbers.
  [[nodiscard]] Edit fill(std::size_t column, double value) const;
  /// A prediction, with more digits; NaN empties the cell. The column may be a new last one.
  [[nodiscard]] Edit prediction(std::size_t column, double value) const;

  /// The decimal mark of a field in this column.
  [[nodiscard]] char mark_of(std::string_view field, std::size_t column) const;

  /// Throws InputError, naming the cell.
  [[noreturn]] void fail(std::size_t offset, std::size_t column, std::string_view cause) const;

  /// How the sheet was understood, in a line.
  [[nodiscard]] std::string describe() const;
  [[nodiscard]] std::vector<std::string> warnings() const;

  std::shared_ptr<const Sheet> sheet;
  Layout layout;
  MissingCodes missing;
  std::vector<Column> columns;
  /// Whether the survey saw every row.
  bool exhaustive = false;
  /// As in Frame.
  bool writes_na = false;

 private:
  /// What the hot loop needs of a column, packed to stay in cache.
  struct Quick {
    char mark;
    bool works;
  };

  [[nodiscard]] NumberStyle written_style(std::size_t column) const;
  [[nodiscard]] std::optional<double> typed_number(const Row& row, std::size_t column) const;

  std::vector<Quick> quick_;
  std::string non_negative_for_;
};

/// Fills in Table::columns, Table::exhaustive and Table::writes_na.
void survey(Table& table, std::optional<char> decimal, bool every_row);

/// Reads the rows of data. Skips blank lines, comments, repeats of the header, and rows that hold
/// nothing and lack one of their `keys`. Throws InputError for a row that is too short or too long.
class BodyReader {
 public:
  BodyReader(const Table& table, std::vector<std::size_t> keys)
      : BodyReader(table, std::move(keys), table.layout.begin, table.layout.end) {}
  BodyReader(const Table& table, std::vector<std::size_t> keys, std::size_t from, std::size_t to)
      : table_(table), keys_(std::move(keys)), rows_(*table.sheet, from, to) {}

  bool next(Row& row);
  /// Where the next row starts.
  [[nodiscard]] std::size_t offset() const { return rows_.offset(); }

 private:
  [[nodiscard]] bool is_padding(const Row& row) const;
  void check_width(const Row& row) const;

  const Table& table_;
  std::vector<std::size_t> keys_;
  RowReader rows_;
};

/// Calls read(table), and once more after a survey of every row if that throws Misfit.
template <class Read>
auto with_table(const std::shared_ptr<const Sheet>& sheet, const Layout& layout,
                const ReadOptions& options, Read&& read) {
  try {
    return read(Table(sheet, layout, options));
  } catch (const Misfit&) {
    return read(Table(sheet, layout, options, true));
  }
}

}  // namespace tenfill::table
