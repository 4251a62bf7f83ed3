#include "select/folds/run_gaps.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "problem/tally.hpp"
#include "select/folds/lanes.hpp"

namespace tenfill {
namespace {

/// A fold takes this share of a lane's observations, unless its first gap there is larger.
constexpr double kLaneShare = 0.1;
/// No gap takes more than this share of them, nor an end with all that lies beyond it.
constexpr double kLargestGap = 0.35;
constexpr double kLargestEnd = 0.55;
constexpr std::size_t kMostLinkedLanes = 2000;

class RunGaps final : public GapMaker {
 public:
  RunGaps(const Observations& grid, std::span<const std::uint8_t> unwanted, bool for_new_data)
      : grid_(grid),
        ordered_(grid.axes()[0].ordered == true),
        for_new_data_(for_new_data),
        lanes_(grid, unwanted),
        runs_(lanes_.runs()),
        folds_(grid.values().size(), 0),
        longest_held_(lanes_.all().size(), 0) {
    std::vector<bool> judged(lanes_.all().size(), false);
    for (Lanes::Run& run : runs_) {
      judged[run.lane] = true;
      if (!unwanted.empty()) trim(run);
    }
    const bool all = for_new_data || runs_.empty();
    const std::size_t each = runs_.size() / (2 * judged.size()) + 1;
    for (std::size_t l = 0; l < judged.size(); ++l) {
      const Lanes::Lane& lane = lanes_.all()[l];
      if (all && !judged[l] && lane.observed > 1) runs_.insert(runs_.end(), each, {l, kMadeUp, 1});
      if (all || judged[l])
        usual_ +=
            static_cast<double>(std::max(lane.observed, std::size_t{1}) * lane.width) * kLaneShare;
    }
    next_ = runs_.size();
    // Scattered gaps make a few runs by chance, and longer ones the more of them there are.
    const double share =
        1 - static_cast<double>(grid.count()) / static_cast<double>(grid.values().size());
    const double too_long = std::max(std::log(1e-3) / std::log(share), 2.0);
    double cells = 0;
    double in_runs = 0;
    for (const Lanes::Run& run : runs_) {
      const auto length = static_cast<double>(run.length);
      cells += length;
      in_runs += length > too_long ? length : 0;
    }
    shaped_ = in_runs > 0.1 * cells;
    const double beyond_chance = std::log(0.02 / (cells + 1)) / std::log(share);
    std::ranges::copy_if(runs_, std::back_inserter(long_runs_), [&](const Lanes::Run& run) {
      return static_cast<double>(run.length) > (shaped_ ? too_long : std::max(beyond_chance, 8.0));
    });
  }

  [[nodiscard]] bool shaped() const override { return shaped_; }

