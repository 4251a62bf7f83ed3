// The fused passes of ADMM, factor models and patches on a device, against their twins on the host.
#include "methods/factor/engine.hpp"
#include "methods/gaussian/patch_votes.hpp"
#include "ops/admm_grids.hpp"
#include "ops/devices.hpp"

namespace tenfill {
namespace {

/// X and the three sums after some steps. The threshold keeps the waves, or most of the noise too.
template <class T>
Array<T> admm_steps(const Backend* device, const Shape& shape, std::size_t waves,
                    double threshold) {
  Buffer<T> x(cell_count(shape));
  Buffer<std::uint8_t> known(x.size());
  Random random(1);
  for (std::size_t at = 0; at < x.size(); ++at) {
    x[at] = static_cast<T>(0.1 * random.normal());
    for (std::size_t w = 1; w <= waves; ++w)
      x[at] += static_cast<T>(std::sin(0.37 * static_cast<double>(w * at)));
    known[at] = random.uniform() < 0.6 ? 1 : 0;
  }
  std::vector<Shrinker<T>> shrinkers;
  for (std::size_t n = 0; n < shape.size(); ++n)
    shrinkers.emplace_back(Unfolding::of(shape, n), 0, true);
  const auto grids = ops::AdmmGrids<T>::on(device, shrinkers, x, known);
  const auto cells = static_cast<double>(x.size());
  const std::vector<double> thresholds(shape.size(), threshold * std::sqrt(cells));
  typename Sweep<T>::Totals totals;
  for (int step = 0; step < 3; ++step) totals = grids->step(thresholds, Summing::exact, T{0.75});
  grids->fetch();
  Buffer<T> all = x;
  for (const double sum : {totals.absorbed, totals.updated[0], totals.updated[1]})
    all.push_back(static_cast<T>(sum / cells));
  return {nullptr, std::move(all)};
}

TEST(DeviceKernels, AdmmStepsEqualTheHosts) {
  for (const Shape& shape : {Shape{19, 23, 31}, Shape{3, 4, 5, 6, 7}}) {
    for (const auto& [waves, threshold] : {std::pair(1, 0.08), {4, 0.08}, {1, 0.01}, {1, 9.0}}) {
      SCOPED_TRACE(testing::PrintToString(std::tuple(shape, waves, threshold)));
      const auto steps = [&, count = waves, bar = threshold]<class T>(T /*zero*/) {
        expect_twins(
            [&](const Backend* device) { return admm_steps<T>(device, shape, count, bar); });
      };
      steps(0.0F);
      steps(0.0);
    }
  }
}

/// The rows of each axis after they have moved, and their errors for each cell.
Floats moved_rows(const Backend* device, const Shape& shape, std::size_t count,
                  const std::vector<factor::Term>& terms, bool drawn) {
  Random random(2);
  Cells::Columns columns(shape.size());
  std::vector<float> values(count);
  for (float& value : values) {
    value = static_cast<float>(random.normal());
    // Some rows are long, and the last has no cell.
    for (std::size_t n = 0; n < shape.size(); ++n)
      columns[n].push_back(
          static_cast<Index>(std::pow(random.uniform(), 3) * static_cast<double>(shape[n] - 1)));
  }
  const auto data = Observations::list(shape, Cells(std::move(columns)), std::move(values));
  const factor::CellList list(data, moments(data.values()), {});
  factor::Factorisation model(shape, factor::with_biases(terms, shape.size()), {}, {});
  factor::RowWeights weights;
  for (std::size_t n = 0; n < shape.size(); ++n) {
    factor::scatter(model.matrices[n].view(), 0, 0.4, 7, n);
    for (float& weight : weights.emplace_back(shape[n]))
      weight = static_cast<float>(0.5 + random.uniform());
  }
  factor::Engine engine(list, model, device);
  if (drawn) {
    engine.weigh(weights);
    model.tables.push_back({shape.size() - 1, 0, std::vector<float>(shape.back() * shape[0])});
    random.normals(model.tables[0].values);
  }
  Buffer<float> all;
  for (std::size_t n = 0; n < shape.size(); ++n) {
    const auto prior = [&](std::size_t row, float* precision, float* mean) {
      std::fill_n(precision, model.matrices[n].columns(),
                  20.0F + static_cast<float>(list.by(n).count(row)) / 4);
      std::fill_n(mean, model.matrices[n].columns(), 0.1F);
      return weights[n][row];
    };
    const sparse::RowSolve how{prior,     drawn ? sparse::RowMove::draw : sparse::RowMove::minimise,
                               {5, 6, 7}, {},
                               nullptr,   drawn ? 0.5F : 0};
    const auto errors = engine.solve(n, how, drawn && n == 0);
    for (std::size_t i = 0; i < errors.size(); ++i) {
      const auto cells = static_cast<float>(list.by(n).count(i) + 1);
      all.insert(all.end(), {errors[i].before / cells, errors[i].after / cells});
    }
    all.insert(all.end(), model.matrices[n].all().begin(), model.matrices[n].all().end());
  }
  return {nullptr, std::move(all)};
}

TEST(DeviceKernels, RowsMoveAsOnTheHost) {
  for (const bool drawn : {false, true}) {
    expect_twins([&](const Backend* device) {
      return moved_rows(device, {3, 41}, 14000, {{3, 5}}, drawn);
    });
    // More rows than travel at once.
    expect_twins([&](const Backend* device) {
      return moved_rows(device, {2600, 2}, 20000, {{3, 40}}, drawn);
    });
    for (const std::size_t rank : {7, 16, 64, 126})
      expect_twins([&](const Backend* device) {
        return moved_rows(device, {9, 6}, 300, {{3, rank}}, drawn);
      });
    expect_twins([&](const Backend* device) {
      return moved_rows(device, {9, 7, 5}, 700, {{7, 3}, {3, 2}, {6, 9}}, drawn);
    });
  }
}

TEST(DeviceKernels, PatchesVoteAsOnTheHost) {
  for (const Shape& shape : {Shape{15, 17, 3}, Shape{14, 19}}) {
    std::vector<Axis> axes;
    for (const std::size_t length : shape) axes.push_back({.size = length, .ordered = length > 3});
    Field values(cell_count(shape));
    Field gaps(values.size());
    const Field unrest(values.size(), 1);
    Random random(3);
    for (std::size_t at = 0; at < values.size(); ++at) {
      values[at] =
          static_cast<float>(std::sin(0.1 * static_cast<double>(at)) + 0.3 * random.normal());
      gaps[at] = random.uniform() < 0.3 ? 1 : 0;
    }
    const std::size_t before = tested_device()->allocations();
    expect_twins([&](const Backend* device) {
      // For a group this small the host's search is exact too. With less noise the steps of a
      // solve, which ends early, would magnify rounding.
      Patches patches(axes, 5, 100);
      Field votes =
          PatchPoll{patches, {.group = 30, .solved = 7, .noise = 4}, values, gaps, unrest}.votes(
              device, Random(4), Monitor());
      for (std::size_t k = 0; k < votes.size(); ++k) votes[k] *= gaps[k / 2];
      return Floats(nullptr, std::move(votes));
    });
    EXPECT_GT(tested_device()->allocations(), before);
  }
}

}  // namespace
}  // namespace tenfill
