#pragma once

#include "kernels/sparse/noise_key.hpp"
#include "kernels/sparse/row_pass.hpp"

namespace tenfill::sparse {

/// Sets the precision p and the mean m of each of a row's columns, and gives the weight w of its
/// cells. The row's cost is ½·w·Σ(y − ŷ)² + ½·Σ p·(a − m)². Called from many threads.
using RowPrior = std::function<float(std::size_t row, float* precision, float* mean)>;

enum class RowMove {
  /// To the least cost.
  minimise,
  /// Towards the least cost without a negative entry, by coordinate descent.
  non_negative,
  /// To a draw from the density exp(−cost).
  draw,
};

/// For a grid that is mostly observed. A row's Gram matrix is then that of a whole row less that of
/// its gaps, and each observed cell costs O(rank), not O(rank²).
struct Complement {
  const SortedCells& gaps;
  /// Σ z·zᵀ over all cells of a row, for the row's own columns.
  FactorMatrix whole;
};

struct RowSolve {
  RowPrior prior;
  RowMove move = RowMove::minimise;
  NoiseKey noise{};
  /// Only the even rows (0) or the odd ones (1), for a prior that looks at neighbours. Unset, all
  /// rows that have cells.
  std::optional<std::size_t> parity{};
  const Complement* complement = nullptr;
  /// A row goes past its least cost by this share of the way there, which is under 1. A draw then
  /// has less noise, and keeps its density.
  float overshoot = 0;
};

/// The squared errors of one row.
struct RowErrors {
  /// Before the move, without weights.
  float before = 0;
  /// After it, with the weights of the other axes.
  float after = 0;
};

/// Moves this process's rows of pass.own, and sets their `errors`. A row whose move would not be
/// finite stays where it is.
void solve_rows(const RowPass& pass, const RowSolve& how, std::span<RowErrors> errors);

}  // namespace tenfill::sparse