  [[nodiscard]] std::size_t usual_count() const override {
    return static_cast<std::size_t>(std::clamp(usual_, 1.0, 100'000.0));
  }

  [[nodiscard]] std::vector<MadeGap> next_fold(std::size_t count, Random& random) override {
    // Only the lanes with gaps give up cells, and they may be few of all.
    count = std::min(count, 2 * usual_count());
    fold_ = fold_ % 255 + 1;
    taken_.assign(lanes_.all().size(), 0);
    room_ = kLaneShare * std::max(static_cast<double>(count) / std::max(usual_, 1.0), 1.0);
    std::vector<MadeGap> fold;
    std::size_t held = 0;
    const auto add = [&](MadeGap gap) {
      if (gap.scored.empty()) return false;
      held += gap.scored.size();
      fold.push_back(std::move(gap));
      return true;
    };
    if (for_new_data_ && ordered_ && add(last_steps(random))) held = 0;
    // What fills a series without readings is seldom what fills the other gaps.
    const auto unread = std::ranges::find(runs_, lanes_.steps(), &Lanes::Run::length);
    unread_left_ = std::clamp<std::size_t>(sensors() / 12, 1, 4);
    while (ordered_ && unread != runs_.end() && add(moved(*unread, false, random))) held = 0;
    // Long runs are few and hold many cells, so each fold starts with the one of a random cell.
    if (!long_runs_.empty()) add(moved(run_of_a_cell(random), false, random));
    for (std::size_t misses = 0;
         held < count && !runs_.empty() && misses < 30 + 3 * taken_.size();) {
      if (next_ == runs_.size()) random.shuffle(runs_);
      next_ = next_ % runs_.size() + 1;
      misses = add(moved(runs_[next_ - 1], !fold.empty(), random)) ? 0 : misses + 1;
    }
    return fold;
  }

  [[nodiscard]] std::vector<Unvalidated> unvalidated() const override {
    std::map<std::size_t, Unvalidated> longest;
    for (std::size_t l = 0; l < longest_held_.size(); ++l) {
      const std::size_t v = lanes_.all()[l].first % variable_count(grid_);
      Unvalidated& entry = longest.try_emplace(v, Unvalidated{v, 0, 0}).first->second;
      entry.longest_real = std::max(entry.longest_real, lanes_.all()[l].longest);
      entry.longest_held =
          std::max(entry.longest_held, std::min(lanes_.all()[l].longest, room_for_run(l)));
      entry.longest_held = std::max(entry.longest_held, longest_held_[l]);
    }
    std::vector<Unvalidated> found;
    for (const auto& [v, entry] : longest) {
      if (2 * entry.longest_real > 3 * entry.longest_held + (entry.longest_held > 0 ? 6 : 0))
        found.push_back(entry);
    }
    return found;
  }

 private:
  /// The start of a run that stands for no real one.
  static constexpr std::size_t kMadeUp = SIZE_MAX;

  [[nodiscard]] std::size_t sensors() const {
    return grid_.values().size() / lanes_.steps() / variable_count(grid_);
  }

  /// The longest run that a lane can give up.
  [[nodiscard]] std::size_t room_for_run(std::size_t l) const {
    const Lanes::Lane& lane = lanes_.all()[l];
    if (lane.observed < 3) return 0;
    const std::size_t span = lane.end - lane.begin;
    const std::size_t filled = lane.begin == 0 && lane.end == lanes_.steps()
                                   ? span - std::min(lane.longest, span - lane.observed)
                                   : span;
    return std::max<std::size_t>(
        static_cast<std::size_t>(kLargestGap * static_cast<double>(filled)), 1);
  }

  [[nodiscard]] Lanes::Run run_of_a_cell(Random& random) const {
    Lanes::Run chosen = long_runs_[0];
    std::size_t cells = 0;
    for (const Lanes::Run& run : long_runs_) cells += run.length;
    for (std::size_t cell = random.below(cells), k = 0; cell >= chosen.length;
         chosen = long_runs_[++k])
      cell -= chosen.length;
    return chosen;
  }

  /// From its start. Skipped steps lengthen a run, but say nothing of what else is lost with it.
  [[nodiscard]] std::vector<std::size_t> steps_to_fill(const Lanes::Run& run) const {
    std::vector<std::size_t> steps;
    for (std::size_t k = 0; k < run.length; ++k) {
      if (!lanes_.idle(run.lane, run.start + k)) steps.push_back(k);
    }
    return steps;
  }

  /// A long skipped stretch beside a gap is as good as a short one, and would fill the fold.
  void trim(Lanes::Run& run) const {
    constexpr std::size_t kMostSkipped = 4;
    if (run.length <= kMostSkipped || run.start == 0 || run.start + run.length == lanes_.steps())
      return;
    const std::vector<std::size_t> wanted = steps_to_fill(run);
    const std::size_t first = wanted.front() - std::min(wanted.front(), kMostSkipped);
    run = {run.lane, run.start + first,
           std::min(wanted.back() + 1 + kMostSkipped, run.length) - first};
  }

  /// The run's lane, and others that are lost with it.
  [[nodiscard]] std::vector<std::size_t> company_of(const Lanes::Run& run, Random& random) {
    std::vector<std::size_t> company{run.lane};
    if (run.start == kMadeUp || taken_.size() > kMostLinkedLanes) return company;
    double by_chance = 1;
    const std::vector<std::size_t> wanted = steps_to_fill(run);
    const std::size_t count = wanted.size();
    const auto step = [&](std::size_t k) { return run.start + wanted[k]; };
    auto others =
        lanes_.missing_at({step(count / 2), step(count / 8), step(count - 1 - count / 8)});
    std::erase(others, run.lane);
    for (const std::size_t l : others) {
      by_chance *=
          1 - static_cast<double>(lanes_.all()[l].observed) / static_cast<double>(lanes_.steps());
    }
    // An outage of all is another matter than one of most, so it is copied whole.
    const bool total = others.size() + 1 == taken_.size() && by_chance < 1e-3;
    for (const std::size_t l : others) {
      const bool never_seen = lanes_.all()[l].observed == 0 && lanes_.all()[run.lane].observed == 0;
      const double chance = never_seen || total ? 1 : lanes_.together(run.lane, l);
      if (chance > 0 && random.uniform() < chance) company.push_back(l);
    }
    return company;
  }

  /// With `thinned`, a run that several lanes share is copied no more often than one of a single
  /// lane, though each of them lists it.
  [[nodiscard]] MadeGap moved(const Lanes::Run& run, bool thinned, Random& random) {
    const Lanes::Lane& lane = lanes_.all()[run.lane];
    const double room =
        room_ * static_cast<double>(lane.observed) - static_cast<double>(taken_[run.lane]);
    const double density = static_cast<double>(lane.observed) / static_cast<double>(lanes_.steps());
    if (taken_[run.lane] > 0 && room < density * static_cast<double>(run.length)) return {};
    auto company = company_of(run, random);
    if (thinned && random.below(company.size()) > 0) return {};
    if (lane.observed == 0) return at_another_sensor(company, random);
    const std::size_t length = std::min(run.length, room_for_run(run.lane));
    if (length == 0) return {};
    const bool real = ordered_ && run.start != kMadeUp;
    if (real && (run.start == 0 || run.start + run.length == lanes_.steps())) {
      return at_an_end(company, length, run.start > 0, random);
    }
    const std::size_t margin = ordered_ ? 1 : 0;
    const std::size_t starts = lane.end - lane.begin - 2 * margin - length + 1;
    const auto& periods = grid_.axes()[0].periods;
    // Gaps keep their time of day: outages that start together are harder than any others.
    const std::size_t cycle =
        length > 1 && !periods.empty() && starts > 8 * periods[0] ? periods[0] : 1;
    constexpr int kTries = 40;
    for (int attempt = 0; attempt < kTries; ++attempt) {
      std::size_t start = lane.begin + margin + random.below(starts - cycle + 1);
      start += (run.start % cycle + cycle - start % cycle) % cycle;
      if (has_room(run.lane, start, length, 2 * attempt < kTries))
        return real ? take_like(run, company, start, length) : take(company, start, start + length);
    }
    return {};
  }

  /// Whether these steps of a lane are about as well observed as the rest, none of them in this
  /// fold, and with `fresh` few of them in any.
  [[nodiscard]] bool has_room(std::size_t l, std::size_t start, std::size_t length,
                              bool fresh) const {
    const Lanes::Lane& lane = lanes_.all()[l];
    std::size_t known = 0;
    std::size_t used = 0;
    for (std::size_t t = start; t < start + length; ++t) {
      if (!lanes_.known(l, t)) continue;
      const std::uint8_t fold = folds_[lanes_.offset(l, t)];
      if (fold == fold_) return false;
      ++known;
      used += fold != 0 ? 1 : 0;
    }
    const bool full = 10 * known * (lane.end - lane.begin) >= 9 * length * lane.observed;
    return known > 0 && (fresh ? full && 4 * used <= known
                               : 3 * known * (lane.end - lane.begin) >= length * lane.observed);
  }

  [[nodiscard]] MadeGap at_an_end(const std::vector<std::size_t>& company, std::size_t length,
                                  bool last, Random& random) {
    const Lanes::Lane& lane = lanes_.all()[company[0]];
    std::uint8_t& fold = ends_[{company[0], last}];
    if (fold == fold_) return {};
    const auto most =
        static_cast<std::size_t>(kLargestEnd * static_cast<double>(lane.end - lane.begin));
    std::size_t beyond = (fold_ - 1) * length;
    if (beyond + length > most) beyond = random.below(most - std::min(most, length) + 1);
    const std::size_t start = last ? lane.end - beyond - length : lane.begin + beyond;
    MadeGap gap = take(company, start, start + length);
    gap.unscored = (last ? take(company, start + length, lanes_.steps(), false)
                         : take(company, 0, start, false))
                       .scored;
    for (const std::size_t l : company) ends_[{l, last}] = fold_;
    return gap;
  }

  /// A cycle's worth of the last steps of all lanes, by which forecasts are judged.
  [[nodiscard]] MadeGap last_steps(Random& random) {
    const auto& periods = grid_.axes()[0].periods;
    std::vector<std::size_t> company;
    for (std::size_t l = 0; l < taken_.size(); ++l) {
      if (lanes_.all()[l].observed > 0) company.push_back(l);
    }
    std::ranges::stable_sort(company, std::greater(),
                             [&](std::size_t l) { return lanes_.all()[l].end; });
    const std::size_t length =
        std::min(periods.empty() ? 24 : periods[0], room_for_run(company[0]) / 7);
    MadeGap gap = length == 0 ? MadeGap() : at_an_end(company, length, true, random);
    taken_.assign(taken_.size(), 0);
    return gap;
  }

  /// For a sensor without any reading: the same variables of another, whole.
  [[nodiscard]] MadeGap at_another_sensor(std::vector<std::size_t> company, Random& random) {
    const std::size_t each = taken_.size() / sensors();
    if (sensors() < 3 || unread_left_ == 0) return {};
    --unread_left_;
    const std::size_t own = company[0] / each;
    std::erase_if(company, [&](std::size_t l) { return l / each != own; });
    if (turns_.empty()) {
      turns_.resize(sensors());
      std::iota(turns_.begin(), turns_.end(), 0);
      random.shuffle(turns_);
    }
    for (std::size_t tried = 0; tried < sensors(); ++tried) {
      const std::size_t sensor = turns_[next_turn_++ % sensors()];
      for (std::size_t& l : company) l = sensor * each + l % each;
      if (lanes_.all()[company[0]].observed > 0) return take(company, 0, lanes_.steps());
    }
    return {};
  }

  /// As `take`, but only those cells judge that stand for cells of the run that are to be filled.
  MadeGap take_like(const Lanes::Run& run, const std::vector<std::size_t>& company,
                    std::size_t start, std::size_t length) {
    MadeGap gap = take(company, start, start + length);
    const std::size_t width = lanes_.offset(0, 1);
    const auto idle = std::stable_partition(
        gap.scored.begin(), gap.scored.end(),
        [&](std::size_t at) { return !lanes_.idle(run.lane, run.start + at / width - start); });
    if (idle == gap.scored.begin()) return gap;
    gap.unscored.assign(idle, gap.scored.end());
    gap.scored.erase(idle, gap.scored.end());
    return gap;
  }

  /// The cells of these lanes and steps that this fold does not have yet.
  MadeGap take(const std::vector<std::size_t>& company, std::size_t start, std::size_t end,
               bool scored = true) {
    MadeGap gap;
    for (const std::size_t l : company) {
      for (std::size_t t = start; t < end; ++t) {
        const std::size_t at = lanes_.offset(l, t);
        if (!lanes_.known(l, t) || folds_[at] == fold_) continue;
        folds_[at] = fold_;
        ++taken_[l];
        for (std::size_t part = 0; part < lanes_.all()[l].width; ++part)
          gap.scored.push_back(at + part);
      }
      if (scored && !gap.scored.empty()) longest_held_[l] = std::max(longest_held_[l], end - start);
    }
    return gap;
  }

  Observations grid_;
  bool ordered_;
  bool for_new_data_;
  bool shaped_ = false;
  Lanes lanes_;
  /// In the order in which they are copied, and the place of the next.
  std::vector<Lanes::Run> runs_;
  std::size_t next_ = 0;
  std::vector<Lanes::Run> long_runs_;
  double usual_ = 0;

  /// From 1. For each cell, and for each lane's two ends, the last fold that took it.
  std::uint8_t fold_ = 0;
  std::vector<std::uint8_t> folds_;
  std::map<std::pair<std::size_t, bool>, std::uint8_t> ends_;
  /// How many more sensors this fold may take whole, and the order in which they are taken.
  std::size_t unread_left_ = 0;
  std::vector<std::size_t> turns_;
  std::size_t next_turn_ = 0;
  /// The share of a lane that this fold may take, and the cells that it has taken of each.
  double room_ = kLaneShare;
  std::vector<std::size_t> taken_;
  std::vector<std::size_t> longest_held_;
};

}  // namespace

std::unique_ptr<GapMaker> run_gaps(const Observations& grid, std::span<const std::uint8_t> unwanted,
                                   bool for_new_data) {
  return std::make_unique<RunGaps>(grid, unwanted, for_new_data);
}

}  // namespace tenfill
