#pragma once

#include <cstddef>
#include <new>
#include <string_view>
#include <utility>
#include <vector>

namespace tenfill {

/// Bytes that this process can still take: the least of free memory and its own and its control
/// groups' limits.
[[nodiscard]] double available_memory();

/// Throws InputError, naming `what`, where `bytes` would not fit.
void require_memory(double bytes, std::string_view what);

/// Hands back to the system what has been freed, of which the allocator may keep much.
void return_free_memory();

[[nodiscard]] void* allocate_aligned(std::size_t bytes);
void free_aligned(void* memory) noexcept;

/// Aligns to a cache line, asks for huge pages and leaves numbers uninitialised.
template <class T>
struct BufferAllocator {
  using value_type = T;

  BufferAllocator() = default;
  template <class U>
  BufferAllocator(const BufferAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_aligned(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t /*count*/) noexcept { free_aligned(memory); }
  template <class U>
  void construct(U* at) {
    ::new (static_cast<void*>(at)) U;
  }
  friend bool operator==(const BufferAllocator&, const BufferAllocator&) = default;
};

/// Working memory for kernels. Buffer<T>(n) is uninitialised; Buffer<T>(n, 0) is zeroed.
template <class T>
using Buffer = std::vector<T, BufferAllocator<T>>;

/// Sets the bytes to 0. All threads share in that where they are many, since most of the time goes
/// to touching their pages first.
void clear_bytes(void* memory, std::size_t bytes);

template <class T>
[[nodiscard]] Buffer<T> zeroed(std::size_t count) {
  Buffer<T> all(count);
  clear_bytes(all.data(), count * sizeof(T));
  return all;
}

}  // namespace tenfill
