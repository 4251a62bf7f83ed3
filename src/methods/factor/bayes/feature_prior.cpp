#include <algorithm>
#include <cmath>

#include "methods/factor/bayes/axis_prior.hpp"
#include "methods/factor/row_algebra.hpp"

namespace tenfill::factor {
namespace {

/// One term's columns. Entry (i, r) has the precision λᵣ·gᵢ around xᵢ·βᵣ, and the slope βᵣₖ has the
/// precision λᵣ·γ around 0, with one γ for each band of features.
struct TermPrior {
  std::size_t first;
  std::size_t rank;
  /// g
  Multipliers rows;
  /// γ
  std::vector<double> bands;
  /// Xᵀ·diag(g)·X
  std::vector<double> gram;
};

constexpr std::size_t kSharedGroups = 7;

class FeaturePrior : public AxisPrior {
 public:
  FeaturePrior(const Factorisation& model, std::size_t axis, const SortedCells& cells,
               Features features, const std::vector<float>& precisions)
      : rows_(model.matrices[axis]),
        cells_(cells),
        features_(std::move(features)),
        width_(features_.rows.columns()),
        precisions_(precisions),
        slopes_(rows_.columns(), width_),
        means_(rows_.rows(), rows_.columns()) {
    for (std::size_t i = 0; i < cells.rows(); ++i) filled_ += cells.count(i) > 0 ? 1 : 0;
    for (std::size_t t = 0; t < model.terms().size(); ++t) {
      if (!model.terms()[t].has(axis)) continue;
      terms_.push_back({model.first_column(t, axis), model.terms()[t].rank,
                        Multipliers(kSharedGroups + cells.rows()),
                        std::vector<double>(features_.bands.size(), 10)});
      terms_.back().gram = terms_.size() == 1 ? weighted_gram(terms_[0]) : terms_[0].gram;
    }
  }

  [[nodiscard]] bool chained() const override { return false; }

  void draw(NoiseKey key, bool scales) override {
    Random random = random_for(key);
    // One term at a time, since its Gram matrix is the costly part.
    if (scales)
      draw_row_scales(terms_[turn_++ % terms_.size()], {key.seed, key.sweep, ~key.stream});
    draw_slopes(random);
    draw_precisions(random);
  }

  void describe(std::size_t row, float* precision, float* mean) const override {
    std::copy_n(means_.row(row), means_.columns(), mean);
    for (const TermPrior& term : terms_) {
      const float own = term.rows.values[group(row)];
      for (std::size_t r = term.first; r < term.first + term.rank; ++r) {
        precision[r] = own * precisions_[r];
      }
    }
  }

  void archive(Archive& archive) override {
    archive.keep(precisions_);
    archive.keep(means_.all());
    archive.keep(turn_);
    for (TermPrior& term : terms_) {
      term.rows.archive(archive);
      archive.keep(term.bands);
      archive.keep(term.gram);
    }
  }

 private:
  /// gᵢ. Rows without cells are left out: they would only repeat the prior, and slow it down.
  [[nodiscard]] float weight(const TermPrior& term, std::size_t row) const {
    return row < cells_.rows() && cells_.count(row) > 0 ? term.rows.values[group(row)] : 0;
  }

  [[nodiscard]] std::vector<double> weighted_gram(const TermPrior& term) const {
    const auto weigh = [&](std::size_t row, float* out) {
      const float own = weight(term, row);
      const float* in = features_.rows.row(row);
      for (std::size_t k = 0; k < width_; ++k) out[k] = own * in[k];
    };
    return cross_products(width_, weigh, features_.rows);
  }

  /// A long row has a g of its own. Short ones say too little, and share one with rows of about
  /// the same count.
  [[nodiscard]] std::size_t group(std::size_t row) const {
    const std::size_t count = row < cells_.rows() ? cells_.count(row) : 0;
    const auto bits = static_cast<std::size_t>(std::bit_width(count));
    return bits < kSharedGroups ? bits : kSharedGroups + row;
  }

  void draw_row_scales(TermPrior& term, NoiseKey key) {
    std::vector<Scatter> groups(term.rows.values.size());
    Buffer<float> misses(cells_.rows());
    for_rows(cells_.rows(), [&](std::size_t i) {
      float squares = 0;
      for (std::size_t r = term.first; r < term.first + term.rank; ++r) {
        const float miss = rows_.row(i)[r] - means_.row(i)[r];
        squares += precisions_[r] * miss * miss;
      }
      misses[i] = squares;
    });
    for (std::size_t i = 0; i < cells_.rows(); ++i) {
      if (cells_.count(i) == 0) continue;
      groups[group(i)].count += static_cast<float>(term.rank);
      groups[group(i)].squares += misses[i];
    }
    term.rows.draw(groups, key);
    term.gram = weighted_gram(term);
  }

