#include "methods/gaussian/var_field.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/scratch.hpp"
#include "kernels/unfolding.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

constexpr std::size_t kVarTile = 5 * ShiftedProduct::kSteps;

std::size_t sensors_in(const Autoregression& process) {
  std::size_t count = 0;
  for (const SensorBlock& block : process.blocks) count += block.members.size();
  return count;
}

}  // namespace

VarField::VarField(Autoregression process, const Field& given, const Field& start,
                   VarLearning learning)
    : process_(std::move(process)),
      learning_(learning),
      sensors_(sensors_in(process_)),
      steps_(given.size() / sensors_),
      lead_(round_up(process_.lags.back(), ShiftedProduct::kSteps)),
      // An odd number of cache lines keeps the rows out of each other's sets.
      stride_(((2 * lead_ + round_up(steps_, ShiftedProduct::kSteps)) / 16 | 1) * 16),
      grid_(padded(start), gap_marks(given)),
      weights_(process_.blocks.size() * stride_, 0),
      noise_(sensors_ * stride_, 0),
      preconditioner_(grid_.gaps(), sensors_, stride_, lead_) {
  for (std::size_t b = 0; b < process_.blocks.size(); ++b) {
    std::fill_n(&weights_[b * stride_ + lead_], steps_, 1.0F);
  }
  find_busy_tiles();
  if (process_.blocks[0].filter.rows() > 0) build_products();
}

Field VarField::padded(const Field& rows) const {
  Field grid(sensors_ * stride_, 0);
  for (std::size_t s = 0; s < sensors_; ++s) {
    float* series = &grid[s * stride_ + lead_];
    std::copy_n(&rows[s * steps_], steps_, series);
    // A lead that mirrors the opening steps leaves no jump for the first regression to learn.
    for (std::size_t back = 1; back <= process_.lags.back(); ++back) {
      *(series - back) = series[(back - 1) % steps_];
    }
  }
  return grid;
}

Field VarField::unpadded(const Field& grid) const {
  Field rows(sensors_ * steps_);
  for (std::size_t s = 0; s < sensors_; ++s) {
    std::copy_n(&grid[s * stride_ + lead_], steps_, &rows[s * steps_]);
  }
  return rows;
}

Field VarField::gap_marks(const Field& given) const {
  Field marks = padded(given);
  for (float& mark : marks) mark = std::isnan(mark) ? 1 : 0;
  const std::size_t reach = process_.lags.back();
  for (std::size_t s = 0; s < sensors_; ++s)
    std::fill_n(&marks[s * stride_ + lead_ - reach], reach, 1.0F);
  return marks;
}

void VarField::find_busy_tiles() {
  const std::size_t tiles = divide_up(lead_ + steps_, kVarTile);
  std::vector<std::uint8_t> has_gap(tiles, 0);
  for (const Index at : grid_.gaps()) has_gap[at % static_cast<Index>(stride_) / kVarTile] = 1;
  for (std::size_t tile = 0; tile < tiles; ++tile) {
    const auto reaches_gap = [&](std::size_t lag) {
      return has_gap[tile - std::min(tile, lag / kVarTile)] != 0 ||
             has_gap[tile - std::min(tile, lag / kVarTile + 1)] != 0;
    };
    if (has_gap[tile] != 0) gap_tiles_.push_back(tile);
    if (has_gap[tile] != 0 || std::ranges::any_of(process_.lags, reaches_gap))
      noisy_tiles_.push_back(tile);
  }
}

