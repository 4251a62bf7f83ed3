#include "io/table/xlsx/xlsx_book.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <map>

#include "core/scan.hpp"
#include "io/table/xlsx/xlsx.hpp"
#include "table/words.hpp"

namespace tenfill::table {
namespace {

struct Relation {
  std::string type;
  std::string part;
};

std::string relations_of(const std::filesystem::path& part) {
  return (part.parent_path() / "_rels" / part.filename()).string() + ".rels";
}

std::map<std::string, Relation> read_relations(const Book& book,
                                               const std::filesystem::path& part) {
  pugi::xml_document document;
  book.load(relations_of(part), document);
  std::map<std::string, Relation> relations;
  for (const pugi::xml_node link : document.document_element()) {
    const std::string type = link.attribute("Type").value();
    const auto target = (part.parent_path() / link.attribute("Target").value()).lexically_normal();
    relations[link.attribute("Id").value()] = {type.substr(type.rfind('/') + 1),
                                               target.relative_path()};
  }
  return relations;
}

std::string part_of_type(const std::map<std::string, Relation>& relations, std::string_view type) {
  const auto found = std::ranges::find(relations, type, [](auto& one) { return one.second.type; });
  return found == relations.end() ? "" : found->second.part;
}

/// Whether a format code shows dates or times: by its letters outside quotes and brackets.
Shown shown_by_code(std::string_view code) {
  std::string letters;
  for (std::size_t k = 0; k < code.size(); ++k) {
    if (code[k] == '"' || code[k] == '[') {
      if (is_among(code.substr(k, 2), "[h|[s") || is_among(code.substr(k, 3), "[m]|[mm"))
        return Shown::number;  // A duration.
      k = std::min(code.find(code[k] == '"' ? '"' : ']', k + 1), code.size());
    } else if (code[k] == '\\' || code[k] == '_' || code[k] == '*') {
      ++k;
    } else if (is_letter(code[k])) {
      letters += static_cast<char>(code[k] | 0x20);
    }
  }
  if (letters == "standard") return Shown::number;
  const bool clock = letters.find_first_of("hs") != std::string::npos;
  const bool date = letters.find_first_of(clock ? "dy" : "dym") != std::string::npos;
  return date ? (clock ? Shown::date_time : Shown::date) : clock ? Shown::clock : Shown::number;
}

Shown shown_by_id(unsigned id) {
  if (id == 22) return Shown::date_time;
  if ((id >= 18 && id <= 21) || id == 32 || id == 33 || id == 45 || id == 47) return Shown::clock;
  const bool date = (id >= 14 && id <= 17) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58);
  return date ? Shown::date : Shown::number;
}

/// The code of an escape such as _x000D_ at the start of `text`.
std::optional<unsigned> escaped_code(std::string_view text) {
  unsigned code = 0;
  if (text.size() < 7 || !text.starts_with("_x") || text[6] != '_') return std::nullopt;
  return std::from_chars(&text[2], &text[6], code, 16).ptr == &text[6] ? std::optional(code)
                                                                       : std::nullopt;
}

}  // namespace

std::string_view local_name(pugi::xml_node node) {
  // Names are a letter or two, which a call to strlen would outweigh.
  const char* start = node.name();
  const char* end = start;
  for (; *end != 0; ++end) start = *end == ':' ? end + 1 : start;
  return {start, end};
}

bool is_element(pugi::xml_node node, std::string_view name) { return local_name(node) == name; }

pugi::xml_node element(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node child) { return is_element(child, name); });
}

pugi::xml_node add_element(pugi::xml_node parent, std::string_view name) {
  const std::string_view own = parent.name();
  return parent.append_child(fmt::format("{}{}", own.substr(0, own.find(':') + 1), name).c_str());
}

pugi::xml_attribute attribute(pugi::xml_node node, const char* name) {
  const pugi::xml_attribute found = node.attribute(name);
  return found.empty() ? node.append_attribute(name) : found;
}

pugi::xml_encoding parse_part(const std::string& part, std::string_view text,
                              pugi::xml_document& document, pugi::xml_encoding encoding) {
  const auto result = document.load_buffer(
      text.data(), text.size(), pugi::parse_default | pugi::parse_ws_pcdata_single, encoding);
  if (!result)
    throw InputError(fmt::format("the workbook is damaged: {}: {}", part, result.description()));
  return result.encoding;
}

void append_xml(pugi::xml_node node, std::string& text) {
  struct Collector : pugi::xml_writer {
    explicit Collector(std::string& into) : text(into) {}
    void write(const void* bytes, std::size_t size) override {
      text.append(static_cast<const char*>(bytes), size);
    }
    std::string& text;
  } collector(text);
  node.print(collector, "", pugi::format_raw, pugi::encoding_utf8);
}

std::string xml_text(const pugi::xml_document& document) {
  std::string text = "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n";
  append_xml(document, text);
  return text;
}

