#include "tenfill/top.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/wording.hpp"
#include "run/axes.hpp"
#include "tenfill/complete.hpp"

namespace tenfill {
namespace {

/// For each axis, the index that a query names, if any.
using GivenIds = std::vector<std::optional<Index>>;

GivenIds given_ids(const std::vector<Axis>& axes, const TopQuery& query, Ranking& ranking) {
  GivenIds given(axes.size());
  for (const auto& [name, id] : query.ids) {
    const std::size_t n = find_axis(axes, name);
    if (given[n]) throw InputError(fmt::format("{} is given twice", axis_name(axes, n)));
    given[n] = find_index(axes[n], id).value_or(kUnseen);
    if (given[n] != kUnseen) continue;
    ranking.warnings.push_back(fmt::format(
        "the data had no {} '{}', so this ranking is for an average one", axis_name(axes, n), id));
  }
  return given;
}

std::size_t ranked_axis(const std::vector<Axis>& axes, const GivenIds& given,
                        const std::string& name) {
  for (const bool may_be_time : {false, true}) {
    for (std::size_t n = 0; n < axes.size(); ++n) {
      const bool suits = name.empty() ? may_be_time || !axes[n].time : n == find_axis(axes, name);
      if (suits && !given[n]) return n;
    }
  }
  throw InputError("no axis is left to rank: an id is given for it");
}

std::vector<Index> unseen_items(const std::vector<Axis>& axes, const Cells& observed,
                                const GivenIds& given, std::size_t ranked) {
  std::vector<bool> seen(axes[ranked].size, false);
  for (std::size_t k = 0; k < observed.size(); ++k) {
    bool theirs = true;
    for (std::size_t n = 0; theirs && n < axes.size(); ++n) {
      theirs = !given[n] || (axes[n].time && axes.size() > 2) || observed.axis(n)[k] == *given[n];
    }
    if (theirs) seen.at(observed.axis(ranked)[k]) = true;
  }
  std::vector<Index> items;
  for (Index item = 0; item < seen.size(); ++item) {
    if (!seen[item]) items.push_back(item);
  }
  return items;
}

}  // namespace

Ranking top(const Model& model, const std::vector<Axis>& axes, const Cells& observed,
            const TopQuery& query) {
  Ranking ranking;
  const GivenIds given = given_ids(axes, query, ranking);
  const std::size_t ranked = ranked_axis(axes, given, query.items);
  ranking.axis = axis_name(axes, ranked);
  const auto items = unseen_items(axes, query.include_seen ? Cells() : observed, given, ranked);
  if (observed.size() == 0 && !query.include_seen) {
    ranking.warnings.emplace_back(
        "the model does not hold its observed cells, so seen items are ranked too");
  }
  Cells::Columns columns;
  for (std::size_t n = 0; n < axes.size(); ++n) {
    const Index otherwise = axes[n].time ? static_cast<Index>(axes[n].size - 1) : kUnseen;
    columns.push_back(n == ranked ? items
                                  : std::vector(items.size(), given[n].value_or(otherwise)));
  }
  const Values values = predict(model, axes, Cells(std::move(columns))).filled;
  std::vector<std::pair<double, Index>> order;
  for (std::size_t k = 0; k < items.size(); ++k) order.emplace_back(-values[k], items[k]);
  std::ranges::sort(order);
  order.resize(std::min(order.size(), query.count));
  for (const auto& [value, item] : order) {
    ranking.items.push_back({index_label(axes[ranked], item), -value});
  }
  return ranking;
}

std::string to_csv(const Ranking& ranking, const std::string& value) {
  std::string text = fmt::format("{},{}\n", csv_text(ranking.axis), csv_text(value));
  for (const Ranking::Item& item : ranking.items) {
    text += fmt::format("{},{:.6g}\n", csv_text(item.id), item.value);
  }
  return text;
}

}  // namespace tenfill
