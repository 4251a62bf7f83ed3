#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace tenfill {

enum class Precision { float32, float64 };

/// A read-only array of float32 or float64 numbers. Copies share the numbers.
class Values {
 public:
  Values() = default;

  /// Takes the vector over.
  template <class T, class Allocator>
  Values(std::vector<T, Allocator> numbers) {
    auto kept = std::make_shared<const std::vector<T, Allocator>>(std::move(numbers));
    numbers_ = std::span<const T>(*kept);
    owner_ = std::move(kept);
  }

  /// Looks at memory that `owner`, or else the caller, keeps alive.
  template <class T>
  explicit Values(std::span<const T> numbers, std::shared_ptr<const void> owner = nullptr)
      : numbers_(numbers), owner_(std::move(owner)) {}

  /// Calls `use` with a std::span<const float> or a std::span<const double>.
  template <class Use>
  decltype(auto) visit(Use&& use) const {
    return std::visit(std::forward<Use>(use), numbers_);
  }

  [[nodiscard]] Precision precision() const {
    return numbers_.index() == 0 ? Precision::float64 : Precision::float32;
  }
  [[nodiscard]] std::size_t size() const {
    return visit([](auto numbers) { return numbers.size(); });
  }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] double operator[](std::size_t at) const {
    return visit([at](auto numbers) { return static_cast<double>(numbers[at]); });
  }

  /// The numbers, which must have type T.
  template <class T>
  [[nodiscard]] std::span<const T> span() const {
    return std::get<std::span<const T>>(numbers_);
  }

  /// The same numbers in another precision; shared where that is the one they have.
  [[nodiscard]] Values to(Precision wanted) const;

  /// A copy that may be changed.
  template <class T>
  [[nodiscard]] std::vector<T> copy() const {
    return visit([](auto numbers) { return std::vector<T>(numbers.begin(), numbers.end()); });
  }

 private:
  std::variant<std::span<const double>, std::span<const float>> numbers_;
  std::shared_ptr<const void> owner_;
};

}  // namespace tenfill
