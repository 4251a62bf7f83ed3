#include "methods/records/records.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/moments.hpp"
#include "core/random.hpp"
#include "kernels/scratch.hpp"
#include "tenfill/error.hpp"

namespace tenfill::records {
namespace {

/// The axes that number the rows.
std::size_t leading_axes(const Observations& data) {
  return data.schema().axis ? data.order() - 1 : 1;
}

constexpr float kNoCell = std::numeric_limits<float>::quiet_NaN();
constexpr std::size_t kRowsAtOnce = 1024;

/// Reads a Source for any row. Data that lacks it gives NaN.
class SourceReader {
 public:
  SourceReader(const Observations& data, std::size_t width, Source source) {
    if (source.axis >= data.order()) return;
    std::size_t cells = 1;
    for (std::size_t n = source.axis + 1; n < data.order(); ++n) cells *= data.shape()[n];
    const Axis& axis = data.axes()[source.axis];
    if (source.covariate != Source::kOwnIndex) {
      if (source.covariate >= axis.covariates.size()) return;
      values_ = axis.covariates[source.covariate].values;
      if (values_.size() != axis.size) return;
    }
    step_ = cells / width;
    size_ = axis.size;
  }

  double operator()(std::size_t row) const {
    if (step_ == 0) return kNaN;
    const std::size_t index = row / step_ % size_;
    return values_.empty() ? static_cast<double>(index) : values_[index];
  }

