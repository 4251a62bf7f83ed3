#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/cluster_bank.hpp"
#include "kernels/scratch.hpp"
#include "kernels/small_inverse.hpp"
#include "methods/records/row_density.hpp"

namespace tenfill::records {
namespace {

using bank::kLanes;

/// The rows of the whole table's levels that each cluster is given.
constexpr double kLevelsLent = 4;

struct Cluster {
  /// The log of its share, less half the log of its covariance's determinant.
  double log_height = 0;
  std::vector<double> mean;
  Matrix<double> precision;
  /// The probability of each level of the multinomial variables.
  std::vector<double> levels;
};

/// Cluster k of all starts has lane k of the banks.
class GaussianMixtures : public RowDensity {
 public:
  GaussianMixtures(const Coding& coding, MixtureSize size) : size_(size) {
    for (const Block& block : coding.blocks) {
      // The banks need a column.
      const bool multinomial = is_multinomial(block, !coding.groupings.empty()) &&
                               (block.first + block.width < coding.columns() || !numbers_.empty());
      if (multinomial) multinomials_.push_back({levels_.size(), block.width});
      for (std::size_t c = block.first; c < block.first + block.width; ++c) {
        (multinomial ? levels_ : numbers_).push_back(c);
        if (multinomial) level_shares_.push_back(coding.origins[c]);
        if (!multinomial) floors_.push_back(block.category ? 0.1 : 1e-4);
      }
    }
  }

  void start(const Rows& table, std::uint64_t seed) {
    Random random(seed, 0, 0, 4);
    while (clusters_.size() < size_.clusters * size_.starts) {
      const float* row = &table(random.below(table.rows()), 0);
      Cluster cluster{0, {}, Matrix<double>::identity(numbers_.size()), level_shares_};
      cluster.precision.scale(1.5);
      for (const std::size_t c : numbers_) cluster.mean.push_back(std::isnan(row[c]) ? 0 : row[c]);
      for (std::size_t k = 0; k < levels_.size(); ++k) {
        if (row[levels_[k]] > 0) cluster.levels[k] += row[levels_[k]];
      }
      clusters_.push_back(std::move(cluster));
    }
    pack();
  }

  void restore(std::span<const ModelState> parts) {
    const std::size_t p = numbers_.size();
    const std::size_t q = levels_.size();
    const std::size_t count = size_.clusters;
    for (const ModelState& part : parts) {
      const Values& heights = part.array("log_heights", count);
      const auto means = part.array("means", count * p).copy<double>();
      const auto precisions = part.array("precisions", count * p * p).copy<double>();
      const auto levels = (q > 0 ? part.array("levels", count * q) : Values()).copy<double>();
      for (std::size_t k = 0; k < count; ++k) {
        clusters_.push_back({heights[k],
                             {means.data() + k * p, means.data() + (k + 1) * p},
                             Matrix<double>(p, p),
                             {levels.data() + k * q, levels.data() + (k + 1) * q}});
        std::copy_n(precisions.data() + k * p * p, p * p, clusters_.back().precision.all().begin());
      }
    }
    pack();
  }

  double improve(const Rows& table) override {
    struct Part {
      std::vector<bank::Sums> sums;
      Rows levels;
      double likelihood = 0;
    };
    std::vector<Part> parts(parts_for(table.rows() / (1 + numbers_.size() / 32)));
    share_range(table.rows(), parts.size(), [&](std::size_t at, auto first, auto count) {
      Part& part = parts[at] = {std::vector(banks_.size(), bank::Sums(numbers_.size())),
                                Rows(levels_.size(), banks_.size() * kLanes)};
      read(table, first, count, [&](const Reading& some) {
        for (std::size_t b = 0; b < banks_.size(); ++b) {
          bank::add(some.rows, some.posteriors(b), lanes_of(some.shares.view(), b), part.sums[b]);
        }
        if (!levels_.empty()) {
          multiply<float>(some.levels.view(), Transpose::yes, some.shares.view(), Transpose::no,
                          part.levels.view(), 1, 1);
        }
        part.likelihood += some.likelihood;
      });
    });
    Part& all = parts[0];
    for (const Part& part : std::span(parts).subspan(1)) {
      all.levels.mix(1, 1, part.levels);
      all.likelihood += part.likelihood;
      for (std::size_t b = 0; b < banks_.size(); ++b) {
        for (const auto field : {&bank::Sums::count, &bank::Sums::first, &bank::Sums::second}) {
          Buffer<float>& to = all.sums[b].*field;
          std::ranges::transform(to, part.sums[b].*field, to.begin(), std::plus());
        }
      }
    }
    run_tasks(size_.starts, [&](std::size_t start) { estimate(start, all.sums, all.levels); });
    pack();
    return all.likelihood / static_cast<double>(table.rows() * size_.starts);
  }

