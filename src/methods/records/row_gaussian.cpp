#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/scratch.hpp"
#include "kernels/small_inverse.hpp"
#include "methods/records/row_density.hpp"

namespace tenfill::records {
namespace {

constexpr std::size_t kGaussianBlock = 128;
constexpr double kLevelRidge = 12;

class FullGaussian : public LinearDensity {
 public:
  FullGaussian(const Coding& coding, double shrinkage)
      : shrinkage_(shrinkage),
        floors_(coding.columns(), 0),
        mean_(coding.columns(), 0),
        precision_(Matrix<double>::identity(coding.columns())) {
    // The levels of a category sum to 1, which must not pass for a lack of noise. The more
    // levels, the rarer they are.
    for (const Block& block : coding.blocks) {
      const double ridge = std::min(2 * static_cast<double>(block.width) - 3, kLevelRidge);
      if (block.category) std::fill_n(&floors_[block.first], block.width, ridge * shrinkage);
    }
  }

  FullGaussian(const Coding& coding, const ModelState& part, Matrix<double> precision)
      : FullGaussian(coding, 1) {
    mean_ = part.array("means", coding.columns()).copy<double>();
    log_height_ = part.array("log_heights", 1)[0];
    precision_ = std::move(precision);
  }

  double improve(const Rows& table) override {
    const std::size_t p = table.cols();
    struct Sums {
      std::vector<double> first;
      Matrix<double> second;
      double energy = 0;
    };
    std::vector<Sums> parts(p > 256 ? std::min<std::size_t>(4, parts_for(table.rows()))
                                    : parts_for(table.rows()));
    share_range(table.rows(), parts.size(), [&](std::size_t part, auto first, auto count) {
      Sums& sums = parts[part] = {std::vector<double>(p, 0), Matrix<double>(p, p)};
      for (std::size_t top = first; top < first + count; top += kGaussianBlock) {
        const std::size_t rows = std::min(kGaussianBlock, first + count - top);
        const auto offsets = read(table, top, rows, [&](const Reading& row) {
          sums.energy += row.energy;
          for (std::size_t c = 0; c < p; ++c) sums.first[c] += row.offsets[c];
          for (std::size_t i = 0; i < row.gaps.size(); ++i) {
            double* to = &sums.second(row.gaps[i], 0);
            for (std::size_t j = 0; j <= i; ++j) to[row.gaps[j]] += row.covariance(i, j);
          }
        });
        multiply<double>(offsets.view(), Transpose::yes, offsets.view(), Transpose::no,
                         sums.second.view(), 1, 1);
      }
    });
    Sums& all = parts[0];
    for (std::size_t k = 1; k < parts.size(); ++k) {
      all.second.mix(1, 1, parts[k].second);
      all.energy += parts[k].energy;
      for (std::size_t c = 0; c < p; ++c) all.first[c] += parts[k].first[c];
    }
    const auto rows = static_cast<double>(table.rows());
    const double likelihood = log_height_ - all.energy / rows;
    estimate(all.first, all.second, rows);
    return likelihood;
  }

  [[nodiscard]] Belief fill(const Rows& table) const override { return believe(table, false); }
  [[nodiscard]] Belief fill_and_leave_out(const Rows& table) const override {
    return believe(table, true);
  }

  void draw(Rows& table, Random& random) const override {
    std::vector<double> normals(table.cols());
    read(table, 0, table.rows(), [&](const Reading& row) {
      const bool spreads = row.gaps.empty() || cholesky(row.covariance);
      for (std::size_t i = 0; i < row.gaps.size(); ++i) {
        const std::size_t c = row.gaps[i];
        normals[i] = spreads ? random.normal() : 0;
        table(row.row, c) = static_cast<float>(
            std::inner_product(normals.data(), normals.data() + i + 1, &row.covariance(i, 0),
                               mean_[c] + row.offsets[c]));
      }
    });
  }

  [[nodiscard]] std::unique_ptr<RowDensity> copy(std::optional<std::size_t>) const override {
    return std::make_unique<FullGaussian>(*this);
  }

  void save(ModelState& state) const override {
    state.parts.push_back({.kind = "clusters",
                           .shape = {1},
                           .arrays = {{"log_heights", std::vector{log_height_}},
                                      {"means", mean_},
                                      {"precisions", values_of(precision_)}}});
  }

 private:
  /// What the Gaussian makes of one row.
  struct Reading {
    std::size_t row;
    std::span<const std::size_t> gaps;
    /// From the mean, with the gaps at their conditional means.
    const double* offsets;
    /// The precision times the offsets, were the gaps at the mean.
    const double* forces;
    /// Of the gaps.
    MatrixView<double> covariance;
    double energy;
  };

