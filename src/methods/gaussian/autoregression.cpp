#include "methods/gaussian/autoregression.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "kernels/scratch.hpp"
#include "methods/gaussian/sensor_groups.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// Keeps a constant sensor, or two that are the same, from having an infinite precision.
constexpr double kLeastNoise = 1e-6;

/// The matrix [I, −A₁, −A₂, …] that takes from each of the first `present` inputs its regression on
/// its own past.
Matrix<double> own_filter(const Matrix<double>& gram, std::span<const Autoregression::Input> inputs,
                          std::size_t present, double ridge) {
  Matrix<double> filter(present, gram.cols());
  for (std::size_t s = 0; s < present; ++s) {
    filter(s, s) = 1;
    std::vector<std::size_t> past;
    for (std::size_t j = present; j < inputs.size(); ++j) {
      if (inputs[j].sensor == inputs[s].sensor) past.push_back(j);
    }
    Matrix<double> normal = gram.pick(past, past);
    normal.add_to_diagonal(ridge + kLeastNoise);
    if (!cholesky(normal.view())) continue;
    Matrix<double> slopes = gram.pick({&s, 1}, past);
    cholesky_solve<double>(normal.view(), slopes.view());
    for (std::size_t j = 0; j < past.size(); ++j) filter(s, past[j]) = -slopes(0, j);
  }
  return filter;
}

/// The regression of what a filter leaves on all the pasts, with a ridge for each of them.
struct CrossRegression {
  CrossRegression(const Matrix<double>& gram, const Matrix<double>& filter)
      : past(gram.rows() - filter.rows()) {
    std::iota(past.begin(), past.end(), filter.rows());
    std::vector<std::size_t> outputs(filter.rows());
    std::iota(outputs.begin(), outputs.end(), 0);
    const Matrix<double> all = product(filter, Transpose::no, gram, Transpose::no);
    for (const std::size_t s : outputs) {
      squares.push_back(
          std::inner_product(&all(s, 0), &all(s, 0) + all.cols(), &filter(s, 0), 0.0));
    }
    moments = all.pick(outputs, past);
    normal = gram.pick(past, past);
  }

  /// False where rounding has made it singular. The ridges count in steps.
  bool solve(std::span<const double> ridges, double steps) {
    inverse = normal;
    for (std::size_t j = 0; j < past.size(); ++j) inverse(j, j) += ridges[j] / steps + kLeastNoise;
    if (!invert_positive(inverse.view())) return false;
    slopes = product(moments, Transpose::no, inverse, Transpose::no);
    return true;
  }

  /// One step towards the ridge of greatest evidence for each lag: the number of slopes that the
  /// data determines, over their squares in units of the noise.
  void adapt(std::span<const Autoregression::Input> inputs, double steps,
             std::span<double> ridges) const {
    std::vector<double> precisions;
    for (std::size_t s = 0; s < squares.size(); ++s) {
      const double explained =
          std::inner_product(&slopes(s, 0), &slopes(s, 0) + past.size(), &moments(s, 0), 0.0);
      precisions.push_back(1 / (std::max(squares[s] - explained, 0.0) + kLeastNoise));
    }
    for (std::size_t first = 0, end = 0; first < past.size(); first = end) {
      double determined = 0;
      double size = 1e-30;
      for (; end < past.size() && inputs[past[end]].lag == inputs[past[first]].lag; ++end) {
        determined += 1 - (ridges[end] / steps + kLeastNoise) * inverse(end, end);
        for (std::size_t s = 0; s < squares.size(); ++s)
          size += precisions[s] * slopes(s, end) * slopes(s, end);
      }
      const double best = std::max(determined, 0.0) * static_cast<double>(squares.size()) / size;
      std::fill(&ridges[first], ridges.data() + end, std::clamp(best, 0.01, 1e3 * steps));
    }
  }

  std::vector<std::size_t> past;
  std::vector<double> squares;
  Matrix<double> moments;
  Matrix<double> normal;
  Matrix<double> inverse;
  Matrix<double> slopes;
};

/// Takes the earlier sensor that adds most to how well the members are matched, again and again.
std::vector<Index> block_neighbours(const Matrix<float>& likeness, std::span<const Index> members,
                                    std::vector<Index> earlier, std::size_t most) {
  std::vector<float> wants(members.size(), 1);
  std::vector<Index> chosen;
  while (chosen.size() < most && !earlier.empty()) {
    const auto best = std::ranges::max_element(earlier, {}, [&](Index s) {
      float gain = 0;
      for (std::size_t m = 0; m < members.size(); ++m) gain += wants[m] * likeness(s, members[m]);
      return gain;
    });
    for (std::size_t m = 0; m < members.size(); ++m) wants[m] /= 1 + likeness(*best, members[m]);
    chosen.push_back(*best);
    earlier.erase(best);
  }
  return chosen;
}

}  // namespace

std::vector<Autoregression::Input> Autoregression::inputs(const SensorBlock& block) const {
  std::vector<Input> all;
  for (std::size_t l = 0; l <= lags.size(); ++l) {
    const std::size_t lag = l == 0 ? 0 : lags[l - 1];
    for (const Index s : block.members) all.push_back({s, lag});
    if (l > kNeighbourLags) continue;
    for (const Index s : block.neighbours) all.push_back({s, lag});
  }
  return all;
}

