#include <cmath>

#include "methods/factor/bayes/axis_prior.hpp"

namespace tenfill::factor {
namespace {

/// All that the prior needs of one column.
struct ChainSums {
  double length = 0;
  double sum = 0;
  double squares = 0;
  /// Of the products of neighbours.
  double products = 0;
  double first = 0;
  double last = 0;

  /// The sum of the squared steps of a walk around `mean`, the start included.
  [[nodiscard]] double steps(double mean, double rho) const {
    const double all = squares - 2 * mean * sum + length * mean * mean;
    const double ends = (first - mean) * (first - mean) + (last - mean) * (last - mean);
    const double pairs = products - mean * (2 * sum - first - last) + (length - 1) * mean * mean;
    return std::max(all + rho * rho * (all - ends) - 2 * rho * pairs, 0.0);
  }
};

class ChainPrior : public AxisPrior {
 public:
  ChainPrior(const FactorMatrix& rows, const std::vector<float>& precisions)
      : rows_(rows),
        length_(rows.rows() - 1),
        means_(rows.columns(), 0),
        correlations_(rows.columns(), 0.5),
        precisions_(precisions.begin(), precisions.end()) {}

  [[nodiscard]] bool chained() const override { return true; }

  void draw(NoiseKey key, bool /*scales*/) override {
    Random random = random_for(key);
    const std::vector<ChainSums> columns = column_sums();
    for (std::size_t r = 0; r < columns.size(); ++r) {
      const ChainSums& sums = columns[r];
      const auto log_density = [&](double rho) {
        return std::log(1 - rho * rho) / 2 +
               kColumnPrior.log_evidence(sums.length, sums.steps(means_[r], rho));
      };
      const double rho = correlations_[r] = draw_correlation(correlations_[r], log_density, random);
      precisions_[r] = kColumnPrior.draw(sums.length, sums.steps(means_[r], rho), random);

      // The mean has a standard normal prior.
      const double ends = sums.first + sums.last;
      const double weight = precisions_[r] * (1 - rho);
      const double precision = 1 + weight * (2 + (sums.length - 2) * (1 - rho));
      const double pull = weight * (ends + (sums.sum - ends) * (1 - rho));
      means_[r] = pull / precision + random.normal() / std::sqrt(precision);
    }
  }

  void describe(std::size_t row, float* precision, float* mean) const override {
    const float* before = row > 0 && row < length_ ? rows_.row(row - 1) : nullptr;
    const float* after = row + 1 < length_ ? rows_.row(row + 1) : nullptr;
    const double neighbours = (before != nullptr ? 1 : 0) + (after != nullptr ? 1 : 0);
    for (std::size_t r = 0; r < means_.size(); ++r) {
      const double rho = correlations_[r];
      const double weight = 1 + (neighbours - 1) * rho * rho;
      const double around = (before != nullptr ? before[r] : 0) +
                            (after != nullptr ? after[r] : 0) - neighbours * means_[r];
      precision[r] = static_cast<float>(precisions_[r] * weight);
      mean[r] = static_cast<float>(means_[r] + rho * around / weight);
    }
  }

  void archive(Archive& archive) override {
    archive.keep(means_);
    archive.keep(correlations_);
    archive.keep(precisions_);
  }

 private:
  [[nodiscard]] std::vector<ChainSums> column_sums() const {
    std::vector<ChainSums> columns(rows_.columns());
    for (std::size_t i = 0; i < length_; ++i) {
      const float* row = rows_.row(i);
      for (std::size_t r = 0; r < columns.size(); ++r) {
        ChainSums& sums = columns[r];
        const double value = row[r];
        if (i == 0) sums.first = value;
        sums.length += 1;
        sums.sum += value;
        sums.squares += value * value;
        sums.products += value * std::exchange(sums.last, value);
      }
    }
    return columns;
  }

  const FactorMatrix& rows_;
  std::size_t length_;
  std::vector<double> means_;
  std::vector<double> correlations_;
  /// Of a step.
  std::vector<double> precisions_;
};

}  // namespace

std::unique_ptr<AxisPrior> chain_prior(const FactorMatrix& rows,
                                       const std::vector<float>& precisions) {
  return std::make_unique<ChainPrior>(rows, precisions);
}

}  // namespace tenfill::factor
