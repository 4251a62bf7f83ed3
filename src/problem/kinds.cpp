#include "problem/kinds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numbers>
#include <numeric>

#include "core/parallel.hpp"
#include "core/wording.hpp"
#include "problem/totals.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// Rows enough to tell a kind by.
constexpr std::size_t kTellingRows = 20'000;

std::size_t rank_in(const std::vector<double>& codes, double value) {
  return std::ranges::lower_bound(codes, value) - codes.begin();
}

bool named_as_bearing(std::string name) {
  for (char& letter : name)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  for (const char* part : {"dir", "richt", "retning", "riktning", "suunta", "kierunek", "azim",
                           "bearing", "heading", "aspect", "course"}) {
    if (name.find(part) != std::string::npos) return true;
  }
  return name == "wd" || name == "dd" || name.starts_with("wd_");
}

/// Finds the kind of one variable of a grid.
class KindFinder {
 public:
  KindFinder(const Observations& grid, const std::vector<Tally>& tallies, std::size_t v)
      : grid_(grid),
        tallies_(tallies),
        v_(v),
        tally_(tallies[v]),
        variable_(grid.schema().variables[v]),
        distinct_(tally_.distinct()) {}

  [[nodiscard]] Domain domain() const {
    if (tally_.count == 0) return {variable_.kind.value_or(Kind::number)};
    if (variable_.kind) check(*variable_.kind);
    Domain domain = number_domain(tally_);
    domain.kind = variable_.kind ? *variable_.kind : found();
    if (const auto restart = may_restart(domain.kind) ? find_restart(grid_, v_) : std::nullopt) {
      domain.kind = Kind::cumulative;
      domain.restart = *restart;
    }
    if (domain.kind == Kind::ordinal || domain.kind == Kind::category) domain.codes = distinct_;
    if (domain.kind == Kind::cumulative) {
      domain.most = HUGE_VAL;
      domain.whole = tally_.whole;
    }
    domain.least = std::max(domain.least, variable_.least);
    domain.most = std::min(domain.most, variable_.most);
    if (domain.kind == Kind::circular) {
      domain.least = tally_.least() < 0 ? -turn() / 2 : 0;
      domain.most = domain.least + turn();
    }
    return domain;
  }

 private:
  [[nodiscard]] Kind found() const {
    if (!variable_.levels.empty()) return Kind::category;
    if (is_running_total()) return Kind::cumulative;
    if (is_bearing()) return Kind::circular;
    // A grade such as 0, 0.5 or 1 has nothing in between either.
    const bool grade = grid_.schema().axis && distinct_.size() > 1 && distinct_.size() <= 3 &&
                       tally_.count >= 15 * distinct_.size();
    if (!tally_.whole) return grade ? Kind::ordinal : Kind::number;
    const std::size_t most_codes = grid_.schema().axis ? 12 : 40;
    if (distinct_.size() > 1 && distinct_.size() <= most_codes &&
        tally_.count >= 5 * distinct_.size()) {
      return coded_kind();
    }
    return tally_.least() >= 0 ? Kind::count : Kind::number;
  }

  void check(Kind kind) const {
    const auto refuse = [&](const std::string& cause) {
      throw InputError(
          fmt::format("'{0}' cannot be of the kind {1}: {2}; --kind {0}=number takes it as it is",
                      variable_.name, to_text(kind), cause));
    };
    const auto odd =
        std::ranges::find_if(distinct_, [](double x) { return x < 0 || x != std::floor(x); });
    if (kind == Kind::count && odd != distinct_.end()) refuse(fmt::format("it holds {}", *odd));
    if (kind == Kind::circular && (tally_.least() < -180 || tally_.most() > 360)) {
      refuse(fmt::format("it runs from {} to {}", tally_.least(), tally_.most()));
    }
    const bool levels = kind == Kind::category || kind == Kind::ordinal;
    if (levels && !tally_.whole && tally_.count >= 40 &&
        2 * distinct_.size() > tally_.sorted.size()) {
      refuse("most of its values occur only once");
    }
    if (kind != Kind::cumulative) return;
    std::size_t steps = 0;
    std::size_t falls = 0;
    for_each_step([&](const Move& move) {
      ++steps;
      falls += move.to < move.from ? 1 : 0;
    });
    if (5 * falls > steps) refuse("it falls at " + counted(falls, "step"));
  }