 private:
  Values values_;
  std::size_t step_ = 0;
  std::size_t size_ = 0;
};

/// Rows within a group over the variance between groups, for each column, by a one-way analysis of
/// variance. `squares` are the sums of the cells' squares.
std::vector<float> shrinkage_of(const Grouping& grouping, const std::vector<double>& squares) {
  std::vector<float> shrinkage;
  for (std::size_t c = 0; c < squares.size(); ++c) {
    double rows = 0;
    double groups = 0;
    double explained = 0;
    for (std::size_t g = 0; g < grouping.ids.size(); ++g) {
      const double count = grouping.counts(g, c);
      rows += count;
      groups += count > 0 ? 1 : 0;
      explained += count > 0 ? std::pow(grouping.sums(g, c), 2) / count : 0;
    }
    const double within = (std::max(squares[c] - explained, 0.0) + 0.1) / (rows - groups + 0.1);
    const double between = (explained - groups * within) / std::max(rows, 1.0);
    shrinkage.push_back(static_cast<float>(within / std::max(between, 1e-6 * within)));
  }
  return shrinkage;
}

std::vector<Index> packed_sources(std::span<const Source> sources) {
  std::vector<Index> packed;
  for (const Source& source : sources) packed.insert(packed.end(), {source.axis, source.covariate});
  return packed;
}

void restore_groupings(const ModelState& state, Coding& coding) {
  for (const ModelState& part : state.parts) {
    if (part.kind != "groups") continue;
    const auto& source = part.index("source", 2);
    const auto& ids = part.index("ids");
    const std::size_t width = coding.width();
    coding.groupings.push_back({{source[0], source[1]},
                                part.array("shrinkage", width).copy<float>(),
                                ids,
                                matrix_in<float>(part, "sums", ids.size(), width),
                                matrix_in<float>(part, "counts", ids.size(), width)});
  }
}

}  // namespace

std::vector<Source> group_sources(const Observations& data) {
  std::multimap<double, Source> by_size;
  for (Index n = 0; n < leading_axes(data); ++n) {
    const Axis& axis = data.axes()[n];
    if (axis.size > 1 && axis.size * table_width(data) < data.values().size())
      by_size.emplace(axis.size, Source{n});
    for (Index k = 0; k < axis.covariates.size(); ++k) {
      if (axis.covariates[k].role == Covariate::Role::label)
        by_size.emplace(extent(axis.covariates[k].values).most, Source{n, k});
    }
  }
  std::vector<Source> sources;
  for (const auto& [size, source] : by_size) sources.push_back(source);
  return sources;
}

Coding::Coding(const Observations& data, const Coding* earlier, bool grouped)
    : blocks(blocks_of(data)) {
  std::vector<Moments> each = column_moments(data.values(), table_width(data));
  for (Index n = 0; n < leading_axes(data); ++n) {
    const Axis& axis = data.axes()[n];
    for (Index k = 0; k < axis.covariates.size(); ++k) {
      if (axis.covariates[k].role == Covariate::Role::label) continue;
      blocks.push_back({.first = each.size() + numbers.size(), .driver = true});
      numbers.push_back({n, k});
    }
  }
  const std::size_t own = each.size();
  for (const Source& source : numbers) {
    each.push_back(moments(data.axes()[source.axis].covariates[source.covariate].values));
  }
  const bool lacking = std::ranges::count(each, 0, &Moments::count) > 0;
  const double overall = lacking ? moments(data.values()).mean : 0;
  for (const Moments& column : each) {
    origins.push_back(column.count > 0 ? column.mean : overall);
    units.push_back(column.count > 0 ? column.deviation : 0);
  }
  for (const Block& block : blocks) {
    if (block.category) std::fill_n(&units[block.first], block.width, kLevelUnit);
  }
  if (earlier != nullptr && earlier->columns() == columns() && earlier->width() == own) {
    for (std::size_t c = 0; c < columns(); ++c) {
      if (earlier->units[c] == 0) continue;
      origins[c] = earlier->origins[c];
      units[c] = earlier->units[c];
    }
  }
  if (!grouped) return;
  for (const Source& source : group_sources(data)) groupings.push_back({source});
}

Coding::Coding(const ModelState& state)
    : origins(state.array("origins").copy<double>()),
      units(state.array("units", origins.size()).copy<double>()) {
  // Version 1 has plain columns only.
  const std::vector<Index> plain(columns(), 4);
  const bool coded = state.indices.contains("blocks");
  std::size_t first = 0;
  bool sound = true;
  for (const Index code : coded ? state.index("blocks") : plain) {
    blocks.push_back({first, code / 4, (code & 2) != 0, (code & 1) != 0});
    first += code / 4;
    sound &= code >= 4;
  }
  for (std::size_t k = 0; coded && k + 1 < state.index("numbers").size(); k += 2) {
    numbers.push_back({state.index("numbers")[k], state.index("numbers")[k + 1]});
  }
  if (!sound || first != columns() || numbers.size() >= columns()) {
    throw InputError("the model is damaged: its variables do not fit its columns");
  }
  restore_groupings(state, *this);
}

void Coding::save(ModelState& state) const {
  state.arrays["origins"] = origins;
  state.arrays["units"] = units;
  state.indices["numbers"] = packed_sources(numbers);
  for (const Block& block : blocks) {
    state.indices["blocks"].push_back(
        static_cast<Index>(4 * block.width + (block.category ? 2 : 0) + (block.driver ? 1 : 0)));
  }
  for (const Grouping& grouping : groupings) {
    state.parts.push_back(
        {.kind = "groups",
         .shape = {1},
         .arrays = {{"shrinkage", grouping.shrinkage},
                    {"sums", values_of(grouping.sums)},
                    {"counts", values_of(grouping.counts)}},
         .indices = {{"source", packed_sources({&grouping.source, 1})}, {"ids", grouping.ids}}});
  }
}

Rows Batch::total_effects() const {
  Rows total(cells.rows(), cells.cols());
  for (const Rows& one : effects) {
    for (std::size_t k = 0; k < one.all().size(); ++k) {
      total.all()[k] += std::isnan(one.all()[k]) ? 0 : one.all()[k];
    }
  }
  return total;
}

Records::Records(const Coding& coding, Observations data)
    : coding_(coding), data_(std::move(data)), rows_(data_.values().size() / coding.width()) {
  if (table_width(data_) != coding.width() && data_.shape().back() != coding.width()) {
    throw InputError(fmt::format("new rows must have {} columns", coding.width()));
  }
  for (const Grouping& known : coding.groupings) add_grouping(known);
}

void Records::add_grouping(const Grouping& known) {
  const std::size_t width = coding_.width();
  const SourceReader reader(data_, width, known.source);
  std::vector<Index> members(rows_);
  for (std::size_t row = 0; row < rows_; ++row) {
    const double id = reader(row);
    members[row] = id >= 0 && id < kUnseen ? static_cast<Index>(id) : kUnseen;
  }
  Grouping grouping{known.source, known.shrinkage, members};
  std::vector<Index>& ids = grouping.ids;
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), std::ranges::lower_bound(ids, kUnseen)), ids.end());
  ids.shrink_to_fit();
  grouping.sums = grouping.counts = Matrix<float>(ids.size(), width);
  for (std::size_t g = 0; g < ids.size(); ++g) {
    const std::size_t at = std::ranges::lower_bound(known.ids, ids[g]) - known.ids.begin();
    if (at == known.ids.size() || known.ids[at] != ids[g]) continue;
    std::copy_n(&known.sums(at, 0), width, &grouping.sums(g, 0));
    std::copy_n(&known.counts(at, 0), width, &grouping.counts(g, 0));
  }
  std::vector<double> squares(width, 0);
  for (std::size_t first = 0; first < rows_; first += kRowsAtOnce) {
    const Batch some =
        batch(row_range(first, std::min(kRowsAtOnce, rows_ - first)), Effects::whole);
    const Rows earlier = some.total_effects();
    for (std::size_t k = 0; k < earlier.rows(); ++k) {
      Index& group = members[first + k];
      if (group == kUnseen) continue;
      group = static_cast<Index>(std::ranges::lower_bound(ids, group) - ids.begin());
      for (std::size_t c = 0; c < width; ++c) {
        const float left = some.cells(k, c) - earlier(k, c);
        if (std::isnan(left)) continue;
        grouping.sums(group, c) += left;
        grouping.counts(group, c) += 1;
        squares[c] += left * left;
      }
    }
  }
  if (grouping.shrinkage.empty()) grouping.shrinkage = shrinkage_of(grouping, squares);
  groupings_.push_back(std::move(grouping));
  members_.push_back(std::move(members));
}

