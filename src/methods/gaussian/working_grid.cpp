#include "methods/gaussian/working_grid.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/moments.hpp"
#include "core/scan.hpp"
#include "core/wording.hpp"
#include "methods/common/grid_model.hpp"
#include "methods/common/quiet_monitor.hpp"
#include "methods/common/registry.hpp"

namespace tenfill {

template <class Use>
void WorkingGrid::for_each_cell(Use use) const {
  const std::size_t width = units_.size();
  run_blocks(data_.values().size(), (kBlockCells / width + 1) * width,
             [&](std::size_t first, std::size_t end) {
               for (std::size_t at = first, c = 0; at < end; ++at, c = c + 1 == width ? 0 : c + 1)
                 use(at, c);
             });
}

WorkingGrid::WorkingGrid(const Observations& data, const Values& start, Scaling scaling,
                         std::size_t columns)
    : values(data.values().size()), gaps(values.size()), data_(data) {
  const Moments all = moments(data.values());
  std::vector<Moments> each{all};
  if (scaling == Scaling::columns) each = column_moments(data.values(), columns);
  std::vector<double> means;
  for (const Moments& column : each) {
    const Moments& known = column.count > 0 ? column : all;
    const bool amounts =
        scaling == Scaling::whole && known.least >= 0 && known.mean < 3 * known.deviation;
    means.push_back(known.mean);
    origins_.push_back(amounts ? 0 : known.mean);
    units_.push_back(known.deviation);
  }
  data.values().visit([&](auto given) {
    for_each_cell([&](std::size_t at, std::size_t c) {
      const bool gap = std::isnan(given[at]);
      const double value = either(gap, start.empty() ? means[c] : start[at], double{given[at]});
      values[at] = units_[c] > 0 ? static_cast<float>((value - origins_[c]) / units_[c]) : 0;
      gaps[at] = gap ? 1 : 0;
    });
  });
}

Values WorkingGrid::restore(std::span<const float> filled) const {
  return data_.values().visit([&]<class T>(std::span<const T> given) -> Values {
    Buffer<T> grid(given.size());
    for_each_cell([&](std::size_t at, std::size_t c) {
      grid[at] = either(std::isnan(given[at]), static_cast<T>(origins_[c] + units_[c] * filled[at]),
                        given[at]);
    });
    if (count_where<T>(grid, [](T value) { return !std::isfinite(value); }) > 0)
      throw FitError("the fit diverged");
    return grid;
  });
}

std::vector<double> GridSoFar::predict(const Cells& cells) const {
  return read_grid(shape_, grid_(), cells);
}

Values start_or_fill(std::string_view method, const Observations& data, const FitContext& context) {
  if (!context.start.empty()) return context.start;
  QuietMonitor quiet(context.monitor);
  return find_base_method(method)
      ->fit(data, {}, {.monitor = quiet, .seed = context.seed, .device = context.device})
      ->grid();
}

void require_copies(const Observations& data, double copies, std::string_view method) {
  require_memory(copies * sizeof(float) * static_cast<double>(data.values().size()),
                 fmt::format("{} on {} cells", method, shape_text(data.shape())));
}

}  // namespace tenfill
