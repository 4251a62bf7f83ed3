#include <algorithm>
#include <array>
#include <cmath>

#include "core/mask.hpp"
#include "core/parallel.hpp"
#include "methods/common/builder.hpp"
#include "methods/common/grid_model.hpp"
#include "methods/common/offer.hpp"
#include "methods/gaussian/working_grid.hpp"
#include "methods/series/driven_series.hpp"
#include "methods/series/likelihood.hpp"
#include "methods/series/univariate.hpp"
#include "problem/structure.hpp"

namespace tenfill {
namespace {

struct DriversOptions {
  int trees = 16;
};

/// The fills of the sources need no more than this.
constexpr UnivariateOptions kSourceOptions{.sample = 1500};

struct DriversParameters {
  Univariate alone;
  /// A linear round mends the sources' long gaps, and the last gives the fill. A round has each
  /// series' regressions, of which a later one overwrites some of an earlier one's fills.
  std::array<std::vector<std::vector<DrivenSeries>>, 2> rounds{};
};

/// Standardised rows of some data, filled first by each series alone and then by the regressions.
struct DrivenRows {
  DrivenRows(const Univariate& alone, const Observations& data, const Axis& time,
             const Monitor& monitor)
      : given(alone.frame.rows(data)),
        sources(given),
        variances(alone.fill(time, sources, monitor)),
        fill(sources),
        design(time, alone.cycles, given, sources) {}

  [[nodiscard]] DrivenSeries::Output output(std::size_t series) {
    const std::size_t steps = design.time().size;
    return {row_of(fill, series, steps), row_of(variances, series, steps)};
  }

  /// Runs the rounds, with one(round, series) side by side.
  template <class Regress>
  void regress(const Regress& one) {
    const std::size_t series = given.size() / design.time().size;
    run_tasks(series, [&](std::size_t s) { one(0, s); });
    std::ranges::copy(fill, sources.begin());
    run_tasks(series, [&](std::size_t s) { one(1, s); });
  }

  Field given;
  Field sources;
  Field variances;
  Field fill;
  DriverDesign design;
};

/// Adds to the fill an error with its variances, and with the correlations of each series' process.
Field driven_draw(const DriversParameters& learned, const DrivenRows& rows, std::uint64_t seed) {
  const std::size_t steps = rows.design.time().size;
  Field drawn = rows.given;
  learned.alone.draw(rows.design.time(), drawn, seed);
  const auto& regressions = learned.rounds.back();
  run_tasks(regressions.size(), [&](std::size_t s) {
    if (regressions[s].empty()) return;
    const Smoother smoother(regressions[s][0].process(), rows.design.spacing(),
                            rows.design.given(s));
    Random random(seed, s, 1);
    Field prior(steps);
    smoother.simulate(random, prior);
    Field explained = prior;
    smoother.solve(explained);
    Field sizes(steps);
    smoother.variances(sizes);
    for (std::size_t t = 0, at = s * steps; t < steps; ++t, ++at) {
      if (sizes[t] == 0) continue;
      drawn[at] =
          rows.fill[at] + (prior[t] - explained[t]) * std::sqrt(rows.variances[at] / sizes[t]);
    }
  });
  return drawn;
}

class DriversModel : public GridModel {
 public:
  DriversModel(const Shape& shape, Values grid, Values spreads,
               std::shared_ptr<const DriversParameters> learned)
      : GridModel(shape, std::move(grid), std::move(spreads)), learned_(std::move(learned)) {}

  explicit DriversModel(const ModelState& state) : GridModel(state) {
    DriversParameters learned{Univariate(state)};
    for (std::size_t round = 0; round < learned.rounds.size(); ++round) {
      auto& regressions = learned.rounds[round];
      regressions.resize(learned.alone.frame.series());
      for (const ModelState& part : state.part(round).parts) {
        DrivenSeries regression(part, learned.alone.cycles, regressions.size());
        regressions[regression.target()].push_back(std::move(regression));
      }
    }
    learned_ = std::make_shared<DriversParameters>(std::move(learned));
  }

  [[nodiscard]] std::unique_ptr<Posterior> condition(const Observations& data,
                                                     const FitContext& context) const override {
    const Univariate& alone = learned_->alone;
    const auto rows =
        std::make_shared<DrivenRows>(alone, data, alone.matched_time(data), context.monitor);
    rows->regress([&](std::size_t round, std::size_t s) {
      context.monitor.poll();
      if (count_observed(rows->design.given(s)) == rows->design.time().size) return;
      for (const DrivenSeries& one : learned_->rounds[round][s])
        one.fill(rows->design, rows->output(s));
    });
    return std::make_unique<GridPosterior>(data.shape(), alone.frame.restore(data, rows->fill),
                                           alone.frame.restore_spreads(data, rows->variances),
                                           [learned = learned_, rows, data](std::uint64_t seed) {
                                             return learned->alone.frame.restore(
                                                 data, driven_draw(*learned, *rows, seed));
                                           });
  }

