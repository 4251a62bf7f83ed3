#include "methods/gaussian/var_field.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/scan.hpp"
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

/// The mean square around each step: wild steps come in spells, so each borrows from those beside
/// it.
void spell_sizes(std::span<const float> innovations, std::span<float> sizes) {
  constexpr std::size_t kReach = 2;
  constexpr std::size_t kWidth = 2 * kReach + 1;
  // Without a limit, a switch that seldom moves would seem to have no noise, and the other sensors
  // would swing wildly to explain its move within a gap.
  constexpr float kWildest = 25;
  Field squares(sizes.size() + 2 * kReach);
  std::ranges::transform(innovations, innovations, &squares[kReach], std::multiplies());
  std::fill_n(squares.begin(), kReach, squares[kReach]);
  std::fill_n(squares.rbegin(), kReach, squares.rbegin()[kReach]);
  for_each_cell(sizes.size(), [to = sizes.data(), from = squares.data()](std::size_t t) {
    float sum = 0;
    for (std::size_t k = 0; k < kWidth; ++k) sum += from[t + k];
    to[t] = std::min(sum / kWidth, float{kWildest});
  });
}

}  // namespace

VarField::VarField(const Backend* device, Autoregression process, const Field& given,
                   const Field& start, VarLearning learning)
    : process_(std::move(process)),
      learning_(learning),
      sensors_(sensors_in(process_)),
      steps_(given.size() / sensors_),
      lead_(round_up(process_.lags.back(), ShiftedProduct::kSteps)),
      // An odd number of cache lines keeps the rows out of each other's sets.
      stride_(((2 * lead_ + round_up(steps_, ShiftedProduct::kSteps)) / 16 | 1) * 16),
      grid_(device, padded(start), gap_cells(given)),
      weights_(process_.blocks.size() * stride_, 0),
      innovations_(ops::constant(device, sensors_ * stride_, 0)),
      preconditioner_(grid_.gaps(), sensors_, stride_, lead_) {
  for (std::size_t b = 0; b < process_.blocks.size(); ++b) {
    std::fill_n(&weights_[b * stride_ + lead_], steps_, 1.0F);
  }
  Field own = zeroed<float>(sensors_ * stride_);
  for_each_sensor([&](std::size_t s) { std::fill_n(&own[s * stride_ + lead_], steps_, 1.0F); });
  precisions_ = {device, std::move(own)};
  Buffer<Index> lead;
  for (std::size_t s = 0; s < sensors_; ++s) {
    for (std::size_t back = process_.lags.back(); back > 0; --back)
      lead.push_back(static_cast<Index>(s * stride_ + lead_ - back));
  }
  lead_cells_ = {device, std::move(lead)};
  find_busy_tiles();
  if (process_.blocks[0].filter.rows() > 0) build_products();
}

void VarField::for_each_sensor(const std::function<void(std::size_t)>& use) const {
  share_loop(sensors_, sensors_ * stride_ > 4 * kBlockCells, use);
}

Field VarField::padded(const Field& rows) const {
  Field grid = zeroed<float>(sensors_ * stride_);
  for_each_sensor([&](std::size_t s) {
    float* series = &grid[s * stride_ + lead_];
    std::copy_n(&rows[s * steps_], steps_, series);
    // A lead that mirrors the opening steps leaves no jump for the first regression to learn.
    for (std::size_t back = 1; back <= process_.lags.back(); ++back) {
      *(series - back) = series[(back - 1) % steps_];
    }
  });
  return grid;
}

Field VarField::unpadded(const Field& grid) const {
  Field rows(sensors_ * steps_);
  for_each_sensor(
      [&](std::size_t s) { std::copy_n(&grid[s * stride_ + lead_], steps_, &rows[s * steps_]); });
  return rows;
}

Buffer<Index> VarField::gap_cells(const Field& given) const {
  Field marks = padded(given);
  map_cells<float>(marks, marks.data(), [](float x) { return std::isnan(x) ? 1.0F : 0.0F; });
  const std::size_t reach = process_.lags.back();
  for (std::size_t s = 0; s < sensors_; ++s)
    std::fill_n(&marks[s * stride_ + lead_ - reach], reach, 1.0F);
  return marked_cells(marks);
}

void VarField::find_busy_tiles() {
  const std::size_t tiles = divide_up(lead_ + steps_, kVarTile);
  std::vector<std::uint8_t> has_gap(tiles, 0);
  grid_.gaps().read([&](const Buffer<Index>& gaps) {
    for (const Index at : gaps) has_gap[at % static_cast<Index>(stride_) / kVarTile] = 1;
  });
  const std::size_t end = lead_ + round_up(steps_, ShiftedProduct::kSteps);
  for (std::size_t tile = 0; tile < tiles; ++tile) {
    const auto reaches_gap = [&](std::size_t lag) {
      return has_gap[tile - std::min(tile, lag / kVarTile)] != 0 ||
             has_gap[tile - std::min(tile, lag / kVarTile + 1)] != 0;
    };
    const std::size_t first = tile * kVarTile;
    const std::size_t last = std::min(first + kVarTile, end);
    if (has_gap[tile] != 0) gap_tiles_.push_back({first, last});
    if (last <= lead_) continue;
    all_tiles_.push_back({std::max(first, lead_) - lead_, last - lead_});
    if (has_gap[tile] != 0 || std::ranges::any_of(process_.lags, reaches_gap))
      noisy_tiles_.push_back(all_tiles_.back());
  }
}

