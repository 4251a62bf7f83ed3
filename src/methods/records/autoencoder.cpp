#include "methods/records/autoencoder.hpp"

#include <algorithm>
#include <cmath>

namespace tenfill::records {
namespace {

std::size_t numbers_in(const Coding& coding) {
  std::size_t count = 0;
  for (const Block& block : coding.blocks) count += block.category ? 0 : block.width;
  return count;
}

Rows knots_of(const Coding& coding, const Rows& table) {
  Rows knots(numbers_in(coding), Autoencoder::knots_for(numbers_in(coding)));
  std::size_t number = 0;
  for (const Block& block : coding.blocks) {
    for (std::size_t c = block.first; !block.category && c < block.first + block.width; ++c) {
      std::vector<float> values;
      for (std::size_t row = 0; row < std::min<std::size_t>(table.rows(), 1000); ++row) {
        if (!std::isnan(table(row, c))) values.push_back(table(row, c));
      }
      std::ranges::sort(values);
      // Each knot cuts what is left evenly, so that a value that repeats takes only one.
      auto at = values.begin();
      for (std::size_t k = 0; k < knots.cols(); ++k) {
        knots(number, k) = at != values.end() ? *at : k > 0 ? knots(number, k - 1) + 1 : 0;
        if (at == values.end() || k + 1 == knots.cols()) continue;
        at = std::upper_bound(at, values.end(), *at);
        if (at != values.end())
          at += (values.end() - at - 1) / static_cast<std::ptrdiff_t>(knots.cols() - k - 1);
      }
      ++number;
    }
  }
  return knots;
}

constexpr float kWidestOutput = 4;

float variance_of(float linear, float output) {
  return (linear + 1e-6F) * std::exp(2 * std::clamp(output, -kWidestOutput, kWidestOutput));
}

/// Nearly the same up to 2, and never over 6, so that a wild value cannot drive the network.
float softened(float x) { return x / std::sqrt(1 + x * x / 36); }

}  // namespace

std::size_t Autoencoder::knots_for(std::size_t numbers) {
  const std::size_t knots = std::min<std::size_t>(6, 160 / std::max<std::size_t>(numbers, 1));
  return knots < 3 ? 1 : knots;
}

Autoencoder::Autoencoder(const Coding& coding, const Batch& sample, std::size_t width,
                         std::size_t blocks, std::uint64_t seed)
    : blocks_(coding.blocks),
      origins_(coding.origins.begin(), coding.origins.end()),
      grouped_(!coding.groupings.empty()),
      knots_(knots_of(coding, sample.cells)),
      linear_(fit_linear(coding, sample.cells, seed)),
      network_(inputs(), width, blocks, outputs(), seed) {}

Autoencoder::Autoencoder(const Coding& coding, const ModelState& state)
    : blocks_(coding.blocks),
      origins_(coding.origins.begin(), coding.origins.end()),
      grouped_(!coding.groupings.empty()),
      knots_(matrix_in<float>(state, "knots", numbers_in(coding), knots_for(numbers_in(coding)))),
      linear_(restore_linear(coding, state.part(0))),
      network_(state.part(1), inputs(), outputs()) {}

// A constant; for each variable whether it is missing; each column's cell or fill, and its groups'
// effect; and for each number a ramp from each knot to the next.
std::size_t Autoencoder::inputs() const {
  return 1 + blocks_.size() + (grouped_ ? 2 : 1) * origins_.size() +
         knots_.rows() * (knots_.cols() - 1);
}

// For each column a shift of its mean or logit, and for each number one of its log variance.
std::size_t Autoencoder::outputs() const { return origins_.size() + knots_.rows(); }

Belief Autoencoder::ask(const Rows& cells, const Rows& effects, Lesson& lesson) const {
  Belief guess = linear_->fill(cells);

  if (lesson.inputs.rows() != cells.rows()) lesson.inputs = Rows(cells.rows(), inputs());
  const std::size_t ramps = knots_.cols() - 1;
  for (std::size_t row = 0; row < cells.rows(); ++row) {
    float* to = &lesson.inputs(row, 0);
    *to++ = 1;
    const float* knots = knots_.all().data();
    for (const Block& block : blocks_) {
      *to++ = std::isnan(cells(row, block.first)) ? 1 : 0;
      for (std::size_t c = block.first; c < block.first + block.width; ++c) {
        const float x = std::isnan(cells(row, c)) ? guess.means(row, c) : cells(row, c);
        *to++ = softened(x);
        if (grouped_) *to++ = softened(effects(row, c));
        if (block.category) continue;
        for (std::size_t k = 0; k < ramps; ++k) {
          const float up = (x - knots[k]) / (knots[k + 1] - knots[k]);
          to[k] = std::min(std::max(up, 0.0F), 1.0F) - 0.5F;
        }
        to += ramps;
        knots += knots_.cols();
      }
    }
  }
  network_.forward(lesson.inputs, lesson.pass);
  return guess;
}

void Autoencoder::probabilities(const Block& block, const float* guesses, const float* outputs,
                                float* shares) const {
  const float most = *std::max_element(outputs + block.first, outputs + block.first + block.width);
  float sum = 0;
  for (std::size_t k = 0, c = block.first; k < block.width; ++k, ++c) {
    const float linear = origins_[c] + static_cast<float>(kLevelUnit) * guesses[c];
    const float odds = std::max(linear, 0.0F) + 0.1F * origins_[c] + 1e-5F;
    sum += shares[k] = odds * std::exp(std::max(2 * (outputs[c] - most), -30.0F));
  }
  for (std::size_t k = 0; k < block.width; ++k) shares[k] /= sum;
}

double Autoencoder::teach(const Rows& cells, const Rows& effects, double hidden, Random& random,
                          Lesson& lesson) const {
  Rows shown = cells;
  const auto bar = static_cast<std::uint64_t>(hidden * 256);
  std::uint64_t bits = 0;
  for (std::size_t row = 0, turn = 0; row < cells.rows(); ++row) {
    for (const Block& block : blocks_) {
      bits = turn++ % 8 == 0 ? random() : bits >> 8;
      if ((bits & 255) < bar && !block.driver)
        std::fill_n(&shown(row, block.first), block.width, kNaN);
    }
  }
  const Belief guess = ask(shown, effects, lesson);
  std::vector<float> shares(origins_.size());
  std::vector<float> outputs(this->outputs());
  double error = 0;
  double count = 1e-9;

  for (std::size_t row = 0; row < cells.rows(); ++row) {
    float* gradient = &lesson.pass.outputs(row, 0);
    std::copy_n(gradient, outputs.size(), outputs.begin());
    std::fill_n(gradient, outputs.size(), 0.0F);
    std::size_t spread = origins_.size();
    for (const Block& block : blocks_) {
      spread += block.category ? 0 : block.width;
      if (!std::isnan(shown(row, block.first)) || std::isnan(cells(row, block.first))) continue;
      if (block.category) probabilities(block, &guess.means(row, 0), outputs.data(), shares.data());
      for (std::size_t k = 0, c = block.first; k < block.width; ++k, ++c) {
        if (std::isnan(cells(row, c))) continue;
        const float miss = block.category ? shares[k] - origins_[c] -
                                                static_cast<float>(kLevelUnit) * cells(row, c)
                                          : guess.means(row, c) + outputs[c] - cells(row, c);
        error += miss * miss;
        gradient[c] = miss;
        if (block.category) continue;
        const std::size_t at = spread - block.width + k;
        const float variance = variance_of(guess.variances(row, c), outputs[at]);
        gradient[at] = 0.05F * std::max(1 - miss * miss / variance, -10.0F);
        // An exact column would else drive its output on for ever, and the weights with it.
        if (std::abs(outputs[at]) > kWidestOutput) gradient[at] = std::copysign(0.05F, outputs[at]);
        // Halfway to the likelihood's weights, so that noisy cells do not drown the others.
        gradient[c] = std::clamp(miss, -4.0F, 4.0F) / std::sqrt(variance + 0.02F);
      }
      count += 1;
    }
  }
  network_.backward(lesson.inputs, lesson.pass, lesson.gradients);
  return error / count;
}

Belief Autoencoder::fill(const Records& records, std::span<const std::size_t> picked) const {
  const Batch batch = records.batch(picked, Effects::left_out);
  Lesson lesson;
  Belief belief = ask(batch.cells, grouped_ ? batch.total_effects() : Rows(), lesson);
  std::vector<float> shares(origins_.size());
  for (std::size_t row = 0; row < picked.size(); ++row) {
    const float* outputs = &lesson.pass.outputs(row, 0);
    const float* spreads = outputs + origins_.size();
    float* means = &belief.means(row, 0);
    for (const Block& block : blocks_) {
      if (block.category) probabilities(block, means, outputs, shares.data());
      for (std::size_t k = 0, c = block.first; k < block.width; ++k, ++c) {
        if (block.category) {
          means[c] = (shares[k] - origins_[c]) / static_cast<float>(kLevelUnit);
          continue;
        }
        const float shift = *spreads++;
        if (!std::isnan(batch.cells(row, c))) continue;
        means[c] += outputs[c];
        belief.variances(row, c) = variance_of(belief.variances(row, c), shift);
      }
    }
  }
  return belief;
}

void Autoencoder::save(ModelState& state) const {
  state.kind = "network";
  state.arrays["knots"] = values_of(knots_);
  linear_->save(state);
  state.parts.push_back(network_.state());
}

}  // namespace tenfill::records
