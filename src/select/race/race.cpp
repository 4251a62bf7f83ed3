#include "select/race/race.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "select/metrics.hpp"
#include "select/race/selection.hpp"

namespace tenfill {
namespace {

constexpr int kStages = 3;

std::size_t how_many_fit(double allowance, double each, std::size_t most) {
  return static_cast<std::size_t>(
      std::clamp(allowance / std::max(each, 1.0), 0.0, static_cast<double>(most)));
}

}  // namespace

std::size_t Race::folds_for(std::size_t cells, std::size_t gaps) const {
  const Split& first = folds_[0].split;
  const std::size_t made = std::ranges::max(first.gaps) + 1;
  const std::size_t by_gaps = (gaps - 1) / made;
  // Scattered cells can all be held out once, and no more is learned from a second time.
  const std::size_t most =
      gap_maker().shaped() ? policy_.most_folds : std::min<std::size_t>(policy_.most_folds, 10);
  return std::min(most, 1 + std::max((cells - 1) / first.truth.size(), by_gaps));
}

double Race::share_of(const Entry& entry) const {
  const Offer& offer = entry.entrant.offer;
  return offer.resumes && policy_.brief_looks && !first_stands_ ? offer.first_look : 1;
}

double Race::first_work(const Entry& entry) const {
  const Offer& offer = entry.entrant.offer;
  return offer.work * share_of(entry);
}

std::vector<std::size_t> Race::running() const {
  std::vector<std::size_t> found;
  for (std::size_t e = 0; e < entries_.size(); ++e) {
    if (entries_[e].running()) found.push_back(e);
  }
  return found;
}

void Race::qualify(bool keep_all) {
  keep_all_ = keep_all;
  add_first_fold();
  std::vector<std::size_t> first;
  double work = 0;
  bool any = false;
  for (std::size_t e = 0; e < entries_.size(); ++e) {
    const Entry& entry = entries_[e];
    const double with = work + first_work(entry);
    const bool affordable = with <= policy_.first_tier * policy_.trial;
    const bool due = entry.entrant.offer.tier == Offer::Tier::first && (affordable || !any);
    // The entries are in the order of their tiers, and some data gets no early offer.
    if (!keep_all && !entry.plain() && !due && !first.empty()) continue;
    any |= !entry.plain();
    first.push_back(e);
    work = with;
  }
  const std::size_t wanted =
      is_done_by_one_fold() ? 1 : folds_for(policy_.choosing_cells, policy_.choosing_gaps);
  add_folds(std::max<std::size_t>(how_many_fit(policy_.trial / 2, work, wanted), 1) - 1);
  heat(first);
  if (!keep_all) heat(challengers(policy_.trial / static_cast<double>(folds_.size()), work));
  if (data_.storage() == Storage::list) look_longer_if_blank();
  if (running().empty()) {
    throw FitError(fmt::format("no method could fill this data; {}: {}", entries_[0].entrant.name(),
                               entries_[0].fault));
  }
  if (!keep_all) keep_the_useful();
}

void Race::look_longer_if_blank() {
  std::vector<std::size_t> brief = running();
  const auto finds = [&](std::size_t e) { return entries_[e].loss < Policy::kLikeTheMean; };
  if (std::ranges::any_of(brief, finds)) return;
  std::erase_if(brief, [&](std::size_t e) { return share_of(entries_[e]) == 1; });
  policy_.brief_looks = false;
  // They start anew, since only the first fold's fits keep what they would need to go on.
  for (const std::size_t e : brief) entries_[e].fits.assign(folds_.size(), nullptr);
  heat(brief);
}

// The other offers of the methods that lead are the likeliest to add something, so they have an
// allowance of their own. The rest share a smaller one, and the third tier has the least.
std::vector<std::size_t> Race::challengers(double allowance, double spent) const {
  std::vector<const Method*> leaders;
  if (const auto in = running(); !in.empty()) {
    const SubsetError error = subset_error(held_cells(), units_, policy_.caution);
    for (const std::size_t m : leading_fits(in.size(), error, policy_.leading_gain))
      leaders.push_back(entries_[in[m]].entrant.method);
  }
  std::vector<std::size_t> admitted;
  const auto admit = [&](double& left, const auto& is_due) {
    for (std::size_t e = 0; e < entries_.size(); ++e) {
      const Entry& entry = entries_[e];
      const bool waits =
          entry.standing == Standing::untried && std::ranges::count(admitted, e) == 0;
      if (!waits || !is_due(entry.entrant) || first_work(entry) > left) continue;
      admitted.push_back(e);
      left -= first_work(entry);
    }
  };
  double left = std::min(allowance, policy_.for_leaders * spent);
  for (const Method* method : leaders)
    admit(left, [&](const Entrant& entrant) { return entrant.method == method; });
  left = std::min(allowance - spent, policy_.for_second_tier * spent);
  admit(left, [](const Entrant& entrant) { return entrant.offer.tier < Offer::Tier::third; });
  left = std::min(left, policy_.for_third_tier * spent);
  admit(left, [](const Entrant&) { return true; });
  return admitted;
}

void Race::heat(const std::vector<std::size_t>& entrants) {
  for (int stage = 0; stage < kStages; ++stage) {
    std::optional<std::size_t> best;
    for (const std::size_t e : running()) {
      const Offer& offer = entries_[e].entrant.offer;
      // Later heats keep the starts of the first, so that no more of them need running.
      const bool early = offer.tier <= Offer::Tier::first || offer.stage > 0 || keep_all_;
      if (offer.good_start && early && offer.stage < stage &&
          entries_[e].loss < (best ? entries_[*best].loss : HUGE_VAL))
        best = e;
    }
    std::vector<Job> jobs;
    for (const std::size_t e : entrants) {
      Entry& entry = entries_[e];
      if (entry.entrant.offer.stage != stage) continue;
      entry.standing = Standing::running;
      entry.parent = best;
      for (std::size_t f = 0; f < folds_.size(); ++f) jobs.push_back({e, f, share_of(entry)});
    }
    // A tuned entrant's other fits need the settings that its first one finds.
    const auto later = std::stable_partition(jobs.begin(), jobs.end(), [&](const Job& job) {
      return job.fold == 0 || !entries_[job.entry].entrant.offer.tuned;
    });
    run({jobs.begin(), later});
    run({later, jobs.end()});
    for (const std::size_t e : entrants) {
      if (entries_[e].entrant.offer.stage == stage && entries_[e].running())
        score(entries_[e], folds_.size());
    }
  }
}

void Race::keep_the_useful() {
  const auto in = running();
  // The best of those that can condition serves new data and draws.
  const std::size_t portable = std::ranges::min(in, {}, [&](std::size_t e) {
    return std::pair(!entries_[e].entrant.method->fills_new_rows, entries_[e].loss);
  });
  std::vector<Applicant> applicants;
  for (const std::size_t e : in) {
    const Entry& entry = entries_[e];
    const double work = entry.entrant.whole_work;
    const bool cheap = work < policy_.spare_fit;
    const auto parent = std::ranges::find(in, entry.parent);
    applicants.push_back({work,
                          parent == in.end() ? std::nullopt : std::optional(parent - in.begin()),
                          entry.plain() || (e == portable && (context_.for_new_data || cheap))});
  }
  const auto stays =
      worth_their_work(applicants, subset_error(held_cells(), units_, policy_.caution), policy_);
  for (std::size_t m = 0; m < in.size(); ++m) {
    if (stays[m]) continue;
    entries_[in[m]].standing = Standing::dropped;
    entries_[in[m]].fits.assign(folds_.size(), nullptr);
  }
}

bool Race::is_done_by_one_fold() const {
  return first_stands_ && keep_all_ && data_.values().size() >= kLargeCells;
}

void Race::finish() {
  if (is_done_by_one_fold()) return;
  double work = 0;
  for (const std::size_t e : running()) work += first_work(entries_[e]);
  const std::size_t first = folds_.size();
  const std::size_t wanted = std::max(first, folds_for(policy_.enough_cells, policy_.enough_gaps));
  // A few long gaps tell the error poorly, which is worth going over the budget. A few dozen cells
  // may not even show that anything beats the mean, which is worth far more.
  const bool large = data_.values().size() >= kLargeCells;
  const Split& last = folds_.back().split;
  const bool scarce = first * last.truth.size() < policy_.scarce_cells;
  // Forecasts are judged on one gap a fold.
  const bool forecasts = context_.for_new_data && data_.axes()[0].time;
  const bool unsure = forecasts || std::ranges::max(last.gaps) < policy_.choosing_gaps;
  const double leeway = large    ? 1
                        : scarce ? policy_.scarce_leeway
                        : unsure ? policy_.unsure_leeway
                                 : 1;
  add_folds(how_many_fit(leeway * policy_.folds, work, wanted - first));
  if (folds_.size() == first) return;
  // Small folds run side by side. Large ones take turns, and leave only their predictions.
  const std::size_t batch = large ? 1 : folds_.size();
  for (std::size_t from = first; from < folds_.size(); from += batch) {
    const std::size_t end = std::min(from + batch, folds_.size());
    std::vector<Job> jobs;
    for (const std::size_t e : running()) {
      for (std::size_t f = from; f < end; ++f) jobs.push_back({e, f, share_of(entries_[e])});
    }
    run_stages(jobs);
    for (std::size_t f = from; f < end; ++f) release(f);
  }
  for (const std::size_t e : running()) score(entries_[e], folds_.size());
}

void Race::run_stages(const std::vector<Job>& jobs) {
  for (int stage = 0; stage < kStages; ++stage) {
    std::vector<Job> due = jobs;
    std::erase_if(due,
                  [&](const Job& job) { return entries_[job.entry].entrant.offer.stage != stage; });
    run(std::move(due));
  }
}

HeldCells Race::held_cells() const {
  HeldCells held;
  for (std::size_t f = 0; f < folds_.size(); ++f) {
    const Split& split = folds_[f].split;
    std::vector<Prediction> fits;
    Features plain;
    for (const std::size_t e : running()) {
      fits.push_back(entries_[e].predictions[f]);
      if (entries_[e].plain())
        plain.push_back(standard_values(fits.back().values, split.cells, units_));
    }
    held.add(split, {fits, folds_[f].clues, split.cells, units_}, plain);
  }
  return held;
}

void Race::score(Entry& entry, std::size_t folds) const {
  std::vector<double> values;
  std::vector<double> truth;
  std::vector<double> misses;
  for (std::size_t f = 0; f < folds; ++f) {
    const Split& split = folds_[f].split;
    for (std::size_t k = 0; k < split.truth.size(); ++k) {
      const std::size_t quantity = units_.quantity(split.cells, k);
      values.push_back(entry.predictions[f].values[k]);
      truth.push_back(split.truth[k]);
      misses.push_back(units_.standard(values.back(), quantity) -
                       units_.standard(truth.back(), quantity));
    }
  }
  entry.errors = errors_of(values, truth);
  entry.loss = moments(std::move(misses)).rms;
}

}  // namespace tenfill
