#include "methods/factor/nmf_model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "methods/factor/penalised.hpp"

namespace tenfill::factor {

NmfModel::NmfModel(Factorisation parts, const Pull& pull)
    : FactorModel("nmf", std::move(parts)), pull_(pull) {}

NmfModel::NmfModel(const ModelState& state) : FactorModel(state) {
  const Values& pull = state.array("penalty", 3);
  require_sound(pull[0] >= 0 && pull[1] >= 0 && std::isfinite(pull[2]), "penalty");
  require_sound(parts().terms().size() == 1 && parts().terms()[0].order() == parts().order(),
                "terms");
  pull_ = {.by_count = pull[0], .fixed = pull[1], .anchor = pull[2]};
}

ModelState NmfModel::state() const {
  ModelState state = FactorModel::state();
  state.arrays["penalty"] = std::vector{pull_.by_count, pull_.fixed, pull_.anchor};
  return state;
}

FactorModel NmfModel::fit_rows(std::span<const double> rows) const {
  // The same number for every call, so that a row's fill does not depend on the rows beside it.
  constexpr int kPasses = 100;
  if (shape().size() != 2) throw InputError("nmf fills new rows only of a table with two axes");
  const std::size_t width = shape()[1];
  if (rows.size() % width != 0) {
    throw InputError(fmt::format("the new rows must have {} columns, as the fitted ones", width));
  }
  if (std::ranges::any_of(rows, [](double value) { return value < 0; })) {
    throw InputError("nmf takes no negative value, and the new rows have one");
  }

  const Shape table{rows.size() / width, width};
  const auto data = Observations::dense(table, Values(rows)).to(Storage::list);
  const CellList list(data, moments(data.values()), parts().scale());
  Penalised fit(list, parts().terms(), parts().bounds(), 0);
  fit.model.matrices[1] = parts().matrices[1];
  fit.penalty.set(0, 0, pull_);
  FactorMatrix& own = fit.model.matrices[0];
  const float* usual = parts().matrices[0].row(shape()[0]);
  for (std::size_t i = 0; i < table[0]; ++i) std::copy_n(usual, own.columns(), own.row(i));
  for (int pass = 0; pass < kPasses; ++pass) fit.solve_axis(0, sparse::RowMove::non_negative);
  for (std::size_t i = 0; i < table[0]; ++i) {
    if (list.by(0).count(i) == 0) std::copy_n(usual, own.columns(), own.row(i));
  }

  return {"nmf", std::move(fit.model)};
}

std::vector<double> NmfModel::row_factors(std::span<const double> rows) const {
  return rows.empty() ? std::vector<double>() : fit_rows(rows).factors().factors.front();
}

std::unique_ptr<Posterior> NmfModel::condition(const Observations& data,
                                               const FitContext& /*context*/) const {
  return std::make_unique<FactorModel>(fit_rows(data.to(Storage::dense).values().copy<double>()));
}

}  // namespace tenfill::factor
