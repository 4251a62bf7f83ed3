// The race's folds and fits: what runs, where the rest of it decides who does.
#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "methods/common/grid_model.hpp"
#include "methods/common/quiet_monitor.hpp"
#include "problem/tally.hpp"
#include "select/folds/sample.hpp"
#include "select/metrics.hpp"
#include "select/race/race.hpp"

namespace tenfill {

Race::Race(Observations data, const Units& units, std::vector<Entrant> entrants,
           const Policy& policy, Noted noted, const FitContext& context)
    : data_(std::move(data)),
      units_(units),
      policy_(policy),
      noted_(noted),
      context_(context),
      hold_outs_(data_, context) {
  for (Entrant& entrant : entrants) entries_.push_back({std::move(entrant)});
  powers_[0].assign(variable_count(data_), 1);
  if (std::ranges::none_of(entries_, [](const Entry& entry) { return entry.entrant.offer.warped; }))
    return;
  const auto tallies = tallies_of(data_);
  for (std::size_t v = 0; v < tallies.size(); ++v) powers_[1].push_back(warp_of(data_, tallies, v));
}

void Race::add_first_fold() {
  const auto stands = [&] {
    const Fold& first = folds_[0];
    // A forecast must not rest on fits that lack the last steps.
    const std::size_t ends = std::ranges::count(first.clues.kinds, kBeyondTheEnd);
    const bool at_an_end =
        data_.axes()[0].time && 4 * ends * data_.shape()[0] >= data_.values().size();
    const auto hidden = static_cast<double>(data_.count() - first.split.train.count());
    return !at_an_end && hidden < policy_.negligible_fold * static_cast<double>(data_.count());
  };
  const bool dense = data_.storage() == Storage::dense;
  // The last made-up gap may overshoot.
  const double small = 0.85 * policy_.negligible_fold * static_cast<double>(data_.count());
  if (dense && small > policy_.telling_cells) {
    fold_cells_ = std::min(gap_maker().usual_count(), static_cast<std::size_t>(small));
    add_folds(1);
    first_stands_ = stands() && std::ranges::max(folds_[0].split.gaps) >= policy_.telling_gaps;
    if (first_stands_) return;
    folds_.clear();
  }
  fold_cells_ =
      std::max(gap_maker().usual_count(), std::min(data_.count() / 5, policy_.least_fold));
  add_folds(1);
  first_stands_ = dense && stands();
}

void Race::release(std::size_t fold) {
  for (Entry& entry : entries_) entry.fits[fold] = nullptr;
  folds_[fold].split.train = {};
  for (Scaled& each : folds_[fold].scaled) {
    each.data = {};
    each.gaps = nullptr;
  }
}

Clues Race::clues_of(const Split& split) const {
  if (noted_ == Noted::surroundings) return Surroundings(split.train, units_).clues(split.cells);
  if (noted_ == Noted::nothing) return IndexStatistics().clues(split.cells);
  return IndexStatistics(split.train, units_.standard(split.train)).clues(split.cells);
}

void Race::add_folds(std::size_t count) {
  for (std::size_t k = 0; k < count; ++k)
    folds_.emplace_back().split = hold_outs_.next(fold_cells_);
  run_tasks(count, [&](std::size_t k) {
    Fold& fold = folds_[folds_.size() - 1 - k];
    fold.clues = clues_of(fold.split);
  });
  for (Entry& entry : entries_) {
    entry.predictions.resize(folds_.size());
    entry.fits.resize(folds_.size());
  }
}

const Race::Scaled& Race::scaled(std::size_t fold, bool warped) {
  Scaled& scaled = folds_[fold].scaled[warped ? 1 : 0];
  std::call_once(scaled.made, [&] {
    const Observations& train = folds_[fold].split.train;
    if (const Entrant& first = entries_[0].entrant; first.named) {
      scaled.transform = Transform();
      scaled.data = own_share(train, *context_.cluster).to(first.method->storage);
      return;
    }
    // The fit to all cells has the first fold's scale, so that it can go on from that.
    const bool whole = folds_[fold].split.truth.empty();
    scaled.transform =
        whole ? *this->scaled(0, warped).transform : Transform(train, powers_[warped ? 1 : 0]);
    scaled.data = scaled.transform->forward(train);
    if (train.storage() != Storage::dense || train.values().size() < kLargeCells) return;
    scaled.gaps = std::make_shared<GapPlaces>(scaled.data.values());
    // Only another scale or running totals would ask for the cells as they were.
    if (powers_[1].empty() && !scaled.transform->has_increments()) folds_[fold].split.train = {};
  });
  return scaled;
}

/// The parent's fill of a fold, on the scale of `entry`.
Values Race::start_from(const Entry& entry, const Entry& parent, std::size_t fold) {
  if (!parent.fits[fold] || data_.storage() == Storage::list) return {};
  const bool warped = entry.entrant.offer.warped;
  if (parent.entrant.offer.warped == warped) return parent.fits[fold]->fitted()->grid();
  return scaled(fold, warped).transform->as_start(data_, parent.fits[fold]->grid());
}

void Race::fit_fold(const Job& job) {
  Entry& entry = entries_[job.entry];
  if (entry.entrant.offer.tuned && job.fold == 0) return tune(entry);
  QuietMonitor quiet(context_.monitor);
  fit(entry, job.fold, {.monitor = quiet, .effort = context_.effort, .share = job.share});
}

void Race::fit(Entry& entry, std::size_t fold, FitContext context) {
  const Offer& offer = entry.entrant.offer;
  const Split& split = folds_[fold].split;
  const Scaled& train = scaled(fold, offer.warped);
  auto& fitted = entry.fits[fold];
  context.seed = context_.seed;
  context.cluster = context_.cluster;
  context.for_new_data = context_.for_new_data;
  context.device = context_.device;
  context.may_resume = fold == 0 && !first_stands_;
  // A fit that goes on needs no start, and must not read its parent's, which may go on beside it.
  if (fitted) {
    context.resume = fitted->fitted();
  } else if (entry.parent) {
    context.start = start_from(entry, entries_[*entry.parent], fold);
  }
  auto model = entry.entrant.method->fit(train.data, offer.settings, context);
  if (auto* grid = dynamic_cast<GridModel*>(model.get()); grid != nullptr && train.gaps)
    grid->keep_only(train.gaps);
  fitted = std::make_shared<TransformedModel>(std::move(model), *train.transform, split.train);
  if (split.truth.empty()) return;
  entry.predictions[fold] = prediction_of(*fitted, split.cells);
  if (!std::isfinite(errors_of(entry.predictions[fold].values, split.truth).rmse))
    throw FitError("the fit diverged");
}

bool Race::scattered() const {
  const Split& first = folds_[0].split;
  return first.truth.size() < 4 * (std::ranges::max(first.gaps) + 1);
}

std::vector<Member> Race::final_fits(std::span<const std::size_t> entries,
                                     const Observations& all) {
  // A fit forgets its guesses at scattered cells at once, and those in long gaps only slowly.
  const bool goes_on = all.count() == data_.count() && scattered();
  // All the cells are one more fold, with none held out.
  const std::size_t last = folds_.size();
  folds_.emplace_back().split.train = all;
  for (Entry& entry : entries_) entry.fits.resize(last + 1);
  std::vector<Job> jobs;
  for (const std::size_t e : first_stands_ ? entries.first(0) : entries) {
    const bool resumes = goes_on && entries_[e].entrant.offer.resumes;
    if (resumes) entries_[e].fits[last] = entries_[e].fits[0];
    for (std::optional each = e; each; each = resumes ? std::nullopt : entries_[*each].parent) {
      if (std::ranges::count(jobs, *each, &Job::entry) > 0) continue;
      jobs.push_back({*each, last, resumes ? policy_.final_share : 1});
    }
  }
  run_stages(jobs);
  std::vector<Member> members;
  for (const std::size_t e : entries) {
    // One that fails on all the cells has its fold's fit to fall back on.
    const Entrant& entrant = entries_[e].entrant;
    entries_[e].standing = Standing::running;
    members.push_back({entries_[e].fits[entries_[e].fits[last] ? last : 0], entrant.method,
                       entrant.offer.settings, powers_[entrant.offer.warped ? 1 : 0],
                       entries_[e].plain() && !entrant.offer.warped});
  }
  for (Entry& entry : entries_) entry.fits.clear();
  folds_.clear();
  return members;
}

void Race::run(std::vector<Job> jobs) {
  const auto cost = [&](const Job& job) {
    return job.share * entries_[job.entry].entrant.offer.work;
  };
  std::ranges::stable_sort(jobs, std::greater(), cost);
  std::vector<std::string> faults(jobs.size());
  std::mutex telling;
  const auto attempt = [&](std::size_t j) {
    if (entries_[jobs[j].entry].entrant.named) return fit_fold(jobs[j]);
    try {
      fit_fold(jobs[j]);
    } catch (const std::bad_alloc&) {
      faults[j] = "it ran out of memory";
    } catch (const InputError& fault) {
      faults[j] = fault.what();
    } catch (const FitError& fault) {
      faults[j] = fault.what();
    }
    const std::lock_guard lock(telling);
    spent_ += cost(jobs[j]);
    const double planned = 2 * policy_.trial + policy_.folds;
    context_.monitor.progress(entries_[jobs[j].entry].entrant.name(),
                              spent_ / (spent_ + planned / 2));
  };
  // Large fits run one at a time, for their memory, and so does one that the others cannot balance.
  constexpr double kWorthAllThreads = 2e7;
  double rest = 0;
  for (const Job& job : jobs) rest += cost(job);
  std::size_t alone = 0;
  for (; alone < jobs.size(); ++alone) {
    const bool unbalanced = cost(jobs[alone]) > std::max(0.62 * rest, kWorthAllThreads);
    const bool vast = data_.values().size() >= 2 * kLargeCells;
    if (!vast && !unbalanced) break;
    if (vast) return_free_memory();
    attempt(alone);
    rest -= cost(jobs[alone]);
  }
  run_tasks(jobs.size() - alone, [&](std::size_t k) { attempt(alone + k); });
  for (std::size_t j = 0; j < jobs.size(); ++j) {
    if (faults[j].empty()) continue;
    entries_[jobs[j].entry].standing = Standing::failed;
    entries_[jobs[j].entry].fault = faults[j];
  }
}

}  // namespace tenfill
