#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/table/sheet/table.hpp"
#include "table/ids.hpp"
#include "table/list/list_layout.hpp"

namespace tenfill::table {

/// Numbers the fields of a column of text as they come.
class LabelReader {
 public:
  /// `index` is set for a list. Of its binned times only the bins are kept, since timestamps seldom
  /// recur.
  LabelReader(const Table& table, std::size_t column, const IndexColumn* index);

  Index read(const Row& row) {
    const std::string_view field = row.fields[column_];
    if (!hashed_) return read_time(row, field);
    return fields_.add(field);
  }

  void prefetch(const Row& row) const {
    if (hashed_) fields_.prefetch(row.fields[column_]);
  }

  /// Takes over the labels of a later piece of the sheet, and renumbers its codes.
  void append(LabelReader later, std::span<Index> codes);
  void finish(FrameColumn& column);

 private:
  Index read_time(const Row& row, std::string_view field);
  Index bin_index(Ticks local);

  const Table* table_;
  std::size_t column_;
  const TimeFormat* time_ = nullptr;
  bool hashed_ = true;
  IdTable fields_;
  /// Dates, which are not worth a hash.
  std::vector<std::string> dates_;
  std::optional<Bin> bin_;
  std::vector<Moment> bins_;
  /// The bin of each day since 1970, once it is known, which spares the calendar's arithmetic.
  std::vector<Index> by_day_;
  std::string_view last_field_;
  Index last_index_ = kUnseen;
};

}  // namespace tenfill::table
