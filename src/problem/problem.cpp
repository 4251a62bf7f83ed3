#include "problem/problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/mask.hpp"
#include "core/wording.hpp"
#include "problem/profile.hpp"
#include "problem/structure.hpp"
#include "problem/units.hpp"
#include "problem/wild.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// A list that is much of its grid is filled as one, and a nearly empty grid of plain numbers with
/// no order as a list.
Observations in_best_storage(const Observations& data) {
  constexpr double kLargestGrid = 1e8;
  const auto cells = static_cast<double>(cell_count(data.shape()));
  const double density = static_cast<double>(data.count()) / cells;
  const bool line = static_cast<double>(std::ranges::max(data.shape())) * 20 >= cells;
  if (data.storage() == Storage::dense) {
    const bool known = line || data.schema().axis || !ordered_axes(data.axes()).empty();
    return density >= 0.01 || known ? data : data.to(Storage::list);
  }
  if (is_better_listed(data) || cells > kLargestGrid) return data;
  // A grid has one value a cell, and could not tell how far a repeat may differ from it.
  Observations grid = data.with_schema({}).to(Storage::dense);
  return 20 * grid.count() >= 19 * data.count() ? grid : data;
}

/// Gives data without variables one for each index of `axis`, or one in all.
Observations with_plain_variables(const Observations& data, std::optional<std::size_t> axis) {
  Schema schema{axis, std::vector<Variable>(axis ? data.shape()[*axis] : 1)};
  const auto tallies = tallies_of(data.with_schema(schema));
  for (std::size_t v = 0; v < tallies.size(); ++v) {
    const Domain domain = number_domain(tallies[v]);
    schema.variables[v] = {.kind = Kind::number, .least = domain.least, .most = domain.most};
  }
  return data.with_schema(std::move(schema));
}

/// The observed cells that a fit may see, their tallies, and the places of the others.
struct Screened {
  Screened(const Observations& source, bool spare_wild)
      : data(source), tallies(tallies_of(source)) {
    if (spare_wild) wild = find_wild(source, tallies);
    if (wild.places.empty()) return;
    data = without(source, wild.places);
    tallies = tallies_of(data);
  }

  Observations data;
  std::vector<Tally> tallies;
  WildCells wild;
};

/// Marks the gaps that need no fill, and gives censored cells their expected values.
std::vector<std::uint8_t> settle_gaps(Observations& grid, const CensoredFills& censored,
                                      const WildCells& wild, std::span<const std::uint8_t> given) {
  const Schema& schema = grid.schema();
  const bool drivers = std::ranges::any_of(schema.variables, &Variable::driver);
  if (given.empty() && !schema.fates && !drivers && wild.places.empty() && schema.censored.empty())
    return {};
  std::vector<std::uint8_t> marks(grid.values().size(), 0);
  const std::size_t count = variable_count(grid);
  for (std::size_t at = 0; at < marks.size(); ++at) {
    const bool idle = (!given.empty() && given[at] != 0) ||
                      (schema.fates && (*schema.fates)[at] != Fate::fill) ||
                      (drivers && schema.variables[at % count].driver);
    marks[at] = idle && std::isnan(grid.values()[at]) ? 1 : 0;
  }
  for (const std::size_t at : wild.places) marks[at] = 1;
  if (censored.offsets().empty()) return marks;
  std::vector<double> values = grid.values().copy<double>();
  for (std::size_t k = 0; k < censored.offsets().size(); ++k) {
    values[censored.offsets()[k]] = censored.moments(k).first;
    marks[censored.offsets()[k]] = 1;
  }
  grid = grid.with_values(std::move(values));
  return marks;
}

/// Drops the indices that have neither a value nor a gap to fill. Within an ordered axis they stay,
/// since they keep their neighbours apart.
std::vector<std::vector<Index>> indices_in_use(const Observations& grid,
                                               std::span<const std::uint8_t> unwanted) {
  std::vector<std::vector<Index>> kept(grid.order());
  if (unwanted.empty()) return kept;
  CellMask used = observed_mask(grid);
  for (std::size_t at = 0; at < unwanted.size(); ++at) used.marks[at] |= unwanted[at] == 0 ? 1 : 0;
  for (std::size_t n = 0; n < grid.order(); ++n) {
    const auto counts = marks_by_index(used, n);
    for (Index i = 0; i < counts.size(); ++i) {
      if (counts[i] > 0) kept[n].push_back(i);
    }
    const Axis& axis = grid.axes()[n];
    const bool spaced = axis.ordered.value_or(
        grid.order() > 2 ? !grid.schema().axis || n + 1 < grid.order() : n == 0);
    if (!spaced || kept[n].empty()) continue;
    kept[n].resize(kept[n].back() - kept[n].front() + 1);
    std::iota(kept[n].begin(), kept[n].end(), kept[n].front());
  }
  return kept;
}

