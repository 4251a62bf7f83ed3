// Factor analysis with gaps. A row has its own posterior of the factors and a column of its
// loadings; the sums of squares that each needs over its known cells are one matrix product.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/scan.hpp"
#include "kernels/scratch.hpp"
#include "kernels/small_inverse.hpp"
#include "methods/records/row_density.hpp"

namespace tenfill::records {
namespace {

constexpr std::size_t kFactorBlock = 128;
constexpr std::size_t kMostFactors = 256;

constexpr std::size_t triangle(std::size_t size) { return size * (size + 1) / 2; }

/// The cells with 0 in the gaps, and 1 for each known cell.
struct Masked {
  Masked(const Rows& table, std::size_t first, std::size_t count)
      : values(count, table.cols()), known(count, table.cols()) {
    const float* cells = &table(first, 0);
    map_cells<float>({cells, values.all().size()}, values.all().data(),
                     [](float x) { return std::isnan(x) ? 0 : x; });
    map_cells<float>({cells, known.all().size()}, known.all().data(),
                     [](float x) { return std::isnan(x) ? 0.0F : 1.0F; });
  }

  Rows values;
  Rows known;
};

template <class Use>
void for_each_row(const Rows& rows, const Use& use) {
  share_loop(rows.rows(), rows.all().size() > 4 * kBlockCells, use);
}

/// Fills a matrix from the lower triangle of a symmetric one, row by row.
void unpack(const float* packed, double scale, MatrixView<double> to) {
  for (std::size_t i = 0; i < to.rows; ++i) {
    for (std::size_t j = 0; j <= i; ++j) to(i, j) = to(j, i) = scale * *packed++;
  }
}

/// The last factor is always 1, so its loadings are the columns' means.
class FactorGaussian : public LinearDensity {
 public:
  FactorGaussian(Rows loadings, std::vector<float> noises, std::vector<double> blurs)
      : rank_(loadings.cols() - 1),
        loadings_(std::move(loadings)),
        noises_(std::move(noises)),
        blurs_(std::move(blurs)) {
    for (std::size_t r = 0; r <= rank_; ++r) {
      double sum = 1e-6;
      for (std::size_t c = 0; c < noises_.size(); ++c) sum += std::pow(loadings_(c, r), 2);
      strengths_.push_back(r < rank_ ? sum / static_cast<double>(noises_.size()) : 1);
    }
    prepare();
  }

  double improve(const Rows& table) override {
    const std::size_t n = table.rows();
    Rows scores(n, rank_ + 1);
    Rows moments(n, triangle(rank_ + 1));
    std::vector<double> energies(divide_up(n, kFactorBlock), 0);
    share_range(n, energies.size(), [&](std::size_t part, std::size_t first, std::size_t count) {
      const Scores some = scores_of(Masked(table, first, count), &energies[part]);
      std::ranges::copy(some.means.all(), &scores(first, 0));
      for (std::size_t k = 0; k < count; ++k) {
        float* moment = &moments(first + k, 0);
        std::copy_n(&some.covariances(k, 0), triangle(rank_ + 1), moment);
        for (std::size_t i = 0; i <= rank_; ++i) {
          for (std::size_t j = 0; j <= i; ++j) *moment++ += some.means(k, i) * some.means(k, j);
        }
      }
    });
    const Masked all(table, 0, n);
    Matrix<double> sizes(divide_up(table.cols(), kFactorBlock), 2 * rank_);
    share_range(table.cols(), sizes.rows(), [&](std::size_t part, auto first, auto count) {
      estimate(all, scores, moments, first, count, &sizes(part, 0));
    });
    std::vector<double> doubts(2 * rank_, 0);
    for (std::size_t part = 0; part < sizes.rows(); ++part) {
      for (std::size_t r = 0; r < doubts.size(); ++r) doubts[r] += sizes(part, r);
    }
    realign(moments, doubts);
    prepare();
    return -std::accumulate(energies.begin(), energies.end(), 0.0) / static_cast<double>(n);
  }

