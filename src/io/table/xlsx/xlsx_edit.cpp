// Changes the cells of one worksheet, and carries the rest of the workbook over as it is.

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>

#include "io/format.hpp"
#include "io/table/xlsx/xlsx.hpp"
#include "io/table/xlsx/xlsx_rows.hpp"
#include "table/stamp.hpp"
#include "table/words.hpp"

namespace tenfill::table {
namespace {

std::size_t count_children(pugi::xml_node parent) {
  return std::distance(parent.begin(), parent.end());
}

/// Makes a tinted twin of each cell style that a fill needs.
class Tints {
 public:
  explicit Tints(const Book& book) {
    if (book.styles_part.empty()) return;
    book.load(book.styles_part, document);
    fills_ = element(document.document_element(), "fills");
    for (const auto style : element(document.document_element(), "cellXfs"))
      styles_.push_back(style);
  }

  void tint(pugi::xml_node cell) {
    const unsigned plain = cell.attribute("s").as_uint();
    if (fills_.empty() || plain >= styles_.size()) return;
    if (twins_.empty()) add_fill();
    const auto [twin, fresh] = twins_.emplace(plain, styles_.size());
    if (fresh) {
      pugi::xml_node all = styles_[plain].parent();
      styles_.push_back(all.append_copy(styles_[plain]));
      attribute(styles_.back(), "fillId") = count_children(fills_) - 1;
      attribute(styles_.back(), "applyFill") = 1;
      attribute(all, "count") = styles_.size();
    }
    attribute(cell, "s") = twin->second;
  }

  [[nodiscard]] bool changed() const { return !twins_.empty(); }

  pugi::xml_document document;

 private:
  void add_fill() {
    // Excel keeps the first two fills for itself.
    while (count_children(fills_) < 2) add_element(add_element(fills_, "fill"), "patternFill");
    const pugi::xml_node pattern = add_element(add_element(fills_, "fill"), "patternFill");
    attribute(pattern, "patternType") = "solid";
    attribute(add_element(pattern, "fgColor"), "rgb") = kFillTint;
    attribute(fills_, "count") = count_children(fills_);
  }

  pugi::xml_node fills_;
  std::vector<pugi::xml_node> styles_;
  std::map<unsigned, std::size_t> twins_;
};

class WorkbookEditor final : public Editor {
 public:
  WorkbookEditor(const Worksheet& sheet, io::Path path)
      : sheet_(sheet), book_(*sheet.book), path_(std::move(path)), tints_(book_), rows_(sheet) {}

  void change(const Row& row, std::span<const Edit> edits) override {
    const std::size_t number = sheet_.row_at(row.begin);
    std::vector<Edit> allowed;
    std::ranges::copy_if(edits, std::back_inserter(allowed), [&](const Edit& edit) {
      return !sheet_.locked.contains(number, edit.column + sheet_.first_column);
    });
    apply(rows_.row(number), number, allowed);
  }

  void add(const Row& above, std::span<const Edit> edits) override {
    const std::size_t number = sheet_.row_at(above.begin);
    apply(rows_.add_below(number, number), number, edits);
    grown_ = true;
  }

  void add_above(const Row& below, std::span<const Edit> edits) override {
    const std::size_t number = sheet_.row_at(below.begin);
    if (number == 0) return add(below, edits);
    apply(rows_.add_below(number - 1, number), number, edits);
    grown_ = true;
  }

  void finish() override {
    rows_.place_added();
    // The stated extent is optional, and readers that trust it would miss new cells.
    pugi::xml_node top = rows_.xml.frame.document_element();
    if (grown_) top.remove_child(element(top, "dimension"));
    changed_.push_back({sheet_.tab.part, texts_.emplace_back(rows_.text())});
    for (const auto& table : rows_.tables) store(table.name, table.document);
    if (tints_.changed()) store(book_.styles_part, tints_.document);
    std::vector<std::string> dropped;
    if (replaced_formula_ && !book_.calculation_part.empty()) {
      // Excel takes a chain that lists a cell without a formula for damage, and rebuilds a lost
      // one.
      dropped.push_back(book_.calculation_part);
      unlist_chain(book_.relations_part, "Type");
      unlist_chain("[Content_Types].xml", "ContentType");
    }
    ask_for_calculation();
    book_.archive.write(path_, changed_, dropped);
  }

