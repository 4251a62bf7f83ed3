#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/memory.hpp"
#include "kernels/unfolding.hpp"

namespace tenfill {

/// Lowers the singular values of one unfolding of a grid, with no SVD and no unfolded copy: it
/// finds the left singular vectors U, and then multiplies by U·diag(1 − τ/σ)·Uᵀ.
template <class T>
class Shrinker {
 public:
  /// The `spared` largest values are not lowered. With `exact`, all values come from the Gram
  /// matrix. Otherwise a long axis follows only the leading ones, from one call to the next, and a
  /// spared value under the threshold is dropped: early on it is only the pattern of the gaps.
  Shrinker(Unfolding unfolding, std::size_t spared, bool exact);

  /// From now on it follows no subspace, since its grid is out of reach.
  void keep_to_grams();

  [[nodiscard]] const Unfolding& unfolding() const { return unfolding_; }
  [[nodiscard]] bool follows_subspace() const { return followed_ > 0; }

  /// Whether the Gram matrix is small enough for each of `parts` threads to gather a copy.
  [[nodiscard]] bool gathers(std::size_t parts) const;
  void start_gathering(std::size_t parts, Summing summing);
  /// Adds `count` cells from `first`, which are whole slabs, to this part's copy.
  void gather(std::size_t part, const T* grid, std::size_t first, std::size_t count,
              Lookahead* ahead);

  /// Takes the Gram matrix of the grid, unless it has been gathered or is not needed.
  void survey(const T* grid, Summing summing);
  /// Instead of `survey`, where it keeps to Gram matrices.
  void take_gram(std::span<const double> gram, Summing summing);
  /// After `survey`: finds the singular vectors, at least those whose values exceed `threshold`.
  void analyse(const T* grid, double threshold);
  /// After `analyse`: sets what `apply` does.
  void prepare(double threshold);

  /// Takes a piece of the shrunk grid, whose rows belong `inner` apart from the cell `first`.
  using Consumer = std::function<void(ConstMatrix<T> piece, std::size_t first)>;
  /// Shrinks `count` fibres, piece by piece. A piece's cells in the grid are not read again.
  void apply(const T* grid, std::size_t first, std::size_t count, const Consumer& consume) const;

  /// What `apply` multiplies by: the transpose of `down`, and then that of `up` unless it is empty.
  [[nodiscard]] MatrixView<const T> down() const {
    return {down_.data(), unfolding_.length, thin() ? rank_ : unfolding_.length};
  }
  [[nodiscard]] MatrixView<const T> up() const {
    return {up_.data(), thin() ? rank_ : 0, unfolding_.length};
  }

  /// Largest first.
  [[nodiscard]] std::span<const double> values() const { return values_; }
  /// How many of them `apply` leaves above 0.
  [[nodiscard]] std::size_t rank() const { return rank_; }
  /// Their vectors, one a row.
  [[nodiscard]] MatrixView<const double> basis() const {
    return {vectors_.data(), rank_, unfolding_.length};
  }

 private:
  [[nodiscard]] std::size_t above(double threshold) const;
  [[nodiscard]] bool thin() const { return 2 * rank_ < unfolding_.length; }
  [[nodiscard]] bool subspace_pays(std::size_t size) const;
  void decompose(MatrixView<double> gram);
  void resize_subspace(std::size_t size);
  void iterate_subspace(const T* grid);

  Unfolding unfolding_;
  std::size_t spared_;
  bool exact_;
  bool may_follow_;
  /// The number of vectors that subspace iteration follows, or 0 where the Gram matrix is used.
  std::size_t followed_ = 0;
  Summing summing_ = Summing::exact;
  /// The parts' Gram matrices; empty once they are used.
  Buffer<double> grams_;
  Buffer<double> vectors_;
  std::vector<double> values_;
  std::size_t rank_ = 0;
  /// The product's two thin factors, or all of it in `down_`; both column-major.
  Buffer<T> down_;
  Buffer<T> up_;
};

}  // namespace tenfill
