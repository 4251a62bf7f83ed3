#include <fmt/format.h>

#include <algorithm>

#include "core/parallel.hpp"
#include "kernels/trees.hpp"
#include "methods/common/builder.hpp"
#include "methods/common/grid_model.hpp"
#include "methods/gaussian/working_grid.hpp"

namespace tenfill {
namespace {

struct BoostOptions {
  int trees = 100;
  int depth = 4;
  double rate = 0.08;
};

constexpr std::size_t kMostBoostColumns = 1024;
/// A column's trees learn from at most about this many rows, spread evenly.
constexpr std::size_t kMostBoostRows = 30000;

std::unique_ptr<Model> fit_boost(const Observations& data, const BoostOptions& options,
                                 const FitContext& context) {
  const std::size_t rows = data.shape()[0];
  const std::size_t columns = data.values().size() / rows;
  if (columns > kMostBoostColumns) {
    throw InputError(
        fmt::format("boost takes up to {} columns, not {}", kMostBoostColumns, columns));
  }
  require_copies(data, 8, "boost");
  const WorkingGrid grid(data, {}, WorkingGrid::Scaling::columns, columns);
  // A gap stays a gap among the features: a fill of it would have been made from the target.
  Features table(columns, std::vector<float>(rows));
  for (std::size_t at = 0; at < grid.values.size(); ++at) {
    table[at % columns][at / columns] =
        grid.gaps[at] > 0 ? static_cast<float>(kNaN) : grid.values[at];
  }
  Field fill = grid.values;
  run_tasks(columns > 1 ? columns : 0, [&](std::size_t c) {
    context.monitor.poll();
    std::vector<float> weights(rows, 0);
    for (std::size_t row = 0; row < rows; row += rows / kMostBoostRows + 1) {
      weights[row] = 1 - grid.gaps[row * columns + c];
    }
    if (std::ranges::none_of(table[c], [](float value) { return value != value; })) return;
    Features others = table;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(c));
    const TreeOptions growth{.trees = options.trees,
                             .depth = options.depth,
                             .rate = options.rate,
                             .features = 0.3,
                             .ridge = 5,
                             .seed = context.seed + c};
    const auto sums = Trees(others, table[c], weights, growth).sum(others);
    for (std::size_t row = 0; row < rows; ++row) fill[row * columns + c] = sums[row];
  });
  auto model = std::make_unique<GridModel>(data.shape(), grid.restore(fill));
  model->summary.iterations = options.trees;
  model->summary.stopped = "it grew all its trees";
  return model;
}

}  // namespace

Method boost_method() {
  return MethodBuilder<BoostOptions>(
             {.name = "boost",
              .about = "Predicts each column of a table from the others with boosted trees. Suits "
                       "codes, counts and relations that are not linear.",
              .source = "Gradient boosting: Friedman, Annals of Statistics 29(5), 2001."},
             fit_boost)
      .setting("trees", &BoostOptions::trees, "Trees for each column.", {.least = 1})
      .setting("depth", &BoostOptions::depth, "Questions that a tree asks.",
               {.least = 1, .most = 8})
      .setting("rate", &BoostOptions::rate, "The share of each tree that is kept.",
               {.least = 0, .most = 1, .least_excluded = true})
      .build();
}

}  // namespace tenfill