  [[nodiscard]] Belief fill(const Rows& table) const override {
    Scores scores = scores_of(Masked(table, 0, table.rows()), nullptr);
    for (std::size_t k = 0; k < table.rows(); ++k) {
      float* entry = &scores.covariances(k, 0);
      for (std::size_t i = 0; i <= rank_; ++i, ++entry) {
        for (std::size_t j = 0; j < i; ++j) *entry++ *= 2;
      }
    }
    Belief belief{product(scores.means, Transpose::no, loadings_, Transpose::yes),
                  product(scores.covariances, Transpose::no, squares_, Transpose::yes)};
    for_each_row(table, [&](std::size_t k) {
      for (std::size_t c = 0; c < table.cols(); ++c) {
        belief.variances(k, c) = noises_[c] * (1 + belief.variances(k, c));
      }
    });
    return belief;
  }

  [[nodiscard]] Belief fill_and_leave_out(const Rows& table) const override {
    Belief belief = fill(table);
    for (std::size_t k = 0; k < table.rows(); ++k) {
      for (std::size_t c = 0; c < table.cols(); ++c) {
        if (std::isnan(table(k, c))) continue;
        // 1 less the cell's leverage.
        const float rest = std::max(2 - belief.variances(k, c) / noises_[c], 1e-4F);
        belief.means(k, c) = table(k, c) - (table(k, c) - belief.means(k, c)) / rest;
        belief.variances(k, c) = noises_[c] / rest;
      }
    }
    return belief;
  }

  void draw(Rows& table, Random& random) const override {
    Scores scores = scores_of(Masked(table, 0, table.rows()), nullptr);
    Matrix<double> root(rank_, rank_);
    for (std::size_t k = 0; k < table.rows(); ++k) {
      unpack(&scores.covariances(k, 0), 1, root.view());
      if (!cholesky(root.view())) continue;
      for (std::size_t j = 0; j < rank_; ++j) {
        const double normal = random.normal();
        for (std::size_t i = j; i < rank_; ++i) {
          scores.means(k, i) += static_cast<float>(root(i, j) * normal);
        }
      }
    }
    const Rows means = product(scores.means, Transpose::no, loadings_, Transpose::yes);
    for (std::size_t at = 0; at < means.all().size(); ++at) {
      if (!std::isnan(table.all()[at])) continue;
      const double noise = std::sqrt(noises_[at % table.cols()]) * random.normal();
      table.all()[at] = means.all()[at] + static_cast<float>(noise);
    }
  }

  [[nodiscard]] std::unique_ptr<RowDensity> copy(std::optional<std::size_t>) const override {
    return std::make_unique<FactorGaussian>(*this);
  }

  void save(ModelState& state) const override {
    state.parts.push_back(
        {.kind = "loadings",
         .shape = {1},
         .arrays = {{"loadings", values_of(loadings_)}, {"noises", noises_}, {"blurs", blurs_}}});
  }

 private:
  struct Scores {
    Rows means;
    /// Lower triangles.
    Rows covariances;
  };

  /// Turns the factors so that their scores are white and their loadings orthogonal. EM alone takes
  /// hundreds of steps to get there, and only there can a spare factor be found and dropped.
  void realign(const Rows& moments, const std::vector<double>& doubts) {
    std::vector<float> sum(triangle(rank_), 0);
    for (std::size_t row = 0; row < moments.rows(); ++row) {
      for (std::size_t k = 0; k < sum.size(); ++k) sum[k] += moments(row, k);
    }
    Matrix<double> root(rank_, rank_);
    unpack(sum.data(), 1 / static_cast<double>(moments.rows()), root.view());
    if (!cholesky(root.view())) return;
    const MatrixView<float> loadings{&loadings_(0, 0), noises_.size(), rank_, rank_ + 1};
    Rows white(noises_.size(), rank_);
    multiply<float>(loadings, Transpose::no, root.to<float>().view(), Transpose::no, white.view());
    Rows turn = product(white, Transpose::yes, white, Transpose::no);
    std::vector<float> squares(rank_);
    symmetric_eigen<float>(turn.view(), squares);
    multiply<float>(white.view(), Transpose::no, turn.view(), Transpose::yes, loadings);
    std::size_t alive = 1;
    const Rows whole = product(root.to<float>(), Transpose::no, turn, Transpose::yes);
    for (std::size_t r = 0; r < rank_; ++r) {
      double size = squares[r];
      blurs_[r] = 0;
      for (std::size_t k = 0; k < rank_; ++k) {
        size += doubts[k] * whole(k, r) * whole(k, r);
        blurs_[r] += doubts[rank_ + k] * whole(k, r) * whole(k, r);
      }
      strengths_[r] = std::max(size / static_cast<double>(noises_.size()), 1e-9);
      if (squares[r] > 0.1 * size) alive = r + 1;
    }
    auto kept = row_range(0, alive);
    kept.push_back(rank_);
    loadings_ = loadings_.pick(row_range(0, noises_.size()), kept);
    rank_ = alive;
    blurs_.resize(rank_);
    strengths_.resize(rank_);
    strengths_.push_back(1);
  }

