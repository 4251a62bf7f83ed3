#include <algorithm>
#include <cmath>

#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "methods/common/builder.hpp"
#include "methods/common/grid_model.hpp"
#include "methods/common/offer.hpp"
#include "problem/tally.hpp"

namespace tenfill {
namespace {

struct GroupOptions {
  int iterations = 5;
};

/// For each row of the table, its group from 0, or kUnseen.
using Grouping = std::vector<Index>;

/// By the labels that describe the first axis and, in a cube of variables, by each leading axis.
std::vector<Grouping> groupings_of(const Observations& grid) {
  const std::size_t width = table_width(grid);
  const std::size_t rows = grid.values().size() / width;
  const Shape steps = strides(grid.shape());
  std::vector<Grouping> all;
  for (const Covariate& covariate : grid.axes()[0].covariates) {
    if (covariate.role != Covariate::Role::label) continue;
    for (Grouping& groups = all.emplace_back(); groups.size() < rows;) {
      const double label = covariate.values[groups.size() * width / steps[0]];
      groups.push_back(std::isnan(label) ? kUnseen : static_cast<Index>(label));
    }
  }
  for (std::size_t n = 0; grid.schema().axis && grid.order() > 2 && n + 1 < grid.order(); ++n) {
    for (Grouping& groups = all.emplace_back(); groups.size() < rows;) {
      groups.push_back(static_cast<Index>(groups.size() * width / steps[n] % grid.shape()[n]));
    }
  }
  return all;
}

/// Each group's mean of `rest`, shrunk as far as the variance within groups against that between
/// them says (a random effect, by the method of moments).
std::vector<double> shrunk_means(const Grouping& groups, const std::vector<double>& rest) {
  std::vector<double> sums;
  std::vector<double> counts;
  double squares = 0;
  double cells = 0;
  for (std::size_t row = 0; row < rest.size(); ++row) {
    if (groups[row] == kUnseen) continue;
    sums.resize(std::max<std::size_t>(sums.size(), groups[row] + 1));
    counts.resize(sums.size());
    if (std::isnan(rest[row])) continue;
    sums[groups[row]] += rest[row];
    counts[groups[row]] += 1;
    squares += rest[row] * rest[row];
    cells += 1;
  }
  double explained = 0;
  double used = 0;
  for (std::size_t g = 0; g < sums.size(); ++g) {
    explained += counts[g] > 0 ? sums[g] * sums[g] / counts[g] : 0;
    used += counts[g] > 0 ? 1 : 0;
  }
  const double within =
      cells > used ? std::max(squares - explained, 0.0) / (cells - used) : HUGE_VAL;
  const double between = (explained - used * within) / cells;
  for (std::size_t g = 0; g < sums.size(); ++g) {
    sums[g] = between > 0 && counts[g] > 0 ? sums[g] / (counts[g] + within / between) : 0;
  }
  return sums;
}

std::unique_ptr<Model> fit_group(const Observations& data, const GroupOptions& options,
                                 const FitContext& context) {
  const std::size_t width = table_width(data);
  const auto groupings = groupings_of(data);
  const auto columns = column_moments(data.values(), width);
  const double overall = moments(data.values()).mean;
  return data.values().visit([&]<class T>(std::span<const T> values) -> std::unique_ptr<Model> {
    Buffer<T> grid(values.begin(), values.end());
    run_tasks(width, [&](std::size_t c) {
      context.monitor.poll();
      const double mean = columns[c].count > 0 ? columns[c].mean : overall;
      const double unit = columns[c].deviation > 0 ? columns[c].deviation : 1;
      std::vector<double> rest(values.size() / width);
      std::vector<double> fit(rest.size(), 0);
      for (std::size_t row = 0; row < rest.size(); ++row)
        rest[row] = (values[row * width + c] - mean) / unit;
      std::vector<std::vector<double>> effects(groupings.size());
      const auto shift = [&](std::size_t g, double sign) {
        for (std::size_t row = 0; row < rest.size(); ++row) {
          const double effect =
              groupings[g][row] < effects[g].size() ? sign * effects[g][groupings[g][row]] : 0;
          fit[row] += effect;
          rest[row] -= effect;
        }
      };
      for (int sweep = 0; sweep < (groupings.size() > 1 ? options.iterations : 1); ++sweep) {
        for (std::size_t g = 0; g < groupings.size(); ++g) {
          shift(g, -1);
          effects[g] = shrunk_means(groupings[g], rest);
          shift(g, 1);
        }
      }
      for (std::size_t row = 0; row < rest.size(); ++row) {
        if (std::isnan(rest[row])) grid[row * width + c] = static_cast<T>(mean + unit * fit[row]);
      }
    });
    return std::make_unique<GridModel>(data.shape(), std::move(grid));
  });
}

std::vector<Offer> offer_group(const Profile& profile, Effort /*effort*/) {
  if (!profile.dense() || profile.ordered > 1 || groupings_of(profile.data).empty()) return {};
  return {{.name = "group", .work = 80 * profile.cells, .tier = Offer::Tier::plain}};
}

}  // namespace

Method group_method() {
  return MethodBuilder<GroupOptions>(
             {.name = "group",
              .about = "Each column's mean in the row's groups: its subject, its station, its "
                       "time. A small group leans on the column's mean.",
              .offer = offer_group},
             fit_group)
      .setting("iterations", &GroupOptions::iterations, "Sweeps over the ways of grouping.",
               {.least = 1})
      .build();
}

}  // namespace tenfill
