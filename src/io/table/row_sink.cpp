#include "io/table/row_sink.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/format.hpp"
#include "io/sink.hpp"
#include "io/table/sheet/text_sheet.hpp"
#include "io/table/xlsx/xlsx.hpp"
#include "table/words.hpp"

namespace tenfill::table {
namespace {

/// Whether a spreadsheet program that opens a CSV file would run this text.
bool looks_like_formula(std::string_view text) {
  return text.starts_with('=') ||
         (text.find_first_of("+-@") == 0 && text.find_first_of("(|!") != std::string_view::npos);
}

class DelimitedSink final : public RowSink {
 public:
  DelimitedSink(const io::Path& path, char separator) : sink_(path), separator_(separator) {}

  void text(std::string_view text) override {
    std::string safe(looks_like_formula(text) ? "'" : "");
    safe += text;
    number(needs_quotes(safe, separator_) || needs_quotes(safe, '\t') ? in_quotes(safe) : safe,
           false);
  }

  void number(std::string_view digits, bool /*fill*/) override {
    if (!std::exchange(first_, false)) line_ += separator_;
    line_ += digits;
  }

  void end_row() override {
    sink_.write(line_ += '\n');
    line_.clear();
    first_ = true;
  }

  void close() override { sink_.close(); }

 private:
  io::Sink sink_;
  char separator_;
  std::string line_;
  bool first_ = true;
};

/// Carries every row of a sheet, edited, into a new table of another format.
class Retyper final : public Editor {
 public:
  Retyper(const Table& table, const io::Path& path)
      : table_(table),
        sink_(open_row_sink(path)),
        rows_(*table.sheet, table.sheet->start, table.sheet->text.size()) {}

  void change(const Row& row, std::span<const Edit> edits) override {
    copy_before(row.begin);
    rows_.next(row_);
    put(row, edits, true);
  }

  void add(const Row& above, std::span<const Edit> edits) override {
    copy_before(above.begin + 1);
    put(above, edits, false);
  }

  void add_above(const Row& below, std::span<const Edit> edits) override {
    copy_before(below.begin);
    put(below, edits, false);
  }

  void finish() override {
    copy_before(SIZE_MAX);
    sink_->close();
  }

 private:
  void copy_before(std::size_t offset) {
    while (rows_.offset() < offset && rows_.next(row_)) {
      if (!row_.text(0).starts_with("sep=") || row_.begin != table_.sheet->start)
        put(row_, {}, true);
    }
  }

  void put(const Row& row, std::span<const Edit> edits, bool keep) {
    const bool data = row.begin >= table_.layout.begin;
    const std::size_t width =
        std::max(row.fields.size(), edits.empty() ? 0 : edits.back().column + 1);
    auto edit = edits.begin();
    for (std::size_t column = 0; column < width; ++column) {
      const std::string_view field = keep && column < row.fields.size() ? row.fields[column] : "";
      const bool known = column < table_.columns.size();
      const bool numbers = data && known && table_.columns[column].kind == Content::number;
      const std::size_t styled = known ? column : table_.columns.size() - 1;
      if (edit != edits.end() && edit->column == column) {
        put(edit->text, numbers || edit->fill, table_.mark_of("", styled), edit->fill);
        ++edit;
      } else {
        const bool typed = table_.sheet->typed && !field.starts_with('"');
        put(unquoted(field), numbers || typed, table_.mark_of(field, styled), false);
      }
    }
    sink_->end_row();
  }

  void put(const std::string& text, bool numeric, char mark, bool fill) {
    const auto numeral = numeric ? parse_numeral(text, mark) : std::nullopt;
    if (!numeral || !std::isfinite(numeral->value) || !numeral->prefix.empty() ||
        !numeral->suffix.empty()) {
      return sink_->text(text);
    }
    double same = 0;
    const bool plain = parse_plain(text, '.', same) && same == numeral->value;
    sink_->number(plain ? text : fmt::to_string(numeral->value), fill);
  }

  const Table& table_;
  std::unique_ptr<RowSink> sink_;
  RowReader rows_;
  Row row_;
};

}  // namespace

std::unique_ptr<RowSink> open_row_sink(const io::Path& path) {
  const std::string extension = io::extension_of(path);
#ifdef TENFILL_WITH_XLSX
  if (extension == ".xlsx") return open_workbook_sink(path);
#endif
  return std::make_unique<DelimitedSink>(path, extension == ".tsv" ? '\t' : ',');
}

std::unique_ptr<Editor> open_editor(const Table& table, const io::Path& path) {
  if (auto editor = table.sheet->edit(path)) return editor;
  return std::make_unique<Retyper>(table, path);
}

}  // namespace tenfill::table
