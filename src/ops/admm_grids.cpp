#include "ops/admm_grids.hpp"

#include "core/scan.hpp"
#include "kernels/scratch.hpp"
#include "ops/grids.hpp"
#include "ops/portable/launch.hpp"

namespace tenfill::ops {
namespace {

template <class T>
class AdmmOnHost final : public AdmmGrids<T> {
 public:
  AdmmOnHost(std::span<Shrinker<T>> shrinkers, std::span<T> x, std::span<const std::uint8_t> known)
      : shrinkers_(shrinkers), x_(x.data()), known_(known.data()) {
    // The grids are staggered, since a load waits for an earlier store to the same place in a page.
    constexpr std::size_t kPage = 4096 / sizeof(T);
    constexpr std::size_t kStagger = 448 / sizeof(T);
    const std::size_t stride = round_up(x.size(), kPage) + kStagger;
    storage_.resize(shrinkers.size() * stride);
    for (std::size_t n = 0; n < shrinkers.size(); ++n) {
      z_.push_back(&storage_[kStagger + n * stride]);
      map_cells<T>(x, z_.back(), [](T value) { return value; });
    }
  }

  typename Sweep<T>::Totals step(std::span<const double> thresholds, Summing summing,
                                 T fade) override {
    const Cellwise<T> cells = cellwise<T>();
    const Sweep<T> sweep{
        .shrinkers = shrinkers_,
        .grids = z_,
        .shared = x_,
        .absorb =
            [&](std::size_t n, ConstMatrix<T> shrunk, std::size_t first, std::size_t stride) {
              return cells.take_away(shrunk, z_[n] + first, x_ + first, stride);
            },
        .update =
            [&](std::size_t first, std::size_t count) {
              return cells.admm_update(z_, x_, known_, first, count, fade);
            }};
    sweep.shrink_by(thresholds, summing);
    return sweep.run(summing);
  }

  void fetch() override {}

 private:
  std::span<Shrinker<T>> shrinkers_;
  T* x_;
  const std::uint8_t* known_;
  Buffer<T> storage_;
  std::vector<T*> z_;
};

template <class T>
Matrix<T> transpose_of(MatrixView<const T> view) {
  Matrix<T> turned(view.cols, view.rows);
  copy_matrix(Strided<T>(view, Transpose::yes), turned.all().data(), view.rows);
  return turned;
}

template <class T>
class AdmmOnDevice final : public AdmmGrids<T> {
 public:
  AdmmOnDevice(const Backend* device, std::span<Shrinker<T>> shrinkers, std::span<T> x,
               std::span<const std::uint8_t> known)
      : shrinkers_(shrinkers),
        host_x_(x),
        x_(Array<T>::of(device, x)),
        known_(Array<std::uint8_t>::of(device, known)) {
    for (Shrinker<T>& shrinker : shrinkers) {
      shrinker.keep_to_grams();
      terms_.push_back({x_});
    }
  }

  typename Sweep<T>::Totals step(std::span<const double> thresholds, Summing summing,
                                 T fade) override {
    // Side by side, so that the device has work while the host solves an eigenproblem.
    run_tasks(terms_.size(), [&](std::size_t n) {
      project(terms_[n], shrinkers_[n], thresholds[n], summing);
      x_.device()->wait();
    });
    fetched_ = false;
    return terms_.size() <= 4 ? update<4>(fade) : update<kMaxOrder>(fade);
  }

  void fetch() override {
    if (!std::exchange(fetched_, true))
      download(*x_.device(), host_x_.data(), x_.address(), host_x_.size_bytes());
  }

 private:
  struct Term {
    Array<T> z;
    /// As in portable::AdmmUpdate. The memory of the grids serves from step to step.
    Array<T> projected{};
    Array<T> shrunk{};
    Array<T> basis{};
  };

