#pragma once

#include "kernels/nuclear/shrinker.hpp"
#include "methods/nuclear/grid.hpp"

namespace tenfill {

/// A Tucker tensor of given ranks, fitted to the observed cells by scaled gradient descent (Tong,
/// Ma, Prater-Bennette, Tripp and Chi, JMLR 23, 2022). Where the data has exactly those ranks, a
/// step gains several times as much as one of ADMM and costs a fraction of it.
template <class T>
class TuckerFit {
 public:
  /// Starts from the grid's projection on the vectors that the shrinkers keep. Every working axis
  /// but the last must have a term.
  TuckerFit(const NuclearProblem& problem, NuclearGrid<T>& grid,
            std::span<const Shrinker<T>> shrinkers);

  /// The residual on the observed cells, relative to their norm. Also finds its gradient.
  double measure();

  /// After `measure`: takes a step.
  void descend();

  /// Drops the faintest components, if they are far fainter than the whole, and says whether it
  /// did.
  bool drop_faint_components();

  /// Writes the tensor over the grid.
  void write();

 private:
  struct Small {
    Shape shape;
    Buffer<double> cells;

    /// Times `matrix` along an axis.
    [[nodiscard]] Small times(std::size_t axis, ConstMatrix<double> matrix) const;
  };

  [[nodiscard]] MatrixView<double> factor(std::size_t axis);
  /// Projects on the factors of the axes before the last, but for `skipped`.
  [[nodiscard]] Small projected(const Small& tensor, std::size_t skipped);
  /// Calls use(part, first row, rows of the expanded core, their predictions) block by block.
  template <class Use>
  void for_each_block(const Use& use);
  /// Turns a factor's gradient into its direction, and returns their inner product.
  double precondition(std::size_t axis, Buffer<double>& gradient);

  const NuclearProblem& problem_;
  NuclearGrid<T>& grid_;
  std::size_t last_;
  Small core_;
  /// Orthonormal rows: rank × length.
  std::vector<Buffer<double>> factors_;
  /// The residual times the last factor, and the last factor's gradient.
  Small residual_;
  Buffer<double> last_gradient_;
  /// Half the residual's squares, now and before the last step; that step's size and slope.
  double cost_ = 0;
  double cost_before_ = 0;
  double step_ = 0;
  double slope_ = 0;
};

/// The ranks that the shrinkers show, or nothing where they are too high for the observed cells to
/// settle a Tucker tensor.
template <class T>
[[nodiscard]] Shape low_ranks(const NuclearProblem& problem,
                              std::span<const Shrinker<T>> shrinkers);

}  // namespace tenfill
