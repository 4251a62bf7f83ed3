// The published iterations, written plainly with an SVD of each unfolding, against the fused ones.
#include <gtest/gtest.h>

#include <Eigen/SVD>

#include "core/moments.hpp"
#include "core/parallel.hpp"
#include "kernels/every_target.hpp"
#include "methods/nuclear/fixtures.hpp"

namespace tenfill {
namespace {

using Grid = Eigen::ArrayXd;

struct PlainProblem {
  explicit PlainProblem(const Shape& lengths)
      : shape(lengths),
        data(synthesize({.kind = "cp", .shape = shape, .observed = 0.6, .noise = 0.3}).given) {
    const auto values = data.values().span<double>();
    given = Eigen::Map<const Grid>(values.data(), static_cast<long>(values.size()));
    const Moments stats = moments(data.values());
    start = given.isNaN().select(stats.mean, given);
    norm = stats.rms * std::sqrt(given.size());
    for (std::size_t n = 0; n < shape.size(); ++n)
      weights.push_back(2.0 * (n + 1.0) / (shape.size() * (shape.size() + 1.0)));
  }

  /// The grid with each singular value σᵢ of an unfolding replaced by change(σᵢ, i).
  [[nodiscard]] Grid map_values(const Grid& grid, std::size_t axis,
                                const std::function<double(double, long)>& change) const {
    const long length = static_cast<long>(shape[axis]);
    const long inner = static_cast<long>(strides(shape)[axis]);
    Eigen::MatrixXd unfolded(length, grid.size() / length);
    const auto entry = [&](long at) -> double& {
      return unfolded(at / inner % length, at / (inner * length) * inner + at % inner);
    };
    for (long at = 0; at < grid.size(); ++at) entry(at) = grid[at];
    const Eigen::JacobiSVD<Eigen::MatrixXd, Eigen::HouseholderQRPreconditioner> svd(
        unfolded, Eigen::ComputeThinU | Eigen::ComputeThinV);
    Eigen::VectorXd values = svd.singularValues();
    for (long i = 0; i < values.size(); ++i) values[i] = change(values[i], i);
    unfolded = (svd.matrixU() * values.asDiagonal()).eval().lazyProduct(svd.matrixV().transpose());
    return Grid::NullaryExpr(grid.size(), entry);
  }

  [[nodiscard]] Grid shrink(const Grid& grid, std::size_t axis, double by, double theta = 0) const {
    const double spared = std::ceil(theta * static_cast<double>(shape[axis]));
    return map_values(grid, axis, [&](double value, long i) {
      return i < spared ? value : std::max(value - by, 0.0);
    });
  }

  void expect_same(const std::string& method, Settings settings, const Grid& plain) const {
    settings.insert(
        {{"iterations", std::int64_t{kSteps}}, {"tolerance", 0.0}, {"weights", weights}});
    const Values expected = std::vector<double>(plain.begin(), plain.end());
    const ThreadScope threads(3);
    on_every_target([&] {
      EXPECT_LT(relative_error(fitted(method, data, settings)->grid(), expected), 1e-10);
    });
    const auto single = data.with_values(data.values().to(Precision::float32));
    EXPECT_LT(relative_error(fitted(method, single, settings)->grid(), expected), 1e-4);
  }

