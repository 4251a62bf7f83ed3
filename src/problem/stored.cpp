#include "problem/stored.hpp"

#include <algorithm>

#include "core/state.hpp"
#include "problem/totals.hpp"

namespace tenfill {
namespace {

ModelState axis_state(const Axis& axis, bool with_covariates) {
  ModelState state{.kind = "axis", .shape = {axis.size}};
  state.indices["periods"].assign(axis.periods.begin(), axis.periods.end());
  state.indices["ordered"] = {axis.ordered ? Index{*axis.ordered} : kUnseen};
  state.indices["time"] = {Index{axis.time}};
  for (const Covariate& covariate : axis.covariates) {
    state.parts.push_back({.kind = covariate.name,
                           .shape = {1},
                           .arrays = {{"values", with_covariates ? covariate.values : Values()}},
                           .indices = {{"role", {static_cast<Index>(covariate.role)}}}});
  }
  return state;
}

Axis axis_from(const ModelState& state, std::size_t size) {
  const auto& periods = state.index("periods");
  const Index ordered = state.index("ordered", 1)[0];
  require_whole(std::ranges::count(periods, 0) == 0, "periods");
  Axis axis{.size = size,
            .periods = {periods.begin(), periods.end()},
            .time = state.index("time", 1)[0] != 0,
            .described = ordered != kUnseen};
  if (axis.described) axis.ordered = ordered != 0;
  for (const ModelState& part : state.parts) {
    if (!part.array("values").empty())
      axis.covariates.push_back(
          {part.kind, Covariate::Role(part.index("role", 1)[0]), part.array("values", size)});
  }
  return axis;
}

std::string restart_name(std::size_t variable) { return "restart" + std::to_string(variable); }

}  // namespace

ModelState outline_state(const Observations& data) {
  ModelState state{.kind = "outline", .shape = data.shape()};
  std::vector<double> limits;
  std::vector<Index>& facts = state.indices["variables"];
  for (const Variable& variable : data.schema().variables) {
    limits.insert(limits.end(), {variable.least, variable.most});
    facts.insert(facts.end(), {static_cast<Index>(variable.kind.value_or(Kind::number)),
                               Index{variable.driver}, static_cast<Index>(variable.part)});
    if (variable.restart.every != Restart::Every::never)
      state.arrays[restart_name(limits.size() / 2 - 1)] = stored_restart(variable.restart);
  }
  state.arrays["limits"] = std::move(limits);
  state.indices["has_axis"] = {Index{data.schema().axis.has_value()}};
  for (std::size_t n = 0; n < data.order(); ++n)
    state.parts.push_back(axis_state(data.axes()[n], n > 0));
  return state;
}

Observations outline_from(const ModelState& state) {
  std::vector<Axis> axes;
  for (std::size_t n = 0; n < state.shape.size(); ++n)
    axes.push_back(axis_from(state.part(n), state.shape[n]));
  Schema schema;
  if (state.index("has_axis", 1)[0] != 0) schema.axis = axes.size() - 1;
  const Values& limits = state.array("limits");
  const auto& facts = state.index("variables", limits.size() / 2 * 3);
  for (std::size_t v = 0; v < limits.size() / 2; ++v) {
    const std::size_t part = facts[3 * v + 2];
    require_whole(facts[3 * v] <= static_cast<Index>(Kind::text) &&
                      (part == 0 || (v > 0 && part == facts[3 * v - 1] + 1)),
                  "variables");
    schema.variables.push_back({"",
                                Kind(facts[3 * v]),
                                {},
                                facts[3 * v + 1] != 0,
                                limits[2 * v],
                                limits[2 * v + 1],
                                part,
                                restart_in(state, restart_name(v))});
  }
  const Cells none(Cells::Columns(axes.size()));
  return Observations::list(std::move(axes), none, {}).with_schema(std::move(schema));
}

}  // namespace tenfill