 private:
  /// `row` is that of this number, or a new one that takes after it.
  void apply(pugi::xml_node row, std::size_t number, std::span<const Edit> edits) {
    const CellNodes own = cells_of(row);
    const pugi::xml_node model_row = rows_.row(number);
    const CellNodes other = row == model_row ? CellNodes() : cells_of(model_row);
    const CellNodes& models = row == model_row ? own : other;
    for (const auto& [column, cell] : own) {
      if (cell.attribute("r").empty()) set_reference(cell, column, number);
    }
    row.remove_attribute("spans");
    for (const Edit& edit : edits) {
      const std::size_t column = edit.column + sheet_.first_column;
      require_sheet_size(1, column + 1);
      const auto model = models.find(column);
      const auto next = own.lower_bound(column);
      const bool exists = next != own.end() && next->first == column;
      const pugi::xml_node cell = exists ? next->second : add_element(row, "c");
      if (!exists) {
        if (next != own.end()) row.insert_move_before(cell, next->second);
        set_reference(cell, column, number);
        const auto& styles = sheet_.habits.number_styles;
        if (styles.contains(column)) attribute(cell, "s") = styles.at(column);
        grown_ = true;
      }
      put(cell, column, edit, model == models.end() ? pugi::xml_node() : model->second);
    }
  }

  void put(pugi::xml_node cell, std::size_t column, const Edit& edit, pugi::xml_node model) {
    const bool iso = is_among(model.attribute("t").value(), "d");
    const auto stamp = edit.fill || (!iso && book_.shown_as(model) == Shown::number)
                           ? std::nullopt
                           : Stamp::parse(edit.text);
    double number = 0;
    const bool numeric = (edit.fill || holds_number(model) || edit.text == "0") &&
                         parse_plain(edit.text, '.', number);
    replaced_formula_ = replaced_formula_ || !element(cell, "f").empty();
    cell.remove_children();
    for (const char* name : {"t", "cm", "vm"}) cell.remove_attribute(name);
    if (stamp && iso) {
      attribute(cell, "t") = "d";
      add_element(cell, "v").text() = edit.text.c_str();
    } else if (stamp && !stamp->either_order()) {
      const double serial =
          to_serial(stamp->moment(true)->local, stamp->has_date() ? book_.epoch : 0);
      add_element(cell, "v").text() = fmt::to_string(serial).c_str();
    } else if (numeric) {
      add_element(cell, "v").text() = edit.text.c_str();
    } else if (is_among(edit.text, "true|false") && sheet_.habits.booleans.contains(column)) {
      attribute(cell, "t") = "b";
      add_element(cell, "v").text() = is_among(edit.text, "true") ? "1" : "0";
    } else if (!edit.text.empty()) {
      attribute(cell, "t") = "inlineStr";
      add_element(add_element(cell, "is"), "t").text() = cell_text(edit.text).c_str();
    }
    if (edit.fill && !edit.text.empty()) tints_.tint(cell);
  }

  void unlist_chain(const std::string& part, const char* key) {
    pugi::xml_document list;
    book_.load(part, list);
    list.document_element().remove_child(
        list.document_element().find_child([&](pugi::xml_node entry) {
          return std::string_view(entry.attribute(key).value()).find("calcChain") !=
                 std::string_view::npos;
        }));
    store(part, list);
  }

  /// Formulas that depend on a gap hold stale results until they are calculated again.
  void ask_for_calculation() {
    pugi::xml_document workbook;
    book_.load(book_.workbook_part, workbook);
    pugi::xml_node top = workbook.document_element();
    pugi::xml_node settings = element(top, "calcPr");
    if (settings.empty()) {
      // The schema fixes the order of the elements.
      pugi::xml_node before;
      for (const pugi::xml_node child : top) {
        if (is_among(local_name(child), "sheets|functiongroups|externalreferences|definednames"))
          before = child;
      }
      settings = top.insert_move_after(add_element(top, "calcPr"), before);
    }
    attribute(settings, "fullCalcOnLoad") = 1;
    store(book_.workbook_part, workbook);
  }

  void store(const std::string& part, const pugi::xml_document& document) {
    changed_.push_back({part, texts_.emplace_back(xml_text(document))});
  }

  const Worksheet& sheet_;
  const Book& book_;
  io::Path path_;
  Tints tints_;
  SheetRows rows_;
  bool grown_ = false;
  bool replaced_formula_ = false;
  std::deque<std::string> texts_;
  std::vector<io::ZipEntry> changed_;
};

}  // namespace

std::unique_ptr<Editor> Worksheet::edit(const io::Path& path) const {
  return io::extension_of(path) == ".xlsx" ? std::make_unique<WorkbookEditor>(*this, path)
                                           : nullptr;
}

}  // namespace tenfill::table