  static constexpr int kSteps = 6;
  Shape shape;
  Observations data;
  Grid given;
  Grid start;
  double norm;
  std::vector<double> weights;
};

Grid plain_admm(const PlainProblem& p, double rho, double growth, double theta) {
  const std::size_t order = p.shape.size();
  Grid x = p.start;
  std::vector<Grid> multipliers(order, Grid::Zero(x.size()));
  std::vector<Grid> shrunk(order);
  for (int step = 0; step < p.kSteps; ++step, rho *= growth) {
    Grid sum = Grid::Zero(x.size());
    for (std::size_t n = 0; n < order; ++n) {
      shrunk[n] = p.shrink(x + multipliers[n] / rho, n, p.weights[n] / rho, theta);
      sum += shrunk[n] - multipliers[n] / rho;
    }
    x = p.given.isNaN().select(sum / order, p.given);
    for (std::size_t n = 0; n < order; ++n) multipliers[n] -= rho * (shrunk[n] - x);
  }
  return x;
}

Grid plain_falrtc(const PlainProblem& p, double mu) {
  const auto cost_and_gradient = [&](const Grid& x) {
    std::pair<double, Grid> result(0, Grid::Zero(x.size()));
    for (std::size_t n = 0; n < p.shape.size(); ++n) {
      const double t = mu / p.weights[n];
      result.second += p.weights[n] * p.map_values(x, n, [&](double value, long) {
        result.first += p.weights[n] * (value < t ? value * value / (2 * t) : value - t / 2);
        return std::min(value / t, 1.0);
      });
    }
    result.second = p.given.isNaN().select(result.second, 0);
    return result;
  };
  double lipschitz = 0;
  for (const double weight : p.weights) lipschitz += weight * weight / mu / 10;
  Grid point = p.start;
  Grid z = p.start;
  double sum = 0;
  for (int step = 0; step < p.kSteps;) {
    const double b = (1 + std::sqrt(1 + 4 * lipschitz * sum)) / (2 * lipschitz);
    const Grid x = (b * z + sum * point) / (sum + b);
    const auto [cost, gradient] = cost_and_gradient(x);
    const Grid w = x - gradient / lipschitz;
    if (cost - cost_and_gradient(w).first < gradient.square().sum() / (2 * lipschitz)) {
      lipschitz /= 0.6;
      continue;
    }
    point = w;
    z -= b * gradient;
    sum += b;
    ++step;
  }
  return point;
}

class Published : public testing::TestWithParam<Shape> {};
INSTANTIATE_TEST_SUITE_P(Shapes, Published,
                         testing::Values(Shape{9, 14}, Shape{12, 12}, Shape{1, 11}, Shape{7, 1, 13},
                                         Shape{3, 40, 5}, Shape{11, 6, 9}, Shape{5, 4, 1, 7},
                                         Shape{3, 6, 2, 5, 4}, Shape{2, 3, 2, 2, 3, 1, 2, 3}));

TEST_P(Published, Halrtc) {
  const PlainProblem p(GetParam());
  p.expect_same("halrtc", {{"rho", 3 / p.norm}}, plain_admm(p, 3 / p.norm, 1, 0));
  p.expect_same("halrtc", {{"rho", 1 / p.norm}, {"rho_growth", 1.5}},
                plain_admm(p, 1 / p.norm, 1.5, 0));
}

TEST_P(Published, Tnn) {
  const PlainProblem p(GetParam());
  p.expect_same("tnn", {{"rho", 2 / p.norm}, {"theta", 0.2}}, plain_admm(p, 2 / p.norm, 1.05, 0.2));
}

TEST_P(Published, Silrtc) {
  const PlainProblem p(GetParam());
  Grid x = p.start;
  for (int step = 0; step < p.kSteps; ++step) {
    Grid sum = Grid::Zero(x.size());
    for (std::size_t n = 0; n < p.shape.size(); ++n)
      sum += p.weights[n] * p.shrink(x, n, p.norm / 8);
    x = p.given.isNaN().select(sum, p.given);
  }
  p.expect_same("silrtc", {{"threshold", p.norm / 8}}, x);
}

TEST_P(Published, Falrtc) {
  const PlainProblem p(GetParam());
  p.expect_same("falrtc", {{"mu", p.norm / 50}}, plain_falrtc(p, p.norm / 50));
}

TEST(PublishedInBlocks, HalrtcOnAGridOfManyBlocksAndThreads) {
  const PlainProblem p({14, 9, 31, 26});
  p.expect_same("halrtc", {{"rho", 0.7 / p.norm}}, plain_admm(p, 0.7 / p.norm, 1, 0));
}

}  // namespace
}  // namespace tenfill
