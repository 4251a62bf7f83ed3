#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tenfill::table {

/// Separators that stand for more than themselves.
inline constexpr char kBlanks = ' ';       ///< Any run of spaces and tabs.
inline constexpr char kDoubleColon = ':';  ///< MovieLens's "::".
inline constexpr char kOneColumn = '\n';   ///< No separator at all.

inline constexpr std::size_t kMaxLineBytes = std::size_t{32} << 20;
inline constexpr std::size_t kMaxColumns = std::size_t{1} << 20;

/// One record, as offsets into its sheet's text.
struct Row {
  std::size_t begin = 0;
  /// Where its line end starts.
  std::size_t end = 0;
  /// As typed, with their padding and quotes.
  std::vector<std::string_view> fields;

  /// A field without padding and quotes; empty past the row's end.
  [[nodiscard]] std::string_view text(std::size_t column) const;
  /// The number of fields that hold something.
  [[nodiscard]] std::size_t filled() const;
};

/// New content for one cell.
struct Edit {
  std::size_t column = 0;
  std::string text;
  /// Whether it is an estimate, and not a time or an id.
  bool fill = false;
  bool quoted = false;
};

/// Writes a sheet again with changes. Rows come in the sheet's order, and edits by column.
class Editor {
 public:
  virtual ~Editor() = default;
  /// A column past the row's end is added.
  virtual void change(const Row& row, std::span<const Edit> edits) = 0;
  /// Adds a row below `above` that looks like it; cells without an edit are empty.
  virtual void add(const Row& above, std::span<const Edit> edits) = 0;
  /// The same above the row, where the format can.
  virtual void add_above(const Row& below, std::span<const Edit> edits) { add(below, edits); }
  virtual void finish() = 0;
};

/// Rows of cells as delimited text: a text file itself, or a worksheet spelled out. All the
/// interpretation of tables works on this, so it is the same for both.
class Sheet {
 public:
  virtual ~Sheet() = default;

  /// Where an offset is, in the user's terms: "line 7".
  [[nodiscard]] virtual std::string place(std::size_t offset) const;
  /// How the cells were stored, in a few words.
  [[nodiscard]] virtual std::string describe() const;
  /// Says that this part of the text need not stay in memory.
  virtual void release(std::size_t /*from*/, std::size_t /*to*/) const {}
  /// An editor that keeps everything else as it is, or null if `path` names another format.
  [[nodiscard]] virtual std::unique_ptr<Editor> edit(const std::filesystem::path& /*path*/) const {
    return nullptr;
  }

  /// Throws InputError, naming the place.
  [[noreturn]] void fail(std::size_t offset, std::string_view cause) const;

  /// Where the first line that starts at or after `offset` does so.
  [[nodiscard]] std::size_t line_from(std::size_t offset) const;
  /// The most rows that can start between two line starts. Refuses text that is not UTF-8.
  [[nodiscard]] std::size_t count_lines(std::size_t from, std::size_t to) const;
  void require_utf8(std::size_t from, std::size_t to) const;

  std::string_view text;
  /// Where the rows start: past a byte-order mark.
  std::size_t start = 0;
  char separator = ',';
  /// Whether unquoted fields are true numbers and dates, and quoted ones text, as in a workbook.
  bool typed = false;
  std::vector<std::string> warnings;
};

/// Splits text into rows and fields as RFC 4180 does, but takes any line end, padding before a
/// quote, and stray quotes within a field.
class RowReader {
 public:
  /// Reads the rows that start in [from, to).
  RowReader(const Sheet& sheet, std::size_t from, std::size_t to)
      : RowReader(sheet, from, to, sheet.separator) {}
  RowReader(const Sheet& sheet, std::size_t from, std::size_t to, char separator);

  /// Throws InputError for a quote that is never closed and for a line past the limits.
  bool next(Row& row);
  /// Where the next row starts.
  [[nodiscard]] std::size_t offset() const { return at_; }

 private:
  /// These return the row's end; the first returns null for a row that it leaves to the second.
  const char* split_plain(const char* at, const char* limit, Row& row) const;
  const char* split(const char* at, const char* limit, Row& row) const;
  const char* field_end(const char* at, const char* limit) const;
  const char* past_quotes(const char* at, const char* limit) const;

  const Sheet& sheet_;
  std::size_t at_;
  std::size_t to_;
  std::size_t released_;
  char separator_;
  bool stops_[256] = {};
};

/// The separator as it is typed.
[[nodiscard]] std::string separator_text(char separator);

}  // namespace tenfill::table
