#include "run/axes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <unordered_set>

#include "core/mask.hpp"
#include "core/random.hpp"
#include "core/wording.hpp"
#include "tenfill/complete.hpp"

namespace tenfill {
namespace {

std::optional<Index> index_below(std::string_view text, std::size_t limit) {
  Index number = 0;
  const auto read = std::from_chars(text.data(), text.data() + text.size(), number);
  if (read.ec != std::errc() || read.ptr != text.data() + text.size() || number >= limit) return {};
  return number;
}

struct MeanDistance {
  void add(double a, double b) {
    if (std::isnan(b)) return;
    sum += std::abs(a - b);
    ++pairs;
  }
  [[nodiscard]] double mean() const { return sum / static_cast<double>(pairs); }

  double sum = 0;
  std::size_t pairs = 0;
};

}  // namespace

std::optional<std::size_t> time_axis(const std::vector<Axis>& axes) {
  for (std::size_t n = 0; n < axes.size(); ++n) {
    if (axes[n].time && axes[n].size > 1) return n;
  }
  return {};
}

std::size_t run_axis(const std::vector<Axis>& axes) {
  if (const auto time = time_axis(axes)) return *time;
  for (const bool must_be_ordered : {true, false}) {
    for (std::size_t n = 0; n < axes.size(); ++n) {
      if (axes[n].size > 1 && (axes[n].ordered == true || !must_be_ordered)) return n;
    }
  }
  return 0;
}

std::optional<Index> find_index(const Axis& axis, std::string_view label) {
  if (axis.labels.empty()) return index_below(label, axis.size);
  const auto found = std::ranges::find(axis.labels, label);
  if (found == axis.labels.end()) return {};
  return static_cast<Index>(found - axis.labels.begin());
}

std::size_t find_axis(const std::vector<Axis>& axes, std::string_view name) {
  std::vector<std::string> known;
  for (std::size_t n = 0; n < axes.size(); ++n) {
    if (!name.empty() && axes[n].name == name) return n;
    known.push_back(axes[n].name.empty() ? std::to_string(n)
                                         : fmt::format("{} ({})", n, axes[n].name));
  }
  if (const auto number = index_below(name, axes.size())) return *number;
  throw InputError(
      fmt::format("there is no axis '{}'; there are {}", name, fmt::join(known, ", ")));
}

Observations with_ordered(const Observations& data, const std::vector<std::string>& names) {
  if (names.empty()) return data;
  std::vector<Axis> axes = data.axes();
  for (Axis& axis : axes) axis.ordered = false;
  if (names.size() > 1 || names[0] != "none") {
    for (const std::string& name : names) axes[find_axis(axes, name)].ordered = true;
  }
  for (Axis& axis : axes) {
    if (axis.ordered == false) axis.periods.clear();
  }
  return data.with_axes(std::move(axes));
}

Observations with_ids_of(const Observations& list, const std::vector<Axis>& others) {
  if (list.storage() == Storage::dense || list.order() != others.size()) return list;
  std::vector<Axis> axes = list.axes();
  for (std::size_t n = 0; n < axes.size(); ++n) {
    if (axes[n].labels.empty() || axes[n].time) continue;
    const std::unordered_set<std::string> own(axes[n].labels.begin(), axes[n].labels.end());
    std::ranges::copy_if(others[n].labels, std::back_inserter(axes[n].labels),
                         [&](const std::string& id) { return !own.contains(id); });
    axes[n].size = axes[n].labels.size();
    axes[n].covariates.clear();
  }
  return Observations::list(std::move(axes), list.cells(), list.values());
}

Likeness likeness_along(const Observations& grid, std::size_t axis) {
  constexpr std::size_t kMostDraws = 200'000;
  constexpr std::size_t kEnoughPairs = 4000;
  constexpr std::size_t kFewestPairs = 50;
  if (grid.axes()[axis].time || grid.axes()[axis].ordered == true) return {.smooth = true};
  const Values& values = grid.values();
  const auto [outer, length, inner] = AroundAxis(grid.shape(), axis);
  MeanDistance next;
  MeanDistance along;
  MeanDistance anywhere;
  Random random(0, axis);
  for (std::size_t draw = 0; draw < kMostDraws && next.pairs < kEnoughPairs; ++draw) {
    const std::size_t at = random.below(values.size());
    const std::size_t index = at / inner % length;
    const double value = values[at];
    if (std::isnan(value) || index + 1 == length) continue;
    next.add(value, values[at + inner]);
    along.add(value, values[at - index * inner + random.below(length) * inner]);
    anywhere.add(value, values[random.below(values.size())]);
  }
  if (std::min({next.pairs, along.pairs, anywhere.pairs}) < kFewestPairs) return {};
  return {.smooth = next.mean() < 0.6 * along.mean(),
          .telling = next.mean() <= 0.7 * anywhere.mean()};
}

}  // namespace tenfill
