#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "methods/common/builder.hpp"
#include "methods/gaussian/working_grid.hpp"
#include "methods/records/chain.hpp"

namespace tenfill {
namespace {

struct ChainOptions {
  int trees = 6;
  int rounds = 6;
  int leaf = 2;
  double features = 0.5;
};

constexpr std::size_t kMostForestColumns = 4096;

/// The rows to learn from. The forests take about 2 bytes for each tree and cell of them.
double forest_sample(double rows, double columns) {
  return std::min(rows, std::clamp(6e5 / columns, 1000.0, 30000.0));
}

std::unique_ptr<Model> restore_forest(const ModelState& state) {
  records::Coding coding(state);
  auto chain = std::make_shared<records::ForestChain>(coding, state);
  return std::make_unique<records::RecordModel>(state, std::move(coding), std::move(chain));
}

std::unique_ptr<Model> fit_forest(const Observations& data, const ChainOptions& options,
                                  const FitContext& context) {
  if (table_width(data) > kMostForestColumns) {
    throw InputError(fmt::format("forest takes up to {} columns, not {}", kMostForestColumns,
                                 table_width(data)));
  }
  require_copies(data, 4, "forest");
  const records::Outset<records::ForestChain> outset(data, context);
  const records::Records& all = outset.records;
  const double sample =
      forest_sample(static_cast<double>(all.rows()), static_cast<double>(outset.coding.columns()));
  const auto picked = all.sample(static_cast<std::size_t>(sample), context.seed);
  records::Batch batch = all.batch(picked, records::Effects::left_out);
  const auto chain =
      outset.earlier != nullptr
          ? std::make_shared<records::ForestChain>(*outset.earlier)
          : std::make_shared<records::ForestChain>(outset.coding, batch, context.seed);
  // An earlier fit's fills would not do as a start: their rows may have gained the telling cell.
  const records::Rows start =
      chain->rounds() > 0 ? chain->fill(all, picked).means : records::Rows();
  auto work = chain->begin(std::move(batch), start.rows() > 0 ? &start : nullptr);

  const int rounds = std::max(static_cast<int>(std::lround(options.rounds * context.share)), 1);
  for (int round = 1; round <= rounds; ++round) {
    chain->grow(work,
                {.trees = options.trees,
                 .leaf = options.leaf,
                 .features = options.features,
                 .seed = context.seed},
                context);
    context.monitor.progress("fitting", static_cast<double>(round) / rounds);
  }

  // The sample is filled already. Where it is only a part, all rows are filled alike.
  std::vector<std::size_t> places(picked.size() == all.rows() ? picked.size() : 0);
  for (std::size_t k = 0; k < places.size(); ++k) places[picked[k]] = k;
  const auto belief_of = [&](std::span<const std::size_t> rows) -> records::Belief {
    if (places.empty()) return chain->fill(all, rows);
    std::vector<std::size_t> at;
    for (const std::size_t row : rows) at.push_back(places[row]);
    return {records::pick_rows(work.belief.means, at),
            records::pick_rows(work.belief.variances, at)};
  };
  auto model = std::make_unique<records::RecordModel>(
      all, chain, fill_grid(all, belief_of, chain->batch_rows(), context.monitor));
  model->summary.iterations = static_cast<int>(chain->rounds());
  model->summary.stopped = "it grew all its trees";
  model->summary.notes.emplace_back("the model's leaves hold means of a few observed values");
  return model;
}

std::vector<Offer> offer_forest(const Profile& profile, Effort effort) {
  const double columns = profile.columns();
  if (!profile.dense() || columns < 2 || columns > kMostForestColumns) return {};
  const auto variables = static_cast<double>(blocks_of(profile.data).size());
  const double known = profile.observed / profile.cells;
  const double sample = forest_sample(profile.rows(), columns);
  const double rounds = at_effort(ChainOptions().rounds, effort);
  const double depth = std::log2(sample + 2);
  const double grown = sample * known * depth * (columns > 16 ? 7.5 : 6.2);
  const double asked =
      (1 - known) * depth * 2 * (sample < profile.rows() ? profile.rows() + sample : sample);
  const double linear = records::linear_work(columns, columns * (1 - known));
  return {{.name = "forest",
           .settings = {{"rounds", whole(rounds)}},
           .work = variables * rounds * ChainOptions().trees * (grown + asked) +
                   linear * (6 * sample + profile.rows()) + 50 * variables * columns,
           .tier = records::tier_for(profile, Offer::Tier::first),
           .resumes = true}};
}

}  // namespace

Method forest_method() {
  return MethodBuilder<ChainOptions>(
             {.name = "forest",
              .about = "Predicts each column of a table from the others with randomised trees, in "
                       "rounds. Suits labels, codes, counts and rows that nearly repeat.",
              .source = "Chained forests as in missForest (Stekhoven and Bühlmann), of extremely "
                        "randomised trees. The linear guess as a feature is ours.",
              .fills_new_rows = true,
              .restore = restore_forest,
              .offer = offer_forest},
             fit_forest)
      .setting("trees", &ChainOptions::trees, "Trees for each column in a round.",
               {.least = 1, .most = 10000})
      .setting("rounds", &ChainOptions::rounds, "Passes over the columns.", {.least = 1})
      .setting("leaf", &ChainOptions::leaf, "The fewest rows in a leaf.", {.least = 1})
      .setting("features", &ChainOptions::features,
               "The share of the columns that a split chooses among.",
               {.least = 0, .most = 1, .least_excluded = true})
      .build();
}

}  // namespace tenfill
