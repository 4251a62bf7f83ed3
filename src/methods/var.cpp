#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "methods/common/builder.hpp"
#include "methods/common/offer.hpp"
#include "methods/common/quiet_monitor.hpp"
#include "methods/gaussian/var_model.hpp"
#include "methods/gaussian/working_grid.hpp"
#include "methods/series/cycles.hpp"
#include "problem/structure.hpp"

namespace tenfill {
namespace {

struct VarOptions : VarLearning {
  std::optional<std::vector<double>> lags;
  int iterations = 8;
  int steps = 12;
};

constexpr std::size_t kMostRegressors = 4096;

/// All sensors make one block while they are few, and there are steps enough to learn it.
std::size_t block_size(std::size_t sensors, std::size_t steps) {
  constexpr std::size_t kMostInOne = 16;
  constexpr std::size_t kBlock = 12;
  if (sensors <= kMostInOne && 3 * sensors <= steps) return sensors;
  return std::min(sensors, std::clamp<std::size_t>(steps / 16, 2, kBlock));
}

/// The most telling lags first, for as long as the series is long enough to learn them.
std::vector<double> default_lags(std::size_t steps, std::span<const double> cycles,
                                 std::size_t sensors) {
  // A year of days is too long ago to say more than the mean cycle does.
  std::vector<std::size_t> periods;
  for (const double cycle : cycles) {
    if (periods.empty() || cycle < 32 * cycles[0]) periods.push_back(std::lround(cycle));
  }
  std::vector<std::size_t> wanted{1, 2};
  for (const std::size_t period : periods) wanted.insert(wanted.end(), {period, period + 1});
  wanted.push_back(3);
  if (!periods.empty()) {
    const std::size_t period = periods.front();
    wanted.insert(wanted.end(), {period - 1, 2 * period, 2 * period + 1});
  }
  wanted.insert(wanted.end(), {5, 8, 4, 12, 6});
  const std::size_t most =
      std::max<std::size_t>(2, std::min<std::size_t>(steps / 8, 120) / sensors);
  std::vector<double> lags{1};
  for (const std::size_t lag : wanted) {
    const auto number = static_cast<double>(lag);
    const bool is_new = std::ranges::count(lags, number) == 0;
    if (lags.size() < most && is_new && lag > 0 && 3 * lag < steps) lags.push_back(number);
  }
  std::ranges::sort(lags);
  return lags;
}

std::vector<std::size_t> checked_lags(std::vector<double> given, std::size_t steps,
                                      std::size_t sensors) {
  std::ranges::sort(given);
  std::vector<std::size_t> lags;
  for (const double lag : given) {
    if (lag != std::floor(lag) || lag > static_cast<double>(steps)) {
      throw InputError(
          fmt::format("a lag of var must be a whole number up to {}, not {}", steps, lag));
    }
    if (lags.empty() || static_cast<double>(lags.back()) != lag)
      lags.push_back(static_cast<std::size_t>(lag));
  }
  if (lags.size() * sensors > kMostRegressors) {
    throw InputError(
        fmt::format("var takes up to {} lags times the sensors of a block, and this is {} times {}",
                    kMostRegressors, lags.size(), sensors));
  }
  return lags;
}

/// Some long runs of each row, end to end.
Field excerpt_of(const Field& rows, std::size_t steps, std::size_t wanted) {
  constexpr std::size_t kRuns = 4;
  const std::size_t run = wanted / kRuns;
  Field excerpt;
  for (std::size_t k = 0; k < kRuns * rows.size() / steps; ++k) {
    const float* first = &rows[k / kRuns * steps + k % kRuns * (steps - run) / (kRuns - 1)];
    excerpt.insert(excerpt.end(), first, first + run);
  }
  return excerpt;
}

/// The steps that are enough to learn from, or all of them unless that saves much.
std::size_t steps_to_learn(std::size_t sensors, std::size_t steps, std::size_t longest_lag) {
  const std::size_t enough = std::max({std::size_t{8000}, 400000 / sensors, 16 * longest_lag});
  return 2 * enough < steps ? enough : steps;
}

/// Sweeps that only learn, and make no fill.
Autoregression learned_from(Autoregression process, const Field& given, const Field& start,
                            VarLearning learning, Sweeps sweeps, const FitContext& context) {
  VarField field(context.device, std::move(process), given, start, learning);
  sweeps.averaged = sweeps.end;
  QuietMonitor quiet(context.monitor);
  Chain chain(field.grid());
  run_sweeps(field, field.grid(), sweeps, chain, {}, {}, quiet);
  return field.process();
}

std::unique_ptr<Model> fit_var(const Observations& observations, const VarOptions& options,
                               const FitContext& context) {
  require_copies(observations, 14, "var");
  const Observations data = with_structure(observations);
  const auto* resumed = resumed_model<VarModel>(context, data.shape());
  const SeriesFrame frame(data);
  const Axis time = frame.time_of(data);
  Field given = frame.rows(data);
  const auto cycles = exact_cycles(data.axes()[frame.axis()], given);
  const std::size_t block = block_size(frame.series(), time.size);
  const std::vector<double> chosen = options.lags.value_or(default_lags(time.size, cycles, block));
  auto lags = checked_lags(chosen, time.size, block);

  const auto rows_from = [&](const Values& fill) {
    Field rows = fill.empty() ? interpolated(given, time.size) : frame.rows(data.shape(), fill);
    for_each_cell(rows.size(), [to = rows.data(), known = given.data()](std::size_t at) {
      to[at] = std::isnan(known[at]) ? to[at] : known[at];
    });
    return rows;
  };
  Field start = rows_from(resumed != nullptr ? resumed->grid() : context.start);
  Field drawn = resumed != nullptr ? rows_from(resumed->last_draw) : Field();
  MeanCycles means(time, cycles, given, start);
  for (Field* rows : {&given, &start, &drawn}) {
    if (!rows->empty()) means.remove(time, *rows);
  }
  if (resumed == nullptr && context.start.empty()) start = interpolated(given, time.size);

  Sweeps sweeps = planned_sweeps(options.iterations, options.steps, resumed, context);
  sweeps.draw_tolerance = 0.06;
  sweeps.mean_tolerance = 0.02;
  const std::size_t learned_steps = steps_to_learn(frame.series(), time.size, lags.back());
  const bool same_lags = resumed != nullptr && resumed->learned().process.lags == lags;
  Autoregression process =
      same_lags ? resumed->learned().process
                : Autoregression(std::move(lags), sensor_blocks(start, frame.series(), block));
  const bool by_excerpt = learned_steps < time.size;
  if (by_excerpt) {
    sweeps.end = std::max(sweeps.end - 5, std::min(sweeps.end, sweeps.first + 2));
    process = learned_from(std::move(process), excerpt_of(given, time.size, learned_steps),
                           excerpt_of(drawn.empty() ? start : drawn, time.size, learned_steps),
                           options, sweeps, context);
    // An excerpt lacks some seasons and spells, so the last sweeps are over all the steps: one
    // makes a draw, and the rest learn.
    sweeps.first = sweeps.end - 1;
    sweeps.averaged = sweeps.first + 2;
    sweeps.end = sweeps.averaged + 3;
  }

  VarField field(context.device, std::move(process), std::exchange(given, {}),
                 std::exchange(start, {}), options);
  field.freeze_until(by_excerpt ? sweeps.first + 1 : 0);
  field.recentre_until(sweeps.first_mean(), [&](float* rows, std::size_t stride) {
    means.recentre(time, rows, stride);
  });
  GapGrid& grid = field.grid();
  Chain chain(grid);
  if (!drawn.empty()) chain.draw = grid.gather(field.padded(std::exchange(drawn, {})));
  const auto restore = [&](const Field& padded) {
    Field rows = field.unpadded(padded);
    means.restore(time, rows);
    return frame.restore(data, rows);
  };
  Summary summary = run_sweeps(field, grid, sweeps, chain, data.shape(), restore, context.monitor);
  auto model =
      std::make_unique<VarModel>(data.shape(), grid.with(chain.average).read(restore),
                                 VarParameters{frame, means, field.process(), options.tails});
  model->keep(std::move(summary), sweeps, [&] { return grid.with(chain.draw).read(restore); });
  model->summary.settings["lags"] = chosen;
  return model;
}

std::vector<Offer> offer_var(const Profile& profile, Effort effort) {
  if (!profile.time || profile.steps() < 20) return {};
  const auto sensors = static_cast<std::size_t>(profile.sensors());
  const auto steps = static_cast<std::size_t>(profile.steps());
  // EM converges at the rate at which the gaps hide information.
  const double gaps = 1 - profile.observed / profile.cells;
  const double sweeps =
      std::max(at_effort(std::min(4 + 30 * gaps, 7 + 10 * gaps * gaps), effort), 2.0);
  const auto block = static_cast<double>(block_size(sensors, steps));
  const double width = std::min(15 * block, 130.0) + (block < profile.sensors() ? 4 * block : 0);
  const double solve = 7 * (0.5 + 0.02 * width + 4 * gaps);
  const double learned = profile.sensors() * static_cast<double>(steps_to_learn(sensors, steps, 1));
  const double sweep = learned * (1.4 * solve + 10 + 0.015 * width * width / block) +
                       profile.sensors() / block * 0.1 * width * width * width;
  Offer offer{.name = "var",
              .settings = {{"iterations", whole(sweeps)}},
              .work = (learned < profile.cells ? std::max(sweeps - 5, 2.0) : sweeps) * sweep +
                      profile.cells * (30 + (learned < profile.cells ? 8 * solve : 0)),
              .tier = steps < sensors || profile.picture ? Offer::Tier::third : Offer::Tier::first,
              .warped = profile.skewed && !profile.whole_curves,
              .resumes = true,
              // The first sweeps only undo the straight lines that it starts from.
              .first_look = std::min(6 / sweeps, 1.0)};
  std::vector<Offer> offers{offer};
  offer.tier = Offer::Tier::third;
  if (effort == Effort::thorough) {
    offers.push_back(offer);
    offers.back().name = "var-short";
    offers.back().settings["lags"] = std::vector{1.0, 2.0, 3.0};
    offers.back().work /= 2;
  }
  if (std::exchange(offer.warped, false)) offers.push_back(offer);
  return offers;
}

}  // namespace

Method var_method() {
  return MethodBuilder<VarOptions>(
             {.name = "var",
              .about = "A vector autoregression for time x sensors. It also fills steps that are "
                       "empty at every sensor.",
              .source =
                  "The standard model, fitted by stochastic EM. The blocks of sensors, the ridge "
                  "towards each sensor's own autoregression and the weights of wild steps are "
                  "ours.",
              .fills_new_rows = true,
              .restore = [](const ModelState& state) { return std::make_unique<VarModel>(state); },
              .offer = offer_var,
              .uses_device = true},
             fit_var)
      .setting("lags", &VarOptions::lags,
               "The earlier steps that predict a step. Unset: the first few, and the periods.",
               {.least = 1})
      .setting("ridge", &VarOptions::ridge,
               "Shrinks the effects of other sensors' pasts, in steps for each coefficient. Unset: "
               "by the evidence, for each lag.",
               kNonNegative)
      .setting("tails", &VarOptions::tails,
               "The smaller, the less wild spells count; 0 weighs all steps alike.", kNonNegative)
      .setting("iterations", &VarOptions::iterations, "Sweeps; the later half is averaged.",
               {.least = 1})
      .setting("steps", &VarOptions::steps,
               "The most conjugate-gradient steps for a draw; a mean may take five times as many.",
               {.least = 1})
      .build();
}

}  // namespace tenfill
