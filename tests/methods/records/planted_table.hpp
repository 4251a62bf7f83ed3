#pragma once

#include <cmath>
#include <functional>

#include "core/random.hpp"
#include "methods/common/registry.hpp"
#include "problem/profile.hpp"

namespace tenfill {

/// A table whose gaps' values are known.
struct PlantedTable {
  using Row = std::function<std::vector<double>(Random&)>;

  /// `parts` has -1 for a number, and for a level its place in its category. Empty means numbers.
  PlantedTable(std::size_t rows, const Row& row, double missing, std::uint64_t seed,
               const std::vector<int>& parts = {}) {
    Random random(seed);
    std::vector<double> given;
    for (std::size_t k = 0; k < rows; ++k) {
      bool hidden = false;
      const std::vector<double> cells = row(random);
      for (std::size_t c = 0; c < cells.size(); ++c) {
        if (parts.empty() || parts[c] <= 0) hidden = random.uniform() < missing;
        truth.push_back(cells[c]);
        given.push_back(hidden ? kNaN : cells[c]);
      }
    }
    width = truth.size() / rows;
    data = Observations::dense({rows, width}, given);
    if (parts.empty()) return;
    Schema schema{.axis = 1};
    for (const int part : parts) {
      schema.variables.push_back({.kind = part < 0 ? Kind::number : Kind::category,
                                  .part = static_cast<std::size_t>(std::max(part, 0))});
    }
    data = data.with_schema(schema);
  }

  /// Of one column, or of all.
  [[nodiscard]] std::vector<std::size_t> gaps(std::optional<std::size_t> column = {}) const {
    std::vector<std::size_t> offsets;
    for (std::size_t at = 0; at < truth.size(); ++at) {
      if (std::isnan(data.values()[at]) && (!column || at % width == column)) offsets.push_back(at);
    }
    return offsets;
  }

  [[nodiscard]] double error(const Values& fill, std::optional<std::size_t> column = {}) const {
    const auto offsets = gaps(column);
    double sum = 0;
    for (const std::size_t at : offsets) sum += std::pow(fill[at] - truth[at], 2);
    return std::sqrt(sum / static_cast<double>(offsets.size()));
  }

  std::size_t width = 0;
  std::vector<double> truth;
  Observations data;
};

inline Monitor unwatched;

inline std::unique_ptr<Model> fit_with(std::string_view method, const Observations& data,
                                       const Settings& settings = {}) {
  return find_base_method(method)->fit(data, settings, {.monitor = unwatched});
}

/// The state as a model file holds it.
inline ModelState without_fills(const Model& model) {
  ModelState state = model.state();
  state.arrays.erase("grid");
  state.arrays.erase("spreads");
  return state;
}

}  // namespace tenfill
