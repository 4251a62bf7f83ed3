#pragma once

#include "tenfill/model.hpp"

namespace tenfill {

/// Reads cells from a whole grid. A cell with unseen indices gets the mean over those axes.
[[nodiscard]] std::vector<double> read_grid(const Shape& shape, const Values& grid,
                                            const Cells& cells);

/// The model of a dense method: the filled grid itself, and a grid of spreads if it has them.
class GridModel : public Model {
 public:
  GridModel(Shape shape, Values grid, Values spreads = {})
      : Model(std::move(shape)), grid_(std::move(grid)), spreads_(std::move(spreads)) {}
  explicit GridModel(const ModelState& state);

  [[nodiscard]] std::vector<double> predict(const Cells& cells) const override;
  [[nodiscard]] Values grid() const override { return grid_; }
  [[nodiscard]] std::vector<double> spread(const Cells& cells) const override;
  [[nodiscard]] ModelState state() const override;

 private:
  Values grid_;
  Values spreads_;
};

}  // namespace tenfill