  void draw_slopes(Random& random) {
    const auto weigh = [&](std::size_t row, float* out) {
      const float* in = rows_.row(row);
      for (const TermPrior& term : terms_) {
        const float own = weight(term, row);
        for (std::size_t r = term.first; r < term.first + term.rank; ++r) out[r] = own * in[r];
      }
    };
    std::vector<double> pulls = cross_products(rows_.columns(), weigh, features_.rows);
    for (const TermPrior& term : terms_) {
      solve_term(term, {&pulls[term.first * width_], term.rank, width_}, random);
    }
    for (std::size_t r = 0; r < rows_.columns(); ++r) {
      std::copy_n(&pulls[r * width_], width_, slopes_.row(r));
    }
    multiply<float>(features_.rows.view(), Transpose::no, slopes_.view(), Transpose::yes,
                    means_.view());
  }

  /// Turns each row of Aᵀ·diag(g)·X into a draw of that column's slopes.
  void solve_term(const TermPrior& term, MatrixView<double> pulls, Random& random) const {
    std::vector<double> entries = term.gram;
    const MatrixView<double> lower{entries.data(), width_, width_};
    for (std::size_t band = 0, k = 0; k < width_; ++k) {
      band += k == features_.bands[band] ? 1 : 0;
      // The Gram matrix was summed in float32.
      lower(k, k) = lower(k, k) * (1 + 1e-5) + term.bands[band];
    }
    if (!cholesky(lower)) throw FitError("the sampler of bayes diverged");
    for (std::size_t r = 0; r < term.rank; ++r) {
      const double deviation = 1 / std::sqrt(precisions_[term.first + r]);
      for (std::size_t j = 0; j < width_; ++j) {
        const double noise = deviation * random.normal();
        for (std::size_t k = j; k < width_; ++k) pulls(r, k) += lower(k, j) * noise;
      }
    }
    cholesky_solve<double>(lower, pulls);
  }

  /// For each column, Σ gᵢ·(its distance from the mean)².
  [[nodiscard]] std::vector<double> column_squares() const {
    const auto add = [&](std::size_t first, std::size_t end, float* sums) {
      for (std::size_t i = first; i < end; ++i) {
        const float* row = rows_.row(i);
        const float* mean = means_.row(i);
        for (const TermPrior& term : terms_) {
          const float own = weight(term, i);
#pragma omp simd
          for (std::size_t r = term.first; r < term.first + term.rank; ++r) {
            sums[r] += own * (row[r] - mean[r]) * (row[r] - mean[r]);
          }
        }
      }
    };
    return sum_blocks(cells_.rows(), rows_.columns(), add);
  }

  void draw_precisions(Random& random) {
    const std::vector<double> squares = column_squares();
    for (TermPrior& term : terms_) {
      std::vector<double> band_squares(term.bands.size(), 0);
      for (std::size_t r = term.first; r < term.first + term.rank; ++r) {
        std::vector<double> own(term.bands.size(), 0);
        double all = squares[r];
        for (std::size_t band = 0, k = 0; band < own.size(); ++band) {
          for (; k < features_.bands[band]; ++k) own[band] += std::pow(slopes_.row(r)[k], 2);
          all += term.bands[band] * own[band];
        }
        precisions_[r] = static_cast<float>(
            kColumnPrior.draw(static_cast<double>(filled_ + width_), all, random));
        for (std::size_t b = 0; b < own.size(); ++b) band_squares[b] += precisions_[r] * own[b];
      }
      for (std::size_t band = 0, k = 0; band < term.bands.size(); k = features_.bands[band++]) {
        const auto count = static_cast<double>((features_.bands[band] - k) * term.rank);
        term.bands[band] = kBandPrior.draw(count, band_squares[band], random);
      }
    }
  }

  const FactorMatrix& rows_;
  const SortedCells& cells_;
  Features features_;
  std::size_t width_;
  std::size_t filled_ = 0;
  std::vector<TermPrior> terms_;
  std::size_t turn_ = 0;
  /// λ
  std::vector<float> precisions_;
  /// β, a row for each column.
  FactorMatrix slopes_;
  FactorMatrix means_;
};

}  // namespace

std::unique_ptr<AxisPrior> feature_prior(const Factorisation& model, std::size_t axis,
                                         const SortedCells& cells, Features features,
                                         const std::vector<float>& precisions) {
  return std::make_unique<FeaturePrior>(model, axis, cells, std::move(features), precisions);
}

}  // namespace tenfill::factor
