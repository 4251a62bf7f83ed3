#pragma once

#include "methods/factor/engine.hpp"
#include "methods/factor/options.hpp"
#include "methods/factor/penalty.hpp"

namespace tenfill::factor {

/// A fit that lowers ½·Σ(y − ŷ)² plus a penalty: what every method but `bayes` is.
struct Penalised {
  Penalised(const CellList& cells, std::vector<Term> terms, Bounds bounds, double power,
            const Backend* device = nullptr)
      : list(cells),
        model(cells.shape(), std::move(terms), cells.scale(), bounds),
        penalty(cells, model, power),
        engine(list, model, device) {}
  Penalised(const Penalised&) = delete;
  Penalised& operator=(const Penalised&) = delete;

  /// Moves the rows of one axis. Gives the sum of the squared errors after that.
  double solve_axis(std::size_t axis, sparse::RowMove move);

  /// One iteration: moves the rows of each axis in turn.
  Step solve(sparse::RowMove move);

  /// Ends an iteration whose errors have this sum of squares.
  Step report(double squares);

  /// Runs `iterate`, which gives the next Step, to the end.
  [[nodiscard]] Summary run(const std::function<Step()>& iterate, const Stopping& stopping,
                            Monitor& monitor) const;

  /// The model of the method `kind`, with this summary and the settings that followed the data.
  [[nodiscard]] std::unique_ptr<Model> finish(std::string kind, Summary summary, Settings used);

  const CellList& list;
  Factorisation model;
  Penalty penalty;
  Engine engine;
  /// Of the last iteration, in the list's scale.
  double cost = kNaN;
};

}  // namespace tenfill::factor
