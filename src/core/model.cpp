#include "tenfill/model.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "core/memory.hpp"
#include "tenfill/context.hpp"

namespace tenfill {
namespace {

template <class Entries>
const auto& state_entry(const Entries& entries, std::string_view name, std::size_t size) {
  const auto entry = entries.find(name);
  if (entry == entries.end() || (size != ModelState::kAnySize && entry->second.size() != size)) {
    throw InputError(
        fmt::format("the model is damaged: '{}' is absent or of the wrong size", name));
  }
  return entry->second;
}

}  // namespace

const Values& ModelState::array(std::string_view name, std::size_t size) const {
  return state_entry(arrays, name, size);
}

const std::vector<Index>& ModelState::index(std::string_view name, std::size_t size) const {
  return state_entry(indices, name, size);
}

const ModelState& ModelState::part(std::size_t place) const {
  if (place >= parts.size()) throw InputError("the model is damaged: a part is absent");
  return parts[place];
}

Values Posterior::grid() const {
  constexpr std::size_t kBatch = std::size_t{1} << 18;
  const std::size_t size = cell_count(shape());
  require_memory(static_cast<double>(size) * sizeof(double),
                 fmt::format("a whole grid of {} cells", fmt::join(shape(), " x ")));
  std::vector<double> all;
  all.reserve(size);
  while (all.size() < size) {
    std::vector<std::size_t> offsets(std::min(kBatch, size - all.size()));
    std::iota(offsets.begin(), offsets.end(), all.size());
    const auto batch = predict(Cells::at_offsets(shape(), offsets));
    all.insert(all.end(), batch.begin(), batch.end());
  }
  return all;
}

std::vector<double> Posterior::spread(const Cells& /*cells*/) const { return {}; }

Intervals Posterior::intervals(const Cells& /*cells*/, double /*level*/) const {
  throw InputError("this model has no intervals, since its fit held no cells out");
}

std::vector<double> Posterior::draw(const Cells& /*cells*/, std::uint64_t /*seed*/) const {
  return {};
}

Factors Model::factors() const {
  throw InputError(
      fmt::format("this {} model has no factors; als, bayes and nmf have them", summary.method));
}

std::unique_ptr<Posterior> Model::condition(const Observations& /*data*/,
                                            const FitContext& /*context*/) const {
  throw InputError(
      "this model cannot fill new data, as its method can only refit; fit it with --validate, "
      "which keeps the settings for that, or with auto");
}

std::vector<double> Model::fill_rows(std::span<const double> rows) const {
  Shape table = shape();
  const std::size_t columns = cell_count(table) / table[0];
  if (rows.size() % columns != 0) {
    throw InputError(fmt::format("new rows must have {} columns", columns));
  }
  table[0] = rows.size() / columns;
  if (rows.empty()) return {};
  Monitor unwatched;
  const Values fill = condition(Observations::dense(table, Values(rows)), {unwatched})->grid();
  std::vector<double> filled(rows.begin(), rows.end());
  for (std::size_t at = 0; at < filled.size(); ++at) {
    if (std::isnan(filled[at])) filled[at] = fill[at];
  }
  return filled;
}

}  // namespace tenfill
