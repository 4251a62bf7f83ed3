#pragma once

#include "methods/records/perceptron.hpp"
#include "methods/records/row_density.hpp"

namespace tenfill::records {

/// A network that is shown rows with cells hidden, and learns what a linear fill misses of them.
class Autoencoder : public RowFiller {
 public:
  /// The sample must be in random order.
  Autoencoder(const Coding& coding, const Batch& sample, std::size_t width, std::size_t blocks,
              std::uint64_t seed);
  /// Throws InputError where the state is damaged.
  Autoencoder(const Coding& coding, const ModelState& state);

  /// Memory that serves from step to step.
  struct Lesson {
    Rows inputs;
    Perceptron::Pass pass;
    std::vector<Rows> gradients;
  };

  /// Hides this share of the variables of each row, and finds the gradient of the error on them.
  /// Returns that error. `effects` may be empty.
  double teach(const Rows& cells, const Rows& effects, double hidden, Random& random,
               Lesson& lesson) const;

  [[nodiscard]] Belief fill(const Records& records,
                            std::span<const std::size_t> picked) const override;
  void save(ModelState& state) const override;

  [[nodiscard]] Perceptron& network() { return network_; }

  /// How many knots the curve of each number has, in a table with so many.
  [[nodiscard]] static std::size_t knots_for(std::size_t numbers);

 private:
  [[nodiscard]] std::size_t inputs() const;
  [[nodiscard]] std::size_t outputs() const;
  /// Gives the linear belief, and leaves the network's outputs in the lesson.
  Belief ask(const Rows& cells, const Rows& effects, Lesson& lesson) const;
  void probabilities(const Block& block, const float* guesses, const float* outputs,
                     float* shares) const;

  std::vector<Block> blocks_;
  std::vector<float> origins_;
  bool grouped_;
  /// For each column that is no category: its least value, its quantiles and its greatest.
  Rows knots_;
  std::shared_ptr<const LinearDensity> linear_;
  Perceptron network_;
};

}  // namespace tenfill::records
