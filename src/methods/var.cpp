#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/mask.hpp"
#include "core/random.hpp"
#include "methods/common/builder.hpp"
#include "methods/common/offer.hpp"
#include "methods/gaussian/autoregression.hpp"
#include "methods/gaussian/sensor_series.hpp"
#include "methods/gaussian/stochastic_em.hpp"
#include "problem/structure.hpp"

namespace tenfill {
namespace {

struct VarOptions {
  std::optional<std::vector<double>> lags;
  double ridge = 0.2;
  double tails = 0.3;
  int iterations = 10;
  int steps = 25;
};

constexpr std::size_t kMostRegressors = 4096;

/// The most telling lags first, for as long as the series is long enough to learn them.
std::vector<double> default_lags(const Axis& time, std::size_t sensors) {
  std::vector<std::size_t> wanted{1, 2};
  for (const std::size_t period : time.periods) wanted.insert(wanted.end(), {period, period + 1});
  wanted.push_back(3);
  if (!time.periods.empty()) {
    const std::size_t period = time.periods.front();
    wanted.insert(wanted.end(), {period - 1, 2 * period, 2 * period + 1});
  }
  wanted.insert(wanted.end(), {5, 8, 4, 12, 6});
  const std::size_t most =
      std::max<std::size_t>(2, std::min<std::size_t>(time.size / 8, 200) / sensors);
  std::vector<double> lags{1};
  for (const std::size_t lag : wanted) {
    const auto number = static_cast<double>(lag);
    const bool is_new = std::ranges::count(lags, number) == 0;
    if (lags.size() < most && is_new && lag > 0 && 3 * lag < time.size) lags.push_back(number);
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
    throw InputError(fmt::format("var takes up to {} sensors times lags, and this is {} times {}",
                                 kMostRegressors, sensors, lags.size()));
  }
  return lags;
}

class VarGaussian : public GaussianModel {
 public:
  VarGaussian(const SensorSeries& series, std::vector<std::size_t> lags, const VarOptions& options,
              std::uint64_t seed)
      : process_(series.sensors(), series.steps(), std::move(lags)),
        gaps_(series.gaps),
        inverse_diagonal_(gaps_.size()),
        options_(options),
        seed_(seed) {}

  void learn(const Field& grid, int /*sweep*/) override {
    process_.learn(grid, options_.ridge, options_.tails);
    process_.diagonal(inverse_diagonal_);
    for_each_cell(grid.size(), [d = inverse_diagonal_.data(), gap = gaps_.data()](std::size_t k) {
      d[k] = gap[k] / d[k];
    });
  }
  void apply_precision(const Field& in, Field& out) override { process_.apply_precision(in, out); }
  void apply_preconditioner(const Field& in, Field& out) override {
    for_each_cell(in.size(), [to = out.data(), from = in.data(), d = inverse_diagonal_.data()](
                                 std::size_t k) { to[k] = d[k] * from[k]; });
  }
  void draw_force(int sweep, Field& out) override {
    Field white(out.size());
    Random(seed_, sweep).signs(white);
    process_.colour(white, out);
  }

 private:
  Autoregression process_;
  const Field& gaps_;
  Field inverse_diagonal_;
  const VarOptions& options_;
  std::uint64_t seed_;
};

std::unique_ptr<Model> fit_var(const Observations& given, const VarOptions& options,
                               const FitContext& context) {
  require_copies(given, 18, "var");
  const Observations data = with_structure(given);
  const std::size_t axis = time_axis_of(data.axes());
  const Axis& time = data.axes()[axis];
  const std::size_t sensors = data.values().size() / time.size;
  const std::vector<double> chosen = options.lags.value_or(default_lags(time, sensors));
  auto lags = checked_lags(chosen, time.size, sensors);

  const SensorSeries series(data, axis, start_or_fill("smooth", data, context), lags.back());
  VarGaussian gaussian(series, std::move(lags), options, context.seed);
  auto model = fit_by_sweeps(
      gaussian, series.values, {options.iterations, options.steps}, data.shape(),
      [&](const Field& filled) { return series.restore(filled); }, context.monitor);
  model->summary.settings["lags"] = chosen;
  return model;
}

std::vector<Offer> offer_var(const Profile& profile, Effort effort) {
  const double sensors = profile.sensors();
  if (!profile.time || sensors > 700 || profile.steps() < std::max(3 * sensors, 20.0)) return {};
  const double sweeps = at_effort(8, effort);
  const double steps = sensors <= 16 ? 60 : 25;
  const double width = std::clamp(13 * sensors, 40.0, std::max(200.0, 2 * sensors));
  Offer offer{.name = "var",
              .settings = {{"iterations", whole(sweeps)}, {"steps", whole(steps)}},
              .work = sweeps * profile.cells * steps * (6 + 0.04 * width),
              .tier = Offer::Tier::first,
              .stage = 1,
              .warped = profile.skewed && !profile.whole_curves};
  std::vector<Offer> offers{offer};
  offer.tier = Offer::Tier::third;
  if (std::exchange(offer.warped, false)) offers.push_back(offer);
  return offers;
}

}  // namespace

Method var_method() {
  return MethodBuilder<VarOptions>(
             {.name = "var",
              .about = "A vector autoregression for time x sensors. It also fills steps that are "
                       "empty at every sensor.",
              .source = "The standard model, fitted by stochastic EM. The ridge towards each "
                        "sensor's own autoregression and the weights of wild steps are ours.",
              .offer = offer_var},
             fit_var)
      .setting("lags", &VarOptions::lags,
               "The earlier steps that predict a step. Unset: the first few, and the periods.",
               {.least = 1})
      .setting("ridge", &VarOptions::ridge,
               "Shrinks the effects of other sensors' pasts, in steps for each coefficient.",
               kNonNegative)
      .setting("tails", &VarOptions::tails,
               "The smaller, the less wild spells count; 0 weighs all steps alike.", kNonNegative)
      .setting("iterations", &VarOptions::iterations, "Sweeps; the later half is averaged.",
               {.least = 1})
      .setting("steps", &VarOptions::steps, "Conjugate-gradient steps in a solve.", {.least = 1})
      .build();
}

}  // namespace tenfill
