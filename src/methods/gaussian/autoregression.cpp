#include "methods/gaussian/autoregression.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "kernels/scratch.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// Keeps a constant sensor, or two that are the same, from having an infinite precision.
constexpr double kLeastNoise = 1e-6;

/// Takes from each of `filter`'s `rows` the ridge regression of its output on the `inputs`, unless
/// rounding has made that singular.
void regress_out(const Matrix<double>& gram, std::span<const std::size_t> rows,
                 std::span<const std::size_t> inputs, double ridge, const Matrix<double>& moments,
                 Matrix<double>& filter) {
  Matrix<double> normal = gram.pick(inputs, inputs);
  normal.add_to_diagonal(ridge);
  if (!cholesky(normal.view())) return;
  Matrix<double> slopes = moments.pick(rows, inputs);
  cholesky_solve<double>(normal.view(), slopes.view());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < inputs.size(); ++j) filter(rows[i], inputs[j]) -= slopes(i, j);
  }
}

/// The matrix [I, −A₁, −A₂, …] that turns the inputs into the noise of the first `present` ones.
Matrix<double> noise_filter(const Matrix<double>& gram,
                            std::span<const Autoregression::Input> inputs, std::size_t present,
                            double ridge) {
  Matrix<double> filter(present, gram.cols());
  for (std::size_t s = 0; s < present; ++s) {
    filter(s, s) = 1;
    std::vector<std::size_t> own_past;
    for (std::size_t j = present; j < inputs.size(); ++j) {
      if (inputs[j].sensor == inputs[s].sensor) own_past.push_back(j);
    }
    regress_out(gram, {&s, 1}, own_past, 0.02 * ridge + kLeastNoise, gram, filter);
  }
  std::vector<std::size_t> all(gram.cols());
  std::iota(all.begin(), all.end(), 0);
  regress_out(gram, std::span(all).first(present), std::span(all).subspan(present),
              ridge + kLeastNoise, product(filter, Transpose::no, gram, Transpose::no), filter);
  return filter;
}

/// The squared correlations of some rows, by their levels and their changes at a sample of steps.
Matrix<float> sensor_likeness(const float* rows, std::size_t sensors, std::size_t steps) {
  const std::size_t stride = (steps / 1000) | 1;
  const std::size_t count = (steps - 1) / stride;
  Matrix<float> likeness(sensors, sensors);
  for (const float change : {0.0F, 1.0F}) {
    Matrix<float> sample(sensors, count + 1);
    for (std::size_t s = 0; s < sensors; ++s) {
      const std::span<float> row(&sample(s, 0), count + 1);
      const float* x = rows + s * steps;
      for (std::size_t k = 0; k < count; ++k) row[k] = x[k * stride + 1] - change * x[k * stride];
      const auto scale = static_cast<float>(1 / std::sqrt(dot(row, row) + 1e-9));
      for (float& value : row) value *= scale;
    }
    Matrix<float> correlations = product(sample, Transpose::no, sample, Transpose::yes);
    scale_cells(correlations.all(), correlations.all());
    likeness.mix(1, 1, correlations);
  }
  return likeness;
}

/// An order in which each sensor is the most like the last few.
std::vector<Index> chain_of_sensors(const Matrix<float>& likeness) {
  std::vector<float> scores(likeness.rows(), 0);
  std::vector<Index> order;
  while (order.size() < scores.size()) {
    const auto next = static_cast<Index>(std::ranges::max_element(scores) - scores.begin());
    order.push_back(next);
    scores[next] = -std::numeric_limits<float>::infinity();
    for (std::size_t s = 0; s < scores.size(); ++s)
      scores[s] = 0.9F * scores[s] + likeness(next, s);
  }
  return order;
}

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
                             double ridge) const {
  const std::size_t present = block.members.size() + block.neighbours.size();
  // The ridge is a prior, so it counts for less the more steps there are to each coefficient.
  const double crowding = static_cast<double>(gram.rows()) / steps;
  const Matrix<double> filter = noise_filter(gram, inputs(block), present, ridge * crowding);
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
  // Only so many sensors at a time are compared with each other.
  const std::size_t chunk = even_piece(sensors, 1500);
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
