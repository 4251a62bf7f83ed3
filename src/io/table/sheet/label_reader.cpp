#include "io/table/sheet/label_reader.hpp"

#include <algorithm>

namespace tenfill::table {

LabelReader::LabelReader(const Table& table, std::size_t column, const IndexColumn* index)
    : table_(&table), column_(column) {
  constexpr std::size_t kDaysTo2100 = 47'482;
  if (index != nullptr && index->time && !index->time->open() && !index->bin.empty()) {
    time_ = &*index->time;
    bin_.emplace(index->bin);
    if (bin_->whole_days()) by_day_.resize(kDaysTo2100, kUnseen);
  }
  hashed_ = !bin_ && (index != nullptr || table.columns[column].kind != Content::date);
}

Index LabelReader::read_time(const Row& row, std::string_view field) {
  if (field == last_field_ && last_index_ != kUnseen) return last_index_;
  last_field_ = field;
  if (!bin_) {
    dates_.push_back(unquoted(field));
    return last_index_ = static_cast<Index>(dates_.size() - 1);
  }
  const bool plain = !field.empty() && is_digit(field.front()) && is_digit(field.back());
  const auto time = time_->parse(plain ? field : bare(field));
  if (!time) table_->fail(row.begin, column_, time_->fault(bare(field)));
  const auto day = static_cast<std::size_t>(time->local / kDay);
  if (time->local < 0 || day >= by_day_.size()) return last_index_ = bin_index(time->local);
  if (by_day_[day] == kUnseen) by_day_[day] = bin_index(time->local);
  return last_index_ = by_day_[day];
}

Index LabelReader::bin_index(Ticks local) {
  const Ticks start = bin_->start(local);
  const Index index = fields_.add({reinterpret_cast<const char*>(&start), sizeof start});
  if (index == bins_.size()) bins_.push_back({start});
  return index;
}

void LabelReader::append(LabelReader later, std::span<Index> codes) {
  std::vector<Index> places;
  for (const std::string& field : later.fields_.texts()) {
    const Index place = fields_.add(field);
    if (bin_ && place == bins_.size()) bins_.push_back(later.bins_[places.size()]);
    places.push_back(place);
  }
  if (!later.last_field_.empty()) last_field_ = later.last_field_;
  for (std::string& date : later.dates_) {
    places.push_back(static_cast<Index>(dates_.size()));
    dates_.push_back(std::move(date));
  }
  for (Index& code : codes) code = places[code];
}

void LabelReader::finish(FrameColumn& column) {
  column.type = bin_ ? FrameColumn::Type::times : FrameColumn::Type::labels;
  column.times = std::move(bins_);
  column.labels = std::move(dates_);
  if (bin_) column.labels = {unquoted(last_field_)};
  if (!hashed_) return;
  for (const std::string& field : fields_.texts()) {
    std::string& label = column.labels.emplace_back(unquoted(field));
    // A workbook's true numbers have a point, whatever its text has.
    const char mark = table_->columns[column_].style.mark;
    if (double number = 0;
        table_->mark_of(field, column_) != mark && parse_plain(label, '.', number))
      std::ranges::replace(label, '.', mark);
  }
}

}  // namespace tenfill::table