  static void project(Term& term, Shrinker<T>& shrinker, double threshold, Summing summing) {
    // Up to this rank, it is quicker to finish the product in the update than to store it.
    constexpr std::size_t kMostFused = 6;
    const Unfolding unfolding = shrinker.unfolding();
    const Backend* device = term.z.device();
    shrinker.take_gram(mode_gram(unfolding.shape(), 1, term.z, summing).all(), summing);
    shrinker.analyse(nullptr, threshold);
    shrinker.prepare(threshold);
    term.basis = {};
    if (shrinker.rank() == 0) return;
    const auto multiply = [&](std::size_t length, MatrixView<const T> matrix, const Array<T>& in,
                              Array<T>& out) {
      if (const std::size_t cells = unfolding.fibres() * matrix.cols; out.size() < cells) {
        out = {device, std::min(2 * cells, unfolding.cells())};
        // cuBLAS may load numbers that it does not use.
        device->run(portable::Fill{reinterpret_cast<float*>(out.address()), 0},
                    out.size() * sizeof(T) / sizeof(float));
      }
      mode_product({unfolding.outer, length, unfolding.inner}, 1, transpose_of(matrix), in, out);
    };
    const MatrixView<const T> up = shrinker.up();
    multiply(unfolding.length, shrinker.down(), term.z, up.rows > 0 ? term.projected : term.shrunk);
    if (up.rows > kMostFused) return multiply(up.rows, up, term.projected, term.shrunk);
    if (up.rows > 0) term.basis = Array<T>::of(device, std::span(up.data, up.rows * up.cols));
  }

  template <unsigned kMostTerms>
  typename Sweep<T>::Totals update(T fade) {
    using Kernel = portable::AdmmUpdate<T, kMostTerms>;
    const std::size_t blocks =
        std::min<std::size_t>(divide_up(x_.size(), 4 * Kernel::lanes()), 1584);
    Array<double> sums(x_.device(), 3 * blocks);
    Kernel kernel{{},
                  static_cast<unsigned>(terms_.size()),
                  x_.address(),
                  known_.address(),
                  static_cast<unsigned>(x_.size()),
                  fade,
                  static_cast<unsigned>(blocks),
                  sums.address()};
    for (std::size_t n = 0; n < terms_.size(); ++n) {
      Term& term = terms_[n];
      const bool fused = term.basis.size() > 0;
      kernel.terms[n] = {term.z.address(),
                         (fused ? term.projected : term.shrunk).address(),
                         fused ? term.basis.address() : nullptr,
                         static_cast<unsigned>(shrinkers_[n].rank()),
                         portable::Divisor(shrinkers_[n].unfolding().inner),
                         portable::Divisor(shrinkers_[n].unfolding().length)};
    }
    x_.device()->run(kernel, blocks);
    const Buffer<double> parts = sums.fetch();
    typename Sweep<T>::Totals totals;
    for (std::size_t k = 0; k < parts.size(); k += 3) {
      totals.absorbed += parts[k];
      totals.updated = {totals.updated[0] + parts[k + 1], totals.updated[1] + parts[k + 2]};
    }
    return totals;
  }

  std::span<Shrinker<T>> shrinkers_;
  std::span<T> host_x_;
  bool fetched_ = true;
  Array<T> x_;
  Array<std::uint8_t> known_;
  std::vector<Term> terms_;
};

}  // namespace

template <class T>
std::unique_ptr<AdmmGrids<T>> AdmmGrids<T>::on(const Backend* device,
                                               std::span<Shrinker<T>> shrinkers, std::span<T> x,
                                               std::span<const std::uint8_t> known) {
  // Past this, following a subspace on the host is quicker than the whole eigenproblem.
  constexpr std::size_t kLongest = 520;
  const auto is_short = [](const Shrinker<T>& each) { return each.unfolding().length <= kLongest; };
  const auto bytes = static_cast<double>((3 * shrinkers.size() + 2) * x.size_bytes());
  if (device != nullptr && std::ranges::all_of(shrinkers, is_short) &&
      (bytes < 1e9 || bytes < device->free_bytes()))
    return std::make_unique<AdmmOnDevice<T>>(device, shrinkers, x, known);
  return std::make_unique<AdmmOnHost<T>>(shrinkers, x, known);
}

template class AdmmGrids<float>;
template class AdmmGrids<double>;

}  // namespace tenfill::ops