  /// Calls use(move) for observed values that follow each other along the first axis.
  template <class Use>
  void for_each_step(Use use) const {
    const std::size_t series = grid_.values().size() / grid_.shape()[0] / tallies_.size();
    any_move(grid_, v_, std::max<std::size_t>(kTellingRows / series, 8), [&](const Move& move) {
      use(move);
      return false;
    });
  }

  [[nodiscard]] bool is_running_total() const {
    constexpr std::size_t kFewestRises = 12;
    if (!grid_.axes()[0].time) return false;
    std::size_t rises = 0;
    bool falls = false;
    for_each_step([&](const Move& move) {
      rises += move.to > move.from ? 1 : 0;
      falls |= move.to < move.from;
    });
    return !falls && rises >= kFewestRises;
  }

  [[nodiscard]] bool may_restart(Kind kind) const {
    const bool open = !variable_.kind && (kind == Kind::number || kind == Kind::count);
    return tally_.least() >= 0 && (open || kind == Kind::cumulative);
  }

  [[nodiscard]] double turn() const {
    constexpr double kRadians = 2 * std::numbers::pi;
    return tally_.most() - tally_.least() <= kRadians + 0.01 && !tally_.whole ? kRadians : 360;
  }

  /// A bearing spans one turn, and leaps across it more often than halfway.
  [[nodiscard]] bool is_bearing() const {
    const double span = (tally_.most() - tally_.least()) / turn();
    const double start = tally_.least() < 0 ? -turn() / 2 : 0;
    if (span < 0.85 || tally_.least() < start || tally_.most() > start + 1.001 * turn())
      return false;
    double across = 0;
    double halfway = 0;
    for_each_step([&](const Move& move) {
      // A sensor that drops to 0 leaps too.
      const double leap = std::min(move.from, move.to) == tally_.least()
                              ? 0
                              : std::abs(move.to - move.from) / turn();
      across += leap > 0.8 ? 1 : 0;
      halfway += leap > 0.4 && leap < 0.6 ? 1 : 0;
    });
    const bool leaps = span > (turn() == 360 ? 0.93 : 0.98) && across > 1.5 * halfway + 2;
    return leaps || (turn() == 360 && named_as_bearing(variable_.name));
  }

  /// Whether nearly all of many whole numbers follow each other, and the rest are a thin tail.
  [[nodiscard]] bool is_heap() const {
    constexpr std::size_t kFewestLevels = 8;
    double run = 0;
    double most = 0;
    for (std::size_t k = 0; k < distinct_.size(); ++k) {
      run =
          (k > 0 && distinct_[k] == distinct_[k - 1] + 1 ? run : 0) + tally_.share_of(distinct_[k]);
      most = std::max(most, run);
    }
    return distinct_.size() >= kFewestLevels && most > 0.85;
  }

  [[nodiscard]] Kind coded_kind() const {
    if (distinct_.size() == 2) return Kind::category;
    const double step = distinct_[1] - distinct_[0];
    const double span = (distinct_.back() - distinct_.front()) / step + 1;
    const bool even = span == static_cast<double>(distinct_.size()) || is_heap();
    const bool from_zero = distinct_[0] == 0 && distinct_[2] == 2;
    if (from_zero && tally_.share_of(tally_.most()) < 0.03) return Kind::count;
    const auto share = grid_.schema().axis ? share_along_order() : share_of_small_steps();
    // The more levels, the less of their effects chance puts along a line.
    const double telling = std::clamp(3 / static_cast<double>(distinct_.size()), 0.4, 0.75);
    const bool ordered =
        share ? *share > (even ? 0.3 : telling)
              : even || (step == 1 && span < 1.5 * static_cast<double>(distinct_.size()));
    return ordered ? Kind::ordinal : Kind::category;
  }