Rows Records::standardised(const Values& grid, std::span<const std::size_t> picked) const {
  const std::size_t width = coding_.width();
  Rows rows(picked.size(), coding_.columns());
  const auto scaled = [&](double value, std::size_t c) {
    const double offset = value - coding_.origins[c];
    const double z = coding_.units[c] > 0 ? offset / coding_.units[c] : 0 * offset;
    return static_cast<float>(std::min(std::max(z, -1e4), 1e4));
  };
  grid.visit([&](auto given) {
    run_blocks(picked.size(), kBlockCells / width + 1, [&](std::size_t first, std::size_t end) {
      for (std::size_t k = first; k < end; ++k) {
        for (std::size_t c = 0; c < width; ++c)
          rows(k, c) = scaled(given[picked[k] * width + c], c);
      }
    });
  });
  for (std::size_t c = width; c < coding_.columns(); ++c) {
    const SourceReader reader(data_, width, coding_.numbers[c - width]);
    for (std::size_t k = 0; k < picked.size(); ++k) rows(k, c) = scaled(reader(picked[k]), c);
  }
  return rows;
}

Batch Records::batch(std::span<const std::size_t> picked, Effects effects) const {
  // In a large group, a mean without the row differs by so little that it only betrays the row.
  constexpr float kLargeGroup = 32;
  const std::size_t width = coding_.width();
  Batch batch{standardised(data_.values(), picked)};
  Rows left = groupings_.empty() ? Rows() : batch.cells;
  for (std::size_t n = 0; n < groupings_.size(); ++n) {
    const Grouping& grouping = groupings_[n];
    Rows& effect = batch.effects.emplace_back(picked.size(), coding_.columns());
    for (std::size_t k = 0; k < picked.size(); ++k) {
      const Index group = members_[n][picked[k]];
      for (std::size_t c = 0; c < width && group != kUnseen; ++c) {
        const float sum = grouping.sums(group, c);
        const float count = grouping.counts(group, c);
        const float weight = count + grouping.shrinkage[c];
        const bool out =
            effects == Effects::left_out && count <= kLargeGroup && !std::isnan(left(k, c));
        const float own = out ? 1 : 0;
        effect(k, c) = count > own ? (sum - (out ? left(k, c) : 0)) / (weight - own) : kNoCell;
        left(k, c) -= sum / weight;
      }
    }
  }
  return batch;
}

void Records::add_effect_errors(std::span<const std::size_t> picked, std::uint64_t seed,
                                Rows& to) const {
  for (std::size_t n = 0; n < groupings_.size(); ++n) {
    const Grouping& grouping = groupings_[n];
    for (std::size_t k = 0; k < picked.size(); ++k) {
      const Index group = members_[n][picked[k]];
      Random random(seed, n, group == kUnseen ? rows_ + picked[k] : group, 1);
      for (std::size_t c = 0; c < coding_.width(); ++c) {
        const double shrinkage = grouping.shrinkage[c];
        const double count = group == kUnseen ? 0 : grouping.counts(group, c);
        const double within = shrinkage / (1 + shrinkage);
        to(k, c) += static_cast<float>(random.normal() * std::sqrt(within / (count + shrinkage)));
      }
    }
  }
}

std::vector<std::size_t> Records::sample(std::size_t most, std::uint64_t seed) const {
  Random random(seed, 0, 0, 2);
  // One from each of equal stretches.
  std::vector<std::size_t> picked(std::min(most, rows_));
  for (std::size_t k = 0; k < picked.size(); ++k) {
    const std::size_t first = k * rows_ / picked.size();
    picked[k] = first + random.below((k + 1) * rows_ / picked.size() - first);
  }
  random.shuffle(picked);
  return picked;
}

std::vector<std::size_t> row_range(std::size_t first, std::size_t count) {
  std::vector<std::size_t> rows(count);
  std::iota(rows.begin(), rows.end(), first);
  return rows;
}

Rows pick_rows(const Rows& rows, std::span<const std::size_t> picked) {
  Rows some(picked.size(), rows.cols());
  share_loop(picked.size(), some.all().size() > 8 * kBlockCells,
             [&](std::size_t k) { std::copy_n(&rows(picked[k], 0), rows.cols(), &some(k, 0)); });
  return some;
}

}  // namespace tenfill::records
