#include "methods/factor/factor_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "methods/common/registry.hpp"
#include "methods/factor/open_form.hpp"
#include "tenfill/error.hpp"

namespace tenfill::factor {
namespace {

std::string numbered(std::string_view name, std::size_t number) {
  return fmt::format("{}.{}", name, number);
}

std::vector<float> finite_entry(const ModelState& state, const std::string& name,
                                std::size_t size) {
  auto numbers = state.array(name, size).copy<float>();
  require_sound(std::ranges::all_of(numbers, [](float x) { return std::isfinite(x); }), name);
  return numbers;
}

std::vector<Term> stored_terms(const ModelState& state) {
  const std::size_t order = state.shape.size();
  require_sound(order >= 1 && order <= kMaxOrder, "shape");
  const auto& pairs = state.index("terms");
  require_sound(pairs.size() % 2 == 0, "terms");
  std::vector<Term> terms;
  for (std::size_t k = 0; k < pairs.size(); k += 2) {
    require_sound(pairs[k] > 0 && pairs[k] < 1U << order && pairs[k + 1] > 0, "terms");
    terms.push_back({pairs[k], pairs[k + 1]});
  }
  // Sizes are checked before any memory is taken for them.
  for (std::size_t n = 0; n < order; ++n) {
    require_sound(state.shape[n] > 0 && state.shape[n] < kUnseen, "shape");
    const std::size_t size = cell_count({state.shape[n] + 1, columns_of(terms, n)});
    require_sound(state.array(numbered("factors", n)).size() == size, numbered("factors", n));
  }
  return terms;
}

Factorisation stored_parts(const ModelState& state) {
  const Values& scale = state.array("scale", 4);
  require_sound(std::isfinite(scale[0]) && std::isfinite(scale[1]) && scale[1] > 0 &&
                    scale[2] <= scale[3] && std::isfinite(std::clamp(0.0, scale[2], scale[3])),
                "scale");
  Factorisation parts(state.shape, stored_terms(state), {scale[0], scale[1]}, {scale[2], scale[3]});
  for (std::size_t n = 0; n < parts.order(); ++n) {
    FactorMatrix& matrix = parts.matrices[n];
    const std::size_t columns = matrix.columns();
    const auto numbers = finite_entry(state, numbered("factors", n), matrix.rows() * columns);
    for (std::size_t i = 0; i < matrix.rows() && columns > 0; ++i) {
      std::copy_n(&numbers[i * columns], columns, matrix.row(i));
    }
  }
  const auto& axes = state.index("tables");
  require_sound(axes.size() % 2 == 0, "tables");
  for (std::size_t k = 0; k < axes.size(); k += 2) {
    require_sound(std::max(axes[k], axes[k + 1]) < parts.order() && axes[k] != axes[k + 1],
                  "tables");
    const std::size_t size = state.shape[axes[k]] * state.shape[axes[k + 1]];
    parts.tables.push_back(
        {axes[k], axes[k + 1], finite_entry(state, numbered("table", k / 2), size)});
  }
  return parts;
}

std::vector<std::vector<float>> stored_variances(const ModelState& state, std::string_view name) {
  std::vector<std::vector<float>> axes;
  for (std::size_t n = 0; n < state.shape.size() && state.arrays.contains("noise.0"); ++n) {
    axes.push_back(finite_entry(state, numbered(name, n), state.shape[n] + 1));
    require_sound(std::ranges::min(axes.back()) >= 0, name);
  }
  return axes;
}

}  // namespace

void require_sound(bool sound, std::string_view entry) {
  if (!sound) throw InputError(fmt::format("the model is damaged: '{}' is not valid", entry));
}

FactorModel::FactorModel(std::string kind, Factorisation parts, Variances variances,
                         RowHabits habits)
    : Model(parts.shape()),
      kind_(std::move(kind)),
      parts_(std::move(parts)),
      variances_(std::move(variances)),
      habits_(std::move(habits)) {
  for (FactorMatrix& matrix : parts_.matrices) {
    if (std::ranges::all_of(matrix.all(), [](float x) { return std::isfinite(x); })) continue;
    throw FitError(fmt::format("the fit of {} diverged", kind_));
  }
}

FactorModel::FactorModel(const ModelState& state) : FactorModel(state.kind, stored_parts(state)) {
  variances_ = {stored_variances(state, "noise"), stored_variances(state, "doubt")};
  if (!state.arrays.contains("counts")) return;
  habits_ = {finite_entry(state, "counts", shape()[0]), state.array("residual", 1)[0]};
  require_sound(std::ranges::min(habits_.counts) >= 0 && habits_.noise >= 0, "counts");
}

std::vector<double> FactorModel::predict(const Cells& cells) const { return parts_.predict(cells); }

std::vector<double> FactorModel::spread(const Cells& cells) const {
  if (variances_.noise.empty()) return {};
  std::vector<double> spreads(cells.size());
  for (std::size_t k = 0; k < cells.size(); ++k) {
    double noise = 1;
    double doubt = 0;
    for (std::size_t n = 0; n < parts_.order(); ++n) {
      const std::size_t row = std::min<std::size_t>(cells.axis(n)[k], shape()[n]);
      noise *= variances_.noise[n][row];
      doubt += variances_.doubt[n][row];
    }
    spreads[k] = parts_.scale().unit * std::sqrt(noise + doubt);
  }
  return spreads;
}

std::unique_ptr<Posterior> FactorModel::condition(const Observations& data,
                                                  const FitContext& context) const {
  const Method* method = find_base_method(kind_);
  if (method == nullptr || !method->fills_new_rows) return Model::condition(data, context);
  if (data.storage() == Storage::dense) {
    // The factors of an ordered axis belong to the steps that were fitted.
    if (std::ranges::any_of(data.axes(), is_ordered))
      return method->fit(data, summary.settings, context);
    if (!std::ranges::equal(std::span(data.shape()).subspan(1), std::span(shape()).subspan(1))) {
      throw InputError(
          fmt::format("new rows must have {} columns", cell_count(shape()) / shape()[0]));
    }
  }
  const std::size_t fitted = data.storage() == Storage::list ? shape()[0] : 0;
  auto [parts, variances] = FoldIn(parts_, variances_, habits_)(data.to(Storage::list), fitted);
  return std::make_unique<FactorModel>(kind_, std::move(parts), std::move(variances));
}

Factors FactorModel::factors() const { return open_form(parts_); }

ModelState FactorModel::state() const {
  ModelState state{.kind = kind_, .shape = shape()};
  state.arrays["scale"] = std::vector{parts_.scale().offset, parts_.scale().unit,
                                      parts_.bounds().least, parts_.bounds().most};
  auto& terms = state.indices["terms"];
  for (const Term& term : parts_.terms()) {
    terms.insert(terms.end(), {term.axes, static_cast<Index>(term.rank)});
  }
  for (std::size_t n = 0; n < parts_.order(); ++n) {
    const FactorMatrix& matrix = parts_.matrices[n];
    std::vector<float> numbers;
    numbers.reserve(matrix.rows() * matrix.columns());
    for (std::size_t i = 0; i < matrix.rows(); ++i) {
      numbers.insert(numbers.end(), matrix.row(i), matrix.row(i) + matrix.columns());
    }
    state.arrays[numbered("factors", n)] = std::move(numbers);
  }
  auto& axes = state.indices["tables"];
  for (const PairTable& table : parts_.tables) {
    state.arrays[numbered("table", axes.size() / 2)] = table.values;
    axes.insert(axes.end(),
                {static_cast<Index>(table.row_axis), static_cast<Index>(table.column_axis)});
  }
  for (std::size_t n = 0; n < variances_.noise.size(); ++n) {
    state.arrays[numbered("noise", n)] = variances_.noise[n];
    state.arrays[numbered("doubt", n)] = variances_.doubt[n];
  }
  if (!habits_.counts.empty()) {
    state.arrays["counts"] = habits_.counts;
    state.arrays["residual"] = std::vector{habits_.noise};
  }
  return state;
}

RowHabits habits_of(const CellList& list, double noise) {
  RowHabits habits{std::vector<float>(list.shape()[0]), noise};
  for (std::size_t i = 0; i < habits.counts.size(); ++i) {
    habits.counts[i] = static_cast<float>(list.by(0).count(i));
  }
  return habits;
}

std::unique_ptr<Model> restore_factors(const ModelState& state) {
  return std::make_unique<FactorModel>(state);
}

}  // namespace tenfill::factor
