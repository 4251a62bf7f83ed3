#include "table/grid/roles.hpp"

#include <algorithm>

#include "table/id_signs.hpp"
#include "table/names.hpp"
#include "table/words.hpp"
#include "tenfill/error.hpp"

namespace tenfill::table {
namespace {

using Use = Role::Use;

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
    const auto answer = [](const std::string& label) {
      return is_among(label, "yes|no|y|n|true|false");
    };
    const bool closed =
        column.declared || (count == 2 && std::ranges::all_of(found.labels, answer));
    const bool rare = 3 * found.observed() < frame_.rows && !closed;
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
    const bool leading = k <= 1 || (!times_.empty() && k < times_[0]);
    if ((!hinted && !coded && !leading && repeats_early(frame_, k)) || !frame_.is_whole(k, true))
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
      return station || counts_rows(frame_, k, hinted) ? Role{Use::passed, Kind::id} : Role{};
    }
    if (!named_) return {};
    if (numbers_groups(frame_, k)) return id_role(levels(k));
    if (repeats_early(frame_, k)) return {};
    const Levels found = levels(k);
    const bool distinct = found.size() == found.observed() && found.size() >= 5;
    return distinct && (hinted || names_rows(frame_, k, found)) ? Role{Use::passed, Kind::id}
                                                                : Role{};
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