  /// Of all that the levels tell of the other variables, the share that a line through their ranks
  /// tells. Unset where they tell too little.
  [[nodiscard]] std::optional<double> share_along_order() const {
    const std::size_t width = tallies_.size();
    const std::size_t rows = std::min<std::size_t>(grid_.values().size() / width, 2000);
    double between = 0;
    double along = 0;
    for (std::size_t other = 0; other < std::min<std::size_t>(width, 100); ++other) {
      if (other == v_ || tallies_[other].count == 0 ||
          !grid_.schema().variables[other].levels.empty())
        continue;
      const double low = tallies_[other].quantile(0.02);
      const double high = tallies_[other].quantile(0.98);
      std::vector<double> counts(distinct_.size() + 1, 0);
      std::vector<double> sums(counts.size(), 0);
      double squares = 0;
      for (std::size_t k = 0; k < rows && high > low; ++k) {
        const std::size_t row = k * (grid_.values().size() / width) / rows;
        const double code = grid_.values()[row * width + v_];
        const double y =
            (std::clamp(grid_.values()[row * width + other], low, high) - low) / (high - low);
        if (std::isnan(code + y)) continue;
        counts[rank_in(distinct_, code)] += 1;
        sums[rank_in(distinct_, code)] += y;
        squares += y * y;
      }
      const double count = std::reduce(counts.begin(), counts.end());
      const double mean = std::reduce(sums.begin(), sums.end()) / count;
      const double total = squares - count * mean * mean;
      double middle = 0;
      for (std::size_t r = 0; r < counts.size(); ++r)
        middle += static_cast<double>(r) * counts[r] / count;
      double levels = 0;
      double cross = 0;
      double ranks = 0;
      for (std::size_t r = 0; r < counts.size(); ++r) {
        if (counts[r] == 0) continue;
        const double rank = static_cast<double>(r) - middle;
        levels += std::pow(sums[r] - counts[r] * mean, 2) / counts[r];
        cross += rank * (sums[r] - counts[r] * mean);
        ranks += rank * rank * counts[r];
      }
      // Chance alone gives each level about one row's share of the variance.
      if (!(levels / total > 0.05 + 4 * static_cast<double>(distinct_.size()) / count)) continue;
      between += levels / total;
      along += cross * cross / ranks / total;
    }
    return between > 0.1 ? std::optional(along / between) : std::nullopt;
  }

  /// In a raster: how far, from 0 by chance to 1, neighbours that differ have neighbouring levels.
  [[nodiscard]] std::optional<double> share_of_small_steps() const {
    double changes = 0;
    double small = 0;
    for_each_step([&](const Move& move) {
      const auto [low, high] = std::minmax(move.from, move.to);
      changes += low != high ? 1 : 0;
      small += rank_in(distinct_, high) == rank_in(distinct_, low) + 1 ? 1 : 0;
    });
    const double chance = 2 / static_cast<double>(distinct_.size());
    if (changes < 20) return {};
    return (small / changes - chance) / (1 - chance);
  }

  const Observations& grid_;
  const std::vector<Tally>& tallies_;
  std::size_t v_;
  const Tally& tally_;
  const Variable& variable_;
  std::vector<double> distinct_;
};

}  // namespace

double Domain::nearest(double value) const {
  if (std::isnan(value)) return value;
  if (kind == Kind::circular)
    return value - (most - least) * std::floor((value - least) / (most - least));
  if (!codes.empty()) {
    const std::size_t above = std::min(rank_in(codes, value), codes.size() - 1);
    return above > 0 && value - codes[above - 1] < codes[above] - value ? codes[above - 1]
                                                                        : codes[above];
  }
  return std::min(std::max(rounds() ? std::round(value) : value, least), most);
}

Domain number_domain(const Tally& tally) {
  constexpr std::size_t kMostLevels = 256;
  Domain domain;
  if (tally.count == 0) return domain;
  const std::size_t levels = tally.distinct().size();
  const bool scale =
      levels <= kMostLevels && tally.count >= 10 * levels && tally.share_of(tally.most()) > 0.002;
  const auto piles_up = [&](double end) {
    return tally.share_of(end) > 0.03 + 4 / static_cast<double>(tally.count);
  };
  if (tally.least() >= 0) domain.least = 0;
  // A meter at rest may show a little under 0, with noise that is nothing beside its readings.
  const double rest = tally.quantile(0.25) - tally.least();
  const bool rests =
      tally.least() < 0 && tally.count >= 100 && 100 * (rest - tally.least()) < tally.quantile(0.9);
  if (scale || rests || piles_up(tally.least())) domain.least = tally.least();
  if (scale || piles_up(tally.most())) domain.most = tally.most();
  return domain;
}

std::vector<Domain> find_domains(const Observations& grid, const std::vector<Tally>& tallies) {
  std::vector<Domain> domains(grid.schema().variables.size());
  run_tasks(domains.size(),
            [&](std::size_t v) { domains[v] = KindFinder(grid, tallies, v).domain(); });
  return domains;
}

}  // namespace tenfill
