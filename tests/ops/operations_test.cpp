// Each operation on a device against its twin on the host.
#include <cmath>
#include <numbers>

#include "core/random.hpp"
#include "kernels/field/vectors.hpp"
#include "ops/conjugate_gradients.hpp"
#include "ops/devices.hpp"
#include "ops/grids.hpp"
#include "ops/multilevel.hpp"
#include "ops/series.hpp"

namespace tenfill {
namespace {

const std::vector<Shape> kUnevenShapes{{1}, {9001}, {7, 3}, {5, 1, 6}, {11, 9, 2}, {70, 301}};

Floats normals(const Backend* device, std::size_t size, std::uint64_t seed) {
  Buffer<float> values(size);
  Random(seed).normals(values);
  return {device, std::move(values)};
}

Matrix<float> normal_matrix(std::size_t rows, std::size_t cols) {
  Matrix<float> matrix(rows, cols);
  Random(rows, cols).normals(matrix.all());
  return matrix;
}

TEST(Operations, OnCellsAreTheirFormulas) {
  for (const Backend* device : {static_cast<const Backend*>(nullptr), tested_device()}) {
    const Floats a(device, Buffer<float>{1, 2, 3});
    const Array<Index> places(device, Buffer<Index>{2, 0});
    Floats to = ops::constant(device, 3, 2);
    ops::combine(to, 3, -1, a);
    ops::add_product(to, a, a);
    EXPECT_EQ(to.fetch(), (Buffer<float>{6, 8, 12}));
    EXPECT_EQ(ops::dot(to, a), 58);
    Floats copy = to;
    ops::reciprocal(to, to, 4);
    EXPECT_EQ(to.fetch(), (Buffer<float>{0.1F, 1.0F / 12, 0.0625F}));
    ops::fill(to, 0);
    ops::add_quotient(to, a, copy, 4, 80);
    ops::scatter(copy, ops::gathered(a, places), {device, Buffer<Index>{0, 1}});
    EXPECT_EQ(copy.fetch(), (Buffer<float>{3, 1, 12}));
    EXPECT_EQ(ops::gathered(to, places).fetch(), (Buffer<float>{15, 8}));
    ops::multiply(to, copy, copy);
    ops::square_root(to, to);
    EXPECT_EQ(to.fetch(), copy.fetch());
    ops::divide(to, a, 1, true);
    ops::divide(to, a, 1, false);
    EXPECT_EQ(to.fetch(), (Buffer<float>{0.75F, 0.2F / 3, 0.3F}));
    EXPECT_EQ(ops::dot({device, 0}, {device, 0}), 0);
  }
}

TEST(Operations, LongArraysComeBackAsTheyWent) {
  const Buffer<float> given = normals(nullptr, 3 * Backend::kStagingBytes / 4 + 5, 1).fetch();
  EXPECT_EQ(Floats(tested_device(), given).fetch(), given);
}

TEST(Operations, ADivisorDivides) {
  Random random(1);
  for (int round = 0; round < 20000; ++round) {
    const auto by = static_cast<unsigned>(1 + random.below(std::size_t{1} << round % 32));
    const auto number =
        static_cast<unsigned>(INT32_MAX - random.below(round % 2 == 0 ? INT32_MAX : 9));
    ASSERT_EQ(portable::Divisor(by).into(number), number / by);
  }
}

TEST(Operations, NoiseIsWhiteWithTheGivenVariance) {
  constexpr std::size_t kCount = 40001;
  for (const ops::Noise kind : {ops::Noise::signs, ops::Noise::gaussian}) {
    const auto noise = [kind](const Backend* device) {
      Floats to = ops::constant(device, 2 * kCount, 0);
      ops::add_noise(to, ops::constant(device, to.size(), 4), kind, Random(7)());
      return to;
    };
    expect_twins(noise);
    const Buffer<float> drawn = noise(nullptr).fetch();
    for (const std::size_t lag : {std::size_t{0}, std::size_t{1}, std::size_t{64}, kCount}) {
      EXPECT_NEAR(dot({drawn.data(), kCount}, {&drawn[lag], kCount}) / kCount, lag == 0 ? 4 : 0,
                  0.08);
    }
    double fourth = 0;
    for (const double value : drawn) fourth += std::pow(value / 2, 4) / (2 * kCount);
    EXPECT_NEAR(fourth, kind == ops::Noise::signs ? 1 : 3, 0.1);
  }
}

TEST(Operations, AlongAnAxisEqualTheHosts) {
  for (const Shape& shape : kUnevenShapes) {
    const std::size_t cells = cell_count(shape);
    for (std::size_t n = 0; n < shape.size(); ++n) {
      SCOPED_TRACE(testing::PrintToString(shape) + std::to_string(n));
      const std::size_t halved = cells / shape[n] * ((shape[n] + 1) / 2);
      expect_twins([&](const Backend* device) {
        Floats grid = normals(device, cells, 1);
        Shape changed = shape;
        ops::multiply_along(changed, n, normal_matrix(5, shape[n]), grid);
        return grid;
      });
      expect_twins([&](const Backend* device) {
        return Floats::of(nullptr, ops::slice_sums(shape, n, normals(device, cells, 2)));
      });
      expect_twins([&](const Backend* device) {
        Floats fine(device, cells);
        ops::refine_along(shape, n, normals(device, halved, 3), fine);
        return fine;
      });
      expect_twins([&](const Backend* device) {
        Floats coarse(device, halved);
        ops::coarsen_along(shape, n, normals(device, cells, 4), coarse);
        return coarse;
      });
      if (shape[n] > 400) continue;
      expect_twins([&](const Backend* device) {
        const auto gram = ops::mode_gram(shape, n, normals(device, cells, 5), Summing::quick);
        return Floats::of(nullptr, gram.all());
      });
      expect_twins([&](const Backend* device) {
        return Array<double>::of(
            nullptr, ops::mode_gram(shape, n, normals(device, cells, 6), Summing::exact).all());
      });
      expect_twins([&](const Backend* device) {
        const auto grid = Array<double>::of(device, normals(nullptr, cells, 7).fetch());
        Array<double> product = grid.blank();
        ops::mode_product(shape, n, ops::mode_gram(shape, n, grid, Summing::exact), grid, product);
        return product;
      });
    }
  }
}

TEST(Operations, CosinesGiveThePlainProduct) {
  for (const std::size_t size : {64, 65, 66, 200, 256, 300}) {
    const auto basis = ops::Basis::cosines(size);
    for (const ops::Towards towards : {ops::Towards::coefficients, ops::Towards::cells}) {
      for (const Shape& shape : {Shape{2, size, 69}, Shape{41, size}}) {
        // A device multiplies by the whole matrix.
        expect_twins([&](const Backend* device) {
          Floats grid = normals(device, cell_count(shape), 1);
          Floats spare = grid.blank();
          basis.transform(towards, shape, 1, grid, grid, spare);
          return grid;
        });
      }
    }
  }
}

TEST(Operations, OverAllAxesEqualTheHosts) {
  for (const Shape& shape : kUnevenShapes) {
    expect_twins([&](const Backend* device) {
      Floats out(device, cell_count(shape));
      ops::laplacian(shape, std::vector{1.0, 0.0, 0.25}, normals(device, out.size(), 1), out);
      return out;
    });
    expect_twins([&](const Backend* device) {
      std::vector<std::vector<double>> factors;
      for (const std::size_t length : shape) {
        const Matrix<float> row = normal_matrix(1, length);
        factors.emplace_back(row.all().begin(), row.all().end());
      }
      Floats grid = normals(device, cell_count(shape), 2);
      ops::scale_by_axes(grid, factors);
      return grid;
    });
  }
}

TEST(Operations, OnSeriesEqualTheHosts) {
  expect_twins([](const Backend* device) {
    ops::ShiftedProducts products(device);
    products.add({{3, 700, 41}, {0, 151, 302, 453, 604}, normal_matrix(3, 5)});
    products.add({{2001, 9}, {151, 604}, normal_matrix(2, 2), true});
    const Floats scales = normals(device, 755, 1);
    Floats out = ops::constant(device, 755, 1);
    products.apply(normals(device, 3000, 2), out, {{48, 96}, {96, 144}}, &scales);
    return out;
  });
  expect_twins([](const Backend* device) {
    Buffer<BandRow<float>> bands(1003, {7, -4, 1});
    for (std::size_t k = 0; k + 1 < bands.size(); k += 1 + k % 37)
      bands[k].first = bands[k].second = bands[k + 1].second = 0;
    factor_bands<float>(bands);
    Floats out(device, bands.size());
    ops::BandSolver(device, bands).solve(normals(device, out.size(), 3), out);
    return out;
  });
}

TEST(Multilevel, CrossesAWideGapInFewSteps) {
  const Shape shape{96, 96};
  const std::vector<double> weights{1, 1};
  Buffer<float> held(cell_count(shape));
  Buffer<float> plane(held.size());
  for (std::size_t at = 0; at < held.size(); ++at) {
    const auto row = static_cast<int>(at / 96);
    const auto column = static_cast<int>(at % 96);
    held[at] = std::hypot(row - 48, column - 48) < 30 ? 0 : 300;
    plane[at] = static_cast<float>(row + 2 * column) / 96;
  }
  const Floats pins(nullptr, held);
  Multilevel multilevel(shape, weights, 0, pins);
  Floats bend = pins.blank();
  const auto energy = [&](const Floats& in, Floats& out) {
    ops::laplacian(shape, weights, in, bend);
    ops::laplacian(shape, weights, bend, out);
    ops::add_product(out, pins, in);
  };
  Floats force(nullptr, plane);
  ops::multiply(force, force, pins);
  const Floats fill =
      ConjugateGradients(nullptr, pins.size(), energy, [&](const Floats& in, Floats& out) {
        multilevel.apply(in, out);
      }).solve_from_zero(force, {150, 0});
  EXPECT_NEAR(fill.fetch()[48 * 96 + 48], plane[48 * 96 + 48], 0.02);
}

}  // namespace
}  // namespace tenfill
