#include "methods/factor/engine.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/random.hpp"
#include "kernels/sparse/row_tasks.hpp"
#include "methods/factor/row_algebra.hpp"

namespace tenfill::factor {
namespace {

sparse::TableLookup lookup_from(std::size_t axis, const PairTable& table, const Shape& shape) {
  sparse::TableLookup lookup{.values = table.values};
  const std::array axes{table.row_axis, table.column_axis};
  const std::array<std::size_t, 2> steps{shape[table.column_axis], 1};
  for (std::size_t k = 0; k < 2; ++k) {
    if (axes[k] == axis) {
      lookup.row_step = steps[k];
    } else {
      lookup.slots[k] = sparse::slot_of(axes[k], axis);
      lookup.steps[k] = steps[k];
    }
  }
  return lookup;
}

}  // namespace

sparse::RowPass Engine::bare_pass(std::size_t axis) {
  sparse::RowPass pass{list_.by(axis), model_.matrices[axis]};
  for (const Term& term : model_.terms()) pass.columns += term.rank;
  pass.weighted = weights_ != nullptr;
  for (const PairTable& table : model_.tables) {
    pass.tables.push_back(lookup_from(axis, table, list_.shape()));
  }
  return pass;
}

sparse::RowPass Engine::pass(std::size_t axis) {
  constexpr std::size_t kCachedFloats = std::size_t{1} << 19;
  sparse::RowPass pass = bare_pass(axis);
  const std::size_t width = pass.width();
  for (std::size_t m = 0; m < list_.order(); ++m) {
    if (m == axis) continue;
    const bool as_it_is = !pass.weighted && model_.matrices[m].columns() == pass.columns &&
                          pass.own.columns() == pass.columns;
    const std::size_t rows = list_.shape()[m];
    if (!as_it_is) {
      staged_[m].resize(rows * width);
      sparse::for_blocks(
          rows, sparse::kRowBlock,
          [&, stage = stager(m, axis, pass.columns)](std::size_t first, std::size_t end) {
            stage(first, end, width, &staged_[m][first * width]);
          });
    }
    pass.others.push_back(as_it_is ? model_.matrices[m].row(0) : staged_[m].data());
    pass.prefetch |= rows * width > kCachedFloats;
  }
  return pass;
}

// Lays out another axis's rows with the terms of `axis` first, and ones for terms that it lacks.
ops::DeviceRows::Stager Engine::stager(std::size_t other, std::size_t axis,
                                       std::size_t columns) const {
  struct Run {
    std::size_t from, to, length;
  };
  std::vector<Run> runs;
  std::size_t to = 0;
  for (const bool own : {true, false}) {
    for (std::size_t t = 0; t < model_.terms().size(); ++t) {
      const Term& term = model_.terms()[t];
      if (term.has(axis) != own) continue;
      if (term.has(other)) runs.push_back({model_.first_column(t, other), to, term.rank});
      to += term.rank;
    }
  }
  return [this, other, columns, runs](std::size_t first, std::size_t end, std::size_t width,
                                      float* out) {
    std::vector<float> ones(width, 0);
    std::fill_n(ones.begin(), columns + (weights_ != nullptr ? 1 : 0), 1.0F);
    for (std::size_t i = first; i < end; ++i, out += width) {
      const float root = weights_ != nullptr ? std::sqrt((*weights_)[other][i]) : 1;
      const float* in = model_.matrices[other].row(i);
#pragma omp simd
      for (std::size_t r = 0; r < width; ++r) out[r] = root * ones[r];
      for (const Run& run : runs) {
#pragma omp simd
        for (std::size_t r = 0; r < run.length; ++r) out[run.to + r] = root * in[run.from + r];
      }
    }
  };
}

void Engine::solve_on_device(std::size_t axis, const sparse::RowSolve& how) {
  const sparse::RowPass rows = bare_pass(axis);
  std::vector<ops::DeviceRows::Other> others;
  for (std::size_t m = 0; m < list_.order(); ++m) {
    if (m != axis) others.push_back({list_.shape()[m], stager(m, axis, rows.columns)});
  }
  std::optional<ops::DeviceRows>& sorted = on_device_[axis];
  (sorted ? *sorted : sorted.emplace(device_, list_.by(axis))).solve(rows, others, how, errors_);
}

// Over a whole row, Σ z·zᵀ is the entry-wise product of the other axes' Gram matrices.
FactorMatrix Engine::whole_gram(std::size_t axis, const sparse::RowPass& pass) const {
  const std::size_t size = pass.own.columns();
  FactorMatrix whole(sparse::padded(size), size);
  std::ranges::fill(whole.all(), 1.0F);
  FactorMatrix gram = whole;
  for (std::size_t m = 0; m < list_.order(); ++m) {
    if (m == axis) continue;
    const MatrixView<const float> rows{pass.others[sparse::slot_of(m, axis)], list_.shape()[m],
                                       size, pass.width()};
    multiply<float>(rows, Transpose::yes, rows, Transpose::no,
                    {gram.row(0), size, size, gram.stride()});
    std::ranges::transform(whole.all(), gram.all(), whole.row(0), std::multiplies());
  }
  return whole;
}

std::span<const sparse::RowErrors> Engine::solve(std::size_t axis, sparse::RowSolve how,
                                                 bool chained) {
  const bool remote =
      device_ != nullptr && ops::DeviceRows::serves(how.move, model_.matrices[axis].columns());
  const sparse::RowPass rows = remote ? bare_pass(axis) : pass(axis);
  if (!remote && !gaps_) gaps_ = list_.sorted_gaps();
  std::optional<sparse::Complement> complement;
  if (!remote && gaps_ && !gaps_->empty()) {
    how.complement =
        &complement.emplace(sparse::Complement{(*gaps_)[axis], whole_gram(axis, rows)});
  }
  errors_.assign(list_.shape()[axis], {});
  for (std::size_t parity = 0; parity < (chained ? 2 : 1); ++parity) {
    if (chained) how.parity = parity;
    remote ? solve_on_device(axis, how) : sparse::solve_rows(rows, how, errors_);
    list_.share(axis, rows.own);
  }
  list_.share(axis, errors_);
  return errors_;
}

double Engine::sum(std::size_t axis, sparse::Sums wanted,
                   const std::function<void(const sparse::RowSums&)>& use) {
  std::vector<double> squares(list_.shape()[axis]);
  sparse::sum_rows(pass(axis), wanted, [&](const sparse::RowSums& sums) {
    squares[sums.row] = sums.squares;
    if (use) use(sums);
  });
  list_.share(axis, squares);
  return std::accumulate(squares.begin(), squares.end(), 0.0);
}

void settle_empty_rows(const CellList& list, Factorisation& model) {
  for (std::size_t n = 0; n < list.order(); ++n) {
    FactorMatrix& matrix = model.matrices[n];
    const SortedCells& cells = list.by(n);
    const std::size_t size = matrix.columns();
    // The rows' sums, and how many they are.
    std::vector<double> mean =
        sum_blocks(cells.rows(), size + 1, [&](std::size_t first, std::size_t end, float* sums) {
          for (std::size_t i = first; i < end; ++i) {
            if (cells.count(i) == 0) continue;
            const float* row = matrix.row(i);
#pragma omp simd
            for (std::size_t r = 0; r < size; ++r) sums[r] += row[r];
            sums[size] += 1;
          }
        });
    for (std::size_t r = 0; r < size; ++r) mean[r] /= mean[size];
    mean.pop_back();
    for_rows(cells.rows() + 1, [&](std::size_t i) {
      if (i == cells.rows() || cells.count(i) == 0) std::ranges::copy(mean, matrix.row(i));
    });
  }
}

void scatter(MatrixView<float> block, double centre, double spread, std::uint64_t seed,
             std::size_t stream) {
  constexpr std::uint64_t kStartingValues = 0x5ca77e2;
  sparse::for_blocks(block.rows, sparse::kRowBlock, [&](std::size_t first, std::size_t end) {
    Random random(seed, kStartingValues, stream, first);
    for (std::size_t i = first; i < end; ++i) {
      // Sixteen bits are enough for a starting value.
      for (std::uint64_t r = 0, bits = 0; r < block.cols; ++r, bits >>= 16) {
        if (r % 4 == 0) bits = random();
        const double u = (static_cast<double>(bits & 0xffff) + 0.5) * 0x1p-15 - 1;
        block(i, r) = static_cast<float>(centre + spread * u);
      }
    }
  });
}

}  // namespace tenfill::factor
