#include "select/stack/upgrade.hpp"

#include <cmath>
#include <numeric>

#include "select/stack/transform.hpp"

namespace tenfill {
namespace {

void upgrade_units(ModelState& units) {
  const std::size_t count = units.array("means").size();
  std::vector<Index>& variables = units.indices["variables"] = std::vector<Index>(count);
  std::iota(variables.begin(), variables.end(), 0);
  units.indices["supports"] = std::vector<Index>(count, 0);
}

/// It had one power, and either units or one scale.
void upgrade_transform(ModelState& transform) {
  if (transform.parts.empty() && transform.arrays.contains("scale")) {
    const std::vector<double> zero{0};
    transform.parts.push_back({.kind = "units",
                               .shape = {1},
                               .arrays = {{"means", zero},
                                          {"scales", transform.array("scale", 1)},
                                          {"least", zero},
                                          {"most", zero}},
                               .indices = {{"axis", {}}}});
    upgrade_units(transform.parts[0]);
  }
  const std::size_t count = transform.parts.empty() ? 1 : transform.parts[0].array("means").size();
  transform.arrays = {{"powers", std::vector<double>(count, transform.array("power", 1)[0])},
                      {"largest", std::vector<double>(count, HUGE_VAL)}};
  transform.indices = {{"increments", {}}, {"keeps_spreads", {1}}};
}

/// Its stack told cells apart by column, or else by four kinds of gap.
void upgrade_stacked(ModelState& stacked) {
  constexpr std::size_t kFirstFit = 4;
  const bool by_quantity = !stacked.part(0).index("axis").empty();
  const auto kinds = static_cast<Index>(stacked.part(2).array("spreads").size());
  const bool by_column = by_quantity && kinds == stacked.part(0).array("means").size();
  if (by_quantity) stacked.indices["plain_spreads"] = {1};
  ModelState& stack = stacked.parts[2];
  stack.indices = {{"kinds", {by_column ? kinds : 1, by_column ? 1 : kinds}},
                   {"floors", {}},
                   {"unjudged", {}},
                   {"with_spreads", {}}};
  stack.arrays["least"] = std::vector<double>(by_column ? kinds : 1, 0);
  stack.arrays["last_factors"] = std::vector<double>(kinds, 1);
  stack.arrays["powers"] = stack.arrays["cushions"] = std::vector<double>();
  for (std::size_t place = kFirstFit; place < stacked.parts.size(); ++place) {
    const auto member = restore_member(stacked.parts[place]);
    const Cells first(Cells::Columns(member->shape().size(), {0}));
    stack.indices["with_spreads"].push_back(member->spread(first).empty() ? 0 : 1);
  }
}

}  // namespace

void upgrade_from_version_1(ModelState& state) {
  for (ModelState& part : state.parts) upgrade_from_version_1(part);
  if (state.kind == "units") upgrade_units(state);
  if (state.kind == "transform") upgrade_transform(state);
  if (state.kind == "stacked") upgrade_stacked(state);
  if (state.kind == "calibration") state.arrays["factors"] = std::vector<double>();
  if (state.kind == "mean") state.indices["axis"] = {};
}

}  // namespace tenfill