  /// Calls `use` for each of some rows, and returns their offsets.
  template <class Use>
  Matrix<double> read(const Rows& table, std::size_t first, std::size_t count, Use use) const {
    const std::size_t p = table.cols();
    Matrix<double> offsets(count, p);
    for (std::size_t k = 0; k < count; ++k) {
      for (std::size_t c = 0; c < p; ++c) {
        const double offset = table(first + k, c) - mean_[c];
        offsets(k, c) = std::isnan(offset) ? 0 : offset;
      }
    }
    const Matrix<double> forces = product(offsets, Transpose::no, precision_, Transpose::no);
    std::vector<std::size_t> gaps(p + 1);
    std::vector<double> numbers;
    for (std::size_t k = 0; k < count; ++k) {
      std::size_t m = 0;
      for (std::size_t c = 0; c < p; ++c) {
        gaps[m] = c;
        m += std::isnan(table(first + k, c)) ? 1 : 0;
      }
      numbers.resize(std::max(numbers.size(), m * m));
      const MatrixView<double> block{numbers.data(), m, m};
      for (std::size_t i = 0; i < m; ++i) {
        for (std::size_t j = 0; j < m; ++j) block(i, j) = precision_(gaps[i], gaps[j]);
      }
      double* x = &offsets(k, 0);
      const double* force = &forces(k, 0);
      double energy = m > 0 ? invert_with_determinant(block) : 0;
      for (std::size_t i = 0; i < m; ++i) {
        double shift = 0;
        for (std::size_t j = 0; j < m; ++j) shift -= block(i, j) * force[gaps[j]];
        x[gaps[i]] = shift;
      }
      energy += std::transform_reduce(x, x + p, force, 0.0) / 2;
      use(Reading{first + k, {gaps.data(), m}, x, force, block, energy});
    }
    return offsets;
  }

  [[nodiscard]] Belief believe(const Rows& table, bool leave_out) const {
    const std::size_t p = table.cols();
    Belief belief{Rows(table.rows(), p), Rows(table.rows(), p)};
    std::vector<double> pulls(p);
    std::vector<double> stiffness(p);
    std::vector<double> through(p);
    read(table, 0, table.rows(), [&](const Reading& row) {
      if (leave_out) {
        // The gaps give way, so a known cell is held less firmly than the precision says.
        for (std::size_t c = 0; c < p; ++c) stiffness[c] = precision_(c, c);
        std::copy_n(row.forces, p, pulls.begin());
        for (std::size_t i = 0; i < row.gaps.size(); ++i) {
          const double* own = &precision_(row.gaps[i], 0);
          for (std::size_t c = 0; c < p; ++c) through[c] = row.covariance(i, i) * own[c];
          for (std::size_t j = 0; j < i; ++j) {
            const double* other = &precision_(row.gaps[j], 0);
            const double weight = 2 * row.covariance(i, j);
            for (std::size_t c = 0; c < p; ++c) through[c] += weight * other[c];
          }
          for (std::size_t c = 0; c < p; ++c) {
            stiffness[c] -= through[c] * own[c];
            pulls[c] += row.offsets[row.gaps[i]] * own[c];
          }
        }
        for (std::size_t c = 0; c < p; ++c) {
          const double variance = 1 / std::max(stiffness[c], 1e-3);
          belief.means(row.row, c) =
              static_cast<float>(mean_[c] + row.offsets[c] - pulls[c] * variance);
          belief.variances(row.row, c) = static_cast<float>(variance);
        }
      }
      for (std::size_t i = 0; i < row.gaps.size(); ++i) {
        const std::size_t c = row.gaps[i];
        belief.means(row.row, c) = static_cast<float>(mean_[c] + row.offsets[c]);
        belief.variances(row.row, c) = static_cast<float>(row.covariance(i, i));
      }
    });
    return belief;
  }

  /// The prior is an inverse Wishart with a diagonal scale, which has its greatest marginal
  /// likelihood at each column's residual variance. So an exact relation is not blurred.
  void estimate(const std::vector<double>& sums, Matrix<double>& scatter, double rows) {
    const std::size_t p = sums.size();
    // Any more, and a relation among many columns would have the sum of all their priors as noise.
    const auto size = static_cast<double>(p);
    const double lent = shrinkage_ * (size + 1) * std::min(size / rows, 1.0);
    for (std::size_t i = 0; i < p; ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        scatter(j, i) = scatter(i, j) = (scatter(i, j) - sums[i] * sums[j] / rows) / (rows + lent);
      }
      mean_[i] += sums[i] / rows;
    }
    for (std::size_t c = 0; c < p; ++c) {
      scatter(c, c) += std::max(lent / precision_(c, c), floors_[c]) / (rows + lent) + 1e-8;
    }
    log_height_ = -invert_with_determinant(scatter.view());
    precision_ = std::move(scatter);
  }

  double shrinkage_;
  /// The least that the prior adds to each column's sum of squares.
  std::vector<double> floors_;
  std::vector<double> mean_;
  Matrix<double> precision_;
  double log_height_ = 0;
};

}  // namespace

std::unique_ptr<LinearDensity> full_gaussian(const Coding& coding, double shrinkage) {
  return std::make_unique<FullGaussian>(coding, shrinkage);
}

std::unique_ptr<LinearDensity> full_gaussian(const Coding& coding, const ModelState& part) {
  return std::make_unique<FullGaussian>(
      coding, part, matrix_in<double>(part, "precisions", coding.columns(), coding.columns()));
}

}  // namespace tenfill::records