  [[nodiscard]] Belief fill(const Rows& table) const override {
    Belief belief{Rows(table.rows(), table.cols()), Rows(table.rows(), table.cols())};
    const float each = 1 / static_cast<float>(size_.starts);
    read(table, 0, table.rows(), [&](const Reading& some) {
      for (std::size_t k = 0; k < some.shares.rows(); ++k) {
        const auto gaps = some.rows.gaps_of(k);
        for (std::size_t i = 0; i < gaps.size(); ++i) {
          float mean = 0;
          float square = 0;
          for (std::size_t b = 0; b < banks_.size(); ++b) {
            const float* means = some.posteriors(b) + some.rows.slots[k] + i * kLanes;
            const float* variances = means + (gaps.size() + i * (i + 1) / 2) * kLanes;
            const float* shares = &some.shares(k, b * kLanes);
#pragma omp simd reduction(+ : mean, square)
            for (std::size_t l = 0; l < kLanes; ++l) {
              mean += shares[l] * means[l];
              square += shares[l] * (means[l] * means[l] + variances[l]);
            }
          }
          belief.means(some.first + k, numbers_[gaps[i]]) = mean *= each;
          belief.variances(some.first + k, numbers_[gaps[i]]) = each * square - mean * mean;
        }
      }
      if (levels_.empty()) return;
      const Rows shares = product(some.shares, Transpose::no, level_table_, Transpose::yes);
      for (std::size_t k = 0; k < shares.rows(); ++k) {
        for (std::size_t l = 0; l < levels_.size(); ++l) {
          belief.means(some.first + k, levels_[l]) =
              static_cast<float>((each * shares(k, l) - level_shares_[l]) / kLevelUnit);
        }
      }
    });
    return belief;
  }

  void draw(Rows& table, Random& random) const override {
    read(table, 0, table.rows(), [&](const Reading& some) {
      for (std::size_t k = 0; k < some.shares.rows(); ++k) {
        const auto gaps = some.rows.gaps_of(k);
        if (gaps.empty()) continue;
        std::size_t lane = 0;
        double left = random.uniform() * static_cast<double>(size_.starts);
        while (lane + 1 < clusters_.size() && (left -= some.shares(k, lane)) >= 0) ++lane;
        const float* entries = some.posteriors(lane / kLanes) + some.rows.slots[k] + lane % kLanes;
        Matrix<double> root(gaps.size(), gaps.size());
        for (std::size_t i = 0, at = gaps.size(); i < gaps.size(); ++i) {
          for (std::size_t j = 0; j <= i; ++j) root(i, j) = entries[at++ * kLanes];
        }
        const bool spreads = cholesky(root.view());
        std::vector<double> normals;
        for (std::size_t i = 0; i < gaps.size(); ++i) {
          normals.push_back(spreads ? random.normal() : 0);
          table(some.first + k, numbers_[gaps[i]]) = static_cast<float>(std::inner_product(
              normals.begin(), normals.end(), &root(i, 0), double{entries[i * kLanes]}));
        }
      }
    });
  }

  [[nodiscard]] std::unique_ptr<RowDensity> copy(std::optional<std::size_t> member) const override {
    auto same = std::make_unique<GaussianMixtures>(*this);
    if (member) {
      const Cluster* first = &clusters_[*member % size_.starts * size_.clusters];
      same->clusters_.assign(first, first + size_.clusters);
      same->size_.starts = 1;
      same->pack();
    }
    return same;
  }

