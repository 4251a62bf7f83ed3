#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "core/memory.hpp"
#include "tenfill/cells.hpp"
#include "tenfill/error.hpp"
#include "tenfill/values.hpp"

namespace tenfill::io {

/// Specialised for each struct in a model file, with a function `each(archive, record)` that hands
/// `archive.field` each field with its name. Reading and writing share it, so they cannot disagree.
/// Version 1 has no names, and holds in their order the fields that do not come `since` a later
/// one.
template <class Record>
struct Fields;

/// The last value of an enumeration in a model file.
template <class Enum>
inline constexpr Enum kLast{};

/// Appends values to a string in the model file's encoding.
class RecordWriter {
 public:
  explicit RecordWriter(std::string& bytes) : bytes_(bytes) {}

  template <class... Items>
  void operator()(const Items&... items) {
    (put(items), ...);
  }

  template <class T>
  void field(const std::string& name, const T& item, std::uint32_t /*since*/ = 1) {
    put(name);
    const std::size_t length_at = bytes_.size();
    put(std::uint64_t{0});
    put(item);
    const std::uint64_t length = bytes_.size() - length_at - sizeof length;
    std::memcpy(&bytes_[length_at], &length, sizeof length);
  }

 private:
  template <class T>
  void put(const T& item) {
    if constexpr (std::is_arithmetic_v<T>) {
      bytes_.append(reinterpret_cast<const char*>(&item), sizeof item);
    } else if constexpr (std::is_enum_v<T>) {
      put(static_cast<std::uint8_t>(item));
    } else {
      Fields<T>::each(*this, item);
      put(std::string());
    }
  }

  template <class T>
  void put(std::span<const T> items) {
    put(std::uint64_t{items.size()});
    if constexpr (std::is_arithmetic_v<T>) {
      bytes_.append(reinterpret_cast<const char*>(items.data()), items.size_bytes());
    } else {
      for (const T& item : items) put(item);
    }
  }

  void put(const std::string& text) { put(std::span<const char>(text)); }

  template <class T>
  void put(const std::vector<T>& items) {
    put(std::span<const T>(items));
  }

  template <class T>
  void put(const std::optional<T>& item) {
    put(item.has_value());
    if (item) put(*item);
  }

  template <class T>
  void put(const std::map<std::string, T, std::less<>>& entries) {
    put(std::uint64_t{entries.size()});
    for (const auto& entry : entries) (*this)(entry.first, entry.second);
  }

  template <class... Types>
  void put(const std::variant<Types...>& item) {
    put(static_cast<std::uint8_t>(item.index()));
    std::visit([this](const auto& held) { this->put(held); }, item);
  }

  void put(const Values& values) {
    put(values.precision() == Precision::float64);
    values.visit([this](auto numbers) { this->put(numbers); });
  }

  void put(const Cells& cells) {
    put(std::uint64_t{cells.order()});
    for (std::size_t n = 0; n < cells.order(); ++n) put(cells.axis(n));
  }

  std::string& bytes_;
};

/// Reads what RecordWriter wrote. Nothing is allocated before the bytes for it are seen to be
/// there.
class RecordReader {
 public:
  RecordReader(std::string_view bytes, std::uint32_t version) : rest_(bytes), version_(version) {}

  /// A field that the record does not have keeps its default.
  template <class T>
  void field(const std::string& name, T& item, std::uint32_t since = 1) {
    if (version_ == 1) return since == 1 ? get(item) : void();
    const auto found = fields_.find(name);
    if (found == fields_.end()) return;
    RecordReader own(found->second, version_);
    own.depth_ = depth_;
    own.get(item);
    require(own.ended());
  }

  template <class... Items>
  void operator()(Items&... items) {
    (get(items), ...);
  }

  [[nodiscard]] bool ended() const { return rest_.empty(); }

  static void require(bool sound) {
    if (!sound) throw InputError("the model is damaged: its parts do not fit together");
  }

 private:
  static constexpr int kMostDepth = 64;

  std::string_view take(std::size_t size) {
    require(size <= rest_.size());
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <class T>
  T next() {
    T item{};
    get(item);
    return item;
  }

  std::size_t count(std::size_t least_size) {
    const auto number = next<std::uint64_t>();
    require(number <= rest_.size() / least_size);
    return number;
  }

  template <class T>
  void get(T& item) {
    if constexpr (std::is_arithmetic_v<T>) {
      std::memcpy(&item, take(sizeof item).data(), sizeof item);
    } else if constexpr (std::is_enum_v<T>) {
      item = static_cast<T>(next<std::uint8_t>());
      require(item <= kLast<T>);
    } else {
      require(++depth_ <= kMostDepth);
      fields_.clear();
      for (std::string name; version_ > 1 && !(name = next<std::string>()).empty();)
        fields_[name] = take(count(1));
      Fields<T>::each(*this, item);
      --depth_;
    }
  }

  void get(bool& flag) { flag = next<std::uint8_t>() != 0; }

  void get(std::string& text) { text = take(count(1)); }

  template <class T>
  void get(std::vector<T>& items) {
    if constexpr (std::is_arithmetic_v<T>) {
      const std::string_view bytes = take(count(sizeof(T)) * sizeof(T));
      require_memory(static_cast<double>(bytes.size()), "the model");
      items.resize(bytes.size() / sizeof(T));
      if (!bytes.empty()) std::memcpy(items.data(), bytes.data(), bytes.size());
    } else {
      for (std::size_t left = count(1); left > 0; --left) get(items.emplace_back());
    }
  }

  template <class T>
  void get(std::optional<T>& item) {
    if (next<bool>()) item = next<T>();
  }

  template <class T>
  void get(std::map<std::string, T, std::less<>>& entries) {
    for (std::size_t left = count(1); left > 0; --left) get(entries[next<std::string>()]);
  }

  template <class... Types>
  void get(std::variant<Types...>& item) {
    const auto held = next<std::uint8_t>();
    require(held < sizeof...(Types));
    std::uint8_t place = 0;
    ((place++ == held ? void(item = next<Types>()) : void()), ...);
  }

  void get(Values& values) {
    values = next<bool>() ? Values(next<std::vector<double>>()) : next<std::vector<float>>();
  }

  void get(Cells& cells) { cells = Cells(next<Cells::Columns>()); }

  std::string_view rest_;
  std::uint32_t version_;
  /// Of the record being read.
  std::map<std::string, std::string_view> fields_;
  int depth_ = 0;
};

}  // namespace tenfill::io
