// Changes the cells of one worksheet, and carries the rest of the workbook over as it is.

#include <fmt/format.h>

#include <deque>
#include <map>

#include "io/format.hpp"
#include "io/table/stamp.hpp"
#include "io/table/words.hpp"
#include "io/table/xlsx.hpp"
#include "io/table/xlsx_sheet.hpp"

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

void set_reference(pugi::xml_node cell, std::size_t column, std::size_t row) {
  attribute(cell, "r") = fmt::format("{}{}", column_letters(column), row + 1).c_str();
}

class WorkbookEditor final : public Editor {
 public:
  WorkbookEditor(const Worksheet& sheet, io::Path path)
      : sheet_(sheet), book_(*sheet.book), path_(std::move(path)), tints_(book_) {
    book_.load(sheet.tab.part, document_);
    data_ = element(document_.document_element(), "sheetData");
    for_each_numbered(data_, [&](pugi::xml_node row, std::size_t number) { rows_[number] = row; });
  }

  void change(const Row& row, std::span<const Edit> edits) override {
    const std::size_t number = sheet_.row_at(row.begin);
    apply(row_node(number), number, edits, cells_of(row_node(number)));
  }

  void add(const Row& above, std::span<const Edit> edits) override {
    const std::size_t number = sheet_.row_at(above.begin);
    const pugi::xml_node row = add_element(data_, "row");
    apply(row, number, edits, cells_of(row_node(number)));
    added_.emplace(number, row);
  }

  void finish() override {
    if (!added_.empty()) place_added_rows();
    // The stated extent is optional, and readers that trust it would miss new cells.
    if (grown_)
      document_.document_element().remove_child(element(document_.document_element(), "dimension"));
    store(sheet_.tab.part, document_);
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
  using CellNodes = std::map<std::size_t, pugi::xml_node>;

  static CellNodes cells_of(pugi::xml_node row) {
    CellNodes cells;
    for_each_numbered(row, [&](pugi::xml_node cell, std::size_t column) { cells[column] = cell; });
    return cells;
  }

  /// In a sheet of one column, a gap may have no row of its own yet.
  pugi::xml_node row_node(std::size_t number) {
    const auto [row, fresh] = rows_.try_emplace(number);
    if (fresh) {
      row->second = add_element(data_, "row");
      attribute(row->second, "r") = number + 1;
      if (std::next(row) != rows_.end())
        data_.insert_move_before(row->second, std::next(row)->second);
    }
    return row->second;
  }

  /// `models` are the cells of the row itself or, for a new one, of the row above.
  void apply(pugi::xml_node row, std::size_t number, std::span<const Edit> edits,
             const CellNodes& models) {
    const CellNodes own = cells_of(row);
    for (const auto& [column, cell] : own) set_reference(cell, column, number);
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
        if (const auto style = column_style(column)) attribute(cell, "s") = *style;
        grown_ = true;
      }
      put(cell, edit, model == models.end() ? pugi::xml_node() : model->second);
    }
  }

  /// The style that the column's first number has, for a cell that the sheet does not hold.
  std::optional<unsigned> column_style(std::size_t column) {
    if (column_styles_.empty()) {
      for (const auto& [number, row] : rows_) {
        for_each_numbered(row, [&](pugi::xml_node cell, std::size_t at) {
          if (holds_number(cell)) column_styles_.emplace(at, cell.attribute("s").as_uint());
        });
      }
      column_styles_.emplace(kMaxSheetColumns, 0);
    }
    const auto found = column_styles_.find(column);
    return found == column_styles_.end() ? std::nullopt : std::optional(found->second);
  }

  static bool holds_number(pugi::xml_node cell) {
    return !element(cell, "v").empty() && is_among(cell.attribute("t").as_string("n"), "n");
  }

  void put(pugi::xml_node cell, const Edit& edit, pugi::xml_node model) {
    const auto stamp = edit.fill || book_.shown_as(model) == Shown::number
                           ? std::nullopt
                           : Stamp::parse(edit.text);
    double number = 0;
    const bool numeric = (edit.fill || holds_number(model) || edit.text == "0") &&
                         parse_plain(edit.text, '.', number);
    replaced_formula_ = replaced_formula_ || !element(cell, "f").empty();
    cell.remove_children();
    for (const char* name : {"t", "cm", "vm"}) cell.remove_attribute(name);
    if (stamp && !stamp->either_order()) {
      const double serial =
          to_serial(stamp->moment(true)->local, stamp->has_date() ? book_.epoch : 0);
      add_element(cell, "v").text() = fmt::to_string(serial).c_str();
    } else if (numeric) {
      add_element(cell, "v").text() = edit.text.c_str();
    } else if (!edit.text.empty()) {
      attribute(cell, "t") = "inlineStr";
      add_element(add_element(cell, "is"), "t").text() = cell_text(edit.text).c_str();
    }
    if (edit.fill && numeric) tints_.tint(cell);
  }

  /// Whether anything in the workbook refers to cells by their place, so that rows must not move.
  [[nodiscard]] bool rows_are_referred_to() const {
    const auto refers = [](pugi::xml_node node) {
      return is_among(
          std::string_view(node.name()).substr(std::string_view(node.name()).find(':') + 1),
          "f|mergecell|hyperlink|drawing|legacydrawing|tablepart|autofilter|"
          "conditionalformatting|datavalidation|definedname|pivotcache");
    };
    pugi::xml_document other;
    book_.load(book_.workbook_part, other);
    bool found = !other.find_node(refers).empty();
    for (const Book::Tab& tab : book_.tabs) {
      if (found) break;
      book_.load(tab.part, other);
      found = !other.find_node(refers).empty();
    }
    return found;
  }

  void place_added_rows() {
    const auto renumber = [](pugi::xml_node row, std::size_t number) {
      require_sheet_size(number + 1, 1);
      for (const auto& [column, cell] : cells_of(row)) set_reference(cell, column, number);
      attribute(row, "r") = number + 1;
    };
    if (rows_are_referred_to()) {
      std::size_t number = rows_.rbegin()->first;
      for (const auto& [above, row] : added_) renumber(data_.append_move(row), ++number);
      return;
    }
    std::size_t shift = 0;
    for (const auto& [number, row] : rows_) {
      renumber(data_.append_move(row), number + shift);
      for (auto [added, end] = added_.equal_range(number); added != end; ++added) {
        renumber(data_.append_move(added->second), number + ++shift);
      }
    }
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
    const pugi::xml_node settings = element(workbook.document_element(), "calcPr");
    if (settings.empty()) return;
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
  pugi::xml_document document_;
  pugi::xml_node data_;
  std::map<std::size_t, pugi::xml_node> rows_;
  /// New rows, by the row that they follow.
  std::multimap<std::size_t, pugi::xml_node> added_;
  std::map<std::size_t, unsigned> column_styles_;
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