  void prepare() {
    squares_ = Rows(noises_.size(), triangle(rank_ + 1));
    for_each_row(squares_, [&](std::size_t c) {
      float* entry = &squares_(c, 0);
      for (std::size_t i = 0; i <= rank_; ++i) {
        const float weight = loadings_(c, i) / noises_[c];
        for (std::size_t j = 0; j <= i; ++j) *entry++ = weight * loadings_(c, j);
      }
    });
  }

  /// Adds the rows' negative log-likelihood to `energy`, unless that is null.
  [[nodiscard]] Scores scores_of(Masked rows, double* energy) const {
    std::vector<float> logs(energy != nullptr ? noises_.size() : 0);
    std::ranges::transform(logs, noises_, logs.begin(), [](float, float x) { return std::log(x); });
    std::vector<float> centres(noises_.size());
    for (std::size_t c = 0; c < centres.size(); ++c) centres[c] = loadings_(c, rank_);
    std::vector<double> energies(rows.values.rows());
    for_each_row(rows.values, [&](std::size_t k) {
      float* values = &rows.values(k, 0);
      const float* known = &rows.known(k, 0);
      double sum = 0;
      for (std::size_t c = 0; c < centres.size(); ++c) {
        const float offset = values[c] - known[c] * centres[c];
        values[c] = offset / noises_[c];
        if (energy != nullptr) sum += offset * values[c] + known[c] * logs[c];
      }
      energies[k] = sum / 2;
    });
    if (energy != nullptr) *energy += std::accumulate(energies.begin(), energies.end(), 0.0);
    Scores scores{product(rows.values, Transpose::no, loadings_, Transpose::no),
                  product(rows.known, Transpose::no, squares_, Transpose::no)};
    Matrix<double> matrix(rank_, rank_);
    std::vector<double> pull(rank_);
    for (std::size_t k = 0; k < scores.means.rows(); ++k) {
      float* entry = &scores.covariances(k, 0);
      unpack(entry, 1, matrix.view());
      for (std::size_t r = 0; r < rank_; ++r) matrix(r, r) += blurs_[r];
      // The second term outweighs the rounding of the sums.
      matrix.add_to_diagonal(1 + 1e-5 * matrix.mean_diagonal());
      const double half_log = invert_with_determinant(matrix.view());
      std::copy_n(&scores.means(k, 0), rank_, pull.begin());
      for (std::size_t i = 0; i < rank_; ++i) {
        const double mean = std::transform_reduce(pull.begin(), pull.end(), &matrix(i, 0), 0.0);
        scores.means(k, i) = static_cast<float>(mean);
        if (energy != nullptr) *energy -= mean * pull[i] / 2;
        entry = std::copy_n(&matrix(i, 0), i + 1, entry);
      }
      std::fill_n(entry, rank_ + 1, 0.0F);
      scores.means(k, rank_) = 1;
      if (energy != nullptr) *energy += half_log;
    }
    return scores;
  }

