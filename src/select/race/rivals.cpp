// The race of one entrant against itself with other settings.
#include <algorithm>
#include <cmath>
#include <exception>

#include "methods/common/quiet_monitor.hpp"
#include "select/race/race.hpp"
#include "select/race/walk.hpp"

namespace tenfill {
namespace {

/// Whether the user has said how long the fit is to run.
bool fixes_length(const Settings& given) {
  const auto tolerance = given.find("tolerance");
  return given.contains("iterations") ||
         (tolerance != given.end() && to_text(tolerance->second) == "0");
}

}  // namespace

Race::Entry Race::rival(Entry entry, Settings settings, bool patient, Effort effort) {
  entry.entrant.offer.settings = std::move(settings);
  entry.fits[0] = nullptr;
  const Split& split = folds_[0].split;
  const Observations held =
      Observations::list(data_.axes(), split.cells, split.truth).with_schema(data_.schema());
  const Transform& transform = *scaled(0, entry.entrant.offer.warped).transform;
  QuietMonitor quiet(context_.monitor);
  Watch watch(split.cells, transform.forward(held).values().copy<double>(),
              entry.entrant.named ? context_.monitor : quiet, patient);
  fit(entry, 0, {.monitor = watch, .effort = effort});
  entry.curve = watch.curve(*entry.fits[0]->fitted());
  score(entry, 1);
  return entry;
}

void Race::race_rivals(Entry& entry, std::span<const SearchRange> ranges) {
  const Method& method = *entry.entrant.method;
  const Settings given = entry.entrant.offer.settings;
  // Whoever gives the iterations has said what the fit may cost.
  const bool counted = given.contains("iterations");
  const int rounds = counted || context_.effort == Effort::quick ? 1
                     : context_.effort == Effort::normal         ? 4
                                                                 : 8;
  // Rivals need only be ranked, so methods that follow the effort may take less care.
  const Effort effort = context_.effort == Effort::thorough ? Effort::normal : Effort::quick;
  std::vector<Candidate> rivals;
  std::vector<double> losses;
  std::size_t leader = 0;
  std::exception_ptr failure;
  walk_ranges(ranges, rounds, [&](Settings settings, double bar) {
    rivals.push_back({method.name + " " + describe_settings(settings)});
    settings.insert(given.begin(), given.end());
    try {
      Entry other = rival(entry, std::move(settings), !method.stops_early, effort);
      // It will be stopped where it was best.
      const LearningCurve& curve = other.curve;
      const double share =
          method.stops_early && !counted && curve.last > 0 ? curve.least / curve.last : 1;
      rivals.back().errors = {share * other.errors.rmse, other.errors.mae};
      if (losses.emplace_back(share * other.loss) < bar) {
        entry = std::move(other);
        leader = losses.size() - 1;
      }
    } catch (const FitError&) {
      if (!failure) failure = std::current_exception();
      losses.push_back(kNaN);
    }
    return losses.back();
  });
  if (!entry.fits[0]) std::rethrow_exception(failure);
  for (std::size_t k = 0; k < rivals.size(); ++k) {
    rivals[k].weight = k == leader ? 1 : 0;
    rivals[k].outcome = k == leader                               ? "chosen"
                        : std::isnan(losses[k])                   ? "diverged"
                        : losses[k] > losses[leader] * (1 + kTie) ? "larger error"
                                                                  : "no clear gain";
  }
  entry.rivals = std::move(rivals);
}

void Race::tune(Entry& entry) {
  const Method& method = *entry.entrant.method;
  Settings& settings = entry.entrant.offer.settings;
  const bool may_stop = method.stops_early && !fixes_length(settings);
  // In a cluster, the scaled data of a named method is only this process's share.
  const Observations& train =
      entry.entrant.named ? folds_[0].split.train : scaled(0, entry.entrant.offer.warped).data;
  auto ranges = method.search ? method.search(train, settings) : std::vector<SearchRange>();
  std::erase_if(ranges, [&](const SearchRange& range) { return settings.contains(range.key); });
  if (std::ranges::any_of(ranges, [](const auto& range) { return range.values.size() > 1; }))
    race_rivals(entry, ranges);
  for (const SearchRange& range : ranges) settings.emplace(range.key, range.values[range.first]);
  if (!entry.fits[0] || (entry.curve.cut_short && !may_stop))
    entry = rival(entry, settings, !may_stop, context_.effort);

  // Later fits stop where this one was best, and it is taken back there if it has since got worse.
  constexpr double kPastThePeak = 1.0005;
  constexpr double kWorse = 1.002;
  const LearningCurve curve = entry.curve;
  const bool peaked = curve.cut_short || curve.last > kPastThePeak * curve.least;
  if (!may_stop || !peaked || curve.best_iteration == 0) return;
  settings["iterations"] = std::int64_t{curve.best_iteration};
  settings.emplace("tolerance", 0.0);
  if (curve.last <= kWorse * curve.least) return;
  entry = rival(entry, settings, true, context_.effort);
  entry.curve = curve;
}

}  // namespace tenfill