  [[nodiscard]] ModelState state() const override {
    ModelState state = GridModel::state();
    state.kind = "drivers";
    learned_->alone.save(state);
    for (const auto& round : learned_->rounds) {
      auto& parts = state.parts.emplace_back(ModelState{.kind = "round", .shape = {1}}).parts;
      for (const auto& each : round) {
        for (const DrivenSeries& regression : each) parts.push_back(regression.state());
      }
    }
    return state;
  }

 private:
  std::shared_ptr<const DriversParameters> learned_;
};

/// For each series, its trees: fewer where it has few of the gaps, and −1 where it needs no fill.
std::vector<int> trees_by_series(const Observations& data, std::size_t axis, double trees,
                                 bool for_new_data) {
  constexpr double kFewestTrees = 8;
  const AroundAxis around(data.shape(), axis);
  std::vector<double> gaps(around.outer * around.inner, 0);
  data.values().visit([&](auto grid) {
    for (std::size_t row = 0; row < around.outer * around.length; ++row) {
      double* counts = &gaps[row / around.length * around.inner];
      for (std::size_t j = 0; j < around.inner; ++j) {
        counts[j] += std::isnan(grid[row * around.inner + j]) ? 1 : 0;
      }
    }
  });
  const auto& variables = data.schema().variables;
  const std::size_t count = variables_of(data, axis);
  for (std::size_t s = 0; count > 1 && s < gaps.size(); ++s) {
    if (variables[s % count].driver) gaps[s] = -1;
  }
  const double most = std::max(std::ranges::max(gaps), 1.0);
  // A model of data without gaps can only be meant for other data.
  const bool all = for_new_data || data.count() == data.values().size();
  std::vector<int> each;
  for (const double own : gaps) {
    const double share =
        std::max(trees * std::sqrt(std::max(own, 0.0) / most), std::min(trees, kFewestTrees));
    each.push_back(own > 0 || (own == 0 && all) ? static_cast<int>(share) : -1);
  }
  return each;
}

std::unique_ptr<Model> fit_drivers(const Observations& given, const DriversOptions& options,
                                   const FitContext& context) {
  const Observations data = with_structure(given);
  const std::size_t axis = time_axis_of(data.axes());
  const auto trees = trees_by_series(data, axis, options.trees, context.for_new_data);
  require_copies(data, 8 + 100.0 / static_cast<double>(trees.size()), "drivers");
  const auto learned = std::make_shared<DriversParameters>(
      DriversParameters{Univariate(data, kSourceOptions, context.monitor)});
  const Univariate& alone = learned->alone;
  DrivenRows rows(alone, data, alone.own_time(data), context.monitor);
  for (auto& round : learned->rounds) round.resize(trees.size());
  rows.regress([&](std::size_t round, std::size_t s) {
    const bool mended =
        trees.size() > 1 &&
        (context.for_new_data || count_observed(rows.design.given(s)) < rows.design.time().size);
    if (round == 0 ? !mended : trees[s] < 0) return;
    for (auto& plan : DrivenSeries::plans_for(rows.design, s, variables_of(data, axis))) {
      context.monitor.poll();
      learned->rounds[round][s].emplace_back(rows.design, std::move(plan),
                                             round == 0 ? 0 : trees[s], Random(context.seed, s)(),
                                             rows.output(s));
    }
  });
  return std::make_unique<DriversModel>(data.shape(), alone.frame.restore(data, rows.fill),
                                        alone.frame.restore_spreads(data, rows.variances), learned);
}

std::vector<Offer> offer_drivers(const Profile& profile, Effort effort) {
  if (!profile.time) return {};
  // Without named variables, many series are the sensors of one, which lines serve nearly as well.
  const bool varied = profile.data.schema().axis || profile.sensors() <= 16;
  const double trees =
      varied && profile.cells < 2e6 ? at_effort(DriversOptions().trees, effort) : 0;
  const double sources = std::min<double>(profile.sensors() - 1, DriverDesign::kMostSources);
  const double linear = profile.steps() * (250 + 25 * sources) + 1e4 * (10 + 12 * sources) +
                        2 * kProcessWork * std::min(profile.steps(), 1500.0);
  const double forests = trees > 0 ? std::min(profile.steps(), 4000 + profile.steps() / 2) *
                                         (50 + 5 * sources) * (4 + trees)
                                   : 0;
  return {
      {.name = "drivers",
       .settings = {{"trees", whole(trees)}},
       .work = Univariate::work(profile, kSourceOptions) + profile.sensors() * (linear + forests),
       .tier = varied && !profile.picture ? Offer::Tier::first : Offer::Tier::third}};
}

}  // namespace

Method drivers_method() {
  return MethodBuilder<DriversOptions>(
             {.name = "drivers",
              .about =
                  "Regresses each series on the calendar and on the other variables and "
                  "stations, now and in the past, and smooths what is left. Suits long outages.",
              .source = "Ours: a ridge regression and extremely randomised trees under kalman.",
              .fills_new_rows = true,
              .restore =
                  [](const ModelState& state) { return std::make_unique<DriversModel>(state); },
              .offer = offer_drivers},
             fit_drivers)
      .setting("trees", &DriversOptions::trees,
               "Trees in each forest of the series with the most gaps; 0 keeps to the ridge.",
               {.least = 0, .most = 10000})
      .build();
}

}  // namespace tenfill
