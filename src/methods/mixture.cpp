#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "methods/common/builder.hpp"
#include "methods/common/grid_model.hpp"
#include "methods/common/iterations.hpp"
#include "methods/common/offer.hpp"
#include "methods/gaussian/row_mixture.hpp"
#include "methods/gaussian/working_grid.hpp"

namespace tenfill {
namespace {

struct MixtureOptions {
  int clusters = 4;
  int starts = 4;
  double shrinkage = 1;
  int iterations = 12;
};

constexpr std::size_t kMostMixtureColumns = 1024;
/// Each start learns from a sample of at most this many rows.
constexpr std::size_t kMostMixtureRows = 6000;

/// The mean of several mixtures, in the data's units.
struct Mixtures {
  std::vector<double> origins;
  std::vector<double> units;
  std::vector<RowMixture> each{};

  /// Rows in the data's units, row-major.
  [[nodiscard]] Matrix<double> standardised(const Values& rows,
                                            std::span<const std::size_t> picked) const {
    Matrix<double> table(picked.size(), units.size());
    for (std::size_t k = 0; k < picked.size(); ++k) {
      for (std::size_t c = 0; c < units.size(); ++c) {
        const double offset = rows[picked[k] * units.size() + c] - origins[c];
        table(k, c) = units[c] > 0 ? offset / units[c] : 0 * offset;
      }
    }
    return table;
  }

  [[nodiscard]] std::vector<double> fill(const Values& rows) const {
    constexpr std::size_t kBatch = 256;
    const std::size_t count = rows.size() / units.size();
    std::vector<double> filled = rows.copy<double>();
    run_tasks((count + kBatch - 1) / kBatch, [&](std::size_t batch) {
      std::vector<std::size_t> picked(std::min(kBatch, count - batch * kBatch));
      std::iota(picked.begin(), picked.end(), batch * kBatch);
      const Matrix<double> table = standardised(rows, picked);
      Matrix<double> mean(table.rows(), table.cols());
      for (const RowMixture& one : each)
        mean.mix(1, 1 / static_cast<double>(each.size()), one.fill(table));
      for (std::size_t k = 0; k < mean.all().size(); ++k) {
        double& cell = filled[picked[0] * units.size() + k];
        if (std::isnan(cell))
          cell = origins[k % units.size()] + units[k % units.size()] * mean.all()[k];
      }
    });
    return filled;
  }
};

class MixtureModel : public GridModel {
 public:
  MixtureModel(Shape shape, Values grid, Mixtures mixtures)
      : GridModel(std::move(shape), std::move(grid)), mixtures_(std::move(mixtures)) {}

  [[nodiscard]] std::unique_ptr<Posterior> condition(const Observations& data,
                                                     const FitContext& /*context*/) const override {
    if (data.values().size() != data.shape()[0] * mixtures_.units.size()) {
      throw InputError(fmt::format("new rows must have {} columns", mixtures_.units.size()));
    }
    return std::make_unique<GridPosterior>(data.shape(), mixtures_.fill(data.values()));
  }

  [[nodiscard]] ModelState state() const override {
    ModelState state = GridModel::state();
    state.kind = "mixture";
    state.arrays["origins"] = mixtures_.origins;
    state.arrays["units"] = mixtures_.units;
    for (const RowMixture& one : mixtures_.each) state.parts.push_back(one.state());
    return state;
  }

