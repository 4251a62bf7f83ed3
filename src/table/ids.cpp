#include "table/ids.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <numeric>
#include <tuple>
#include <utility>

#include "table/numbers.hpp"
#include "table/stamp.hpp"
#include "tenfill/error.hpp"
#include "tenfill/files.hpp"

namespace tenfill::table {
namespace {

constexpr std::size_t kLongestInSlot = 11;

/// The longest table by number that `count` ids are worth.
std::size_t worth_numbering(std::size_t count) { return (std::size_t{1} << 17) + 32 * count; }

}  // namespace

IdTable::Slot IdTable::key_of(std::string_view text) {
  const std::size_t size = text.size();
  if (size > kLongestInSlot) return {std::hash<std::string_view>()(text), UINT32_MAX};
  const auto four_at = [&](std::size_t at) {
    std::uint32_t four = 0;
    std::memcpy(&four, &text[at], sizeof four);
    return std::uint64_t{four};
  };
  Slot key{.high = static_cast<std::uint32_t>(size)};
  if (size < 4) {
    for (const unsigned char byte : text) key.low = key.low << 8 | byte;
    return key;
  }
  // Three loads that may overlap cover the text; the last leaves its first byte to the length.
  key.low = four_at(0) | four_at(std::min<std::size_t>(size - 4, 4)) << 32;
  key.high |= static_cast<std::uint32_t>(four_at(size - 4)) & ~0xFFU;
  return key;
}

std::size_t IdTable::home_of(Slot key) const {
  constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
  const std::uint64_t mixed = (key.low ^ (key.low >> 29)) * kOdd + key.high;
  return ((mixed ^ (mixed >> 32)) * kOdd) >> (std::countl_zero(slots_.size()) + 1);
}

void IdTable::prefetch(std::string_view text) const {
  if (text.size() > 8 || (!text.empty() && !is_digit(text[0])))
    __builtin_prefetch(&slots_[home_of(key_of(text))]);
}

std::size_t IdTable::slot_of(std::string_view text) const {
  const Slot key = key_of(text);
  for (std::size_t at = home_of(key);; at = (at + 1) & (slots_.size() - 1)) {
    const Slot& slot = slots_[at];
    if (slot.index == kUnseen) return at;
    if (slot.low != key.low || slot.high != key.high) continue;
    if (text.size() <= kLongestInSlot || texts_[slot.index] == text) return at;
  }
}

Index IdTable::add_by_hash(std::string_view text, std::size_t small) {
  Slot& found = slots_[slot_of(text)];
  if (found.index == kUnseen) {
    found = key_of(text);
    found.index = static_cast<Index>(texts_.size());
    texts_.emplace_back(text);
  }
  const Index index = found.index;
  if (2 * texts_.size() > slots_.size()) {
    for (const Slot& slot : std::exchange(slots_, Buffer<Slot>(2 * slots_.size()))) {
      if (slot.index == kUnseen) continue;
      std::size_t at = home_of(slot);
      while (slots_[at].index != kUnseen) at = (at + 1) & (slots_.size() - 1);
      slots_[at] = slot;
    }
  }
  if (small < worth_numbering(texts_.size())) {
    if (small >= by_number_.size()) by_number_.resize(small + 1, kUnseen);
    by_number_[small] = index;
  }
  return index;
}

std::string canonical_id(std::string_view text) {
  double value = 0;
  if (text.find_first_of(".+") != std::string_view::npos && parse_plain(text, '.', value) &&
      value == std::floor(value) && std::abs(value) < 1e15 && text[0] != '+') {
    return std::to_string(std::llround(value));
  }
  return composed(text);
}

Axis column_axis(std::vector<std::string> names) {
  Axis axis{.size = names.size(), .name = "column"};
  axis.labels = std::move(names);
  const bool years = axis.size >= 6;
  std::vector<Moment> dates;
  for (const std::string& name : axis.labels) {
    const auto date = name.size() > 4 || (years && name >= "1800" && name < "2200")
                          ? moment_of_label(name)
                          : std::nullopt;
    if (!date || (!dates.empty() && date->utc() <= dates.back().utc())) return axis;
    dates.push_back(*date);
  }
  if (dates.size() < 2) return axis;
  Axis timed = time_axis_of(lay_out_times(dates, Holes::none, true), true);
  timed.name = std::move(axis.name);
  timed.labels = std::move(axis.labels);
  return timed;
}

MadeAxis axis_of_ids(std::span<const std::string> ids) {
  MadeAxis made;
  IdTable distinct;
  for (const std::string& id : ids) made.places.push_back(distinct.add(id));
  const std::vector<std::string>& texts = distinct.texts();
  std::vector<double> numbers;
  for (const std::string& text : texts) {
    auto numeral = parse_numeral(text, '.');
    if (!numeral) numeral = parse_numeral(text, ',');
    if (!numeral || std::isnan(numeral->value)) break;
    numbers.push_back(numeral->value);
  }
  std::vector<Index> order(texts.size());
  std::iota(order.begin(), order.end(), 0);
  if (numbers.size() == texts.size()) {
    // Ids of 64 bits that round to one double differ in their digits.
    std::ranges::sort(order, {}, [&](Index k) { return std::tie(numbers[k], texts[k]); });
  }
  std::vector<Index> rank(order.size());
  for (const Index k : order) {
    rank[k] = static_cast<Index>(made.axis.labels.size());
    made.axis.labels.push_back(texts[k]);
  }
  for (Index& place : made.places) place = rank[place];
  made.axis.size = order.size();
  return made;
}

MadeAxis axis_of_positions(std::span<const std::string> ids, std::size_t declared) {
  MadeAxis made = axis_of_ids(ids);
  const auto number = [](const std::string& id) {
    std::size_t value = SIZE_MAX;
    std::from_chars(id.data(), id.data() + id.size(), value);
    return value;
  };
  const std::size_t size = std::max(declared, ids.empty() ? 0 : number(made.axis.labels.back()));
  if (size > worth_numbering(made.axis.size)) return made;
  for (std::size_t k = 0; k < ids.size(); ++k)
    made.places[k] = static_cast<Index>(number(ids[k]) - 1);
  made.axis.size = size;
  made.axis.labels.resize(size);
  for (std::size_t k = 0; k < size; ++k) made.axis.labels[k] = std::to_string(k + 1);
  return made;
}

MadeAxis axis_of_times(std::span<const Moment> times, const std::string& bin, Holes holes) {
  std::vector<Moment> distinct(times.begin(), times.end());
  std::ranges::stable_sort(distinct, {}, &Moment::utc);
  const auto same = [](Moment a, Moment b) { return a.utc() == b.utc(); };
  distinct.erase(std::unique(distinct.begin(), distinct.end(), same), distinct.end());
  TimeGrid grid = lay_out_times(distinct, holes, true);
  if (grid.stray && holes == Holes::all) {
    throw InputError(
        fmt::format("{} lies far from all other times; correct it, or drop --complete-time",
                    iso_text(distinct[*grid.stray], false)));
  }
  if (grid.shortened) grid = lay_out_times(distinct, Holes::none, true);
  MadeAxis made{time_axis_of(grid, true)};
  made.axis.bin = bin;
  if (bin.empty()) {
    made.axis.labels = iso_labels(grid);
  } else {
    for (const Moment start : grid.moments) made.axis.labels.push_back(Bin(bin).label(start.local));
  }
  for (const Moment time : times) {
    const auto found = std::ranges::lower_bound(distinct, time.utc(), {}, &Moment::utc);
    made.places.push_back(static_cast<Index>(grid.places[found - distinct.begin()]));
  }
  return made;
}

}  // namespace tenfill::table

namespace tenfill {

Axis join_axes(std::span<const Axis> shares, std::vector<std::vector<Index>>& new_index) {
  std::vector<std::string> labels;
  for (const Axis& share : shares)
    labels.insert(labels.end(), share.labels.begin(), share.labels.end());
  const Axis& first = shares.front();
  table::MadeAxis made;
  if (first.time &&
      (labels.empty() || !first.bin.empty() || labels[0].find('-', 1) != std::string::npos)) {
    std::vector<table::Moment> times;
    for (const std::string& label : labels)
      times.push_back(table::moment_of_label(label).value_or(table::Moment{}));
    made = table::axis_of_times(times, first.bin,
                                first.bin.empty() ? table::Holes::bounded : table::Holes::none);
  } else {
    made = first.name.empty() ? table::axis_of_positions(labels) : table::axis_of_ids(labels);
    made.axis.time = first.time;
    made.axis.ordered = first.ordered;
  }
  made.axis.name = first.name;
  new_index.clear();
  auto place = made.places.begin();
  for (const Axis& share : shares) {
    new_index.emplace_back(place, place + std::ssize(share.labels)).resize(share.size);
    place += std::ssize(share.labels);
  }
  return made.axis;
}

}  // namespace tenfill