double Autoregression::learn(SensorBlock& block, const Matrix<double>& gram, double steps,
                             std::optional<double> ridge) const {
  const std::size_t present = block.members.size() + block.neighbours.size();
  const auto all = inputs(block);
  const auto width = static_cast<double>(all.size());
  Matrix<double> filter = own_filter(gram, all, present, 0.005 * width / steps);
  CrossRegression cross(gram, filter);
  const int adaptations = !ridge && block.ridges.empty() ? 2 : 0;
  block.ridges.resize(cross.past.size(), ridge.value_or(0.2) * width);
  for (int round = 0; round <= adaptations; ++round) {
    if (!cross.solve(block.ridges, steps)) return 0;
    if (!ridge) cross.adapt(all, steps, block.ridges);
  }
  for (std::size_t s = 0; s < present; ++s) {
    for (std::size_t j = 0; j < cross.past.size(); ++j)
      filter(s, present + j) -= cross.slopes(s, j);
  }
  Matrix<double> root = product(product(filter, Transpose::no, gram, Transpose::no), Transpose::no,
                                filter, Transpose::yes);
  const double shrinkage = static_cast<double>(present) / steps;
  for (std::size_t s = 0; s < present; ++s)
    root(s, s) = (root(s, s) + kLeastNoise) * (1 + shrinkage);
  // The variances stay as they were, or the draws would inflate them sweep by sweep.
  root.scale(1 / (1 + shrinkage));
  if (!invert_positive(root.view()) || !cholesky(root.view())) return 0;
  // A column of the root involves only later sensors, so the first ones are given the neighbours.
  Matrix<double> white(block.members.size(), filter.cols());
  multiply<double>({&root(0, 0), present, white.rows(), present}, Transpose::yes, filter.view(),
                   Transpose::no, white.view());
  block.filter = white.to<float>();
  double largest = 0;
  for (std::size_t m = 0; m < white.rows(); ++m) largest = std::max(largest, root(m, m));
  return 1 / (largest * largest);
}

Autoregression::Autoregression(const ModelState& state, std::size_t sensors) {
  const auto& saved = state.index("lags");
  lags.assign(saved.begin(), saved.end());
  const std::size_t steps = cell_count(state.shape) / sensors;
  bool sound = !lags.empty() && lags[0] > 0 && lags.back() <= steps && std::ranges::is_sorted(lags);
  std::vector<bool> placed(sensors, false);
  for (const ModelState& part : state.parts) {
    SensorBlock& block =
        blocks.emplace_back(SensorBlock{part.index("members"), part.index("neighbours")});
    for (const Index s : block.neighbours) sound = sound && s < sensors && placed[s];
    for (const Index s : block.members) {
      sound = sound && s < sensors && !placed[s];
      if (sound) placed[s] = true;
    }
    sound = sound && !block.members.empty();
    if (!sound) break;
    const std::size_t width = inputs(block).size();
    const auto numbers = part.array("filter", block.members.size() * width).copy<float>();
    block.filter = Matrix<float>(block.members.size(), width);
    std::ranges::copy(numbers, block.filter.all().begin());
  }
  if (!sound || std::ranges::count(placed, false) > 0) {
    throw InputError("the model is damaged: its lags or its blocks of sensors are impossible");
  }
}

void Autoregression::save(ModelState& state) const {
  state.indices["lags"].assign(lags.begin(), lags.end());
  for (const SensorBlock& block : blocks) {
    const auto numbers = block.filter.all();
    state.parts.push_back(
        {.kind = "block",
         .shape = {block.members.size()},
         .arrays = {{"filter", std::vector(numbers.begin(), numbers.end())}},
         .indices = {{"members", block.members}, {"neighbours", block.neighbours}}});
  }
}

std::vector<SensorBlock> sensor_blocks(const Field& rows, std::size_t sensors, std::size_t size) {
  if (sensors <= size) {
    std::vector<Index> all(sensors);
    std::iota(all.begin(), all.end(), 0);
    return {{std::move(all)}};
  }
  const std::size_t chunk = even_piece(sensors, kMostCompared);
  const std::size_t steps = rows.size() / sensors;
  std::vector<SensorBlock> blocks;
  for (std::size_t first = 0; first < sensors; first += chunk) {
    const auto likeness =
        sensor_likeness(&rows[first * steps], std::min(chunk, sensors - first), steps);
    const std::vector<Index> order = chain_of_sensors(likeness);
    const std::size_t piece = even_piece(order.size(), size);
    for (std::size_t at = 0; at < order.size(); at += piece) {
      SensorBlock block{{order.data() + at, order.data() + std::min(at + piece, order.size())}};
      block.neighbours = block_neighbours(likeness, block.members,
                                          {order.data(), order.data() + at}, size + size / 3);
      for (Index& s : block.members) s += static_cast<Index>(first);
      for (Index& s : block.neighbours) s += static_cast<Index>(first);
      blocks.push_back(std::move(block));
    }
  }
  return blocks;
}

}  // namespace tenfill
