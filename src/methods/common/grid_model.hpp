#pragma once

#include <functional>

#include "core/gap_places.hpp"
#include "tenfill/model.hpp"

namespace tenfill {

/// Reads cells from a whole grid. A cell with unseen indices gets the mean over those axes.
[[nodiscard]] std::vector<double> read_grid(const Shape& shape, const Values& grid,
                                            const Cells& cells);

/// The posterior of a dense method: the filled grid, and a grid of spreads if it has them.
class GridPosterior : public Posterior {
 public:
  /// Gives a whole grid for a seed.
  using Sampler = std::function<Values(std::uint64_t)>;

  GridPosterior(Shape shape, Values grid, Values spreads = {}, Sampler sampler = {})
      : Posterior(std::move(shape)),
        grid_(std::move(grid)),
        spreads_(std::move(spreads)),
        sampler_(std::move(sampler)) {}

  [[nodiscard]] std::vector<double> predict(const Cells& cells) const override;
  [[nodiscard]] Values grid() const override { return grid_; }
  [[nodiscard]] std::vector<double> spread(const Cells& cells) const override;
  [[nodiscard]] std::vector<double> draw(const Cells& cells, std::uint64_t seed) const override;

 private:
  Values grid_;
  Values spreads_;
  Sampler sampler_;
};

/// The model of a dense method, with its fill of the data that it was fitted to. A method that can
/// condition derives from it, and adds its parameters to the state.
class GridModel : public Model {
 public:
  GridModel(const Shape& shape, Values grid, Values spreads = {})
      : Model(shape), grid_(std::move(grid)), spreads_(std::move(spreads)) {}
  /// The state may lack its "grid" and "spreads", and the model can then only condition.
  explicit GridModel(const ModelState& state);

  [[nodiscard]] std::vector<double> predict(const Cells& cells) const override;
  [[nodiscard]] Values grid() const override;
  [[nodiscard]] std::vector<double> spread(const Cells& cells) const override;
  [[nodiscard]] ModelState state() const override;

  /// Frees all but what it has for the gaps of the data that it was fitted to. The observed cells
  /// are then read from that data, with a spread of 0.
  void keep_only(std::shared_ptr<const GapPlaces> gaps);

 private:
  [[nodiscard]] std::vector<double> read(const Values& kept, bool fills, const Cells& cells) const;

  /// For each cell or, where `gaps_` is set, for each gap.
  Values grid_;
  Values spreads_;
  std::shared_ptr<const GapPlaces> gaps_;
};

}  // namespace tenfill
