#pragma once

#include <span>

#include "io/table/xlsx/xlsx_book.hpp"

namespace tenfill::table {

/// A worksheet's XML. The rows of a long one are cut into stretches, which threads parse and print
/// on their own. Each stretch but the first starts with a row that states its number.
class SheetXml {
 public:
  /// Throws InputError where the part is absent, damaged or too large.
  SheetXml(const Book& book, std::string part);

  [[nodiscard]] std::size_t stretches() const { return 1 + later_.size(); }

  /// The parent of a stretch's rows. The first lies in `frame`; another is parsed into `room`.
  [[nodiscard]] pugi::xml_node rows(std::size_t stretch, pugi::xml_document& room) const;

  /// The whole text again, given what `rows` gave for each stretch.
  [[nodiscard]] std::string text(std::span<const pugi::xml_node> parents) const;

  /// All but the later stretches.
  pugi::xml_document frame;

 private:
  std::string part_;
  io::Bytes bytes_;
  std::vector<std::string_view> later_;
  pugi::xml_encoding encoding_ = pugi::encoding_auto;
  pugi::xml_node first_;
};

}  // namespace tenfill::table