void VarField::build_products() {
  products_.clear();
  for (const SensorBlock& block : process_.blocks) {
    BlockProducts& products = products_.emplace_back();
    const auto inputs = process_.inputs(block);
    // Whitening begins a lead after the start of its input, so that no offset is negative.
    for (const auto& input : inputs)
      products.whiten.inputs.push_back(input.sensor * stride_ + lead_ - input.lag);
    for (const Index s : block.members) products.whiten.outputs.push_back(s * stride_ + lead_);
    products.whiten.weights = block.filter.transposed();

    for (const bool own : {true, false}) {
      const std::vector<Index>& sensors = own ? block.members : block.neighbours;
      if (sensors.empty()) continue;
      ShiftedProduct& spread = products.spread[own ? 0 : 1];
      spread.adds = !own;
      for (const Index s : sensors) spread.outputs.push_back(s * stride_);
      // The inputs at one lag have these sensors side by side.
      std::vector<float> weights;
      for (std::size_t j = 0; j < inputs.size(); ++j) {
        if (inputs[j].sensor != sensors[0]) continue;
        for (std::size_t m = 0; m < block.members.size(); ++m) {
          spread.inputs.push_back(block.members[m] * stride_ + inputs[j].lag);
          weights.insert(weights.end(), &block.filter(m, j), &block.filter(m, j) + sensors.size());
        }
      }
      spread.weights = Matrix<float>(spread.inputs.size(), sensors.size());
      std::ranges::copy(weights, spread.weights.all().begin());
    }
  }
}

void VarField::whiten(const Field& grid, bool weighted) {
  const std::size_t end = lead_ + round_up(steps_, ShiftedProduct::kSteps);
  const std::size_t tiles = weighted ? noisy_tiles_.size() : divide_up(end, kVarTile);
#pragma omp parallel for if (grid.size() > 20000)
  for (std::size_t task = 0; task < products_.size() * tiles; ++task) {
    const std::size_t b = task / tiles;
    const std::size_t first = (weighted ? noisy_tiles_[task % tiles] : task % tiles) * kVarTile;
    if (first + kVarTile <= lead_) continue;
    products_[b].whiten.apply(grid.data(), noise_.data(), std::max(first, lead_) - lead_,
                              std::min(first + kVarTile, end) - lead_,
                              weighted ? &weights_[b * stride_ + lead_] : nullptr);
  }
}

void VarField::apply_precision(const Field& in, Field& out, Random* force) {
  whiten(in, true);
  const std::size_t reach = process_.lags.back();
  const std::uint64_t key = force != nullptr ? (*force)() : 0;
  const auto noise_into = [&](Field& white, std::size_t sensor, std::size_t use) {
    Random random(key, sensor, use);
    exact_draws ? random.normals(white) : random.signs(white);
  };
  for (std::size_t b = 0; force != nullptr && b < products_.size(); ++b) {
    Field roots(&weights_[b * stride_ + lead_], &weights_[b * stride_ + lead_ + steps_]);
    for (float& root : roots) root = std::sqrt(root);
    run_tasks(process_.blocks[b].members.size(), [&](std::size_t m) {
      const std::size_t s = process_.blocks[b].members[m];
      Field white(steps_);
      noise_into(white, s, 0);
      for (std::size_t t = 0; t < steps_; ++t)
        noise_[s * stride_ + lead_ + t] += roots[t] * white[t];
    });
  }
  // A block's neighbours are earlier, so their rows are written before it adds to them.
  const std::size_t end = lead_ + round_up(steps_, ShiftedProduct::kSteps);
#pragma omp parallel if (in.size() > 20000)
  for (const BlockProducts& products : products_) {
#pragma omp for schedule(static) nowait
    for (std::size_t k = 0; k < gap_tiles_.size(); ++k) {
      const std::size_t first = gap_tiles_[k] * kVarTile;
      for (const ShiftedProduct& spread : products.spread) {
        spread.apply(noise_.data(), out.data(), first, std::min(first + kVarTile, end));
      }
    }
  }
  Field white(reach, 0);
  for (std::size_t s = 0; s < sensors_; ++s) {
    if (force != nullptr) noise_into(white, s, 1);
    const std::size_t first = s * stride_ + lead_ - reach;
    for (std::size_t t = 0; t < reach; ++t) out[first + t] += in[first + t] + white[t];
  }
}

