#include "harness.hpp"
#include "io/table/datasets.hpp"
#include "io/table/xlsx/xlsx.hpp"
#include "io/zip.hpp"

/// The input is a workbook's parts, with a form feed after each: libzip is not under test.
void tenfill::fuzz::test(std::string_view input) {
  const ReadOptions options = options_for(input);
  std::vector<io::ZipEntry> parts = {
      {"[Content_Types].xml", "<Types/>"},
      {"_rels/.rels", R"(<R><R Type="/officeDocument" Target="book"/></R>)"},
      {"_rels/book.rels", R"(<R><R Id="1" Type="/worksheet" Target="sheet"/>
           <R Id="2" Type="/styles" Target="styles"/><R Id="3" Type="/calcChain" Target="chain"/>
           <R Id="4" Type="/sharedStrings" Target="strings"/></R>)"}};
  for (const char* name : {"sheet", "strings", "styles", "book"}) {
    parts.push_back({name, input.substr(0, input.find('\f'))});
    input.remove_prefix(std::min(input.size(), parts.back().bytes.size() + 1));
  }
  io::write_zip("in.xlsx", parts, false);
  const auto sheet = table::workbook_sheet(io::read_file("in.xlsx"), "");
  use(*table::sheet_dataset(sheet, options),
      parts.back().bytes.size() % 4 == 0 ? "out.csv" : "out.xlsx");
}