Schema kept_variables(const Schema& schema, const Layout& layout) {
  if (!schema.axis) return {{}, schema.variables};
  Schema kept{schema.axis};
  for (const Index v : layout.indices(*schema.axis)) kept.variables.push_back(schema.variables[v]);
  return kept;
}

/// Whether a table's many columns are sensors, pixels or samples of one quantity.
bool is_one_quantity(const Observations& grid) {
  constexpr std::size_t kFewestColumns = 12;
  const auto& variables = grid.schema().variables;
  if (grid.order() != 2 || !grid.schema().axis) return false;
  if (!grid.axes()[1].covariates.empty()) return true;
  const bool on_its_side = variables.size() > 2 * grid.shape()[0];
  const auto plain = [&](const Variable& each) {
    return !each.driver && (each.kind == Kind::number || each.kind == Kind::count ||
                            (on_its_side && each.kind == Kind::ordinal));
  };
  if (variables.size() < kFewestColumns || !grid.axes()[0].covariates.empty() ||
      !std::ranges::all_of(variables, plain))
    return false;
  return units_axis(grid.with_schema({})) != 1;
}

/// Quantities last, and of a table's two axes the time or the records first.
Shape best_order(const Observations& grid, std::optional<std::size_t> units, bool keep_rows) {
  Shape order(grid.order());
  std::iota(order.begin(), order.end(), 0);
  const auto& axes = grid.axes();
  if (units) {
    std::rotate(&order[*units], &order[*units] + 1, order.data() + order.size());
  } else if (grid.order() == 2) {
    const bool series = axes[1].time || (axes[1].ordered == true && axes[0].ordered != true &&
                                         !axes[1].periods.empty());
    const bool wide = axes[1].size > axes[0].size && axes[0].ordered != true &&
                      (!keep_rows || axes[1].ordered == true);
    if (!axes[0].time && (series || wide)) order = {1, 0};
  }
  return order;
}

/// Finds the units of a grid without variables, and its structure with the largest quantity kept
/// from hiding the others.
void orient_bare(PosedProblem& problem, const Observations& whole,
                 const std::vector<std::vector<Index>>& kept, const Posing& posing) {
  constexpr std::size_t kFewestInOrder = 20;
  std::optional<std::size_t> units = units_axis(problem.data);
  if (!posing.search && units && *units + 1 != whole.order()) units.reset();
  if (posing.search) {
    std::vector<Axis> axes = problem.data.axes();
    for (std::size_t n = 0; n < axes.size(); ++n) {
      axes[n].name = axis_name(axes, n);
      // A table's few columns are alike because they are related, wherever they stand.
      const bool columns =
          axes.size() == 2 && axes[n].size < kFewestInOrder && axes[1 - n].size >= 3 * axes[n].size;
      if (columns && !axes[n].ordered) axes[n].ordered = false;
    }
    problem.data = problem.data.with_axes(std::move(axes));
    if (!units) problem.data = with_structure(problem.data);
    const Shape order = best_order(problem.data, units, posing.for_new_data);
    problem.data = Layout(problem.data.shape(), order).inward(problem.data);
    problem.layout = Layout(whole.shape(), order, kept);
  }
  problem.data =
      with_plain_variables(problem.data, units ? std::optional(whole.order() - 1) : std::nullopt);
}

/// Later data may show that a fitted limit was none: a load that has turned to export.
void drop_passed_limits(PosedProblem& problem, const std::vector<Tally>& tallies,
                        const Layout& layout, Schema& channels) {
  const auto kept = layout.indices(layout.order().size() - 1);
  for (const std::size_t v : problem.encoder.widen(tallies)) {
    const Encoder::Entry& entry = problem.encoder.entries()[v];
    const auto at = static_cast<std::size_t>(
        channels.axis ? std::ranges::find(kept, entry.first) - kept.begin() : 0);
    if (at >= channels.variables.size()) continue;
    channels.variables[at].least = entry.domain.least;
    channels.variables[at].most = entry.domain.most;
    problem.warnings.push_back(
        fmt::format("'{}' goes beyond the limits that it kept to in the fitted data; a new fit may "
                    "fill it better",
                    entry.variable.name));
  }
}

