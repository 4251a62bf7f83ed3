#include "io/table/xlsx/xlsx_xml.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/parallel.hpp"

namespace tenfill::table {
namespace {

/// The rows after the first stretch, in stretches. Outside comments and CDATA a "<" always starts a
/// tag, so a text with those is not cut.
std::vector<std::string_view> later_stretches(std::string_view text) {
  // Such that a stretch's nodes fit the second cache.
  constexpr std::size_t kStretchBytes = std::size_t{1} << 16;
  const std::size_t name = text.find("sheetData>");
  if (name == std::string_view::npos || text.find("!--") != std::string_view::npos ||
      text.find("![CDATA[") != std::string_view::npos)
    return {};
  const std::size_t tag = text.rfind('<', name) + 1;
  const std::string_view prefix = text.substr(tag, name - tag);
  const std::size_t end = text.rfind(fmt::format("</{}sheetData>", prefix));
  if (end == std::string_view::npos) return {};
  text = text.substr(0, end);
  const std::string start = fmt::format("<{}row r=", prefix);
  std::vector<std::string_view> stretches;
  for (std::size_t at = text.find(start, name + kStretchBytes); at != std::string_view::npos;) {
    const std::size_t next = text.find(start, at + kStretchBytes);
    stretches.push_back(text.substr(at, next - at));
    at = next;
  }
  return stretches;
}

}  // namespace

SheetXml::SheetXml(const Book& book, std::string part)
    : part_(std::move(part)), bytes_(book.read(part_)), later_(later_stretches(bytes_.view)) {
  const std::string_view all = bytes_.view;
  const char* end = all.data() + all.size();
  std::string rest(all.data(), later_.empty() ? end : later_.front().data());
  if (!later_.empty()) rest.append(later_.back().data() + later_.back().size(), end);
  encoding_ = parse_part(part_, rest, frame);
  first_ = element(frame.document_element(), "sheetData");
  if (!later_.empty() && first_.first_child().empty())
    throw InputError(fmt::format("the workbook is damaged: {}: rows are out of place", part_));
}

pugi::xml_node SheetXml::rows(std::size_t stretch, pugi::xml_document& room) const {
  if (stretch == 0) return first_;
  parse_part(part_, fmt::format("<{0}>{1}</{0}>", first_.name(), later_[stretch - 1]), room,
             encoding_);
  return room.document_element();
}

std::string SheetXml::text(std::span<const pugi::xml_node> parents) const {
  std::string around = xml_text(frame);
  if (later_.empty()) return around;
  std::vector<std::string> texts(later_.size());
  run_tasks(texts.size(), [&](std::size_t k) {
    for (const pugi::xml_node row : parents[k + 1]) append_xml(row, texts[k]);
  });
  std::size_t size = around.size();
  for (const std::string& rows : texts) size += rows.size();
  const std::size_t end = around.rfind(fmt::format("</{}>", first_.name()));
  std::string whole;
  whole.reserve(size);
  whole.append(around, 0, end);
  for (std::string& rows : texts) whole += std::exchange(rows, {});
  whole.append(around, end);
  return whole;
}

}  // namespace tenfill::table
