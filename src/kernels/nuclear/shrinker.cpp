#include "kernels/nuclear/shrinker.hpp"

#include <cmath>
#include <utility>

#include "core/random.hpp"
#include "kernels/scratch.hpp"

namespace tenfill {
namespace {

/// From this length on an eigenproblem may cost more than following a few vectors does.
constexpr std::size_t kLongAxis = 160;
/// Vectors followed beyond those that survive, so that new ones are ready when they are needed.
constexpr std::size_t kSpareVectors = 8;

}  // namespace

template <class T>
Shrinker<T>::Shrinker(Unfolding unfolding, std::size_t spared, bool exact)
    : unfolding_(unfolding),
      spared_(std::min(spared, unfolding.length)),
      exact_(exact),
      may_follow_(!exact) {
  resize_subspace(2 * kSpareVectors);
}

template <class T>
void Shrinker<T>::keep_to_grams() {
  may_follow_ = false;
  resize_subspace(0);
}

template <class T>
void Shrinker<T>::take_gram(std::span<const double> gram, Summing summing) {
  summing_ = summing;
  grams_.assign(gram.begin(), gram.end());
}

template <class T>
bool Shrinker<T>::gathers(std::size_t parts) const {
  return followed_ == 0 && unfolding_.length < kLongAxis && unfolding_.outer > 1 &&
         parts * unfolding_.length * unfolding_.length <=
             std::max<std::size_t>(unfolding_.cells() / 8, 1 << 17);
}

template <class T>
void Shrinker<T>::start_gathering(std::size_t parts, Summing summing) {
  summing_ = summing;
  grams_.assign(parts * unfolding_.length * unfolding_.length, 0);
}

template <class T>
void Shrinker<T>::gather(std::size_t part, const T* grid, std::size_t first, std::size_t count,
                         Lookahead* ahead) {
  const std::size_t n = unfolding_.length;
  add_gram(GramJob<T>{unfolding_,
                      grid,
                      first / n,
                      count / n,
                      {&grams_[part * n * n], n, n},
                      summing_,
                      0,
                      n,
                      ahead});
}

template <class T>
void Shrinker<T>::survey(const T* grid, Summing summing) {
  if (!grams_.empty()) return;
  summing_ = summing;
  if (followed_ > 0) return;
  const std::size_t n = unfolding_.length;
  grams_ = std::move(vectors_);
  grams_.resize(n * n);
  axis_gram(unfolding_.shape(), 1, grid, {grams_.data(), n, n}, summing);
}

template <class T>
void Shrinker<T>::analyse(const T* grid, double threshold) {
  while (followed_ > 0) {
    iterate_subspace(grid);
    const std::size_t needed = above(threshold) + kSpareVectors;
    if (needed <= followed_) {
      if (followed_ > 2 * needed) resize_subspace(needed + kSpareVectors);
      return;
    }
    resize_subspace(needed + needed / 4);
    survey(grid, summing_);
  }
  const std::size_t n = unfolding_.length;
  for (std::size_t from = n * n; from < grams_.size(); from += n * n) {
    for (std::size_t at = 0; at < n * n; ++at) grams_[at] += grams_[from + at];
  }
  vectors_ = std::exchange(grams_, {});
  down_ = Buffer<T>();
  up_ = Buffer<T>();
  decompose({vectors_.data(), n, n});
  const std::size_t needed = above(threshold) + kSpareVectors;
  if (subspace_pays(2 * needed)) resize_subspace(needed + kSpareVectors);
}

template <class T>
bool Shrinker<T>::subspace_pays(std::size_t size) const {
  // Multiplications for each index of the axis: thin products against Gram matrix and eigenproblem.
  const std::size_t n = unfolding_.length;
  const std::size_t fibres = unfolding_.fibres();
  return may_follow_ && n >= kLongAxis && 5 * size < 2 * n &&
         (4 * size + 40) * fibres < n * fibres / 3 + 10 * n * n;
}

template <class T>
void Shrinker<T>::decompose(MatrixView<double> gram) {
  const std::size_t n = gram.rows;
  mirror_lower(gram);
  values_.resize(n);
  if (summing_ == Summing::quick) {
    Buffer<float> single(n * n + n);
    std::copy_n(gram.data, n * n, single.data());
    symmetric_eigen<float>({single.data(), n, n}, {&single[n * n], n});
    std::copy_n(single.data(), n * n, gram.data);
    std::copy_n(&single[n * n], n, values_.data());
  } else {
    symmetric_eigen<double>(gram, values_);
  }
  for (double& value : values_) value = std::sqrt(std::max(value, 0.0));
}

template <class T>
void Shrinker<T>::resize_subspace(std::size_t size) {
  const std::size_t n = unfolding_.length;
  const std::size_t before = vectors_.size();
  followed_ = subspace_pays(size) ? size : 0;
  vectors_.resize(followed_ * n);
  values_.resize(followed_);
  Random random(0, before);
  for (std::size_t at = before; at < vectors_.size(); ++at) vectors_[at] = random.uniform() - 0.5;
}

/// One step of the power method on all followed vectors, and the best basis of what they span.
template <class T>
void Shrinker<T>::iterate_subspace(const T* grid) {
  const std::size_t n = unfolding_.length;
  const std::size_t k = followed_;
  const Shape shape = unfolding_.shape();
  Buffer<T> rows = buffer_of<T>(vectors_.data(), k * n);
  Buffer<T> projected(k * unfolding_.fibres());
  axis_product<T>(shape, 1, {rows.data(), k, n}, grid, projected.data());
  axis_cross<T>(shape, 1, projected.data(), grid, {rows.data(), k, n});

  auto span = buffer_of<double>(rows.data(), k * n);
  orthonormalise({span.data(), k, n});
  rows = buffer_of<T>(span.data(), k * n);
  axis_product<T>(shape, 1, {rows.data(), k, n}, grid, projected.data());

  Buffer<double> gram(k * k);
  axis_gram({unfolding_.outer, k, unfolding_.inner}, 1, projected.data(), {gram.data(), k, k},
            summing_);
  decompose({gram.data(), k, k});
  multiply<double>({gram.data(), k, k}, Transpose::no, {span.data(), k, n}, Transpose::no,
                   {vectors_.data(), k, n});
}

template <class T>
std::size_t Shrinker<T>::above(double threshold) const {
  return std::ranges::count_if(values_, [&](double value) { return value > threshold; });
}

template <class T>
void Shrinker<T>::prepare(double threshold) {
  const std::size_t n = unfolding_.length;
  rank_ = std::max(above(threshold), exact_ ? spared_ : 0);
  if (rank_ == 0) return;
  up_.resize(rank_ * n);
  Buffer<T> scaled(rank_ * n);
  for (std::size_t r = 0; r < rank_; ++r) {
    const double factor = r < spared_ ? 1 : 1 - threshold / values_[r];
    for (std::size_t at = r * n; at < (r + 1) * n; ++at) {
      up_[at] = static_cast<T>(vectors_[at]);
      scaled[at] = static_cast<T>(factor * vectors_[at]);
    }
  }
  const MatrixView<T> rows{scaled.data(), rank_, n};
  down_.resize(n * (thin() ? rank_ : n));
  if (thin()) return copy_matrix(Strided<T>(rows, Transpose::yes), down_.data(), rank_);
  multiply<T>(rows, Transpose::yes, {up_.data(), rank_, n}, Transpose::no, {down_.data(), n, n});
  up_ = Buffer<T>();
}

template <class T>
void Shrinker<T>::apply(const T* grid, std::size_t first, std::size_t count,
                        const Consumer& consume) const {
  thread_local Buffer<T> buffer;
  const std::size_t n = unfolding_.length;
  const std::size_t inner = unfolding_.inner;
  // A thin product is bound by its stores, so its pieces are sized for the first cache. Columns of
  // a wide slab come in long runs all the same, since memory is slow to start a run.
  constexpr std::size_t kPiece = 20 * 1024 / sizeof(T);
  constexpr std::size_t kRun = 2048 / sizeof(T);
  const std::size_t most =
      std::min(count, thin() && n * inner <= kPiece && rank_ * n <= kPiece ? kPiece / n : kRun);
  T* shrunk = room_in(buffer, most * (n + rank_));
  T* projected = shrunk + most * n;
  for_each_panel(inner, first, count, most, [&](const Panel& panel) {
    Slabs<const T> source{grid + panel.offset(n, inner), inner};
    Strided<T> matrix(down_.data(), n, n, 1, n);
    std::size_t band = n;
    if (thin() && rank_ > 0) {
      panel_product<T>(panel, {down_.data(), rank_, n, 1, rank_}, source,
                       {projected, panel.columns}, 0);
      source = {projected, panel.columns};
      matrix = {up_.data(), n, rank_, 1, n};
      if (panel.slabs == 1 && rank_ <= 16 && n * panel.columns > kPiece)
        band = std::max<std::size_t>(kPiece / panel.columns / 6, 1) * 6;
    }
    for (std::size_t row = 0; row < n; row += band) {
      const std::size_t rows = std::min(band, n - row);
      if (rank_ == 0) {
        std::fill_n(shrunk, panel.slabs * rows * panel.columns, T{0});
      } else {
        panel_product<T>(panel, matrix.row_range(row, rows), source, {shrunk, panel.columns}, 0);
      }
      const std::size_t runs = panel.columns == inner ? 1 : rows;
      consume({shrunk, runs, panel.slabs * rows * panel.columns / runs},
              panel.offset(n, inner) + row * inner);
    }
  });
}

template class Shrinker<float>;
template class Shrinker<double>;

}  // namespace tenfill
