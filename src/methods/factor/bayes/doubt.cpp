#include "methods/factor/bayes/doubt.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/sparse/row_tasks.hpp"
#include "methods/factor/row_algebra.hpp"

namespace tenfill::factor {
namespace {

/// The mean of z·zᵀ over the cells, as if their other indices were independent.
std::vector<double> typical_gram(const CellList& list, const Factorisation& model,
                                 std::size_t axis) {
  // A few thousand evenly spaced rows stand for an axis.
  constexpr std::size_t kEnough = 4096;
  const std::size_t size = model.matrices[axis].columns();
  std::vector<double> gram(size * size, 1);
  for (std::size_t m = 0; m < list.order(); ++m) {
    if (m == axis) continue;
    const std::size_t step = list.shape()[m] / kEnough + 1;
    FactorMatrix rows((list.shape()[m] + step - 1) / step, size);
    std::ranges::fill(rows.all(), 1.0F);
    for (std::size_t t = 0; t < model.terms().size(); ++t) {
      if (!model.terms()[t].has(axis) || !model.terms()[t].has(m)) continue;
      const auto block = model.block(t, m);
      for (std::size_t i = 0; i < rows.rows(); ++i) {
        std::copy_n(&block(i * step, 0), block.cols, rows.row(i) + model.first_column(t, axis));
      }
    }
    const auto weight = [&](std::size_t i) {
      return static_cast<float>(list.by(m).count(i * step) + 1);
    };
    double total = 0;
    for (std::size_t i = 0; i < rows.rows(); ++i) total += weight(i);
    const auto weigh = [&](std::size_t i, float* out) {
      for (std::size_t r = 0; r < size; ++r) out[r] = weight(i) * rows.row(i)[r];
    };
    const std::vector<double> own = cross_products(size, weigh, rows);
    for (std::size_t k = 0; k < gram.size(); ++k) gram[k] *= own[k] / total;
  }
  return gram;
}

}  // namespace

// With M the typical z·zᵀ and P the prior's precision, the doubt is tr(M·(P + M·cells/noise)⁻¹).
// One eigenproblem serves all rows, which are given the P of an unseen one.
std::vector<float> row_doubts(const CellList& list, const Factorisation& model, std::size_t axis,
                              const AxisPrior& prior,
                              const std::function<double(std::size_t)>& noise) {
  const std::size_t rows = list.shape()[axis];
  const std::size_t size = model.matrices[axis].columns();
  std::vector<double> gram = typical_gram(list, model, axis);
  std::vector<float> typical(size);
  std::vector<float> unused(size);
  prior.describe(rows, typical.data(), unused.data());
  for (std::size_t k = 0; k < gram.size(); ++k) {
    gram[k] /= std::sqrt(static_cast<double>(typical[k / size]) * typical[k % size]);
  }
  std::vector<double> values(size);
  symmetric_eigen<double>({gram.data(), size, size}, values);
  std::erase_if(values, [](double value) { return value <= 0; });

  std::vector<float> doubts(rows + 1);
  sparse::for_blocks(rows + 1, sparse::kRowBlock, [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) {
      const double evidence = i < rows ? static_cast<double>(list.by(axis).count(i)) / noise(i) : 0;
      double sum = 0;
      for (const double value : values) sum += value / (1 + evidence * value);
      doubts[i] = static_cast<float>(sum);
    }
  });
  return doubts;
}

}  // namespace tenfill::factor