  void save(ModelState& state) const override {
    for (std::size_t start = 0; start < size_.starts; ++start) {
      std::vector<double> heights;
      std::vector<double> means;
      std::vector<double> precisions;
      std::vector<double> levels;
      for (const Cluster& one :
           std::span(clusters_).subspan(start * size_.clusters, size_.clusters)) {
        heights.push_back(one.log_height);
        means.insert(means.end(), one.mean.begin(), one.mean.end());
        precisions.insert(precisions.end(), one.precision.all().begin(), one.precision.all().end());
        levels.insert(levels.end(), one.levels.begin(), one.levels.end());
      }
      state.parts.push_back({.kind = "clusters",
                             .shape = {size_.clusters},
                             .arrays = {{"log_heights", heights},
                                        {"means", means},
                                        {"precisions", precisions},
                                        {"levels", levels}}});
    }
  }

 private:
  /// What the clusters make of a few rows.
  struct Reading {
    std::size_t first;
    bank::GappedRows rows;
    /// 1 for each level that a row has.
    Rows levels;
    Rows shares;
    const float* all_posteriors = nullptr;
    double likelihood = 0;

    [[nodiscard]] const float* posteriors(std::size_t bank) const {
      return all_posteriors + bank * rows.slots.back();
    }
  };

  template <class T>
  static MatrixView<T> lanes_of(MatrixView<T> matrix, std::size_t bank) {
    return {&matrix(0, bank * kLanes), matrix.rows, kLanes, matrix.stride};
  }

  template <class Use>
  void read(const Rows& table, std::size_t first, std::size_t count, Use use) const {
    const std::size_t height = numbers_.size() > 128 ? 6 : 24;
    Buffer<float> buffer;
    for (std::size_t top = first; top < first + count; top += height) {
      const std::size_t rows = std::min(height, first + count - top);
      Rows cells(rows, numbers_.size());
      Reading some{
          top, {cells.view()}, Rows(rows, levels_.size()), Rows(rows, banks_.size() * kLanes)};
      for (std::size_t k = 0; k < rows; ++k) {
        const float* row = &table(top + k, 0);
        for (std::uint32_t c = 0; c < numbers_.size(); ++c) {
          const float cell = row[numbers_[c]];
          cells(k, c) = std::isnan(cell) ? 0 : cell;
          if (std::isnan(cell)) some.rows.gaps.push_back(c);
        }
        some.rows.end_row();
        for (std::size_t l = 0; l < levels_.size(); ++l) {
          some.levels(k, l) = level_shares_[l] + kLevelUnit * row[levels_[l]] > 0.5 ? 1 : 0;
        }
      }
      if (!levels_.empty()) {
        multiply<float>(some.levels.view(), Transpose::no, level_logs_.view(), Transpose::no,
                        some.shares.view());
      }
      float* posteriors = room_in(buffer, banks_.size() * some.rows.slots.back() + 1);
      for (std::size_t b = 0; b < banks_.size(); ++b) {
        bank::read(banks_[b], some.rows, posteriors + b * some.rows.slots.back(),
                   lanes_of(some.shares.view(), b));
      }

      some.all_posteriors = posteriors;
      some.likelihood = bank::to_shares(some.shares.view(), size_.clusters, size_.starts);
      use(some);
    }
  }