PosedProblem pose_list(const Observations& list, const Posing& posing) {
  if (!posing.search) return {list.with_schema({})};
  const Screened screened(with_plain_variables(list, units_axis(list)), true);
  return {.data = with_plain_variables(screened.data, screened.data.schema().axis),
          .warnings = screened.wild.warnings};
}

}  // namespace

PosedProblem pose(const Observations& given, const Posing& posing) {
  constexpr std::size_t kMostScreened = 64;
  Observations source = posing.search ? in_best_storage(given) : given;
  if (source.storage() == Storage::list) return pose_list(source, posing);
  const bool declared = !source.schema().variables.empty();
  // A bare table's columns are screened each by itself, since one code may hide all their units.
  if (!declared && posing.search && source.order() == 2 &&
      source.shape()[1] <= std::min(source.shape()[0] / 2, kMostScreened)) {
    source = source.with_schema({.axis = 1,
                                 .variables = std::vector<Variable>(source.shape()[1]),
                                 .fates = source.schema().fates});
  }
  PosedProblem problem;
  Observations grid = source;
  WildCells wild;
  if (declared || posing.search) {
    Screened screened(source, posing.search);
    grid = screened.data;
    if (declared)
      problem.encoder = Encoder(grid, find_domains(grid, screened.tallies), screened.tallies);
    if (declared) problem.censored = CensoredFills(grid, screened.tallies);
    wild = std::move(screened.wild);
  }
  problem.warnings = wild.warnings;
  const auto marks =
      problem.encoder.encode(settle_gaps(grid, problem.censored, wild, posing.unwanted));
  const Observations whole = problem.encoder.encode(grid);
  const auto kept = indices_in_use(whole, marks);
  problem.layout = Layout(whole.shape(), {}, kept);
  problem.data =
      problem.layout.inward(whole).with_schema(kept_variables(whole.schema(), problem.layout));
  const bool keep_columns = posing.for_new_data && problem.data.axes().back().covariates.empty();
  if (!declared || (!keep_columns && is_one_quantity(problem.data))) {
    problem.data = problem.data.with_schema({});
    orient_bare(problem, whole, kept, posing);
  }
  problem.unwanted = problem.layout.inward(marks);
  if (posing.search) problem.data = with_structure(problem.data);
  return problem;
}

PosedProblem pose_like(const Observations& source, const Encoder& encoder, const Layout& layout,
                       const Observations& fitted) {
  const std::vector<Axis>& axes = fitted.axes();
  // A record's fill does not depend on the records beside it.
  const Screened screened(source, !ordered_axes(axes).empty());
  Observations grid = screened.data;
  PosedProblem problem{.encoder = encoder,
                       .censored = CensoredFills(grid, screened.tallies),
                       .warnings = screened.wild.warnings};
  Schema schema = fitted.schema();
  if (!ordered_axes(axes).empty()) drop_passed_limits(problem, screened.tallies, layout, schema);
  const auto marks = encoder.encode(settle_gaps(grid, problem.censored, screened.wild, {}));
  const Observations whole = encoder.encode(grid);
  problem.layout = layout.for_shape(whole.shape());
  problem.unwanted = problem.layout.inward(marks);
  problem.data = problem.layout.inward(whole);
  std::vector<Axis> known = problem.data.axes();
  for (std::size_t n = 0; n < known.size(); ++n) {
    known[n].ordered = axes[n].ordered;
    known[n].periods = axes[n].periods;
    known[n].described = axes[n].described;
    if (n > 0 && known[n].covariates.empty() && known[n].size == axes[n].size)
      known[n].covariates = axes[n].covariates;
  }
  if (fitted.schema().axis && known.back().size != axes.back().size) {
    throw InputError(fmt::format("the new data has {} columns, and the model was fitted to {}",
                                 known.back().size, axes.back().size));
  }
  problem.data = problem.data.with_axes(std::move(known)).with_schema(std::move(schema));
  return problem;
}

std::vector<Kind> kinds_of(const Observations& grid, std::vector<std::string>& warnings) {
  const Screened screened(grid, true);
  warnings.insert(warnings.end(), screened.wild.warnings.begin(), screened.wild.warnings.end());
  std::vector<Kind> kinds;
  for (const Domain& domain : find_domains(screened.data, screened.tallies))
    kinds.push_back(domain.kind);
  return kinds;
}

}  // namespace tenfill
