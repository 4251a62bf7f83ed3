#include "io/formats/mat_sparse.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

std::vector<double> sparse_part(const StoredArray& part) {
  return part.bytes.view.empty() ? std::vector<double>{} : decode(part).copy<double>();
}

bool is_position(double number, std::size_t end) {
  return number >= 0 && number < static_cast<double>(end) && number == std::floor(number);
}

class SparseDataset final : public ArrayDataset {
 public:
  SparseDataset(ArrayContent content, const ReadOptions& options,
                std::vector<std::uint8_t> unlisted, SparseWriter writer)
      : ArrayDataset(std::move(content), options),
        unlisted_(std::move(unlisted)),
        writer_(std::move(writer)) {}

  void check_write() const override {
    refuse_horizon();
    if (writer_.check != nullptr) writer_.check(static_cast<double>(unlisted_.size()));
  }

  void write(const Values& grid, const Path& path) const override {
    const Values cells = decode(filled(grid));
    const Shape& shape = layers().front().array.shape;
    SparseEntries entries;
    for (std::size_t column = 0; column < shape[1]; ++column) {
      for (std::size_t row = 0; row < shape[0]; ++row) {
        const std::size_t at = row * shape[1] + column;
        if (unlisted_[at] != 0 && (std::isnan(cells[at]) || cells[at] == 0)) continue;
        entries.rows.push_back(static_cast<double>(row));
        entries.columns.push_back(static_cast<double>(column));
        entries.values.push_back(cells[at]);
      }
    }
    writer_.write(*this, entries, path);
  }

 private:
  std::vector<std::uint8_t> unlisted_;
  SparseWriter writer_;
};

}  // namespace

SparseEntries SparseEntries::of(const Compressed& parts) {
  SparseEntries entries{.rows = sparse_part(parts[0]), .values = sparse_part(parts[2])};
  const std::vector<double> starts = sparse_part(parts[1]);
  // MATLAB may store more rows and values than the columns use.
  const std::size_t room = std::min(entries.rows.size(), entries.values.size());
  const auto within = [&](double start) { return is_position(start, room + 1); };
  if (starts.empty() || starts[0] != 0 || !std::ranges::all_of(starts, within) ||
      !std::ranges::is_sorted(starts)) {
    throw InputError("the file is damaged: a sparse matrix's columns do not fit its entries");
  }
  for (std::size_t column = 0; column + 1 < starts.size(); ++column) {
    entries.columns.resize(static_cast<std::size_t>(starts[column + 1]),
                           static_cast<double>(column));
  }
  entries.rows.resize(entries.columns.size());
  entries.values.resize(entries.columns.size());
  return entries;
}

SparseEntries::Compressed SparseEntries::compressed(std::size_t width, Scalar positions) const {
  std::vector<double> starts(width + 1, 0);
  for (const double column : columns) ++starts[static_cast<std::size_t>(column) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return {stored_as(positions, {rows.size()}, rows), stored_as(positions, {width + 1}, starts),
          stored_grid({values.size()}, values)};
}

Offer sparse_offer(const std::string& name, Shape shape) {
  return {.name = name,
          .array = {.type = shape.size() == 2 ? kFloat64 : kNotNumeric, .shape = std::move(shape)},
          .grid = name,
          .follower = true};
}

std::unique_ptr<Dataset> sparse_dataset(ArrayContent content, const SparseEntries& entries,
                                        const ReadOptions& options, SparseWriter writer) {
  Layer& layer = content.layers.front();
  const Shape shape = layer.array.shape;
  try {
    layer.array.require_room();
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("{}; a sparse matrix that is saved as .mtx is read as a list", error.what()));
  }
  std::vector<double> cells(cell_count(shape), 0);
  std::vector<std::uint8_t> unlisted(cells.size(), 1);
  for (std::size_t k = 0; k < entries.values.size(); ++k) {
    if (!is_position(entries.rows[k], shape[0]) || !is_position(entries.columns[k], shape[1])) {
      throw InputError(fmt::format("the file is damaged: entry {} of {} lies outside its {} cells",
                                   k + 1, layer.variable.name, fmt::join(shape, " x ")));
    }
    const std::size_t at = static_cast<std::size_t>(entries.rows[k]) * shape[1] +
                           static_cast<std::size_t>(entries.columns[k]);
    cells[at] += entries.values[k];
    unlisted[at] = 0;
  }
  layer.array.bytes = Bytes::own(std::move(cells));
  layer.hide(unlisted);
  content.details.emplace_back("a sparse matrix; cells that it does not list are missing");
  if (std::ranges::any_of(entries.values, [](double value) { return std::isnan(value); })) {
    layer.destine(unlisted, Fate::leave);
    content.details.emplace_back("only its entries of NaN are filled");
  }
  return std::make_unique<SparseDataset>(std::move(content), options, std::move(unlisted),
                                         std::move(writer));
}

}  // namespace tenfill::io
