#pragma once

#include <memory>
#include <span>
#include <utility>

#include "core/memory.hpp"
#include "ops/transfer.hpp"

namespace tenfill {

/// Numbers on a device, or on the host where the device is null. They cannot be indexed: the
/// operations of this folder work on them, and take arrays that lie in one place.
template <class T>
class Array {
 public:
  Array() = default;
  /// Uninitialised.
  Array(const Backend* device, std::size_t size)
      : size_(size), host_(device == nullptr ? size : 0), remote_(nullptr, {device}) {
    if (device != nullptr && size > 0) remote_.reset(static_cast<T*>(device->allocate(bytes())));
  }
  Array(const Backend* device, Buffer<T> values)
      : Array(device, device == nullptr ? 0 : values.size()) {
    if (device != nullptr) upload(*device, address(), values.data(), bytes());
    size_ = values.size();
    if (device == nullptr) host_ = std::move(values);
  }
  Array(const Array& other) : Array(other.device(), other.host_) {
    if (!other.remote_) return;
    *this = other.blank();
    device()->copy(address(), other.address(), bytes());
  }
  Array& operator=(const Array& other) {
    if (this != &other) *this = Array(other);
    return *this;
  }
  Array(Array&&) noexcept = default;
  Array& operator=(Array&&) noexcept = default;
  ~Array() = default;

  template <class Range>
  [[nodiscard]] static Array of(const Backend* device, const Range& values) {
    if constexpr (std::is_convertible_v<const Range&, std::span<const T>>) {
      if (device != nullptr) {
        Array array(device, values.size());
        upload(*device, array.address(), values.data(), array.bytes());
        return array;
      }
    }
    return {device, Buffer<T>(values.begin(), values.end())};
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const Backend* device() const { return remote_.get_deleter().device; }
  /// As many uninitialised numbers in the same place.
  [[nodiscard]] Array blank() const { return {device(), size_}; }

  /// A copy on the host.
  [[nodiscard]] Buffer<T> fetch() const {
    if (!remote_) return host_;
    Buffer<T> values(size_);
    download(*device(), values.data(), address(), bytes());
    return values;
  }
  /// Calls use(the numbers on the host), with no copy where they are there.
  template <class Use>
  auto read(const Use& use) const {
    return remote_ ? use(fetch()) : use(host_);
  }
  /// Calls change(the numbers on the host), which must keep their count.
  template <class Change>
  void edit(const Change& change) {
    if (!remote_) return change(host_);
    Buffer<T> values = fetch();
    change(values);
    upload(*device(), address(), values.data(), bytes());
  }

  /// For work that only the host can do, on an array that was made there.
  [[nodiscard]] std::span<T> on_host() { return host_; }
  [[nodiscard]] std::span<const T> on_host() const { return host_; }

  /// For the operations alone.
  [[nodiscard]] T* address() { return remote_ ? remote_.get() : host_.data(); }
  [[nodiscard]] const T* address() const { return remote_ ? remote_.get() : host_.data(); }

 private:
  struct Release {
    const Backend* device;
    void operator()(T* memory) const { device->release(memory); }
  };

  [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(T); }

  std::size_t size_ = 0;
  Buffer<T> host_;
  std::unique_ptr<T, Release> remote_{nullptr, {nullptr}};
};

using Floats = Array<float>;

}  // namespace tenfill