void VarField::weigh_steps(std::size_t block) {
  // Wild steps come in spells, so each step borrows from those beside it.
  constexpr std::size_t kReach = 2;
  const std::vector<Index>& members = process_.blocks[block].members;
  Field sizes(steps_, 0.0F);
  for (const Index s : members) {
    const float* noise = &noise_[s * stride_ + lead_];
    for (std::size_t t = 0; t < steps_; ++t) sizes[t] += noise[t] * noise[t];
  }
  const std::span<float> weights(&weights_[block * stride_ + lead_], steps_);
  double total = 0;
  for (std::size_t t = 0; t < steps_; ++t) {
    const std::size_t from = t - std::min(t, kReach);
    const std::size_t to = std::min(steps_, t + kReach + 1);
    const double size = std::accumulate(&sizes[from], sizes.data() + to, 0.0F) /
                        static_cast<float>((to - from) * members.size());
    total += weights[t] = static_cast<float>((learning_.tails + 1) / (learning_.tails + size));
  }
  for (float& weight : weights) weight *= static_cast<float>(static_cast<double>(steps_) / total);
}

float VarField::calm_of_gaps(const Field& draw) {
  // A few cells of usual noise keep the ratio sane where either kind is rare.
  constexpr double kPriorCells = 50;
  whiten(grid_.with(draw), false);
  double all = 0;
  for (std::size_t s = 0; s < sensors_; ++s) {
    const std::span<const float> row(&noise_[s * stride_ + lead_], steps_);
    all += dot(row, row);
  }
  const Field at_gaps = grid_.gather(noise_);
  const double drawn = dot(at_gaps, at_gaps);
  const auto gaps = static_cast<double>(draw.size() - sensors_ * process_.lags.back());
  const double observed = static_cast<double>(sensors_ * steps_) - gaps;
  return static_cast<float>(std::sqrt((all - drawn + kPriorCells) / (observed + kPriorCells) *
                                      (gaps + kPriorCells) / (drawn + kPriorCells)));
}

Matrix<double> VarField::lagged_gram(const Field& grid, std::size_t block, Summing summing) const {
  constexpr std::size_t kRun = 256;
  const auto inputs = process_.inputs(process_.blocks[block]);
  Matrix<double> gram(inputs.size(), inputs.size());
  Field table(inputs.size() * kRun);
  Field roots(kRun);
  for (std::size_t from = 0; from < steps_; from += kRun) {
    const std::size_t count = std::min(kRun, steps_ - from);
    for (std::size_t t = 0; t < count; ++t) {
      roots[t] = std::sqrt(weights_[block * stride_ + lead_ + from + t]);
    }
    for (std::size_t j = 0; j < inputs.size(); ++j) {
      const float* series = &grid[inputs[j].sensor * stride_ + lead_ + from - inputs[j].lag];
      for (std::size_t t = 0; t < count; ++t) table[j * count + t] = series[t] * roots[t];
    }
    add_gram(
        GramJob<float>{{1, inputs.size(), count}, table.data(), 0, count, gram.view(), summing});
  }
  mirror_lower(gram.view());
  gram.scale(1 / static_cast<double>(steps_));
  return gram;
}

void VarField::learn(const Field& grid, int sweep) {
  const bool weighs = learning_.tails > 0 && !products_.empty() && sweep > 0;
  if (weighs) whiten(grid, false);
  run_tasks(process_.blocks.size(), [&](std::size_t b) {
    if (weighs) weigh_steps(b);
    if (sweep < frozen_until_) return;
    const auto least_noise = [&](Summing summing) {
      return process_.learn(process_.blocks[b], lagged_gram(grid, b, summing),
                            static_cast<double>(steps_), learning_.ridge);
    };
    // Sums in float32 are blind to the noise of a very smooth or a duplicated sensor.
    if (least_noise(Summing::quick) < 2e-4 && least_noise(Summing::exact) == 0)
      throw FitError("the fit diverged");
  });
  if (sweep >= frozen_until_) build_products();
  preconditioner_.factor(process_, weights_);
}

}  // namespace tenfill
