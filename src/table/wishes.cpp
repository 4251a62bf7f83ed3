#include "table/wishes.hpp"

#include <algorithm>

#include "table/words.hpp"

namespace tenfill::table {

bool Wish::wants_numbers() const {
  if (!kind) return list_value || (known != nullptr && known->levels.empty() && !known->driver);
  return kind == Kind::number || kind == Kind::count || kind == Kind::ordinal ||
         kind == Kind::circular || kind == Kind::cumulative;
}

bool Wish::wants_labels() const {
  if (!kind) return known != nullptr && !known->levels.empty();
  return kind == Kind::category || kind == Kind::id || kind == Kind::text;
}

std::vector<Wish> wishes_of(const Frame& frame, const ReadOptions& options) {
  std::vector<Wish> wishes(frame.columns.size());
  for (const std::string& name : options.columns)
    wishes[frame.require(name, "--columns")].chosen = true;
  for (const std::string& name : options.skip_columns)
    wishes[frame.require(name, "--skip-columns")].skipped = true;
  for (const std::string& name : options.drivers)
    wishes[frame.require(name, "--drivers")].driver = true;
  for (const auto& [name, kind] : options.kinds) wishes[frame.require(name, "--kind")].kind = kind;
  for (const Variable& variable : options.known) {
    const auto column = frame.find(variable.name);
    if (!column || folded(frame.name(*column)) != folded(variable.name)) continue;
    Wish& wish = wishes[*column];
    wish.names_series = variable.kind == Kind::id && variable.levels.empty();
    if (wish.names_series) {
      wish.kind = Kind::id;
    } else {
      wish.known = &variable;
    }
  }
  for (const std::string& code : options.missing) {
    // A word such as "=NA()" or "<=" is a code itself.
    const std::size_t mark = code.rfind('=');
    if (mark == std::string::npos || mark == 0 || code[0] == '<' || code[0] == '>') continue;
    wishes[frame.require(code.substr(0, mark), "--missing")].missing.push_back(
        code.substr(mark + 1));
  }
  for (Wish& wish : wishes)
    wish.unchosen = !options.columns.empty() && !wish.chosen && !wish.driver;
  return wishes;
}

std::vector<std::size_t> value_columns(const Frame& frame, const ReadOptions& options) {
  std::vector<std::size_t> columns;
  if (const auto whole = frame.find(options.value)) return {*whole};
  for (std::string_view rest = options.value; !rest.empty();) {
    const std::string_view name = rest.substr(0, rest.find(','));
    columns.push_back(frame.require(name, "--value"));
    rest.remove_prefix(std::min(rest.size(), name.size() + 1));
  }
  return columns;
}

}  // namespace tenfill::table
