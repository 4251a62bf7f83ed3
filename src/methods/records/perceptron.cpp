#include "methods/records/perceptron.hpp"

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "kernels/neurons.hpp"
#include "tenfill/error.hpp"

namespace tenfill::records {
namespace {

/// to = op(a) · op(b) + keep · to, in the memory that `to` has if its size is right.
void multiply_into(const Rows& a, Transpose turn_a, const Rows& b, Transpose turn_b, Rows& to,
                   double keep = 0) {
  const std::size_t rows = turn_a == Transpose::yes ? a.cols() : a.rows();
  const std::size_t cols = turn_b == Transpose::yes ? b.rows() : b.cols();
  if (to.rows() != rows || to.cols() != cols) to = Rows(rows, cols);
  multiply<float>(a.view(), turn_a, b.view(), turn_b, to.view(), 1, keep);
}

constexpr Transpose kAsIs = Transpose::no;
constexpr Transpose kTurned = Transpose::yes;

}  // namespace

Perceptron::Perceptron(std::size_t inputs, std::size_t width, std::size_t blocks,
                       std::size_t outputs, std::uint64_t seed) {
  const auto add = [&](std::size_t rows, std::size_t cols, double gain) {
    Rows& layer = layers.emplace_back(rows, cols);
    Random(seed, layers.size(), 0, 7).normals(layer.all());
    layer.scale(gain / std::sqrt(static_cast<double>(rows)));
  };
  add(inputs, width, 1);
  for (std::size_t block = 0; block < blocks; ++block) {
    add(width, 2 * width, 1);
    add(width, width, 0.5);
  }
  add(width, outputs, 0.02);
}

Perceptron::Perceptron(const ModelState& state, std::size_t inputs, std::size_t outputs) {
  const std::size_t width = state.array("first").size() / inputs;
  if (width == 0) throw InputError("the model is damaged: its network has no width");
  layers.push_back(matrix_in<float>(state, "first", inputs, width));
  for (const ModelState& block : state.parts) {
    layers.push_back(matrix_in<float>(block, "in", width, 2 * width));
    layers.push_back(matrix_in<float>(block, "out", width, width));
  }
  layers.push_back(matrix_in<float>(state, "last", width, outputs));
}

ModelState Perceptron::state() const {
  ModelState state{.kind = "layers",
                   .shape = {1},
                   .arrays = {{"first", values_of(layers[0])}, {"last", values_of(layers.back())}}};
  for (std::size_t k = 1; k + 1 < layers.size(); k += 2) {
    state.parts.push_back(
        {.kind = "block",
         .shape = {1},
         .arrays = {{"in", values_of(layers[k])}, {"out", values_of(layers[k + 1])}}});
  }
  return state;
}

void Perceptron::forward(const Rows& inputs, Pass& pass) const {
  const std::size_t blocks = layers.size() / 2 - 1;
  pass.streams.resize(blocks + 1);
  pass.opened.resize(blocks);
  pass.gated.resize(blocks);
  multiply_into(inputs, kAsIs, layers[0], kAsIs, pass.streams[0]);
  for (std::size_t b = 0; b < blocks; ++b) {
    multiply_into(pass.streams[b], kAsIs, layers[2 * b + 1], kAsIs, pass.opened[b]);
    pass.gated[b] = pass.streams[b + 1] = pass.streams[b];
    gate(pass.opened[b].view(), pass.gated[b].view());
    multiply_into(pass.gated[b], kAsIs, layers[2 * b + 2], kAsIs, pass.streams[b + 1], 1);
  }
  multiply_into(pass.streams[blocks], kAsIs, layers.back(), kAsIs, pass.outputs);
}

void Perceptron::backward(const Rows& inputs, Pass& pass, std::vector<Rows>& gradients) const {
  gradients.resize(layers.size());
  Rows& stream = pass.streams.back();
  multiply_into(stream, kTurned, pass.outputs, kAsIs, gradients.back());
  multiply_into(pass.outputs, kAsIs, layers.back(), kTurned, stream);
  for (std::size_t b = pass.gated.size(); b-- > 0;) {
    multiply_into(pass.gated[b], kTurned, stream, kAsIs, gradients[2 * b + 2]);
    multiply_into(stream, kAsIs, layers[2 * b + 2], kTurned, pass.gated[b]);
    gate_gradient(pass.opened[b].view(), pass.gated[b].view());
    multiply_into(pass.streams[b], kTurned, pass.opened[b], kAsIs, gradients[2 * b + 1]);
    multiply_into(pass.opened[b], kAsIs, layers[2 * b + 1], kTurned, stream, 1);
  }
  multiply_into(inputs, kTurned, stream, kAsIs, gradients[0]);
}

RotatedAdam::RotatedAdam(const Rows& layer) : first_(layer.rows(), layer.cols()), second_(first_) {
  if (layer.rows() <= kMostRotatedInputs) gram_ = Rows(layer.rows(), layer.rows());
}

void RotatedAdam::rotate(Rows& matrix, Transpose turn) {
  if (axes_.rows() == 0) return;
  multiply_into(axes_, turn, matrix, kAsIs, scratch_);
  std::swap(matrix, scratch_);
}

void RotatedAdam::step(Rows& layer, Rows& gradient, double rate, double decay) {
  constexpr int kGramSteps = 8;
  if (gram_.rows() > 0 && next_turn_ - steps_ < kGramSteps) {
    multiply_into(gradient, kAsIs, gradient, kTurned, gram_, 0.9);
  }
  if (gram_.rows() > 0 && steps_ == next_turn_) {
    // The eigenvectors are dear, and turn less and less.
    next_turn_ += 4 + steps_ * 2 / 3;
    rotate(first_, kTurned);
    axes_ = gram_;
    axes_.add_to_diagonal(1e-5 * gram_.mean_diagonal() + 1e-10);
    std::vector<float> values(gram_.rows());
    symmetric_eigen<float>(axes_.view(), values);
    rotate(first_, kAsIs);
  }
  ++steps_;
  const auto unbiased = [&](double share) {
    return static_cast<float>(share / (1 - std::pow(1 - share, steps_)));
  };
  rotate(gradient, kAsIs);
  adam_direction(gradient.all(), first_.all().data(), second_.all().data(),
                 {unbiased(0.1), unbiased(0.03)});
  rotate(gradient, kTurned);
  move_weights(layer.all(), static_cast<float>(1 - rate * decay), static_cast<float>(-rate),
               gradient.all().data());
}

}  // namespace tenfill::records
