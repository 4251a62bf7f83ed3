#include "io/table/sheet/sheet_patcher.hpp"

#include <cmath>
#include <map>

#include "io/table/row_sink.hpp"
#include "table/words.hpp"

namespace tenfill::table {
namespace {

class SheetPatcher final : public Patcher {
 public:
  SheetPatcher(const Table& table, const std::vector<std::size_t>& keys, Editor& editor, bool flags)
      : table_(table), editor_(editor), flags_(flags), body_(table, keys), scout_(table, keys) {}

  void change(std::size_t row, std::span<const Cell> cells) override {
    editor_.change(row_at(row), edits_of(cells));
  }

  void add(std::size_t row, bool above, std::span<const Cell> cells) override {
    above ? editor_.add_above(row_at(row), edits_of(cells))
          : editor_.add(row_at(row), edits_of(cells));
  }

 private:
  const Row& row_at(std::size_t row) {
    for (; read_ <= row; ++read_) {
      if (!body_.next(row_)) throw InputError("the file changed after it was read");
    }
    return row_;
  }

  /// A field of another row, as it was typed.
  const Edit& copy_of(std::size_t row, std::size_t column) {
    const auto [copy, fresh] = copies_.try_emplace({row, column});
    if (!fresh) return copy->second;
    Row source;
    while (offsets_.size() <= row && scout_.next(source)) offsets_.push_back(source.begin);
    RowReader(*table_.sheet, offsets_.at(row), table_.layout.end).next(source);
    const std::string_view field = source.fields.at(column);
    return copy->second = {column, unquoted(field), false, trimmed(field).starts_with('"')};
  }

  std::span<const Edit> edits_of(std::span<const Cell> cells) {
    constexpr std::size_t kMostCopies = 100'000;
    if (copies_.size() > kMostCopies) copies_.clear();
    edits_.clear();
    for (const Cell& cell : cells) {
      if (cell.like != kNoRow) {
        edits_.push_back(copy_of(cell.like, cell.column));
        edits_.back().fill = cell.fill;
      } else if (cell.fill && !flags_) {
        edits_.push_back(table_.fill(cell.column, cell.number));
      } else {
        const bool typed = table_.sheet->typed && !std::isnan(cell.number) &&
                           cell.text.find(',') != cell.text.npos;
        edits_.push_back(
            {cell.column, typed ? NumberStyle().exact(cell.number) : cell.text, cell.fill});
      }
    }
    return edits_;
  }

  const Table& table_;
  Editor& editor_;
  bool flags_;
  BodyReader body_;
  Row row_;
  std::size_t read_ = 0;
  /// Reads ahead to the rows that labels are copied from.
  BodyReader scout_;
  std::vector<std::size_t> offsets_;
  std::map<std::pair<std::size_t, std::size_t>, Edit> copies_;
  std::vector<Edit> edits_;
};

}  // namespace

void write_patched(const Table& table, const std::vector<std::size_t>& keys, const Plan& plan,
                   const Answer& answer, const std::filesystem::path& path) {
  const auto editor = open_editor(table, path);
  SheetPatcher patcher(table, keys, *editor, answer.as_flags);
  plan.apply(answer, patcher);
  editor->finish();
}

}  // namespace tenfill::table
