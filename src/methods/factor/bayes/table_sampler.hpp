#pragma once

#include "methods/factor/bayes/draws.hpp"
#include "methods/factor/engine.hpp"

namespace tenfill::factor {

/// The pairs of indices of two axes that have cells, by row.
struct Pairs {
  std::size_t row_axis = 0;
  std::size_t column_axis = 0;
  std::vector<std::size_t> starts{};
  std::vector<Index> columns{};
};

[[nodiscard]] Pairs find_pairs(const CellList& list, std::size_t row_axis, std::size_t column_axis);

/// Samples a PairTable: an effect for each pair, such as a user's mood in one month, which no low
/// rank holds. Along a chained axis the effects of a row are a stationary random walk. Only pairs
/// with cells are sampled; the others follow from them.
class TableSampler {
 public:
  TableSampler(Pairs pairs, const Shape& shape, bool chained);

  /// Draws the table and its prior. `precision` is that of the noise, before the row weights.
  void draw(Engine& engine, PairTable& table, const RowWeights& weights, double precision,
            NoiseKey key, bool scales);

  /// Counts the last draw towards the mean.
  void keep_draw();
  /// The mean of the kept draws, for all pairs.
  [[nodiscard]] PairTable mean() const;
  /// The mean variance of an effect, given all else.
  [[nodiscard]] double doubt() const;

  void archive(Archive& archive);

 private:
  /// What the cells of one pair say of its effect.
  struct Evidence {
    float precision = 0;
    float pull = 0;
  };

  void draw_rows(std::size_t first, std::size_t end, NoiseKey key);
  void draw_prior(NoiseKey key, bool scales);
  void draw_scales(NoiseKey key);
  /// The distance from the row's previous pair, where neighbours count; else 0.
  [[nodiscard]] std::size_t gap(std::size_t row, std::size_t at) const;
  /// The squared step to a pair from the previous one, over its variance at precision 1.
  [[nodiscard]] double step_square(std::size_t row, std::size_t at) const;
  void set_correlation(double rho);

  Pairs pairs_;
  std::size_t width_;
  bool chained_;
  std::vector<Evidence> evidence_;
  std::vector<float> effects_;
  double precision_ = 30;
  double correlation_ = 0;
  /// The correlation across each gap; 0 for a gap of 0.
  std::vector<float> decays_;
  Multipliers rows_;
  Multipliers columns_;
  std::vector<float> sums_;
  double correlation_sum_ = 0;
  std::size_t kept_ = 0;
};

}  // namespace tenfill::factor