void VarField::build_products() {
  whiten_ = spread_ = ops::ShiftedProducts(grid_.device());
  for (const SensorBlock& block : process_.blocks) {
    ShiftedProduct whiten;
    const auto inputs = process_.inputs(block);
    // Whitening begins a lead after the start of its input, so that no offset is negative.
    for (const auto& input : inputs)
      whiten.inputs.push_back(input.sensor * stride_ + lead_ - input.lag);
    for (const Index s : block.members) whiten.outputs.push_back(s * stride_ + lead_);
    whiten.weights = block.filter.transposed();
    whiten_.add(std::move(whiten));

    // A block's neighbours are earlier, so their rows are written before it adds to them.
    for (const bool own : {true, false}) {
      const std::vector<Index>& sensors = own ? block.members : block.neighbours;
      if (sensors.empty()) continue;
      ShiftedProduct spread;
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
      spread_.add(std::move(spread));
    }
  }
}

void VarField::apply_precision(const Floats& in, Floats& out, Random* force) {
  whiten_.apply(in, innovations_, noisy_tiles_, &precisions_);
  Floats prior = ops::gathered(in, lead_cells_);
  if (force != nullptr) {
    ops::add_noise(innovations_, precisions_, noise, (*force)());
    ops::add_noise(prior, ops::constant(in.device(), prior.size(), 1), noise, (*force)());
  }
  spread_.apply(innovations_, out, gap_tiles_);
  ops::combine(prior, 1, 1, ops::gathered(out, lead_cells_));
  ops::scatter(out, prior, lead_cells_);
}

void VarField::weigh_steps(const Field& innovations, std::size_t block, Field& precisions) {
  // How far a sensor's noise follows its own spells, and not those of its block.
  constexpr float kOwnShare = 0.3F;
  const std::vector<Index>& members = process_.blocks[block].members;
  const auto tails = static_cast<float>(learning_.tails);
  const auto row = [&](Field& rows, std::size_t i) {
    return std::span(&rows[i * stride_ + lead_], steps_);
  };
  const std::span<float> weights = row(weights_, block);
  Field shared(steps_, 0.0F);
  for (const Index s : members) {
    spell_sizes({&innovations[s * stride_ + lead_], steps_}, row(precisions, s));
    add_scaled(shared, 1 / static_cast<double>(members.size()), row(precisions, s));
  }
  for (std::size_t t = 0; t < steps_; ++t) weights[t] = 1 / (tails + shared[t]);
  const auto scale = static_cast<float>(static_cast<double>(steps_) /
                                        std::reduce(weights.begin(), weights.end(), 0.0));
  for (float& weight : weights) weight *= scale;
  for (const Index s : members) {
    for_each_cell(steps_, [=, own = row(precisions, s).data(), all = shared.data()](std::size_t t) {
      own[t] = scale / (tails + all[t] + kOwnShare * (own[t] - all[t]));
    });
  }
}

float VarField::calm_of_gaps(const Floats& draw) {
  // A few cells of usual noise keep the ratio sane where either kind is rare.
  constexpr double kPriorCells = 50;
  whiten_.apply(grid_.with(draw), innovations_, all_tiles_);
  const double all = innovations_.read([&](const Field& rows) {
    double sum = 0;
    for (std::size_t s = 0; s < sensors_; ++s) {
      const std::span<const float> row(&rows[s * stride_ + lead_], steps_);
      sum += dot(row, row);
    }
    return sum;
  });
  const Floats at_gaps = grid_.gather(innovations_);
  const double drawn = ops::dot(at_gaps, at_gaps);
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
    widely([&] {
      for (std::size_t j = 0; j < inputs.size(); ++j) {
        const float* series = &grid[inputs[j].sensor * stride_ + lead_ + from - inputs[j].lag];
        std::transform(series, series + count, roots.begin(), &table[j * count], std::multiplies());
      }
    });
    add_gram(
        GramJob<float>{{1, inputs.size(), count}, table.data(), 0, count, gram.view(), summing});
  }
  mirror_lower(gram.view());
  gram.scale(1 / static_cast<double>(steps_));
  return gram;
}

void VarField::learn(const Floats& grid, int sweep) {
  if (sweep > 0 && sweep <= recentred_until_)
    grid_.edit([&](Field& rows) { recentre_(&rows[lead_], stride_); });
  if (learning_.tails > 0 && !whiten_.empty() && sweep > 0) {
    whiten_.apply(grid, innovations_, all_tiles_);
    precisions_.edit([&](Field& precisions) {
      innovations_.read([&](const Field& rows) {
        run_tasks(process_.blocks.size(), [&](std::size_t b) { weigh_steps(rows, b, precisions); });
      });
    });
  }
  const auto learn_block = [&](const Field& rows, std::size_t b) {
    const auto least_noise = [&](Summing summing) {
      return process_.learn(process_.blocks[b], lagged_gram(rows, b, summing),
                            static_cast<double>(steps_), learning_.ridge);
    };
    // Sums in float32 are blind to the noise of a very smooth or a duplicated sensor.
    if (least_noise(Summing::quick) < 2e-4 && least_noise(Summing::exact) == 0)
      throw FitError("the fit diverged");
  };
  if (sweep >= frozen_until_) {
    grid.read([&](const Field& rows) {
      run_tasks(process_.blocks.size(), [&](std::size_t b) { learn_block(rows, b); });
    });
    build_products();
  }
  precisions_.read([&](const Field& each) { preconditioner_.factor(process_, each); });
}

}  // namespace tenfill