std::string string_item(pugi::xml_node item) {
  std::string text;
  for (const pugi::xml_node part : item) {
    if (is_element(part, "t")) text += part.child_value();
    if (is_element(part, "r")) text += element(part, "t").child_value();
  }
  std::string plain;
  for (std::size_t k = 0; k < text.size(); ++k) {
    const auto code = escaped_code(std::string_view(text).substr(k));
    const bool escaped = code && *code < 0x80;
    plain += escaped ? static_cast<char>(*code) : text[k];
    k += escaped ? 6 : 0;
  }
  return plain;
}

std::string cell_text(std::string_view text) {
  std::string escaped;
  for (std::size_t k = 0; k < text.size(); ++k) {
    const auto code = static_cast<unsigned char>(text[k]);
    const bool odd = (code < ' ' && code != '\n' && code != '\t') || escaped_code(text.substr(k));
    escaped += odd ? fmt::format("_x{:04X}_", code) : std::string(1, text[k]);
  }
  return escaped;
}

void refuse_reference(std::string_view what, std::string_view reference) {
  throw InputError(fmt::format("the workbook is damaged: {} {} is out of order or range", what,
                               shown(reference)));
}

void for_each_numbered(pugi::xml_node parent,
                       const std::function<void(pugi::xml_node, std::size_t)>& use) {
  const bool cells = is_element(parent, "row");
  std::size_t next = 0;
  for (const pugi::xml_node node : parent) {
    if (!is_element(node, cells ? "c" : "row")) continue;
    const std::string_view reference = node.attribute("r").value();
    std::size_t number = cells ? 0 : node.attribute("r").as_ullong();
    for (const char letter : reference.substr(0, cells ? 4 : 0)) {
      if (is_letter(letter)) number = 26 * number + ((letter | 0x20) - 'a' + 1);
    }
    if (reference.empty()) number = next + 1;
    if (number <= next || number > (cells ? kMaxSheetColumns : kMaxSheetRows))
      refuse_reference(cells ? "cell" : "row", reference);
    next = number;
    use(node, number - 1);
  }
}

Book::Book(io::Bytes file) : archive(std::move(file)) {
  if (!archive.has("_rels/.rels")) throw InputError("it is a zip archive, but not a workbook");
  workbook_part = part_of_type(read_relations(*this, ""), "officeDocument");
  relations_part = relations_of(workbook_part);
  auto relations = read_relations(*this, workbook_part);
  pugi::xml_document document;
  load(workbook_part, document);
  if (element(document.document_element(), "workbookPr").attribute("date1904").as_bool())
    epoch = kSerialEpoch1904;
  for (const pugi::xml_node sheet : element(document.document_element(), "sheets")) {
    const auto id = sheet.find_attribute(
        [](auto one) { return std::string_view(one.name()).ends_with(":id"); });
    const Relation& relation = relations[id.value()];
    if (relation.type != "worksheet") continue;
    tabs.push_back({sheet.attribute("name").value(), relation.part,
                    is_among(sheet.attribute("state").value(), "hidden|veryhidden")});
  }
  if (tabs.empty()) throw InputError("the workbook has no worksheet");
  calculation_part = part_of_type(relations, "calcChain");
  styles_part = part_of_type(relations, "styles");
  if (!styles_part.empty()) read_styles();
  if (const std::string part = part_of_type(relations, "sharedStrings"); archive.has(part)) {
    load(part, document);
    for (const pugi::xml_node item : document.document_element()) {
      if (is_element(item, "si")) strings.push_back(string_item(item));
    }
  }
}

io::Bytes Book::read(const std::string& part) const {
  constexpr double kBytesPerTag = 96;
  io::Bytes bytes = archive.read(part);
  const auto tags = count_where(std::span(bytes.view), [](char c) { return c == '<'; });
  require_memory(static_cast<double>(bytes.view.size()) + kBytesPerTag * static_cast<double>(tags),
                 "the workbook's " + part);
  return bytes;
}

void Book::load(const std::string& part, pugi::xml_document& document) const {
  parse_part(part, read(part).view, document);
}

std::vector<std::string> Book::related(const std::string& part, std::string_view type) const {
  std::vector<std::string> parts;
  if (!archive.has(relations_of(part))) return parts;
  for (const auto& [id, relation] : read_relations(*this, part)) {
    if (relation.type == type) parts.push_back(relation.part);
  }
  return parts;
}

void Book::read_styles() {
  pugi::xml_document document;
  load(styles_part, document);
  std::map<unsigned, Shown> custom;
  for (const pugi::xml_node format : element(document.document_element(), "numFmts")) {
    custom[format.attribute("numFmtId").as_uint()] =
        shown_by_code(format.attribute("formatCode").value());
  }
  for (const pugi::xml_node style : element(document.document_element(), "cellXfs")) {
    const unsigned id = style.attribute("numFmtId").as_uint();
    formats_.push_back(custom.contains(id) ? custom[id] : shown_by_id(id));
  }
}

Shown Book::shown_as(pugi::xml_node cell) const {
  const unsigned style = cell.attribute("s").as_uint();
  return style < formats_.size() ? formats_[style] : Shown::number;
}

}  // namespace tenfill::table