 private:
  Mixtures mixtures_;
};

std::unique_ptr<Model> restore_mixture(const ModelState& state) {
  const Values& grid = state.array("grid", cell_count(state.shape));
  const std::size_t columns = grid.size() / state.shape.at(0);
  Mixtures mixtures{state.array("origins", columns).copy<double>(),
                    state.array("units", columns).copy<double>()};
  for (const ModelState& part : state.parts) mixtures.each.emplace_back(part, columns);
  return std::make_unique<MixtureModel>(state.shape, grid, std::move(mixtures));
}

std::unique_ptr<Model> fit_mixture(const Observations& data, const MixtureOptions& options,
                                   const FitContext& context) {
  const std::size_t rows = data.shape()[0];
  const std::size_t columns = data.values().size() / rows;
  if (columns > kMostMixtureColumns) {
    throw InputError(
        fmt::format("mixture takes up to {} columns, not {}", kMostMixtureColumns, columns));
  }
  const std::size_t clusters = std::min<std::size_t>(options.clusters, rows);
  const std::size_t starts = clusters == 1 ? 1 : options.starts;
  const std::size_t sample = std::min(rows, kMostMixtureRows * (clusters == 1 ? 4 : 1));
  require_memory(16.0 * static_cast<double>(starts * clusters * columns * (sample + columns)) +
                     28.0 * static_cast<double>(data.values().size()),
                 "mixture with this many clusters");
  const WorkingGrid grid(data, context.start, WorkingGrid::Scaling::columns, columns);
  Mixtures mixtures{grid.origins(), grid.units()};
  std::vector<Matrix<double>> tables;
  std::vector<std::size_t> picked(rows);
  std::iota(picked.begin(), picked.end(), 0);
  for (std::size_t start = 0; start < starts; ++start) {
    Random random(context.seed, start);
    if (sample < rows) random.shuffle(picked);
    tables.push_back(mixtures.standardised(data.values(), std::span(picked).first(sample)));
    Matrix<double> whole(sample, columns);
    for (std::size_t k = 0; k < sample; ++k)
      std::copy_n(&grid.values[picked[k] * columns], columns, &whole(k, 0));
    mixtures.each.emplace_back(whole, clusters, options.shrinkage, random);
  }

  const auto filled = [&] {
    return Values(mixtures.fill(data.values())).to(data.values().precision());
  };
  const GridSoFar so_far(data.shape(), filled);
  Iterations run(context.monitor, options.iterations);
  std::vector<double> likelihoods(starts);
  do {
    run_tasks(starts, [&](std::size_t k) { likelihoods[k] = mixtures.each[k].improve(tables[k]); });
  } while (run.next({.cost = -std::reduce(likelihoods.begin(), likelihoods.end())}, so_far));
  auto model = std::make_unique<MixtureModel>(data.shape(), filled(), mixtures);
  run.describe(model->summary);
  return model;
}

std::vector<SearchRange> mixture_search(const Observations& data, const Settings& /*given*/) {
  const std::size_t rows = data.shape()[0];
  const std::size_t columns = cell_count(data.shape()) / rows;
  // A cluster needs about as many rows as there are columns.
  SearchRange clusters{"clusters", {1.0}};
  for (std::size_t count = 2; count <= 32 && count * (columns + 2) <= rows; count *= 2) {
    clusters.values.emplace_back(static_cast<double>(count));
    clusters.first = 1;
  }
  return {clusters, {"shrinkage", {100.0, 10.0, 1.0, 0.1, 0.001}, 2}};
}

std::vector<Offer> offer_mixture(const Profile& profile, Effort effort) {
  const auto rows = static_cast<double>(profile.data.shape()[0]);
  const double columns = profile.cells / rows;
  if (!profile.dense() || columns < 2 || columns > 400 || rows < columns / 2 || profile.ordered > 1)
    return {};
  const double gaps = columns * (1 - profile.observed / profile.cells);
  const double row =
      100 + 12 * columns + 0.1 * columns * columns + 40 * gaps + gaps * gaps * (3 + 0.03 * gaps);
  std::vector<Offer> offers;
  const auto add = [&](std::string name, double clusters, double shrinkage, Offer::Tier tier) {
    if (clusters > 1 && rows < 6 * clusters) return;
    const double starts = clusters == 1 ? 1 : std::max(at_effort(4, effort), 2.0);
    const double sample = std::min(rows, kMostMixtureRows * (clusters == 1 ? 4.0 : 1.0));
    offers.push_back({.name = std::move(name),
                      .settings = {{"clusters", whole(clusters)},
                                   {"shrinkage", shrinkage},
                                   {"starts", whole(starts)}},
                      .work = clusters * starts * row * (12 * sample + rows),
                      .tier = tier});
  };
  add("mixture-1", 1, 1,
      profile.data.schema().axis || !profile.time ? Offer::Tier::plain : Offer::Tier::third);
  add("mixture-4", 4, 1, Offer::Tier::second);
  add("mixture-16", 16, 1, Offer::Tier::second);
  add("mixture-1-loose", 1, 0.01, Offer::Tier::third);
  add("mixture-2-firm", 2, 20, Offer::Tier::third);
  return offers;
}

}  // namespace

Method mixture_method() {
  return MethodBuilder<MixtureOptions>(
             {.name = "mixture",
              .about =
                  "Rows of a table as a mixture of Gaussians. Suits columns in different units "
                  "and rows in clusters, and fills new rows.",
              .source = "EM with missing values: Ghahramani and Jordan, NIPS 6, 1994. Averaging "
                        "several starts is ours.",
              .fills_new_rows = true,
              .search = mixture_search,
              .restore = restore_mixture,
              .offer = offer_mixture},
             fit_mixture)
      .setting("clusters", &MixtureOptions::clusters, "Gaussians in a mixture.", {.least = 1})
      .searched()
      .setting("shrinkage", &MixtureOptions::shrinkage,
               "How many rows the guess that columns are unrelated counts for.", kPositive)
      .searched()
      .setting("starts", &MixtureOptions::starts, "Mixtures that are averaged.", {.least = 1})
      .setting("iterations", &MixtureOptions::iterations, "Steps of EM.", {.least = 1})
      .build();
}

}  // namespace tenfill
