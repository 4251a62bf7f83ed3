#include "ops/series.hpp"

#include "kernels/scratch.hpp"
#include "ops/portable/launch.hpp"

namespace tenfill::ops {
namespace {

/// The solves that take turns on one core.
constexpr std::size_t kBandTurns = 4;

}  // namespace

void ShiftedProducts::add(ShiftedProduct product) {
  adds_ |= product.adds;
  Placed& placed = products_.emplace_back(Placed{std::move(product)});
  if (device_ == nullptr) return;
  placed.inputs = Array<std::size_t>::of(device_, placed.product.inputs);
  placed.outputs = Array<std::size_t>::of(device_, placed.product.outputs);
  placed.weights = Floats::of(device_, placed.product.weights.all());
}

void ShiftedProducts::apply(const Floats& in, Floats& out, const std::vector<Stretch>& stretches,
                            const Floats* scales) const {
  if (stretches.empty()) return;
  const float* factors = scales != nullptr ? scales->address() : nullptr;
  if (device_ != nullptr) {
    const std::size_t first = stretches.front().first;
    const std::size_t steps = stretches.back().end - first;
    for (const Placed& each : products_) {
      device_->run(
          portable::ShiftedSum{out.address(), in.address(), factors, each.inputs.address(),
                               each.outputs.address(), each.weights.address(), each.inputs.size(),
                               each.outputs.size(), first, steps, each.product.adds},
          each.outputs.size() * steps);
    }
    return;
  }
  const auto apply_one = [&](const Placed& each, const Stretch& stretch) {
    each.product.apply(in.address(), out.address(), stretch.first, stretch.end, factors);
  };
  const bool large = in.size() > 20000;
  if (!adds_) {
    return share_loop(products_.size() * stretches.size(), large, [&](std::size_t k) {
      apply_one(products_[k / stretches.size()], stretches[k % stretches.size()]);
    });
  }
  share_range(stretches.size(), large ? free_threads() : 1,
              [&](std::size_t, std::size_t first, std::size_t count) {
                for (const Placed& each : products_) {
                  for (std::size_t k = first; k < first + count; ++k) apply_one(each, stretches[k]);
                }
              });
}

BandSolver::BandSolver(const Backend* device, Buffer<BandRow<float>> factors) {
  const std::size_t size = factors.size();
  const auto joined = [&](std::size_t k) {
    return factors[k].first != 0 || factors[k].second != 0 ||
           (k + 1 < size && factors[k + 1].second != 0);
  };
  const std::size_t pieces = kBandTurns * divide_up(size, device != nullptr ? 64 : 16384);
  Buffer<std::size_t> cuts(1, 0);
  for (std::size_t piece = 1; piece <= pieces; ++piece) {
    std::size_t cut = std::max(cuts.back(), size * piece / pieces);
    while (cut < size && joined(cut)) ++cut;
    cuts.push_back(cut);
  }
  cuts_ = {device, std::move(cuts)};
  factors_ = {device, std::move(factors)};
}

void BandSolver::solve(const Floats& in, Floats& out) const {
  if (in.size() == 0) return;
  const portable::SolveBands all{out.address(), in.address(), factors_.address(), cuts_.address()};
  if (in.device() != nullptr) return in.device()->run(all, cuts_.size() - 1);
  run_tasks(cuts_.size() / kBandTurns, [&](std::size_t task) {
    std::array<BandSolve<float>, kBandTurns> solves;
    for (std::size_t turn = 0; turn < kBandTurns; ++turn)
      solves[turn] = all.piece(task * kBandTurns + turn);
    solve_bands(solves);
  });
}

}  // namespace tenfill::ops
