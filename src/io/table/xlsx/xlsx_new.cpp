// Writes a new workbook: the fewest parts that Excel, LibreOffice and openpyxl all open.

#include <fmt/format.h>

#include <utility>

#include "io/table/xlsx/xlsx.hpp"
#include "io/table/xlsx/xlsx_book.hpp"
#include "table/words.hpp"

namespace tenfill::table {
namespace {

constexpr std::string_view kSpreadsheetXml =
    "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
constexpr std::string_view kRelationTypes =
    "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

std::string content_types() {
  const auto part = [](std::string_view name, std::string_view type) {
    return fmt::format(R"(<Override PartName="/xl/{}.xml" ContentType="application/vnd.)"
                       R"(openxmlformats-officedocument.spreadsheetml.{}+xml"/>)",
                       name, type);
  };
  return R"(<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">)"
         R"(<Default Extension="xml" ContentType="application/xml"/><Default Extension="rels" )"
         R"(ContentType="application/vnd.openxmlformats-package.relationships+xml"/>)" +
         part("workbook", "sheet.main") + part("worksheets/sheet1", "worksheet") +
         part("styles", "styles") + "</Types>";
}

std::string relations(std::initializer_list<std::pair<std::string_view, std::string_view>> links) {
  std::string text =
      R"(<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">)";
  int id = 0;
  for (const auto& [type, target] : links) {
    text += fmt::format(R"(<Relationship Id="rId{}" Type="{}/{}" Target="{}"/>)", ++id,
                        kRelationTypes, type, target);
  }
  return text + "</Relationships>";
}

/// Style 0 is plain, and style 1 tinted.
std::string styles() {
  return fmt::format(
      R"(<styleSheet xmlns="{0}"><fonts count="1"><font><sz val="11"/><name val="Calibri"/></font>)"
      R"(</fonts><fills count="3"><fill><patternFill patternType="none"/></fill><fill>)"
      R"(<patternFill patternType="gray125"/></fill><fill><patternFill patternType="solid">)"
      R"(<fgColor rgb="{1}"/></patternFill></fill></fills><borders count="1"><border/></borders>)"
      R"(<cellStyleXfs count="1"><xf {2} fillId="0"/></cellStyleXfs><cellXfs count="2">)"
      R"(<xf {2} fillId="0" xfId="0"/><xf {2} fillId="2" xfId="0" applyFill="1"/></cellXfs>)"
      R"(<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>)"
      R"(</styleSheet>)",
      kSpreadsheetXml, kFillTint, R"(numFmtId="0" fontId="0" borderId="0")");
}

class WorkbookSink final : public RowSink {
 public:
  explicit WorkbookSink(std::filesystem::path path) : path_(std::move(path)) {}

  void text(std::string_view text) override {
    std::string content;
    for (const char c : cell_text(text)) {
      content += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string(1, c);
    }
    cell(R"( t="inlineStr")",
         text.empty() ? "" : R"(<is><t xml:space="preserve">)" + content + "</t></is>");
  }

  void number(std::string_view digits, bool fill) override {
    // As numbers, these ids would lose their leading zeros or their last digits.
    constexpr std::size_t kKeptDigits = 15;
    const bool id = all_digits(digits) &&
                    (digits.size() > kKeptDigits || (digits.size() > 1 && digits[0] == '0'));
    if (id && !fill) return text(digits);
    cell(fill ? R"( s="1")" : "", digits == "NaN" ? "" : "<v>" + std::string(digits) + "</v>");
  }

  void end_row() override {
    require_sheet_size(++rows_, std::exchange(columns_, 0));
    sheet_ += fmt::format(R"(<row r="{}">{}</row>)", rows_, std::exchange(row_, ""));
  }

  void close() override {
    sheet_ += "</sheetData></worksheet>";
    const std::string workbook = fmt::format(
        R"(<workbook xmlns="{}" xmlns:r="{}"><sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/>)"
        R"(</sheets></workbook>)",
        kSpreadsheetXml, kRelationTypes);
    io::write_zip(path_,
                  {{"[Content_Types].xml", content_types()},
                   {"_rels/.rels", relations({{"officeDocument", "xl/workbook.xml"}})},
                   {"xl/workbook.xml", workbook},
                   {"xl/_rels/workbook.xml.rels",
                    relations({{"worksheet", "worksheets/sheet1.xml"}, {"styles", "styles.xml"}})},
                   {"xl/styles.xml", styles()},
                   {"xl/worksheets/sheet1.xml", sheet_}});
  }

 private:
  void cell(std::string_view attributes, std::string_view content) {
    const std::size_t column = columns_++;
    if (content.empty()) return;
    row_.append(R"(<c r=")").append(CellRange{rows_, column, rows_, column}.text()) += '"';
    row_.append(attributes).append(">").append(content).append("</c>");
  }

  std::filesystem::path path_;
  std::string sheet_ = fmt::format(R"(<worksheet xmlns="{}"><sheetData>)", kSpreadsheetXml);
  std::string row_;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
};

}  // namespace

std::unique_ptr<RowSink> open_workbook_sink(const std::filesystem::path& path) {
  return std::make_unique<WorkbookSink>(path);
}

void require_sheet_size(std::size_t rows, std::size_t columns) {
  if (rows <= kMaxSheetRows && columns <= kMaxSheetColumns) return;
  throw InputError(
      fmt::format("a worksheet holds at most {} rows and {} columns; write CSV instead",
                  kMaxSheetRows, kMaxSheetColumns));
}

}  // namespace tenfill::table
