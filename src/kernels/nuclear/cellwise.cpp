#include "kernels/nuclear/cellwise.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/nuclear/cellwise.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenfill::HWY_NAMESPACE {
namespace {

/// One vector of cells: a whole one, or the shorter last one of a run.
template <class T, bool kWhole>
struct Chunk {
  using D = hn::ScalableTag<T>;
  std::size_t at;
  std::size_t count;

  template <class U>
  HWY_INLINE hn::Vec<hn::Rebind<U, D>> load(const U* from) const {
    const hn::Rebind<U, D> d;
    return kWhole ? hn::LoadU(d, from + at) : load_first(d, from + at, count);
  }

  /// For the next piece, which continues each row of this one.
  HWY_INLINE void fetch(const T* from) const { __builtin_prefetch(from + at, 0, 2); }
  HWY_INLINE void store(hn::Vec<D> value, T* to) const {
    kWhole ? hn::StoreU(value, D(), to + at) : store_first(value, D(), to + at, count);
  }
  HWY_INLINE hn::Mask<D> known(const std::uint8_t* flags) const {
    const auto numbers = hn::PromoteTo(hn::Rebind<std::int32_t, D>(), load(flags));
    if constexpr (std::is_same_v<T, float>) {
      return hn::Gt(hn::ConvertTo(D(), numbers), hn::Zero(D()));
    } else {
      return hn::Gt(hn::PromoteTo(D(), numbers), hn::Zero(D()));
    }
  }
};

template <class T, class Step>
HWY_INLINE void for_each_chunk(std::size_t first, std::size_t count, const Step& step) {
  const std::size_t end = first + count;
  for (; first + kLanes<T> <= end; first += kLanes<T>) step(Chunk<T, true>{first, kLanes<T>});
  if (first < end) step(Chunk<T, false>{first, end - first});
}

template <class V>
HWY_INLINE double total(V sums) {
  return hn::GetLane(hn::SumOfLanes(hn::DFromV<V>(), sums));
}

template <class T>
HWY_FLATTEN double take_away(ConstMatrix<T> m, T* z, const T* x, std::size_t stride) {
  auto squares = hn::Zero(hn::ScalableTag<T>());
  for (std::size_t i = 0; i < m.rows; ++i) {
    for_each_chunk<T>(0, m.cols, [&](auto cells) HWY_ATTR {
      cells.fetch(z + i * stride + m.cols);
      cells.fetch(x + i * stride + m.cols);
      const auto shrunk = cells.load(&m(i, 0));
      cells.store(hn::Sub(cells.load(z + i * stride), shrunk), z + i * stride);

      const auto gap = hn::Sub(shrunk, cells.load(x + i * stride));
      squares = hn::Add(squares, hn::Mul(gap, gap));
    });
  }
  return total(squares);
}

template <class T>
HWY_FLATTEN CellSums admm_update(std::span<T* const> z, T* x, const std::uint8_t* known,
                                 std::size_t first, std::size_t count, T fade) {
  const hn::ScalableTag<T> d;
  const auto per_term = hn::Set(d, 1 / static_cast<T>(z.size()));
  auto moved = hn::Zero(d);
  auto multipliers = hn::Zero(d);
  for_each_chunk<T>(first, count, [&](auto cells) HWY_ATTR {
    auto sum = hn::Zero(d);
    for (const T* term : z) sum = hn::Add(sum, cells.load(term));
    const auto fall = hn::IfThenZeroElse(cells.known(known), hn::Mul(sum, per_term));
    const auto next = hn::Sub(cells.load(x), fall);
    cells.store(next, x);
    auto squares = hn::Zero(d);
    for (T* term : z) {
      const auto multiplier = hn::Sub(cells.load(term), fall);
      cells.store(hn::MulAdd(multiplier, hn::Set(d, fade), next), term);
      squares = hn::MulAdd(multiplier, multiplier, squares);
    }
    moved = hn::MulAdd(fall, fall, moved);
    multipliers = hn::Add(multipliers, squares);
  });
  return {total(moved), total(multipliers)};
}

template <class T>
HWY_FLATTEN void add_pull(ConstMatrix<T> m, T* pull, const T* x, std::size_t stride, T weight) {
  const auto factor = hn::Set(hn::ScalableTag<T>(), weight);
  for (std::size_t i = 0; i < m.rows; ++i) {
    for_each_chunk<T>(0, m.cols, [&](auto cells) HWY_ATTR {
      cells.fetch(pull + i * stride + m.cols);
      cells.fetch(x + i * stride + m.cols);
      const auto gap = hn::Sub(cells.load(&m(i, 0)), cells.load(x + i * stride));
      cells.store(hn::MulAdd(gap, factor, cells.load(pull + i * stride)), pull + i * stride);
    });
  }
}

template <class T>
HWY_FLATTEN CellSums follow_pull(T* pull, T* x, T* last, const std::uint8_t* known,
                                 std::size_t count, T momentum) {
  const hn::ScalableTag<T> d;
  auto squares = hn::Zero(d);
  auto agreement = hn::Zero(d);
  for_each_chunk<T>(0, count, [&](auto cells) HWY_ATTR {
    const auto step = hn::IfThenZeroElse(cells.known(known), cells.load(pull));
    const auto next = hn::Add(cells.load(x), step);
    const auto course = hn::Sub(next, cells.load(last));
    cells.store(hn::Zero(d), pull);
    cells.store(next, last);
    cells.store(hn::MulAdd(course, hn::Set(d, momentum), next), x);
    squares = hn::MulAdd(step, step, squares);
    agreement = hn::MulAdd(step, course, agreement);
  });
  return {total(squares), total(agreement)};
}

template <class T>
HWY_FLATTEN double known_residual(double* prediction, const T* x, const std::uint8_t* known,
                                  std::size_t count) {
  const hn::ScalableTag<double> d;
  auto squares = hn::Zero(d);
  for_each_chunk<double>(0, count, [&](auto cells) HWY_ATTR {
    auto residual = hn::Neg(cells.load(prediction));
    if constexpr (std::is_same_v<T, float>) {
      residual = hn::Add(residual, hn::PromoteTo(d, cells.load(x)));
    } else {
      residual = hn::Add(residual, cells.load(x));
    }
    residual = hn::IfThenElseZero(cells.known(known), residual);
    cells.store(residual, prediction);
    squares = hn::MulAdd(residual, residual, squares);
  });
  return total(squares);
}

template <class T>
Cellwise<T> passes() {
  return {take_away<T>, admm_update<T>, add_pull<T>, follow_pull<T>, known_residual<T>};
}

}  // namespace

Cellwise<float> cellwise_floats() { return passes<float>(); }
Cellwise<double> cellwise_doubles() { return passes<double>(); }

}  // namespace tenfill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill {

HWY_EXPORT(cellwise_floats);
HWY_EXPORT(cellwise_doubles);

template <>
Cellwise<float> cellwise() {
  return HWY_DYNAMIC_DISPATCH(cellwise_floats)();
}

template <>
Cellwise<double> cellwise() {
  return HWY_DYNAMIC_DISPATCH(cellwise_doubles)();
}

}  // namespace tenfill
#endif
