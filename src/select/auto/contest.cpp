#include "select/auto/contest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

#include "core/moments.hpp"
#include "core/parallel.hpp"
#include "methods/common/quiet_monitor.hpp"
#include "select/metrics.hpp"

namespace tenfill {
namespace {

constexpr int kStages = 3;
/// The share of the budget that the first round may take.
constexpr double kFirstRoundShare = 0.45;
/// Enough cells, and enough made-up gaps, to choose among fits.
constexpr std::size_t kChoosingCells = 4000;
constexpr std::size_t kChoosingGaps = 150;
/// Enough to blend them and to know their error.
constexpr std::size_t kEnoughCells = 60000;
constexpr std::size_t kEnoughGaps = 1500;
constexpr std::size_t kMostSplits = 9;

std::size_t gaps_made(const std::vector<Split>& splits) {
  return std::ranges::max(splits.back().gaps) + 1;
}

/// How many splits like the first hold this many cells and gaps.
std::size_t splits_for(const Split& first, std::size_t cells, std::size_t gaps) {
  return std::min(kMostSplits * (first.train.count() < kScarce ? 2 : 1),
                  1 + std::max((cells - 1) / first.truth.size(),
                               (gaps - 1) / (std::ranges::max(first.gaps) + 1)));
}

std::size_t how_many_fit(double allowance, double each, std::size_t most) {
  return static_cast<std::size_t>(
      std::clamp(allowance / std::max(each, 1e-9), 0.0, static_cast<double>(most)));
}

}  // namespace

Contest::Contest(const Observations& data, const Observations& sample, const Units& units,
                 std::vector<Recipe> menu, double budget, bool keep_all, bool with_clues,
                 const FitContext& context)
    : data_(data),
      units_(units),
      context_(context),
      budget_(budget),
      keep_all_(keep_all),
      with_clues_(with_clues),
      split_size_(held_out_count(sample.count())),
      hold_outs_(sample, context.unwanted, context.seed) {
  for (Recipe& recipe : menu) entries_.push_back({std::move(recipe)});
  first_round();
  if (!keep_all) keep_the_useful();
  second_round();
  starts_.clear();
  if (std::ranges::none_of(entries_, [](const Entry& entry) { return entry.out.empty(); })) {
    throw FitError(fmt::format("no method could fill this data; {} {}", entries_[0].recipe.name,
                               entries_[0].out));
  }
}

void Contest::add_splits(std::size_t count) {
  for (std::size_t k = 0; k < count; ++k) splits_.push_back(hold_outs_.next(split_size_));
  clues_.resize(splits_.size());
  run_tasks(count, [&](std::size_t k) {
    const Split& split = splits_[splits_.size() - 1 - k];
    clues_[splits_.size() - 1 - k] = with_clues_
                                         ? Surroundings(split.train, units_).clues(split.cells)
                                         : IndexStatistics().clues(split.cells);
  });
  for (Entry& entry : entries_) entry.opinions.resize(splits_.size());
}

double Contest::cost_of_those_in() const {
  double cost = 0;
  for (const Entry& entry : entries_) cost += entry.out.empty() ? entry.recipe.cost : 0;
  return cost;
}

void Contest::first_round() {
  add_splits(1);
  const std::size_t wanted = splits_for(splits_[0], kChoosingCells, kChoosingGaps);
  add_splits(std::max<std::size_t>(
                 how_many_fit(kFirstRoundShare * budget_, cost_of_those_in(), wanted), 1) -
             1);

  std::size_t cells = 0;
  for (const Split& split : splits_) cells += split.truth.size();
  const std::size_t gaps = gaps_made(splits_);
  choosing_gaps_ = std::min(gaps, std::max(kChoosingGaps, 2 * kChoosingCells * gaps / cells));

  double allowance = kFirstRoundShare * budget_ / static_cast<double>(splits_.size());
  for (int stage = 0; stage < kStages; ++stage) {
    admit(stage, allowance);
    std::vector<Job> jobs;
    for (std::size_t e = 0; e < entries_.size(); ++e) {
      if (entries_[e].recipe.stage != stage || !entries_[e].out.empty()) continue;
      for (std::size_t s = 0; s < splits_.size(); ++s) jobs.push_back({e, s});
    }
    // A tuned recipe's other fits need the settings that its first one finds.
    const auto later = std::stable_partition(jobs.begin(), jobs.end(), [&](const Job& job) {
      return job.split == 0 || !entries_[job.entry].recipe.tuned;
    });
    run({jobs.begin(), later});
    run({later, jobs.end()});
    for (Entry& entry : entries_) {
      if (entry.recipe.stage == stage && entry.out.empty()) score(entry);
    }
  }
}

// Recipes take the allowance in the menu's order. Those of later stages reserve theirs.
void Contest::admit(int stage, double& allowance) {
  std::optional<std::size_t> best;
  for (std::size_t e = 0; e < entries_.size(); ++e) {
    const Entry& entry = entries_[e];
    if (entry.out.empty() && entry.recipe.good_start &&
        entry.loss < (best ? entries_[*best].loss : HUGE_VAL))
      best = e;
  }
  double left = allowance;
  bool any = best.has_value();
  for (Entry& entry : entries_) {
    const Recipe& recipe = entry.recipe;
    if (recipe.stage < stage || !entry.out.empty()) continue;
    if (recipe.cost <= left || keep_all_ || (!any && recipe.stage == 0)) {
      left -= recipe.cost;
      any |= recipe.stage == 0;
      if (recipe.stage == stage) allowance -= recipe.cost;
      if (recipe.stage == stage) entry.parent = best;
    } else if (recipe.stage == stage) {
      entry.out = "not tried at this effort";
    }
  }
}

HeldCells Contest::held_cells() const {
  HeldCells held;
  for (std::size_t s = 0; s < splits_.size(); ++s) {
    std::vector<Opinion> opinions;
    for (const Entry& entry : entries_) {
      if (entry.out.empty()) opinions.push_back(entry.opinions[s]);
    }
    held.add(splits_[s], gather_evidence(opinions, clues_[s], splits_[s].cells, units_));
  }
  return held;
}

void Contest::score(Entry& entry) const {
  std::vector<double> values;
  std::vector<double> truth;
  std::vector<double> misses;
  for (std::size_t s = 0; s < splits_.size(); ++s) {
    const Split& split = splits_[s];
    for (std::size_t k = 0; k < split.gaps.size(); ++k) {
      if (split.gaps[k] >= choosing_gaps_) continue;
      const std::size_t quantity = units_.quantity(split.cells, k);
      values.push_back(entry.opinions[s].values[k]);
      truth.push_back(split.truth[k]);
      misses.push_back(units_.standard(values.back(), quantity) -
                       units_.standard(truth.back(), quantity));
    }
  }
  entry.errors = errors_of(values, truth);
  entry.loss = moments(std::move(misses)).rms;
}

void Contest::keep_the_useful() {
  constexpr double kClearGain = 0.02;
  constexpr double kLeastGain = 0.002;
  std::vector<std::size_t> in;
  for (std::size_t e = 0; e < entries_.size(); ++e) {
    if (entries_[e].out.empty()) in.push_back(e);
  }
  if (in.empty()) return;
  const auto order = rank_fits(held_cells(), units_, choosing_gaps_);
  const double least = entries_[in[order[0].member]].loss;

  // Where the splits so far have too few gaps to tell the error by, more of them come before more
  // members. A near miss may yet help in some kind of gap, and stays if it is cheap.
  const std::size_t needed = splits_for(splits_[0], kChoosingCells, 4 * kChoosingGaps);
  const std::size_t passes =
      1 + std::min<std::size_t>(needed - std::min(needed, splits_.size()), 3);
  const double left = (budget_ - spent_) / static_cast<double>(passes);
  std::vector<bool> stays(entries_.size(), false);
  double cost = 0;
  for (const auto [m, gain] : order) {
    double more = 0;
    for (std::optional e = in[m]; e && !stays[*e]; e = entries_[*e].parent)
      more += entries_[*e].recipe.cost;
    const double allowed = gain >= kClearGain   ? std::max(left, (budget_ - spent_) / 2)
                           : gain >= kLeastGain ? left
                                                : 0;
    const bool near = entries_[in[m]].loss < 1.3 * least && (cost + more) * 3 <= left;
    if (m != order[0].member && cost + more > allowed && !near) continue;
    cost += more;
    for (std::optional e = in[m]; e; e = entries_[*e].parent) stays[*e] = true;
  }
  for (const std::size_t e : in) {
    if (!stays[e]) entries_[e].out = "added too little to the blend";
  }
}

void Contest::second_round() {
  const std::size_t first = splits_.size();
  const std::size_t wanted = std::max(first, splits_for(splits_[0], kEnoughCells, kEnoughGaps));
  const double cost = cost_of_those_in();
  // A few small splits with long gaps tell the error poorly, which is worth going over the budget.
  const bool unsure = split_size_ < kChoosingCells && gaps_made(splits_) < kChoosingGaps;
  const double allowance = budget_ * (unsure ? 1.7 : 1) - spent_ - cost;
  if (!keep_all_) add_splits(how_many_fit(allowance, cost, wanted - first));
  budget_ = spent_ + cost * static_cast<double>(splits_.size() - first + 1);
  starts_.clear();
  for (int stage = 0; stage < kStages; ++stage) {
    std::vector<Job> jobs;
    for (std::size_t e = 0; e < entries_.size(); ++e) {
      if (entries_[e].recipe.stage != stage || !entries_[e].out.empty()) continue;
      for (std::size_t s = first; s < splits_.size(); ++s) jobs.push_back({e, s});
      jobs.push_back({e, kAllCells});
    }
    run(std::move(jobs));
  }
}

void Contest::run_one(const Job& job, std::shared_ptr<const Model>& model) {
  Entry& entry = entries_[job.entry];
  QuietMonitor quiet(context_.monitor);
  FitContext context{.monitor = quiet, .seed = context_.seed, .effort = context_.effort};
  const auto start = entry.parent ? starts_.find({*entry.parent, job.split}) : starts_.end();
  if (start != starts_.end() && start->second) context.start = start->second->grid();
  if (job.split == kAllCells) {
    model = entry.model = cook(entry.recipe, data_, context);
    return;
  }
  const Split& split = splits_[job.split];
  model = job.split == 0 ? cook_watched(entry.recipe, split, context)
                         : cook(entry.recipe, split.train, context);
  if (job.split == 0) entry.history = model->summary.history;
  entry.opinions[job.split] = opinion_of(*model, split.cells);
  if (!std::isfinite(errors_of(entry.opinions[job.split].values, split.truth).rmse)) {
    throw FitError("it diverged");
  }
}

void Contest::run(std::vector<Job> jobs) {
  const auto cost = [&](const Job& job) { return entries_[job.entry].recipe.cost; };
  std::ranges::stable_sort(jobs, std::greater(), cost);
  std::vector<std::shared_ptr<const Model>> models(jobs.size());
  std::vector<std::string> faults(jobs.size());
  std::mutex telling;
  double done = spent_;
  const auto attempt = [&](std::size_t j) {
    try {
      run_one(jobs[j], models[j]);
    } catch (const std::bad_alloc&) {
      faults[j] = "it ran out of memory";
    } catch (const InputError& fault) {
      faults[j] = fault.what();
    } catch (const FitError& fault) {
      faults[j] = fault.what();
    }
    const std::lock_guard lock(telling);
    done += cost(jobs[j]);
    context_.monitor.progress(entries_[jobs[j].entry].recipe.name, std::min(done / budget_, 1.0));
  };
  // A job too long to be balanced by the others gets all the threads, and the rest one each.
  double rest = 0;
  for (const Job& job : jobs) rest += cost(job);
  spent_ += rest;
  const bool large = data_.values().size() > 4'000'000;
  std::size_t alone = 0;
  for (; alone < jobs.size() && (large || cost(jobs[alone]) * usable_threads() > 1.25 * rest);
       ++alone) {
    attempt(alone);
    rest -= cost(jobs[alone]);
  }
  run_tasks(jobs.size() - alone, [&](std::size_t k) { attempt(alone + k); });
  for (std::size_t j = 0; j < jobs.size(); ++j) {
    if (!faults[j].empty()) entries_[jobs[j].entry].out = "dropped out: " + faults[j];
    starts_[{jobs[j].entry, jobs[j].split}] = std::move(models[j]);
  }
}

std::size_t Contest::first_judge() const {
  return gaps_made(splits_) >= 3 * choosing_gaps_ ? choosing_gaps_ : 0;
}

}  // namespace tenfill
