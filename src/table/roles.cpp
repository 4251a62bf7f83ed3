#include "table/roles.hpp"

#include <algorithm>
#include <cmath>

#include "table/names.hpp"
#include "table/time_format.hpp"
#include "tenfill/error.hpp"

namespace tenfill::table {
namespace {

using Use = Role::Use;

/// The rows that it takes for values alone to show that a column of numbers holds ids.
constexpr std::size_t kRowsToTellIds = 20;

/// An id informs the other columns only if it groups rows.
Role id_role(Levels levels, bool needed = false) {
  if (!needed && (levels.mostly_unique() || levels.size() < 2)) return {Use::passed, Kind::id};
  return {Use::variable, Kind::id, false, std::move(levels)};
}

class RoleFinder {
 public:
  RoleFinder(const Frame& frame, const std::vector<std::size_t>& times)
      : frame_(frame), times_(times), named_(frame.has_names()) {}

  [[nodiscard]] Role operator()(std::size_t k, const Wish& wish) const {
    const FrameColumn& column = frame_.columns[k];
    const bool numbers = column.type == FrameColumn::Type::numbers;
    if (wish.skipped) return {Use::ignored};
    if (wish.kind == Kind::text) return {Use::passed, Kind::text};
    const std::optional<Kind> known = wish.known != nullptr ? wish.known->kind : std::nullopt;
    if (wish.kind == Kind::id || (!wish.kind && known == Kind::id))
      return id_role(levels(k), wish.known != nullptr);
    if (wish.unchosen) return {Use::ignored};
    const bool dated = column.content == Content::date || column.content == Content::clock;
    if (dated && !wish.wants_labels()) return {Use::passed, Kind::text};
    if (!wish.is_variable()) return numbers ? of_numbers(k) : of_text(k);
    Role role{Use::variable, wish.kind, wish.driver || column.index};
    if (numbers && (wish.kind || !wish.wants_labels())) return role;
    if (!role.kind) role.kind = column.ordered ? Kind::ordinal : Kind::category;
    role.levels = levels(k);
    return role;
  }

 private:
  [[nodiscard]] Levels levels(std::size_t k) const {
    return levels_of(frame_.columns[k], frame_.rows);
  }

  [[nodiscard]] Role of_text(std::size_t k) const {
    constexpr std::size_t kLongestLabel = 40;
    constexpr std::size_t kMostCategories = 64;
    const FrameColumn& column = frame_.columns[k];
    if (column.content == Content::missing && !column.declared) return {Use::passed, Kind::text};
    Levels found = levels(k);
    const std::size_t count = found.size();
    if (count == 0) return {Use::ignored};
    std::size_t letters = 0;
    std::size_t phrases = 0;
    for (const std::string& label : found.labels) {
      letters += label.size();
      phrases += std::ranges::count(label, ' ') > 1 ? 1 : 0;
    }
    if (column.index || named_as_id(column.name)) return id_role(std::move(found));
    const Kind kind = column.ordered ? Kind::ordinal : Kind::category;
    const bool rare = 3 * found.observed() < frame_.rows;
    const bool prose = letters > kLongestLabel * count && count > 7;
    if (rare || prose || named_as_remark(column.name)) return {Use::passed, Kind::text};
    if (found.mostly_unique() && !(column.declared && count <= kMostCategories))
      return {Use::passed, 2 * phrases > count ? Kind::text : Kind::id};
    if (count == 1 && !column.declared)
      return {Use::passed, found.gaps > 0 ? Kind::text : Kind::id};
    const bool groups = count > kMostCategories || (count > 20 && 8 * count > found.observed()) ||
                        (count > 12 && named_as_group(column.name));
    return groups ? id_role(std::move(found)) : Role{Use::variable, kind, false, std::move(found)};
  }

  [[nodiscard]] Role of_numbers(std::size_t k) const {
    const FrameColumn& column = frame_.columns[k];
    const std::string& name = column.name;
    if (column.index && !name.empty()) return id_role(levels(k));
    if (column.index) return {Use::passed, Kind::id};
    if (column.content == Content::missing) return {};
    if (frame_.is_row_names(k)) return {Use::passed, Kind::id};
    const bool grouping = named_as_id(name) || named_as_group(name);
    const bool hinted = grouping || named_as_counter(name);
    const bool coded = column.style.digits > 2 || named_as_code(name);
    const bool leading = k == 0 || (!times_.empty() && k < times_[0]);
    if ((!hinted && !coded && !leading && starts_as_measured(k)) || !frame_.is_whole(k, true))
      return {};
    if (says_id(name) || (grouping && frame_.count_gaps(k) == 0)) return id_role(levels(k));
    if (coded) {
      Role role = id_role(levels(k));
      if (role.levels && 8 * role.levels->size() <= frame_.rows) role.kind = Kind::category;
      return role;
    }
    if (!times_.empty()) {
      const auto [least, most] = frame_.range(k);
      const bool station = k < times_[0] && frame_.rows > 2 && least == most && frame_.is_whole(k);
      return station || counts_rows(k, hinted) ? Role{Use::passed, Kind::id} : Role{};
    }
    if (!named_ || (k > 0 && !hinted && !is_dense_run(k))) return {};
    Levels found = levels(k);
    if (found.size() == found.observed() && found.size() >= (hinted ? 5 : kRowsToTellIds)) {
      const bool alike = is_dense_run(k) || is_even_draw(k, found);
      if (hinted || (alike && !tells_of_others(k))) return {Use::passed, Kind::id};
    }
    return k == 0 && is_balanced(found) && is_dense_run(k, found.size()) && !tells_of_others(k)
               ? id_role(std::move(found))
               : Role{};
  }

