#pragma once

#include "methods/records/records.hpp"

namespace tenfill::records {

/// A linear layer, gated blocks that each add to its output, and another linear layer. It has no
/// biases: one of the inputs should be constant.
class Perceptron {
 public:
  /// What a pass leaves for the way back. Its memory serves from pass to pass.
  struct Pass {
    /// Before each block, and after the last.
    std::vector<Rows> streams;
    /// Of each block, before and after the gate.
    std::vector<Rows> opened;
    std::vector<Rows> gated;
    Rows outputs;
  };

  Perceptron(std::size_t inputs, std::size_t width, std::size_t blocks, std::size_t outputs,
             std::uint64_t seed);
  /// Throws InputError where the state is damaged.
  Perceptron(const ModelState& state, std::size_t inputs, std::size_t outputs);
  [[nodiscard]] ModelState state() const;

  void forward(const Rows& inputs, Pass& pass) const;
  /// From the gradient with respect to the outputs, which has taken their place, to that with
  /// respect to each layer. Spoils the pass.
  void backward(const Rows& inputs, Pass& pass, std::vector<Rows>& gradients) const;

  /// Inputs by outputs: the first layer, two for each block, and the last.
  std::vector<Rows> layers;
};

/// Adam for one layer, in the eigenvectors of its gradients' Gram matrix over the inputs. Inputs
/// that are correlated then slow it no more than others.
class RotatedAdam {
 public:
  static constexpr std::size_t kMostRotatedInputs = 200;

  explicit RotatedAdam(const Rows& layer);

  /// Spoils the gradient.
  void step(Rows& layer, Rows& gradient, double rate, double decay);

 private:
  void rotate(Rows& matrix, Transpose turn);

  /// Empty where the layer is not rotated.
  Rows gram_;
  Rows axes_;
  Rows first_;
  Rows second_;
  Rows scratch_;
  int steps_ = 0;
  int next_turn_ = 0;
};

}  // namespace tenfill::records
