#include "ops/device_rows.hpp"

#include "kernels/scratch.hpp"
#include "ops/portable/launch.hpp"

namespace tenfill::ops {
namespace {

using portable::RowSegment;
using portable::SolveRows;

/// Few lanes waste least on short rows, but two groups of tiles keep more of them busy.
portable::GramTiles tiles_for(std::size_t columns) {
  const std::size_t tiles = portable::GramTiles(columns + 1, SolveRows::kMostLanes).all();
  return {columns + 1, std::max<std::size_t>(round_up(tiles <= 48 ? 2 * tiles : tiles, 32), 64)};
}

}  // namespace

bool DeviceRows::serves(sparse::RowMove move, std::size_t columns) {
  // Its shared memory then fits every card.
  constexpr std::size_t kMostColumns = 127;
  return move != sparse::RowMove::non_negative && columns > 0 && columns <= kMostColumns;
}

DeviceRows::DeviceRows(const Backend* device, const sparse::SortedCells& cells)
    : cells_(cells),
      words_(Array<Index>::of(
          device, std::span(cells.cells(cells.first_row()), cells.cells(cells.end_row())))) {}

DeviceRows::Plan DeviceRows::plan_for(std::optional<std::size_t> parity) const {
  constexpr std::size_t kLongest = 8192;
  Plan plan;
  Buffer<RowSegment> segments;
  std::vector<RowSegment> gathering;
  for (std::size_t row = cells_.first_row(), first = 0; row < cells_.end_row();
       first += cells_.count(row++)) {
    const std::size_t count = cells_.count(row);
    if (parity ? row % 2 != *parity : count == 0) continue;
    const auto segment = [&](std::size_t from, std::size_t cells, std::size_t slot) {
      return RowSegment{first + from, static_cast<Index>(cells), static_cast<Index>(row),
                        static_cast<Index>(plan.rows.size()), static_cast<Index>(slot)};
    };
    plan.firsts.push_back(segments.size());
    if (count <= kLongest) {
      segments.push_back(segment(0, count, RowSegment::kWhole));
    } else {
      plan.long_records.push_back(plan.rows.size());
      gathering.push_back(segment(0, 0, plan.slots));
      for (std::size_t from = 0; from < count; from += kLongest, ++gathering.back().slots)
        segments.push_back(segment(from, std::min(kLongest, count - from), plan.slots++));
    }
    plan.rows.push_back(static_cast<Index>(row));
  }
  plan.firsts.push_back(segments.size());
  segments.insert(segments.end(), gathering.begin(), gathering.end());
  plan.segments = {words_.device(), std::move(segments)};
  return plan;
}

std::array<std::pair<std::size_t, std::size_t>, 2> DeviceRows::Plan::segments_of(
    std::size_t first, std::size_t end) const {
  const auto gathering = [&](std::size_t record) {
    return firsts.back() + (std::ranges::lower_bound(long_records, record) - long_records.begin());
  };
  return {{{firsts[first], firsts[end]}, {gathering(first), gathering(end)}}};
}

void DeviceRows::solve(const sparse::RowPass& pass, std::span<const Other> others,
                       const sparse::RowSolve& how, std::span<sparse::RowErrors> errors) {
  std::optional<Plan>& plan = plans_[how.parity.value_or(2)];
  if (!plan) plan = plan_for(how.parity);
  const std::vector<Index>& rows = plan->rows;
  if (rows.empty()) return;
  const Backend* device = words_.device();
  const std::size_t size = pass.own.columns();
  const std::size_t width = round_up(pass.columns + (pass.weighted ? 1 : 0), 4);

  Floats given(device, rows.size() * (3 * size + 1));
  std::vector<Floats> held;
  Buffer<portable::RowTable> lookups;
  for (const sparse::TableLookup& table : pass.tables) {
    lookups.push_back({held.emplace_back(Floats::of(device, table.values)).address(),
                       table.row_step,
                       {table.slots[0], table.slots[1]},
                       {table.steps[0], table.steps[1]}});
  }
  const Array<portable::RowTable> tables(device, std::move(lookups));
  Floats moved(device, rows.size() * (size + 2));
  SolveRows kernel{.segments = plan->segments.address(),
                   .words = words_.address(),
                   .order = static_cast<unsigned>(cells_.order()),
                   .width = static_cast<unsigned>(width),
                   .columns = static_cast<unsigned>(pass.columns),
                   .weighted = pass.weighted,
                   .tables = tables.address(),
                   .table_count = tables.size(),
                   .gram = tiles_for(size),
                   .given = given.address(),
                   .moved = moved.address(),
                   .draws = how.move == sparse::RowMove::draw,
                   .noise = how.noise,
                   .overshoot = how.overshoot};
  for (std::size_t m = 0; m < others.size(); ++m) {
    float* to = held.emplace_back(device, others[m].rows * width).address();
    upload(*device, to, others[m].rows, width * sizeof(float),
           [&](std::size_t first, std::size_t end, void* items) {
             others[m].stage(first, end, width, static_cast<float*>(items));
           });
    kernel.others[m] = to;
  }
  kernel.slots = held.emplace_back(device, plan->slots * kernel.slot_size()).address();
  device->wait();

  const auto move_rows = [&](std::size_t first, std::size_t end) {
    auto* const staged = static_cast<float*>(device->staging());
    for (std::size_t k = first; k < end; ++k) {
      float* record = staged + (k - first) * (3 * size + 1);
      std::copy_n(pass.own.row(rows[k]), size, record);
      record[3 * size] = how.prior(rows[k], record + size, record + 2 * size);
    }
    device->copy(given.address() + first * (3 * size + 1), staged,
                 (end - first) * (3 * size + 1) * sizeof(float));
    for (const auto& [from, to] : plan->segments_of(first, end)) {
      SolveRows part = kernel;
      part.segments += from;
      if (to > from) device->run(part, to - from);
    }
    device->copy(staged, moved.address() + first * (size + 2),
                 (end - first) * (size + 2) * sizeof(float));
    for (std::size_t k = first; k < end; ++k) {
      const float* record = staged + (k - first) * (size + 2);
      std::copy_n(record, size, pass.own.row(rows[k]));
      errors[rows[k]] = {record[size], record[size + 1]};
    }
  };
  // Some threads' rows are solved while those of others travel.
  run_blocks(rows.size(), Backend::kStagingBytes / ((3 * size + 1) * sizeof(float)), move_rows);
}

}  // namespace tenfill::ops
