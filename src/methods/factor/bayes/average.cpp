#include "methods/factor/bayes/average.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/sparse/row_tasks.hpp"
#include "methods/factor/bayes/compress.hpp"

namespace tenfill::factor {
namespace {

Factorisation zeros_like(const Factorisation& like, std::vector<Term> terms) {
  return {like.shape(), std::move(terms), like.scale(), like.bounds()};
}

/// Calls `use` with each axis of a term.
template <class Use>
void for_axes(const Term& term, Use use) {
  for (std::size_t n = 0; n < kMaxOrder; ++n) {
    if (term.has(n)) use(n);
  }
}

/// Writes `factor` times the first `columns` of `from` to `to`, from column `at` on.
void copy_columns(ConstMatrix<float> from, std::size_t columns, float factor, MatrixView<float> to,
                  std::size_t at) {
  sparse::for_blocks(from.rows, sparse::kRowBlock, [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) {
      for (std::size_t r = 0; r < columns; ++r) to(i, at + r) = factor * from(i, r);
    }
  });
}

}  // namespace

Average::Average(const Factorisation& like, std::size_t draws, std::size_t cells)
    : sums_(zeros_like(like, like.terms())), kept_(zeros_like(like, {})) {
  constexpr std::size_t kShortRun = 20;
  constexpr std::size_t kMostRuns = 24;
  constexpr std::size_t kMostCopies = 3;
  // The floats that one term may take, in the model and while it is gathered.
  const std::size_t room = std::max(std::size_t{1} << 20, cells / 16);
  const auto shortest = std::ranges::min_element(like.shape()) - like.shape().begin();
  std::vector<Term> wide;
  for (const Term& term : like.terms()) {
    std::size_t rows = 0;
    for_axes(term, [&](std::size_t n) { rows += like.shape()[n]; });
    const std::size_t copies = room / (rows * term.rank);
    Plan plan{.run = draws + 1};
    std::size_t columns = 0;
    if (term.order() == 2 && copies >= 2) {
      plan = {.run = kShortRun, .keep = term.rank * std::min(copies, kMostCopies)};
      columns = 2 * plan.keep;
    } else if (term.order() > 2 && copies / 2 >= 2) {
      const std::size_t runs = std::min({copies / 2, kMostRuns, draws});
      plan.run = (draws + runs - 1) / runs;
      columns = runs * term.rank;
    }
    plans_.push_back(plan);
    // A term with one run keeps nothing here; a single number on the shortest axis holds its place.
    wide.push_back(columns > 0 ? Term{term.axes, columns} : Term{1U << shortest, 1});
  }
  kept_ = zeros_like(like, wide);
}

void Average::add(const Factorisation& draw) {
  for (std::size_t n = 0; n < draw.order(); ++n) {
    const FactorMatrix& rows = draw.matrices[n];
    sparse::for_blocks(rows.rows(), sparse::kRowBlock, [&](std::size_t first, std::size_t end) {
      float* sums = sums_.matrices[n].row(first);
      std::transform(rows.row(first), rows.row(end), sums, sums, std::plus());
    });
  }
  ++draws_;
  for (std::size_t t = 0; t < plans_.size(); ++t) {
    if (++plans_[t].open == plans_[t].run) end_run(t);
  }
}

void Average::write_run(std::size_t t, Factorisation& out, std::size_t at) const {
  const Term& term = sums_.terms()[t];
  for_axes(term, [&](std::size_t n) {
    const float factor = n == term.first_axis() ? 1 : 1 / static_cast<float>(plans_[t].open);
    copy_columns(sums_.block(t, n), term.rank, factor, out.block(t, n), at);
  });
}

void Average::end_run(std::size_t t) {
  Plan& plan = plans_[t];
  const Term& term = sums_.terms()[t];
  if (plan.used + term.rank > kept_.terms()[t].rank) compress(t);
  write_run(t, kept_, plan.used);
  for_axes(term, [&](std::size_t n) {
    copy_columns(sums_.block(t, n), term.rank, 0, sums_.block(t, n), 0);
  });
  plan.used += term.rank;
  plan.open = 0;
}

void Average::compress(std::size_t t) {
  std::vector<MatrixView<float>> sides;
  for_axes(kept_.terms()[t], [&](std::size_t n) {
    sides.push_back(kept_.block(t, n));
    sides.back().cols = plans_[t].used;
  });
  plans_[t].used = compress_product(sides[0], sides[1], plans_[t].keep);
}

Factorisation Average::so_far() const {
  std::vector<Term> terms = sums_.terms();
  for (std::size_t t = 0; t < terms.size(); ++t) {
    terms[t].rank = plans_[t].used + (plans_[t].open > 0 ? terms[t].rank : 0);
  }
  Factorisation mean = zeros_like(sums_, terms);
  for (std::size_t t = 0; t < terms.size(); ++t) {
    for_axes(terms[t], [&](std::size_t n) {
      if (plans_[t].used == 0) return;
      copy_columns(kept_.block(t, n), plans_[t].used, 1, mean.block(t, n), 0);
    });
    if (plans_[t].open > 0) write_run(t, mean, plans_[t].used);
    const auto first = mean.block(t, terms[t].first_axis());
    copy_columns(first, first.cols, 1 / static_cast<float>(draws_), first, 0);
  }
  return mean;
}

Factorisation Average::finish() {
  for (std::size_t t = 0; t < plans_.size(); ++t) {
    if (plans_[t].keep == 0) continue;
    if (plans_[t].open > 0) end_run(t);
    compress(t);
  }
  return so_far();
}

void Average::archive(Archive& archive) {
  archive.keep(sums_);
  archive.keep(kept_);
  archive.keep(draws_);
  for (std::size_t t = 0; t < plans_.size(); ++t) {
    archive.keep(plans_[t].used);
    archive.keep(plans_[t].open);
    plans_[t].used = std::min(plans_[t].used, kept_.terms()[t].rank);
  }
}

}  // namespace tenfill::factor
