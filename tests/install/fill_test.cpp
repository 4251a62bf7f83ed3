#include "tenfill/fill.hpp"

#include <gtest/gtest.h>

#include <Eigen/Core>
#include <cmath>

namespace tenfill {
namespace {

constexpr int kRows = 12;
constexpr int kColumns = 9;
const Request kLowRank{.method = "halrtc"};

double product_at(int i, int j) { return (1.0 + i) * (2.0 + j); }

template <class Matrix>
Matrix products_with_gaps() {
  Matrix matrix(kRows, kColumns);
  for (int i = 0; i < kRows; ++i) {
    for (int j = 0; j < kColumns; ++j) matrix(i, j) = (i + 2 * j) % 7 == 0 ? NAN : product_at(i, j);
  }
  return matrix;
}

using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

TEST(Fill, SpansAndBothMemoryOrdersAgree) {
  auto by_columns = products_with_gaps<Eigen::MatrixXd>();
  auto by_rows = products_with_gaps<RowMajor>();
  std::vector<double> flat(by_rows.data(), by_rows.data() + by_rows.size());
  const auto gaps = static_cast<std::size_t>(by_rows.array().isNaN().count());
  EXPECT_EQ(fill(by_columns, kLowRank).filled, gaps);
  fill(by_rows, kLowRank);
  tenfill::fill(flat, {kRows, kColumns}, kLowRank);
  for (int i = 0; i < kRows; ++i) {
    for (int j = 0; j < kColumns; ++j) {
      EXPECT_NEAR(by_columns(i, j), product_at(i, j), 0.01);
      EXPECT_EQ(by_columns(i, j), by_rows(i, j));
      EXPECT_EQ(by_columns(i, j), flat[i * kColumns + j]);
    }
  }
}

TEST(Fill, ABlockLeavesTheRestAlone) {
  auto matrix = products_with_gaps<Eigen::MatrixXf>();
  fill(matrix.bottomRows(kRows - 1), kLowRank);
  EXPECT_FALSE(matrix.bottomRows(kRows - 1).hasNaN());
  EXPECT_TRUE(std::isnan(matrix(0, 0)));
}

TEST(Fill, AWrongShapeIsRefused) {
  std::vector<float> grid{1, NAN, 3};
  EXPECT_THROW(fill(grid, {2, 2}), InputError);
  EXPECT_TRUE(std::isnan(grid[1]));
}

}  // namespace
}  // namespace tenfill