  /// Whether a number comes twice in the first rows, which spares a look at all of them.
  [[nodiscard]] bool starts_as_measured(std::size_t k) const {
    constexpr std::size_t kFirstRows = 256;
    std::vector<double> numbers;
    for (std::size_t row = 0; row < std::min(frame_.rows, kFirstRows); ++row) {
      if (!frame_.columns[k].is_gap(row)) numbers.push_back(frame_.columns[k].numbers[row]);
    }
    std::ranges::sort(numbers);
    return std::ranges::adjacent_find(numbers) != numbers.end();
  }

  /// Whether the numbers go up by the same amount from row to row, as a logger's record number
  /// does.
  [[nodiscard]] bool counts_rows(std::size_t k, bool hinted) const {
    if (frame_.rows < (hinted ? 3 : 12)) return false;
    std::vector<double> numbers;
    const auto take = [&](double number) {
      if (!std::isnan(number)) numbers.push_back(number);
      return hinted || !std::isnan(number);
    };
    if (!frame_.all_numbers(k, take)) return false;
    std::ranges::sort(numbers);
    const auto step = regular_step(numbers);
    const auto distinct = std::unique(numbers.begin(), numbers.end()) - numbers.begin();
    if (!step || 10 * distinct < 9 * std::ssize(numbers)) return false;
    return *step == 1 ? hinted || is_dense_run(k)
                      : numbers[1] - numbers[0] == *step && numbers[2] - numbers[1] == *step;
  }

  /// Whether `count` numbers, or one for each row, take up most of their range.
  [[nodiscard]] bool is_dense_run(std::size_t k, std::size_t count = 0) const {
    const auto [least, most] = frame_.range(k);
    const auto size = static_cast<double>(count > 0 ? count : frame_.rows);
    return most - least < 1.5 * size && most - least >= 0.5 * size;
  }

  /// Whether the numbers have one length and are spread evenly, as ids that were drawn by lot are.
  [[nodiscard]] bool is_even_draw(std::size_t k, const Levels& found) const {
    const auto [least, most] = frame_.range(k);
    if (least < 1000 || found.labels.front().size() != found.labels.back().size()) return false;
    const auto count = static_cast<double>(found.size());
    double distance = 0;
    for (std::size_t level = 0; level < found.size(); ++level) {
      const double share =
          (frame_.columns[k].numbers[found.examples[level]] - least) / (most - least);
      distance = std::max(distance, std::abs(share - (static_cast<double>(level) + 0.5) / count));
    }
    return distance * std::sqrt(count) < 1.6;  // Kolmogorov's test at 1 %
  }

  static bool is_balanced(const Levels& found) {
    return found.size() >= kRowsToTellIds && found.gaps == 0 && found.counts[0] > 1 &&
           std::ranges::count(found.counts, found.counts[0]) == std::ssize(found.counts);
  }

  /// Whether the column correlates with one of the first others, as an id does not. A table's only
  /// numbers are data too.
  [[nodiscard]] bool tells_of_others(std::size_t k) const {
    constexpr std::size_t kMostOthers = 30;
    const std::size_t stride = frame_.rows / 2000 + 1;
    std::size_t others = 0;
    for (std::size_t j = 0; j < frame_.columns.size() && others < kMostOthers; ++j) {
      if (j == k || frame_.columns[j].content != Content::number) continue;
      ++others;
      double n = 0, mean_x = 0, mean_y = 0, xx = 0, yy = 0, xy = 0;
      for (std::size_t row = 0; row < frame_.rows; row += stride) {
        const double x = frame_.columns[k].numbers[row] - mean_x;
        const double y = frame_.columns[j].numbers[row] - mean_y;
        if (!std::isfinite(x + y)) continue;
        const double kept = n / (n + 1);
        n += 1;
        mean_x += x / n;
        mean_y += y / n;
        xx += kept * x * x;
        yy += kept * y * y;
        xy += kept * x * y;
      }
      if (n * xy * xy > 14 * xx * yy) return true;
    }
    return others == 0;
  }

  const Frame& frame_;
  const std::vector<std::size_t>& times_;
  bool named_;
};

}  // namespace

std::vector<Role> find_roles(const Frame& frame, const std::vector<Wish>& wishes,
                             const std::vector<std::size_t>& times) {
  const RoleFinder role_of(frame, times);
  std::vector<Role> roles;
  for (std::size_t k = 0; k < frame.columns.size(); ++k)
    roles.push_back(std::ranges::count(times, k) > 0 ? Role{Use::time} : role_of(k, wishes[k]));
  const auto is_data = [](const Role& role) {
    return role.use == Use::variable && role.kind != Kind::id;
  };
  // Where all else is time, numbers that count up are still what was measured.
  for (std::size_t k = frame.columns.size(); k-- > 0 && std::ranges::none_of(roles, is_data);) {
    const FrameColumn& column = frame.columns[k];
    const bool stated =
        wishes[k].kind || column.index || named_as_id(column.name) || frame.is_row_names(k);
    if (roles[k].use == Use::passed && column.content == Content::number && !stated) roles[k] = {};
  }
  if (std::ranges::none_of(roles, is_data))
    throw InputError("nothing is observed: no column holds numbers, or labels that recur, to fill");
  return roles;
}

}  // namespace tenfill::table
