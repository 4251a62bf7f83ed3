#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/mask.hpp"
#include "core/memory.hpp"
#include "core/moments.hpp"
#include "methods/common/builder.hpp"
#include "methods/common/grid_model.hpp"
#include "methods/common/offer.hpp"
#include "problem/structure.hpp"

namespace tenfill {
namespace {

struct CycleOptions {
  std::optional<int> period;
  double memory = 0.97;
};

/// A mean in which older values fade. A run of equal values gives exactly that value.
struct FadingMean {
  double mean = 0;
  double weight = 0;

  void add(double value, double share = 1) {
    if (std::isnan(value) || share == 0) return;
    weight += share;
    mean += (value - mean) * (share / weight);
  }
  void fade(double memory) { weight = weight > 0 ? std::max(weight * memory, 1e-200) : 0; }
};

std::unique_ptr<Model> fit_cycle(const Observations& given, const CycleOptions& options,
                                 const FitContext& /*context*/) {
  const Observations data = with_structure(given);
  const std::size_t axis = time_axis_of(data.axes());
  const auto& periods = data.axes()[axis].periods;
  const AroundAxis around(data.shape(), axis);
  const std::size_t period = std::min<std::size_t>(
      options.period.value_or(periods.empty() ? 1 : periods[0]), around.length);
  const double overall = moments(data.values()).mean;
  auto model = data.values().visit([&]<class T>(std::span<const T> values) {
    Buffer<T> grid(values.begin(), values.end());
    for_each_series(around, [&](std::size_t first) {
      const auto at = [&](std::size_t t) { return first + t * around.inner; };
      FadingMean whole{overall, 1e-200};
      std::vector<FadingMean> phases(period);
      std::vector<FadingMean> before;
      for (std::size_t t = 0, phase = 0; t < around.length;
           ++t, phase = phase + 1 == period ? 0 : phase + 1) {
        phases[phase].fade(options.memory);
        phases[phase].add(values[at(t)]);
        whole.add(values[at(t)]);
        if (std::isnan(values[at(t)])) before.push_back(phases[phase]);
      }
      phases.assign(period, {});
      for (std::size_t t = around.length, phase = 0; t-- > 0;
           phase = phase + 1 == period ? 0 : phase + 1) {
        phases[phase].fade(options.memory);
        phases[phase].add(values[at(t)]);
        if (!std::isnan(values[at(t)])) continue;
        FadingMean both = before.back();
        before.pop_back();
        both.add(phases[phase].mean, phases[phase].weight);
        grid[at(t)] = static_cast<T>(both.weight > 0 ? both.mean : whole.mean);
      }
    });
    return std::make_unique<GridModel>(data.shape(), std::move(grid));
  });
  model->summary.settings["period"] = static_cast<std::int64_t>(period);
  return model;
}

std::vector<Offer> offer_cycle(const Profile& profile, Effort /*effort*/) {
  std::vector<Offer> offers;
  if (!profile.time || !profile.data.axes()[*profile.time].coordinates.empty()) return offers;
  for (const double cycle : cycles_of(profile.data.axes()[*profile.time])) {
    Offer offer{.name = fmt::format("cycle-{:.0f}", cycle),
                .settings = {{"period", whole(std::round(cycle))}},
                .work = 20 * profile.cells,
                .tier = Offer::Tier::plain};
    offers.push_back(offer);
    offer.name += "-near";
    offer.settings["memory"] = 0.3;
    if (offers.size() == 1) offers.push_back(offer);
  }
  return offers;
}

}  // namespace

Method cycle_method() {
  return MethodBuilder<CycleOptions>(
             {.name = "cycle",
              .about = "The same hour of other days, or the same day of other years, with the "
                       "nearer ones counting for more.",
              .offer = offer_cycle},
             fit_cycle)
      .setting("period", &CycleOptions::period,
               "The steps in a cycle. Unset: the shortest that time has.", {.least = 1})
      .setting("memory", &CycleOptions::memory,
               "What a cycle counts for, against the one nearer by.",
               {.least = 0, .most = 1, .least_excluded = true})
      .build();
}

}  // namespace tenfill
