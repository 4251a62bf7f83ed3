#include "table/levels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>

#include "table/ids.hpp"
#include "table/plan.hpp"
#include "table/words.hpp"

namespace tenfill::table {
namespace {

/// Numbers the keys that `key_of` gives for the rows, as they are met. Returns each one's first
/// row.
template <class KeyOf>
std::vector<std::size_t> number_keys(std::vector<Index>& codes, KeyOf key_of) {
  constexpr std::uint64_t kSmall = 1 << 20;
  IdTable large;
  std::vector<Index> of_small;
  std::vector<Index> of_large;
  std::vector<std::size_t> firsts;
  for (std::size_t row = 0; row < codes.size(); ++row) {
    const std::optional<std::uint64_t> key = key_of(row);
    if (!key) continue;
    std::vector<Index>& known = *key < kSmall ? of_small : of_large;
    const std::size_t at =
        *key < kSmall ? *key : large.add({reinterpret_cast<const char*>(&*key), sizeof *key});
    if (at >= known.size()) known.resize(at + 1, kUnseen);
    if (known[at] == kUnseen) {
      known[at] = static_cast<Index>(firsts.size());
      firsts.push_back(row);
    }
    codes[row] = known[at];
  }
  return firsts;
}

/// Counts the rows of each level, and finds its first.
void count_levels(Levels& levels) {
  levels.counts.assign(levels.size(), 0);
  levels.examples.assign(levels.size(), 0);
  levels.gaps = 0;
  for (std::size_t row = 0; row < levels.codes.size(); ++row) {
    const Index code = levels.codes[row];
    if (code == kUnseen) {
      ++levels.gaps;
    } else if (levels.counts[code]++ == 0) {
      levels.examples[code] = row;
    }
  }
}

/// The levels `kept`, in that order. `into` says which of them each level joins.
Levels regrouped(Levels levels, const std::vector<Index>& kept, const std::vector<Index>& into) {
  Levels result{.codes = std::move(levels.codes), .gaps = levels.gaps};
  std::vector<Index> place(levels.size(), kUnseen);
  for (const Index level : kept) {
    place[level] = static_cast<Index>(result.size());
    result.labels.push_back(std::move(levels.labels[level]));
    result.examples.push_back(levels.examples[level]);
  }
  result.counts.resize(kept.size());
  for (std::size_t level = 0; level < into.size(); ++level) {
    if (levels.counts[level] > 0) result.counts[place[into[level]]] += levels.counts[level];
  }
  for (Index& code : result.codes) code = code == kUnseen ? kUnseen : place[into[code]];
  return result;
}

/// "yes", "Yes" and "YES" are, and the genotype "AaBb" is not.
bool is_plainly_cased(std::string_view label) {
  for (std::size_t k = 1; k < label.size(); ++k) {
    const bool capital = label[k] >= 'A' && label[k] <= 'Z';
    if (capital && label[k - 1] >= 'a' && label[k - 1] <= 'z') return false;
  }
  return true;
}

/// Without letter case, doubled spaces and a closing period.
std::string spelling_key(std::string_view label) {
  std::string key = folded(label);
  key.erase(
      std::unique(key.begin(), key.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
      key.end());
  if (key.size() > 1 && key.back() == '.') key.pop_back();
  return key;
}

/// Points each spelling at the commonest of those with its key.
void join_cases(const Levels& levels, const std::vector<std::string>& keys,
                std::vector<Index>& into) {
  std::map<std::string_view, std::vector<Index>> groups;
  for (Index level = 0; level < levels.size(); ++level) {
    if (levels.counts[level] > 0) groups[keys[level]].push_back(level);
  }
  std::erase_if(groups, [](const auto& group) { return group.second.size() < 2; });
  bool words = false;
  for (const auto& [key, group] : groups) {
    const auto plain = [&](Index level) { return is_plainly_cased(levels.labels[level]); };
    if (!std::ranges::all_of(group, plain)) return;
    words = words || key.size() > 2;
  }
  for (const auto& [key, group] : groups) {
    const Index usual = std::ranges::max(group, {}, [&](Index level) {
      return std::tie(levels.counts[level], levels.labels[level]);
    });
    std::size_t rows = 0;
    for (const Index level : group) rows += levels.counts[level];
    // Short codes such as "Aa" and "aa" may differ on purpose.
    if (!words && 4 * levels.counts[usual] < 3 * rows) continue;
    for (const Index level : group) into[level] = usual;
  }
}

}  // namespace

bool Levels::lie_in_runs() const {
  std::size_t runs = 1;
  for (std::size_t row = 1; row < codes.size(); ++row) runs += codes[row] != codes[row - 1] ? 1 : 0;
  return runs == size();
}

std::string cell_label(const FrameColumn& column, std::size_t row) {
  if (column.is_gap(row)) return "";
  if (column.type == FrameColumn::Type::times)
    return iso_text(column.times[column.codes[row]], false);
  if (column.type == FrameColumn::Type::labels)
    return std::string(trimmed(column.labels[column.codes[row]]));
  return NumberStyle{.digits = column.style.digits}.exact(column.numbers[row]);
}

FrameColumn as_labels(FrameColumn column, std::size_t rows) {
  if (column.type != FrameColumn::Type::numbers) return column;
  std::vector<Index> codes(rows, kUnseen);
  const auto key_of = [&](std::size_t row) -> std::optional<std::uint64_t> {
    const double number = column.numbers[row];
    if (std::isnan(number)) return std::nullopt;
    const bool small = number >= 0 && number < 1e9 && number == std::floor(number);
    return small ? static_cast<std::uint64_t>(number) : std::bit_cast<std::uint64_t>(number);
  };
  for (const std::size_t row : number_keys(codes, key_of))
    column.labels.push_back(cell_label(column, row));
  column.type = FrameColumn::Type::labels;
  column.codes = std::move(codes);
  column.numbers.block = Values();
  return column;
}

Levels levels_of(const FrameColumn& column, std::size_t rows) {
  constexpr std::size_t kMostFolded = 20'000;
  const bool numbers = column.type == FrameColumn::Type::numbers;
  Levels levels;
  if (numbers) {
    FrameColumn labelled = as_labels(column, rows);
    levels = {std::move(labelled.codes), std::move(labelled.labels)};
  } else {
    IdTable distinct;
    std::vector<Index> place;
    for (const std::string& label : column.labels)
      place.push_back(distinct.add(composed(trimmed(label))));
    for (const Moment time : column.times)
      place.push_back(distinct.add(time.local == kNoTime ? "" : iso_text(time, false)));
    levels = {column.codes, distinct.texts()};
    for (Index& code : levels.codes) code = code == kUnseen ? kUnseen : place[code];
  }
  count_levels(levels);
  std::vector<Index> into(levels.size());
  std::iota(into.begin(), into.end(), 0);
  std::vector<std::string> keys;
  if (!numbers && levels.size() <= kMostFolded) {
    for (const std::string& label : levels.labels) keys.push_back(spelling_key(label));
    if (!column.declared) join_cases(levels, keys, into);
  }
  std::vector<Index> kept;
  for (Index level = 0; level < levels.size(); ++level) {
    if (into[level] == level && levels.counts[level] > 0) kept.push_back(level);
  }
  if (numbers) {
    std::ranges::sort(kept, {}, [&](Index k) { return column.numbers[levels.examples[k]]; });
  } else if (!column.ordered && (!keys.empty() || !levels.mostly_unique())) {
    std::ranges::sort(kept, {}, [&](Index k) {
      return std::tie(keys.empty() ? levels.labels[k] : keys[k], levels.labels[k]);
    });
  }
  return regrouped(std::move(levels), kept, into);
}

Levels with_known(Levels own, const std::vector<std::string>& known) {
  std::map<std::string, Index> exact;
  std::map<std::string, Index> loose;
  for (Index level = 0; level < known.size(); ++level) {
    exact.emplace(known[level], level);
    loose.emplace(folded(known[level]), level);
  }
  Levels all{std::move(own.codes), known, std::vector(known.size(), kNoRow),
             std::vector<std::size_t>(known.size(), 0), own.gaps};
  const bool any_case = loose.size() == known.size();
  const auto& names = any_case ? loose : exact;
  std::vector<Index> places;
  for (std::size_t level = 0; level < own.size(); ++level) {
    const auto same = names.find(any_case ? folded(own.labels[level]) : own.labels[level]);
    places.push_back(same != names.end() ? same->second : static_cast<Index>(all.size()));
    if (same == names.end()) all.labels.push_back(own.labels[level]);
    all.examples.resize(all.size());
    all.counts.resize(all.size());
    all.examples[places.back()] = own.examples[level];
    all.counts[places.back()] += own.counts[level];
  }
  for (Index& code : all.codes) code = code == kUnseen ? code : places[code];
  return all;
}

Levels joint_levels(const Levels& first, const Levels& second) {
  Levels levels{.codes = first.codes};
  const auto key_of = [&](std::size_t row) {
    return std::optional(std::uint64_t{first.codes[row]} * second.size() + second.codes[row]);
  };
  for (const std::size_t row : number_keys(levels.codes, key_of)) {
    levels.labels.push_back(first.labels[first.codes[row]] + "/" +
                            second.labels[second.codes[row]]);
  }
  count_levels(levels);
  std::vector<Index> into(levels.size());
  std::iota(into.begin(), into.end(), 0);
  std::vector<Index> kept = into;
  std::ranges::sort(kept, {}, [&](Index k) { return key_of(levels.examples[k]); });
  return regrouped(std::move(levels), kept, into);
}

}  // namespace tenfill::table
