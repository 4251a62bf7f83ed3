#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

#include "core/memory.hpp"
#include "core/parallel.hpp"

namespace tenfill {

[[nodiscard]] constexpr std::size_t divide_up(std::size_t count, std::size_t by) {
  return (count + by - 1) / by;
}

[[nodiscard]] constexpr std::size_t round_up(std::size_t count, std::size_t to) {
  return divide_up(count, to) * to;
}

/// The length of the fewest equal pieces of `count` that are at most `most` long.
[[nodiscard]] constexpr std::size_t even_piece(std::size_t count, std::size_t most) {
  return count <= most ? count : divide_up(count, divide_up(count, std::max<std::size_t>(most, 1)));
}

/// At least `count` uninitialised numbers of a buffer that is kept from call to call.
template <class T>
[[nodiscard]] T* room_in(Buffer<T>& buffer, std::size_t count) {
  if (buffer.size() < count) buffer = Buffer<T>(count);
  return buffer.data();
}

/// A copy of the numbers in another type.
template <class To, class From>
[[nodiscard]] Buffer<To> buffer_of(const From* numbers, std::size_t count) {
  Buffer<To> copy(count);
  std::copy_n(numbers, count, copy.data());
  return copy;
}

/// How many threads a job of so many multiplications is cut for, where cuts change no bit.
[[nodiscard]] inline std::size_t threads_for(double multiplications) {
  constexpr double kWorthAThread = 5e5;
  if (multiplications < 2 * kWorthAThread) return 1;
  const std::size_t most = std::max<std::size_t>(usable_threads(), free_threads());
  return static_cast<std::size_t>(
      std::min(static_cast<double>(most), multiplications / kWorthAThread));
}

/// How many parts such a job is cut into where their results are summed. It does not follow the
/// threads, so that they change no byte.
[[nodiscard]] inline std::size_t parts_for(double multiplications) {
  return std::bit_floor(static_cast<std::size_t>(std::clamp(multiplications / 2e6, 1.0, 32.0)));
}

/// Cuts [0, count) into `parts` ranges and runs work(part, first, count) on each that is not
/// empty, side by side. The cuts do not depend on the schedule.
template <class Work>
void share_range(std::size_t count, std::size_t parts, const Work& work) {
  if (parts == 1) return work(std::size_t{0}, std::size_t{0}, count);
  run_tasks(parts, [&](std::size_t part) {
    const std::size_t first = count * part / parts;
    const std::size_t end = count * (part + 1) / parts;
    if (end > first) work(part, first, end - first);
  });
}

/// Runs work(k) for k = 0 … count − 1, on the free threads if it is `large`.
template <class Work>
void share_loop(std::size_t count, bool large, const Work& work) {
  share_range(count, large ? free_threads() : 1,
              [&](std::size_t, std::size_t first, std::size_t length) {
                for (std::size_t k = first; k < first + length; ++k) work(k);
              });
}

}  // namespace tenfill
