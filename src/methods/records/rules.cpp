#include "methods/records/rules.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "core/state.hpp"

namespace tenfill::records {
namespace {

/// A number itself, and for a category the place of its label.
float key_of(const Block& block, const float* row) {
  const float* cells = row + block.first;
  if (block.width == 1 || std::isnan(*cells)) return *cells;
  return static_cast<float>(std::max_element(cells, cells + block.width) - cells);
}

/// The rows that have a key, in its order.
std::vector<std::pair<float, Index>> rows_by_key(const Block& block, const Rows& rows) {
  std::vector<std::pair<float, Index>> order;
  for (Index row = 0; row < rows.rows(); ++row) {
    const float key = key_of(block, &rows(row, 0));
    if (!std::isnan(key)) order.emplace_back(key, row);
  }
  std::ranges::sort(order);
  return order;
}

/// How surprising it is, in nats, that two cells of a column are equal.
double surprise_of_a_match(std::span<const std::pair<float, Index>> order) {
  double matches = 1;
  for (std::size_t k = 0, run = 0; k < order.size(); ++k) {
    run = k > 0 && order[k].first == order[k - 1].first ? run + 1 : 0;
    matches += 2 * static_cast<double>(run) + 1;
  }
  return std::log((std::pow(order.size(), 2) + 1) / matches);
}

/// What one column does along the order of another.
struct Course {
  /// It stops at the first sign that the other does not settle it.
  Course(std::span<const std::pair<float, Index>> order, const Rows& rows, std::size_t column) {
    std::pair last(NAN, NAN);
    for (const auto& [key, row] : order) {
      const float value = rows(row, column);
      if (std::isnan(value)) continue;
      settled = key != last.first || value == last.second;
      if (!settled) return;
      (key == last.first ? repeats : keys) += 1;
      rises |= value > last.second;
      falls |= value < last.second;
      last = {key, value};
    }
  }

  /// A few values may lie in order by chance.
  [[nodiscard]] bool monotone() const { return settled && rises != falls && keys >= 8; }

  bool settled = true;
  bool rises = false;
  bool falls = false;
  double keys = 0;
  double repeats = 0;
};

}  // namespace

std::vector<Rule> find_rules(const Coding& coding, const Rows& rows) {
  constexpr std::size_t kMostSources = 3;
  // Rows are seldom quite independent, so no one of them counts for much.
  constexpr double kMostSurprise = 1;
  constexpr double kLeastEvidence = 20;
  const auto& blocks = coding.blocks;
  std::vector<std::vector<std::pair<float, Index>>> orders(blocks.size());
  run_tasks(blocks.size(), [&](std::size_t b) { orders[b] = rows_by_key(blocks[b], rows); });
  std::vector<Rule> rules;
  for (Index target = 0; target < blocks.size(); ++target) {
    const Block& block = blocks[target];
    if (block.width > 1 || block.driver || block.first >= coding.width()) continue;
    const double surprise = std::min(surprise_of_a_match(orders[target]), kMostSurprise);
    std::vector<std::pair<double, Rule>> found;
    for (Index source = 0; source < blocks.size() && surprise > 0; ++source) {
      if (source == target) continue;
      const Course course(orders[source], rows, block.first);
      const bool monotone = !blocks[source].category && course.monotone();
      const double evidence = surprise * (course.repeats + (monotone ? course.keys : 0));
      if (course.settled && evidence > kLeastEvidence)
        found.emplace_back(evidence, Rule{source, target, monotone});
    }
    std::ranges::stable_sort(found, std::greater(), &std::pair<double, Rule>::first);
    for (std::size_t k = 0; k < std::min(found.size(), kMostSources); ++k)
      rules.push_back(found[k].second);
  }
  return rules;
}

RuleBook::RuleBook(const Records& records, std::span<const Rule> rules) : tables_(rules.size()) {
  if (rules.empty()) return;
  const auto& blocks = records.coding().blocks;
  const Rows rows = records.standardised(records.data().values(), row_range(0, records.rows()));
  run_tasks(rules.size(), [&](std::size_t r) {
    Table& table = tables_[r] = {rules[r]};
    const auto order = rows_by_key(blocks[rules[r].source], rows);
    const std::size_t column = blocks[rules[r].target].first;
    const Course course(order, rows, column);
    table.rule.monotone &= course.monotone();
    for (const auto& [key, row] : order) {
      const float value = rows(row, column);
      if (std::isnan(value)) continue;
      if (table.keys.empty() || key != table.keys.back()) {
        table.keys.push_back(key);
        table.values.push_back(value);
      }
      if (value != table.values.back()) table.values.back() = NAN;
    }
  });
}

float RuleBook::Table::value_at(float key) const {
  // In deviations: how far a curve through the neighbours may be from their line.
  constexpr double kStraight = 0.005;
  if (std::isnan(key)) return NAN;
  const auto next = static_cast<std::size_t>(std::ranges::lower_bound(keys, key) - keys.begin());
  if (next < keys.size() && keys[next] == key) return values[next];
  if (!rule.monotone || next == 0 || next == keys.size()) return NAN;
  const auto slope = [&](std::size_t a, std::size_t b) {
    return (double{values[b]} - values[a]) / (double{keys[b]} - keys[a]);
  };
  const double along = slope(next - 1, next);
  // Between equal values nothing else is possible.
  if (along == 0) return values[next];
  const double before = key - keys[next - 1];
  double doubt = 0;
  for (const std::size_t third : {next - 2, next + 1}) {
    if (third >= keys.size()) continue;
    const double bend = (slope(next, third) - along) / (double{keys[third]} - keys[next - 1]);
    doubt = std::max(doubt, std::abs(bend * before * (keys[next] - key)));
  }
  return doubt < kStraight ? static_cast<float>(values[next - 1] + along * before) : NAN;
}

Belief RuleBook::fill(const Records& records, std::span<const std::size_t> picked) const {
  const auto& blocks = records.coding().blocks;
  Rows cells = records.standardised(records.data().values(), picked);
  Belief belief{Rows(cells.rows(), cells.cols()), Rows(cells.rows(), cells.cols())};
  std::ranges::fill(belief.variances.all(), 1.0F);
  for (std::size_t k = 0; k < cells.rows(); ++k) {
    for (const Table& table : tables_) {
      const std::size_t column = blocks[table.rule.target].first;
      if (!std::isnan(cells(k, column)) || belief.variances(k, column) == 0) continue;
      const float value = table.value_at(key_of(blocks[table.rule.source], &cells(k, 0)));
      if (std::isnan(value)) continue;
      belief.means(k, column) = value;
      belief.variances(k, column) = 0;
    }
  }
  return belief;
}

void RuleBook::save(ModelState& state) const {
  state.kind = "lookup";
  for (const auto& [rule, keys, values] : tables_) {
    state.parts.push_back(
        {.kind = "rule",
         .shape = {1},
         .arrays = {{"keys", keys}, {"values", values}},
         .indices = {{"rule", {rule.source, rule.target, Index{rule.monotone}}}}});
  }
}

RuleBook::RuleBook(const Coding& coding, const ModelState& state) {
  for (const ModelState& part : state.parts) {
    if (part.kind != "rule") continue;
    const auto& rule = part.index("rule", 3);
    Table& table = tables_.emplace_back(
        Table{{rule[0], rule[1], rule[2] != 0}, part.array("keys").copy<float>()});
    table.values = part.array("values", table.keys.size()).copy<float>();
    require_whole(std::max(rule[0], rule[1]) < coding.blocks.size(), "rules");
  }
}

}  // namespace tenfill::records