  void estimate(std::size_t start, const std::vector<bank::Sums>& all, const Rows& levels) {
    const std::size_t p = numbers_.size();
    const auto lanes = row_range(start * size_.clusters, size_.clusters);
    const auto count_of = [&](std::size_t k) { return all[k / kLanes].count[k % kLanes] + 0.01; };
    Matrix<double> pooled(p, p);
    double rows = 0;
    for (const std::size_t k : lanes) {
      const bank::Sums& sums = all[k / kLanes];
      const float* second = sums.second.data() + k % kLanes;
      Cluster& cluster = clusters_[k];
      const double count = count_of(k);
      for (std::size_t i = 0; i < p; ++i) {
        cluster.mean[i] = sums.first[i * kLanes + k % kLanes] / count;
        for (std::size_t j = 0; j <= i; ++j) {
          const double moment = double{second[(i * p + j) * kLanes]} + second[(j * p + i) * kLanes];
          // The sums are float32, whose rounding must not make a variance negative.
          cluster.precision(i, j) = cluster.precision(j, i) =
              moment * (i == j ? 1 + 3e-5 : 1) - count * cluster.mean[i] * cluster.mean[j];
        }
      }
      pooled.mix(1, 1, cluster.precision);
      rows += count;
    }
    pooled.scale(1 / rows);
    Matrix<double> centres(lanes.size(), p);
    for (std::size_t c = 0; c < p; ++c) {
      double mean = 0;
      for (const std::size_t k : lanes) mean += count_of(k) / rows * clusters_[k].mean[c];
      for (const std::size_t k : lanes) {
        centres(k - lanes[0], c) = std::sqrt(count_of(k) / rows) * (clusters_[k].mean[c] - mean);
      }
    }
    pooled.mix(1, 0.1, product(centres, Transpose::yes, centres, Transpose::no));
    // Each cluster's covariance leans on the pooled one, as if on this many more rows. The pooled
    // one has a little of the spread between clusters, so that a trend goes on past a small one.
    const double lent =
        size_.shrinkage * 0.6 * (6 + static_cast<double>(p)) / std::sqrt(lanes.size());

    for (const std::size_t k : lanes) {
      Cluster& cluster = clusters_[k];
      const double count = count_of(k);
      cluster.precision.mix(1 / (count + lent), lent / (count + lent), pooled);
      for (std::size_t c = 0; c < p; ++c) {
        cluster.precision(c, c) += floors_[c] + 0.05 * size_.shrinkage / (count + lent);
      }
      cluster.log_height =
          std::log(count / rows) - invert_with_determinant(cluster.precision.view());
      for (const Block& block : multinomials_) {
        double sum = 0;
        for (std::size_t l = block.first; l < block.first + block.width; ++l) {
          sum += cluster.levels[l] = levels(l, k) + kLevelsLent * level_shares_[l] + 1e-4;
        }
        for (std::size_t l = block.first; l < block.first + block.width; ++l)
          cluster.levels[l] /= sum;
      }
    }
  }

  /// Lays the clusters out in lanes. Spare lanes repeat the last cluster, and get no share.
  void pack() {
    const std::size_t p = numbers_.size();
    banks_.resize(divide_up(clusters_.size(), kLanes), bank::Gaussians(p));
    level_table_ = level_logs_ = Rows(levels_.size(), banks_.size() * kLanes);
    run_tasks(banks_.size(), [&](std::size_t b) {
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        const Cluster& cluster = clusters_[std::min(b * kLanes + lane, clusters_.size() - 1)];
        double offset = 0;
        for (std::size_t i = 0; i < p; ++i) {
          double pull = 0;
          for (std::size_t j = 0; j < p; ++j) {
            const auto entry = static_cast<float>(cluster.precision(i, j));
            banks_[b].precision[(i * p + j) * kLanes + lane] = entry;
            pull += entry * cluster.mean[j];
          }
          banks_[b].pull[i * kLanes + lane] = static_cast<float>(pull);
          offset += pull * cluster.mean[i];
        }
        banks_[b].offset[lane] = static_cast<float>(offset);
        banks_[b].height[lane] = static_cast<float>(cluster.log_height);
        for (std::size_t l = 0; l < levels_.size(); ++l) {
          const auto share = static_cast<float>(std::max(cluster.levels[l], 1e-9));
          level_table_(l, b * kLanes + lane) = share;
          level_logs_(l, b * kLanes + lane) = std::log(share);
        }
      }
    });
  }

  MixtureSize size_;
  /// The columns that are Gaussian, and what is added to their variances.
  std::vector<std::size_t> numbers_;
  std::vector<double> floors_;
  /// The columns of the multinomial variables, their shares of all rows, and which belong together.
  std::vector<std::size_t> levels_;
  std::vector<double> level_shares_;
  std::vector<Block> multinomials_;

  std::vector<Cluster> clusters_;
  std::vector<bank::Gaussians> banks_;
  Rows level_table_;
  Rows level_logs_;
};

}  // namespace

std::unique_ptr<RowDensity> gaussian_mixtures(const Coding& coding, const Rows& table,
                                              MixtureSize size, std::uint64_t seed) {
  auto mixtures = std::make_unique<GaussianMixtures>(coding, size);
  mixtures->start(table, seed);
  return mixtures;
}

std::unique_ptr<RowDensity> gaussian_mixtures(const Coding& coding,
                                              std::span<const ModelState> parts) {
  const std::size_t clusters = parts.front().array("log_heights").size();
  if (clusters == 0) throw InputError("the model is damaged: a mixture has no clusters");
  auto mixtures = std::make_unique<GaussianMixtures>(coding, MixtureSize{clusters, parts.size()});
  mixtures->restore(parts);
  return mixtures;
}

}  // namespace tenfill::records
