#include "select/folds/holdout.hpp"

#include <algorithm>

#include "problem/profile.hpp"
#include "problem/structure.hpp"
#include "problem/tally.hpp"
#include "select/folds/run_gaps.hpp"
#include "select/folds/tile_gaps.hpp"

namespace tenfill {
namespace {

bool lies_in_lanes(const Observations& data) {
  if (data.storage() == Storage::list) return false;
  if (ordered_axes(data.axes()) == Shape{0}) return data.order() <= 2 || data.schema().axis;
  return is_record_table(data);
}

/// A column of many labels also groups the rows, which would give its hidden cells away.
Observations without_own_groups(const Observations& train) {
  const auto& channels = train.schema().variables;
  if (train.storage() != Storage::dense || train.order() != 2 || !train.schema().axis ||
      train.axes()[0].covariates.empty())
    return train;
  std::vector<Axis> axes = train.axes();
  for (Covariate& group : axes[0].covariates) {
    const std::size_t own =
        std::ranges::find(channels, group.name, &Variable::name) - channels.begin();
    if (group.role != Covariate::Role::label || own == channels.size()) continue;
    std::vector<double> labels = group.values.copy<double>();
    for (std::size_t row = 0; row < labels.size(); ++row) {
      if (std::isnan(train.values()[row * channels.size() + own])) labels[row] = kNaN;
    }
    group.values = std::move(labels);
  }
  return train.with_axes(std::move(axes));
}

Split split_of(const Observations& data, std::span<const std::size_t> hidden,
               std::span<const std::size_t> scored) {
  const bool dense = data.storage() == Storage::dense;
  Split split{without_own_groups(without(data, hidden)),
              dense ? Cells::at_offsets(data.shape(), scored) : data.cells().pick(scored),
              {}};
  for (const std::size_t at : scored) split.truth.push_back(data.values()[at]);
  return split;
}

}  // namespace

Split split_at(const Observations& data, std::span<const std::size_t> places) {
  return split_of(data, places, places);
}

HoldOuts::HoldOuts(Observations data, const FitContext& context)
    : data_(std::move(data)),
      unwanted_(context.unwanted),
      random_(context.seed, 1),
      maker_(lies_in_lanes(data_) ? run_gaps(data_, unwanted_, context.for_new_data)
                                  : tile_gaps(data_, unwanted_)) {}

// Small data is held out more than once, and a gap that comes again is no new evidence.
std::size_t HoldOuts::number_of(const MadeGap& gap) {
  constexpr std::size_t kSmall = 100'000;
  if (data_.values().size() > kSmall) return made_++;
  numbers_.resize(data_.values().size(), SIZE_MAX);
  const std::size_t earlier = numbers_[gap.scored[gap.scored.size() / 2]];
  const auto again =
      std::ranges::count_if(gap.scored, [&](std::size_t at) { return numbers_[at] != SIZE_MAX; });
  const std::size_t number =
      earlier != SIZE_MAX && 3 * again > 2 * std::ssize(gap.scored) ? earlier : made_++;
  for (const std::size_t at : gap.scored) numbers_[at] = std::min(numbers_[at], number);
  return number;
}

Split HoldOuts::next(std::size_t count) {
  std::vector<MadeGap> fold = maker_->next_fold(count, random_);
  // The lanes that have gaps may have too few observations to give up any.
  if (fold.empty())
    fold = tile_gaps(data_, unwanted_)->next_fold(held_out_count(data_.count()), random_);
  if (fold.empty()) throw FitError("no observed cell could be held out");
  std::vector<std::pair<std::size_t, std::size_t>> held;
  std::vector<std::size_t> hidden;
  for (const MadeGap& gap : fold) {
    const std::size_t number = number_of(gap);
    for (const std::size_t at : gap.scored) held.emplace_back(at, number);
    hidden.insert(hidden.end(), gap.unscored.begin(), gap.unscored.end());
  }
  std::ranges::sort(held);
  std::vector<std::size_t> scored;
  for (const auto& cell : held) scored.push_back(cell.first);
  hidden.insert(hidden.end(), scored.begin(), scored.end());
  if (hidden.size() > scored.size()) std::ranges::sort(hidden);
  Split split = split_of(data_, hidden, scored);
  for (const auto& cell : held) split.gaps.push_back(cell.second);
  return split;
}

std::size_t held_out_count(std::size_t observations) {
  // A fit misses what is held out, most of all where data is scarce, and so seems worse than it is.
  constexpr std::size_t kScarce = 5000;
  return std::clamp<std::size_t>(observations / (observations < kScarce ? 20 : 10), 1, 100'000);
}

}  // namespace tenfill
