#include "run/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/wording.hpp"
#include "select/stack/validation.hpp"

namespace tenfill {
namespace {

/// The mean size of a normal error, over its root mean square.
constexpr double kMeanOverRms = 0.8;

/// One variable's held-out cells.
struct Judged {
  std::vector<double> truth;
  std::vector<double> predicted;
  std::vector<double> baseline;
  std::vector<double> spreads;
};

Errors errors_in(const Domain& domain, std::span<const double> predicted,
                 std::span<const double> truth) {
  std::vector<double> sizes;
  for (std::size_t k = 0; k < truth.size(); ++k) {
    const double miss = predicted[k] - truth[k];
    sizes.push_back(domain.kind == Kind::category ? (miss == 0 ? 0 : 1)
                    : domain.kind == Kind::circular
                        ? std::abs(std::remainder(miss, domain.most - domain.least))
                        : std::abs(miss));
  }
  const Moments size = moments(std::move(sizes));
  return domain.kind == Kind::category ? Errors{.wrong = size.mean} : Errors{size.rms, size.mean};
}

Errors errors_of_spreads(const Moments& spreads) {
  return {spreads.rms, kMeanOverRms * spreads.mean};
}

/// The held-out errors, leaning on what the spreads expect where the cells are few.
Errors steadied(Errors errors, const Moments& spreads) {
  constexpr double kLent = 5;
  const double own =
      static_cast<double>(spreads.count) / (static_cast<double>(spreads.count) + kLent);
  return {std::hypot(std::sqrt(own) * errors.rmse, std::sqrt(1 - own) * spreads.rms),
          std::lerp(kMeanOverRms * spreads.mean, errors.mae, own)};
}

/// Whether the fills of a number are hardly better than its mean.
bool is_only_a_mean(const Judged& judged, const Errors& errors) {
  return judged.truth.size() >= 20 &&
         errors.rmse > 0.99 * moments(Values(std::span(judged.truth))).deviation && errors.rmse > 0;
}

std::optional<Errors> pooled(const std::vector<ColumnSummary>& columns,
                             const std::vector<Moments>& spreads,
                             std::optional<Errors> ColumnSummary::*which) {
  const bool any = std::ranges::any_of(spreads, [](const Moments& each) { return each.count > 0; });
  double cells = 0;
  Errors sums{0, 0};
  for (std::size_t v = 0; v < spreads.size(); ++v) {
    const auto& errors = columns[v].*which;
    if (!errors || std::isnan(errors->rmse)) continue;
    const double count = any ? static_cast<double>(spreads[v].count) : 1;
    sums = {std::hypot(sums.rmse, std::sqrt(count) * errors->rmse), sums.mae + count * errors->mae};
    cells += count;
  }
  if (cells == 0) return Errors{};
  return Errors{sums.rmse / std::sqrt(cells), sums.mae / cells};
}

}  // namespace

std::vector<Moments> gap_spreads(const Posterior& posterior, const Observations& grid,
                                 std::span<const std::uint8_t> unwanted) {
  constexpr std::size_t kSample = 20'000;
  const std::size_t count = variable_count(grid);
  std::vector<std::size_t> gaps(count, 0);
  const auto for_each_gap = [&](auto use) {
    for (std::size_t at = 0, v = 0; at < grid.values().size();
         ++at, v = v + 1 == count ? 0 : v + 1) {
      if (std::isnan(grid.values()[at]) && (unwanted.empty() || unwanted[at] == 0)) use(at, v);
    }
  };
  for_each_gap([&](std::size_t /*at*/, std::size_t v) { ++gaps[v]; });
  std::vector<std::size_t> seen(count, 0);
  std::vector<std::size_t> offsets;
  const std::size_t each =
      std::max<std::size_t>(10 * kSample / std::max<std::size_t>(count, 10), 50);
  for_each_gap([&](std::size_t at, std::size_t v) {
    if ((seen[v] += each) < gaps[v]) return;
    seen[v] %= gaps[v];
    offsets.push_back(at);
  });
  std::vector<Moments> all(count);
  if (offsets.empty()) return all;
  const auto spreads = posterior.spread(Cells::at_offsets(grid.shape(), offsets));
  std::vector<std::vector<double>> own(count);
  for (std::size_t k = 0; k < spreads.size(); ++k) own[offsets[k] % count].push_back(spreads[k]);
  for (std::size_t v = 0; v < count; ++v) {
    all[v] = moments(std::move(own[v]));
    if (all[v].count > 0) all[v].count = gaps[v];
  }
  return all;
}

std::vector<ColumnSummary> plain_columns(const Observations& data,
                                         std::vector<std::string>* warnings) {
  std::vector<ColumnSummary> columns;
  if (data.storage() == Storage::list || data.schema().variables.empty()) return columns;
  std::vector<std::string> unheard;
  for (const Kind kind : kinds_of(data, warnings != nullptr ? *warnings : unheard)) {
    columns.push_back({data.schema().variables[columns.size()].name, kind});
  }
  return columns;
}

void describe_columns(EncodedModel& model, const Observations& grid,
                      std::span<const std::uint8_t> unwanted, bool all) {
  Summary& summary = model.summary;
  const auto& entries = model.encoder().entries();
  for (const Encoder::Entry& entry : entries)
    summary.columns.push_back(
        {.name = entry.variable.name, .kind = entry.domain.kind, .restart = entry.domain.restart});
  if (entries.empty() || !summary.expected) return;
  const HeldOut& held = summary.held_out;
  std::vector<Judged> judged(entries.size());
  for (std::size_t k = 0; k < held.truth.size(); ++k) {
    Judged& own = judged[model.encoder().variable_of(held.cells, k)];
    own.truth.push_back(held.truth[k]);
    own.predicted.push_back(held.predicted[k]);
    own.baseline.push_back(held.baseline[k]);
    own.spreads.push_back(held.spreads[k]);
  }
  const auto spreads = gap_spreads(model, grid, unwanted);
  std::vector<std::string> means;
  for (std::size_t v = 0; v < entries.size(); ++v) {
    const Domain& domain = entries[v].domain;
    ColumnSummary& column = summary.columns[v];
    if ((spreads[v].count == 0 && !all) || entries[v].width == 0) continue;
    if (judged[v].truth.empty()) {
      if (spreads[v].count > 0 && domain.kind != Kind::category)
        column.expected = errors_of_spreads(spreads[v]);
      continue;
    }
    column.expected = errors_in(domain, judged[v].predicted, judged[v].truth);
    column.baseline = errors_in(domain, judged[v].baseline, judged[v].truth);
    if (domain.kind == Kind::category) continue;
    if (spreads[v].count > 0 && domain.kind != Kind::circular &&
        is_only_a_mean(judged[v], *column.expected))
      means.push_back("'" + column.name + "'");
    const Moments held_spreads = moments(std::move(judged[v].spreads));
    column.expected =
        carried_over(steadied(*column.expected, held_spreads), held_spreads, spreads[v]);
    column.baseline =
        carried_over(steadied(*column.baseline, held_spreads), held_spreads, spreads[v]);
  }
  summary.expected = pooled(summary.columns, spreads, &ColumnSummary::expected);
  summary.baseline = pooled(summary.columns, spreads, &ColumnSummary::baseline);
  const bool blends = std::ranges::any_of(summary.candidates,
                                          [](const Candidate& each) { return each.weight > 0; });
  if (blends && !means.empty()) {
    summary.warnings.push_back(fmt::format(
        "nothing predicts {}, so the fills there are hardly more than the mean", first_few(means)));
  }
}

void restate_errors(Summary& summary, const std::vector<Moments>& spreads) {
  summary.held_out = {};
  summary.baseline.reset();
  if (summary.columns.empty() && spreads[0].count > 0)
    summary.expected = errors_of_spreads(spreads[0]);
  if (summary.columns.size() != spreads.size() || !summary.expected) return;
  for (std::size_t v = 0; v < spreads.size(); ++v) {
    ColumnSummary& column = summary.columns[v];
    if (column.kind == Kind::category && spreads[v].count > 0) continue;
    column.baseline.reset();
    column.expected =
        spreads[v].count > 0 ? std::optional(errors_of_spreads(spreads[v])) : std::nullopt;
  }
  summary.expected = pooled(summary.columns, spreads, &ColumnSummary::expected);
}

void GapCounts::add(const GapCounts& more) {
  for (std::size_t v = 0; v < filled.size(); ++v) {
    filled[v] += more.filled[v];
    left[v] += more.left[v];
  }
}

GapCounts unfilled_gaps(const Observations& grid, const std::function<bool(std::size_t)>& absent) {
  GapCounts all(variable_count(grid));
  const auto count = [&](GapCounts& own, std::size_t at, std::size_t v, double value) {
    if (std::isnan(value) && !absent(at)) ++own.left[v];
  };
  for (const GapCounts& block : scan_values(grid, all, count)) all.add(block);
  return all;
}

void count_by_column(Summary& summary, const Observations& grid, const GapCounts& counts) {
  for (std::size_t v = 0; v < std::min(summary.columns.size(), counts.filled.size()); ++v) {
    summary.columns[v].filled += counts.filled[v];
    summary.columns[v].left_missing += counts.left[v];
  }
  std::vector<std::string> names;
  for (const PassedColumn& column : grid.schema().passed) {
    const auto listed = std::ranges::find(summary.columns, column.name, &ColumnSummary::name);
    if (column.further && listed != summary.columns.end()) {
      listed->left_missing += column.gaps;
    } else {
      summary.columns.push_back(
          {.name = column.name, .kind = column.kind, .left_missing = column.gaps});
    }
    summary.left_missing += column.gaps;
  }
  for (ColumnSummary& column : summary.columns) {
    if (column.filled == 0) column.expected = column.baseline = std::nullopt;
    if (column.left_missing > 0 && (column.kind == Kind::id || column.kind == Kind::text))
      names.push_back(column.name);
  }
  if (!names.empty())
    summary.notes.push_back(
        fmt::format("Ids and free text are never filled: {}.", first_few(names)));
}

}  // namespace tenfill
