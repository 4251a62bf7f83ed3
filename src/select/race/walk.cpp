#include "select/race/walk.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

namespace tenfill {

void walk_ranges(std::span<const SearchRange> ranges, int rounds, const Challenge& challenge) {
  constexpr double kRounding = 1e-6;
  // A place in each range.
  using Point = std::vector<std::size_t>;
  Point leader;
  for (const SearchRange& range : ranges) leader.push_back(range.first);
  double least = HUGE_VAL;
  std::set<Point> tried;
  const auto visit = [&](const Point& point, double bar) {
    Settings settings;
    for (std::size_t k = 0; k < ranges.size(); ++k)
      settings[ranges[k].key] = ranges[k].values[point[k]];
    tried.insert(point);
    const double loss = challenge(settings, bar);
    if (loss < bar) leader = point;
    if (loss < bar) least = std::min(least, loss);
    return loss;
  };
  const auto moves = [&](std::size_t k, bool to_simpler) {
    const std::size_t start = leader[k];
    const std::vector<SettingValue>& values = ranges[k].values;
    // Every heavy penalty gives the same empty model, so level ground is no reason to turn back.
    int level_steps = !to_simpler && std::holds_alternative<double>(values.front()) ? 3 : 0;
    for (Point point = leader; least > kRounding;) {
      if (to_simpler ? point[k]-- == 0 : ++point[k] == values.size()) break;
      if (tried.contains(point)) break;
      const double loss = visit(point, least * (to_simpler ? 1 + kTie / 3 : 1 - kTie));
      const bool level = std::abs(loss - least) < kTie * least;
      if (leader != point && !(level && level_steps-- > 0)) break;
    }
    return leader[k] != start;
  };
  visit(Point(leader), least);
  bool moved = true;
  for (int round = 0; moved && round < rounds; ++round) {
    moved = false;
    for (std::size_t k = 0; k < ranges.size(); ++k) moved |= moves(k, false) || moves(k, true);
  }
}

std::string describe_settings(const Settings& settings) {
  std::vector<std::string> words;
  for (const auto& [key, value] : settings) {
    const double* number = std::get_if<double>(&value);
    words.push_back(key + "=" +
                    (number != nullptr ? fmt::format("{:.3g}", *number) : to_text(value)));
  }
  return fmt::to_string(fmt::join(words, " "));
}

}  // namespace tenfill
