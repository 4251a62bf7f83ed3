#pragma once

#include <functional>
#include <pugixml.hpp>
#include <string>
#include <vector>

#include "io/table/xlsx/xlsx_range.hpp"
#include "io/zip.hpp"
#include "table/calendar.hpp"

/// The parts of a workbook (ECMA-376, SpreadsheetML) that all its sheets share.
namespace tenfill::table {

/// A light yellow, for filled cells.
inline constexpr const char* kFillTint = "FFFFF2CC";

/// Elements are found by their local names, since some programs give them a prefix.
[[nodiscard]] std::string_view local_name(pugi::xml_node node);
[[nodiscard]] bool is_element(pugi::xml_node node, std::string_view name);
[[nodiscard]] pugi::xml_node element(pugi::xml_node parent, std::string_view name);
/// A new last child, with its parent's prefix.
pugi::xml_node add_element(pugi::xml_node parent, std::string_view name);
/// The attribute, which is added if need be.
[[nodiscard]] pugi::xml_attribute attribute(pugi::xml_node node, const char* name);
/// Gives the encoding that it found. Throws InputError, naming the part, where it is damaged.
pugi::xml_encoding parse_part(const std::string& part, std::string_view text,
                              pugi::xml_document& document,
                              pugi::xml_encoding encoding = pugi::encoding_auto);
void append_xml(pugi::xml_node node, std::string& text);
[[nodiscard]] std::string xml_text(const pugi::xml_document& document);

/// The text of a string item, without its phonetic guides.
[[nodiscard]] std::string string_item(pugi::xml_node item);
/// Text with the characters that XML cannot hold written as _x001B_.
[[nodiscard]] std::string cell_text(std::string_view text);

/// Calls use(node, number) for the rows of a sheet or the cells of a row, numbered from 0. Throws
/// InputError where they are out of order or out of range.
void for_each_numbered(pugi::xml_node parent,
                       const std::function<void(pugi::xml_node, std::size_t)>& use);

/// Throws InputError for a row or cell that is out of order or out of range.
[[noreturn]] void refuse_reference(std::string_view what, std::string_view reference);

enum class Shown : unsigned char { number, date, date_time, clock };

class Book {
 public:
  explicit Book(io::Bytes file);

  struct Tab {
    std::string name;
    std::string part;
    bool hidden = false;
  };

  /// A part's text. Throws InputError where it is absent, or too large to parse.
  [[nodiscard]] io::Bytes read(const std::string& part) const;
  void load(const std::string& part, pugi::xml_document& document) const;
  /// The parts of this type that a part links to.
  [[nodiscard]] std::vector<std::string> related(const std::string& part,
                                                 std::string_view type) const;
  /// How a cell's number format shows it.
  [[nodiscard]] Shown shown_as(pugi::xml_node cell) const;

  io::ZipArchive archive;
  std::string workbook_part;
  std::string relations_part;
  /// Empty where the workbook has none.
  std::string styles_part;
  std::string calculation_part;
  std::vector<Tab> tabs;
  std::vector<std::string> strings;
  Ticks epoch = kSerialEpoch1900;

 private:
  void read_styles();

  std::vector<Shown> formats_;
};

}  // namespace tenfill::table