  /// The loadings and noises of some columns. Adds the loadings' variances to `sizes`, and after
  /// those what they add to the blurs.
  void estimate(const Masked& all, const Rows& scores, const Rows& moments, std::size_t first,
                std::size_t count, double* sizes) {
    const std::size_t size = rank_ + 1;
    const auto columns = [&](const Rows& rows) {
      return MatrixView<const float>{&rows(0, first), rows.rows(), count, rows.cols()};
    };
    Rows pulls(count, size);
    Rows grams(count, triangle(size));
    multiply<float>(columns(all.values), Transpose::yes, scores.view(), Transpose::no,
                    pulls.view());
    multiply<float>(columns(all.known), Transpose::yes, moments.view(), Transpose::no,
                    grams.view());
    std::vector<double> squares(count, 0);
    for (std::size_t row = 0; row < scores.rows(); ++row) {
      for (std::size_t k = 0; k < count; ++k) squares[k] += std::pow(all.values(row, first + k), 2);
    }
    Matrix<double> matrix(size, size);
    for (std::size_t k = 0, c = first; k < count; ++k, ++c) {
      const double rows = grams(k, triangle(size) - 1);
      unpack(&grams(k, 0), 1 / noises_[c], matrix.view());
      for (std::size_t r = 0; r < size; ++r) {
        matrix(r, r) = (1 + 1e-5) * matrix(r, r) + 1 / strengths_[r];
      }
      invert_with_determinant(matrix.view());
      double left = squares[k];
      for (std::size_t r = 0; r < size; ++r) {
        const double loading =
            std::transform_reduce(&matrix(r, 0), &matrix(r, 0) + size, &pulls(k, 0), 0.0) /
            noises_[c];
        const double square = loading * loading + matrix(r, r);
        loadings_(c, r) = static_cast<float>(loading);
        if (r < rank_) {
          sizes[r] += matrix(r, r);
          sizes[rank_ + r] += matrix(r, r) / noises_[c] * rows / static_cast<double>(scores.rows());
        }
        left += noises_[c] * (1 - square / strengths_[r]) - loading * pulls(k, r);
      }
      noises_[c] = static_cast<float>(std::max((left + noises_[c]) / (rows + 1), 1e-3));
    }
  }

  std::size_t rank_;
  Rows loadings_;
  std::vector<float> noises_;
  /// What the loadings' own uncertainty adds to the precision of each factor of a typical row.
  std::vector<double> blurs_;
  /// The prior variance of each factor's loadings, which switches spare factors off.
  std::vector<double> strengths_;
  /// For each column, the lower triangle of its loadings' products over its noise.
  Rows squares_;
};

}  // namespace

std::unique_ptr<LinearDensity> factor_gaussian(const Rows& table, std::size_t rank,
                                               std::uint64_t seed) {
  const std::size_t n = table.rows();
  const std::size_t p = table.cols();
  rank = std::clamp<std::size_t>(std::min({rank, p / 2, n / 2}), 1, kMostFactors);
  const Masked all(table, 0, n);
  Rows axes(rank, p);
  Random(seed, 0, 0, 3).signs(axes.all());
  for (int round = 0; round < 3; ++round) {
    const Rows scores = product(all.values, Transpose::no, axes, Transpose::yes);
    auto turned = product(scores, Transpose::yes, all.values, Transpose::no).to<double>();
    orthonormalise(turned.view());
    axes = turned.to<float>();
  }
  const Rows scores = product(all.values, Transpose::no, axes, Transpose::yes);
  Rows turn = product(scores, Transpose::yes, scores, Transpose::no);
  std::vector<float> values(rank);
  symmetric_eigen<float>(turn.view(), values);
  axes = product(turn, Transpose::no, axes, Transpose::no);
  const auto known =
      static_cast<double>(1 + count_where(table.all(), [](float x) { return !std::isnan(x); }));
  const double share = known / static_cast<double>(n * p);
  Rows loadings(p, rank + 1);
  std::vector<float> noises(p, 1);
  for (std::size_t r = 0; r < rank; ++r) {
    const double size = std::max(values[r] - 0.8 * values.back(), 0.0) / static_cast<double>(n);
    for (std::size_t c = 0; c < p; ++c) {
      loadings(c, r) = static_cast<float>(axes(r, c) * std::sqrt(size) / share);
      noises[c] = std::max(noises[c] - loadings(c, r) * loadings(c, r), 0.1F);
    }
  }
  return std::make_unique<FactorGaussian>(std::move(loadings), std::move(noises),
                                          std::vector<double>(rank, 0));
}

std::unique_ptr<LinearDensity> factor_gaussian(const Coding& coding, const ModelState& part) {
  const std::size_t size = part.array("loadings").size() / coding.columns();
  if (size < 2 || size > kMostFactors + 1) {
    throw InputError("the model is damaged: its loadings do not fit its columns");
  }
  return std::make_unique<FactorGaussian>(
      matrix_in<float>(part, "loadings", coding.columns(), size),
      part.array("noises", coding.columns()).copy<float>(),
      part.array("blurs", size - 1).copy<double>());
}

}  // namespace tenfill::records
