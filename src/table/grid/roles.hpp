#pragma once

#include <optional>
#include <vector>

#include "table/levels.hpp"
#include "table/wishes.hpp"

namespace tenfill::table {

/// What a column of a table is for.
struct Role {
  enum class Use {
    /// Spacing, or a column that the user set aside.
    ignored,
    /// Ids or text, which Schema::passed lists.
    passed,
    time,
    /// It names the stations of a stack.
    entity,
    /// It describes them, or the rows of a table on its side.
    covariate,
    variable,
  };

  Use use = Use::variable;
  std::optional<Kind> kind{};
  bool driver = false;
  /// Set where the cells are labels that recur.
  std::optional<Levels> levels{};
};

/// Tells measurements, categories, ids and free text apart, from the values first and the names
/// second. The columns `times` are none of them.
[[nodiscard]] std::vector<Role> find_roles(const Frame& frame, const std::vector<Wish>& wishes,
                                           const std::vector<std::size_t>& times);

}  // namespace tenfill::table
