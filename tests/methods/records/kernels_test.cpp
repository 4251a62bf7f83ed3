#include <gtest/gtest.h>

#include <Eigen/Dense>
#include <numeric>

#include "kernels/cluster_bank.hpp"
#include "kernels/every_target.hpp"
#include "kernels/nearest.hpp"
#include "kernels/small_inverse.hpp"
#include "methods/records/perceptron.hpp"
#include "methods/records/row_density.hpp"
#include "planted_table.hpp"

namespace tenfill {
namespace {

Eigen::MatrixXd positive_matrix(Eigen::Index size, Random& random) {
  Eigen::MatrixXd root(size, size + 2);
  for (double& cell : root.reshaped()) cell = random.normal();
  return root * root.transpose() / size + 0.2 * Eigen::MatrixXd::Identity(size, size);
}

TEST(RecordKernels, SmallInversesAgreeWithEigen) {
  Random random(1);
  on_every_target([&] {
    for (const std::size_t size : {1, 2, 7, 8, 9, 17, 48, 49}) {
      const Eigen::MatrixXd matrix = positive_matrix(size, random);
      Eigen::MatrixXd inverse = matrix;
      EXPECT_NEAR(invert_with_determinant({inverse.data(), size, size}),
                  std::log(matrix.determinant()) / 2, 1e-9);
      EXPECT_LT((inverse - matrix.inverse()).norm(), 1e-9);
      inverse = -matrix;
      EXPECT_THROW(invert_with_determinant({inverse.data(), size, size}), FitError);
    }
  });
}

TEST(RecordKernels, ABankConditionsAndSumsAsPlainGaussiansDo) {
  constexpr std::size_t kP = 7;
  constexpr std::size_t kLane = 11;
  const auto at = [](std::size_t entry) { return entry * bank::kLanes + kLane; };
  const std::vector<int> open{0, 2, 3, 5, 6};
  const std::vector<int> known{1, 4};
  Random random(2);
  const Eigen::MatrixXd covariance = positive_matrix(kP, random);
  const Eigen::MatrixXd precision = covariance.inverse();
  const Eigen::VectorXd mean = positive_matrix(kP, random).col(0);
  bank::Gaussians gaussians(kP);
  for (std::size_t lane = 0; lane < bank::kLanes; ++lane) {
    for (std::size_t k = 0; k < kP * kP; ++k)
      gaussians.precision[k * bank::kLanes + lane] = precision(k);
  }
  for (std::size_t c = 0; c < kP; ++c) gaussians.pull[at(c)] = (precision * mean)[c];
  gaussians.offset[kLane] = mean.dot(precision * mean);
  gaussians.height[kLane] = -std::log(covariance.determinant()) / 2;

  const std::vector<float> cells{0, 0.5, 0, 0, -1.25, 0, 0};
  Eigen::VectorXd x = Eigen::Map<const Eigen::VectorXf>(cells.data(), kP).cast<double>();
  const Eigen::VectorXd offsets = x(known) - mean(known);
  const Eigen::MatrixXd inverse = covariance(known, known).eval().inverse();
  const Eigen::MatrixXd slopes = covariance(open, known) * inverse;
  x(open) = mean(open) + slopes * offsets;
  Eigen::MatrixXd moments = x * x.transpose();
  moments(open, open) += covariance(open, open) - slopes * covariance(known, open);

  bank::GappedRows rows{{cells.data(), 1, kP}, {open.begin(), open.end()}};
  rows.end_row();
  on_every_target([&] {
    Buffer<float> posteriors(rows.slots.back());
    std::vector<float> logs(bank::kLanes, 0);
    bank::read(gaussians, rows, posteriors.data(), {logs.data(), 1, bank::kLanes});
    EXPECT_NEAR(logs[kLane], (std::log(inverse.determinant()) - offsets.dot(inverse * offsets)) / 2,
                1e-4);
    const double ratio = std::exp(logs[kLane] - logs[kLane - 1]);
    bank::to_shares({logs.data(), 1, bank::kLanes}, 2, 7);
    EXPECT_NEAR(logs[kLane], ratio / (1 + ratio), 1e-5);
    EXPECT_EQ(logs.back(), 0);
    bank::Sums sums(kP);
    bank::add(rows, posteriors.data(), {logs.data(), 1, bank::kLanes}, sums);
    for (std::size_t i = 0; i < kP; ++i) {
      EXPECT_NEAR(sums.first[at(i)] / sums.count[kLane], x[i], 1e-4);
      for (std::size_t j = 0; j < kP; ++j) {
        const float sum = sums.second[at(i * kP + j)] + sums.second[at(j * kP + i)];
        EXPECT_NEAR(sum / logs[kLane], moments(i, j), 1e-4);
      }
    }
  });
}

TEST(RecordKernels, TheNearestRowsAreThoseOfAPlainSearch) {
  constexpr std::size_t kRows = 700;
  const std::vector<NearestRows::Cost> costs{{20, 3}, {5, 1}, {60, 9}};
  Random random(6);
  std::vector<NearestRows::Level> levels(3 * kRows);
  for (auto& level : levels) level = std::max(static_cast<int>(random.below(60)) - 10, -1);
  const NearestRows nearest(levels, costs);
  on_every_target([&] {
    for (std::size_t query = 0; query < 20; ++query) {
      const NearestRows::Level* own = &levels[3 * query];
      std::vector<std::uint32_t> order(kRows);
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, {}, [&](std::uint32_t row) {
        int sum = 0;
        for (std::size_t c = 0; c < 3; ++c) {
          const int other = levels[3 * row + c];
          if (own[c] >= 0)
            sum += other < 0 ? costs[c].gap : std::min<int>(std::abs(other - own[c]), costs[c].cap);
        }
        return sum;
      });
      EXPECT_EQ(nearest.find(own, 2 * kRows), order);
      order.resize(9);
      EXPECT_EQ(nearest.find(own, 9), order);
    }
  });
}

TEST(RecordKernels, LeavingACellOutIsHidingIt) {
  const auto row = [](Random& random) {
    std::vector<double> cells(8, random.normal());
    for (double& cell : cells) cell += random.normal();
    return cells;
  };
  const PlantedTable planted(200, row, 0.3, 3);
  const records::Coding coding(planted.data, nullptr);
  const records::Records all(coding, planted.data);
  const records::Rows table = all.standardised(planted.data.values(), records::row_range(0, 200));
  records::Rows hidden = table;
  for (std::size_t k = 0; k < table.rows(); ++k) hidden(k, 5) = NAN;
  for (const auto& density :
       {records::full_gaussian(coding, 1), records::factor_gaussian(table, 3, 0)}) {
    density->improve(table);
    const records::Belief quick = density->fill_and_leave_out(table);
    const records::Belief plain = density->fill(hidden);
    for (std::size_t k = 0; k < table.rows(); ++k) {
      EXPECT_NEAR(quick.means(k, 5), plain.means(k, 5), 1e-3);
      EXPECT_NEAR(quick.variances(k, 5), plain.variances(k, 5), 1e-3);
    }
  }
}

TEST(RecordKernels, ThePerceptronsGradientsAgreeWithDifferences) {
  records::Perceptron network(5, 19, 2, 3, 4);
  network.layers.back().scale(50);
  records::Rows inputs(6, 5);
  Random(5).normals(inputs.all());
  records::Perceptron::Pass pass;
  const auto cost = [&] {
    network.forward(inputs, pass);
    double sum = 0;
    for (const float output : pass.outputs.all()) sum += output * output / 2;
    return sum;
  };
  on_every_target([&] {
    cost();
    std::vector<records::Rows> gradients;
    network.backward(inputs, pass, gradients);
    for (std::size_t k = 0; k < gradients.size(); ++k) {
      float& weight = network.layers[k](k % 5, 2);
      weight += 0.01F;
      const double above = cost();
      weight -= 0.02F;
      const double slope = (above - cost()) / 0.02;
      weight += 0.01F;
      EXPECT_NEAR(gradients[k](k % 5, 2), slope, 0.005 * (1 + std::abs(slope)));
    }
  });
}

}  // namespace
}  // namespace tenfill
