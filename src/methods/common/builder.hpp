#pragma once

#include <optional>
#include <utility>

#include "tenfill/method.hpp"

namespace tenfill {

inline constexpr Range kPositive{.least = 0, .least_excluded = true};
inline constexpr Range kNonNegative{.least = 0};
inline constexpr Range kFraction{.least = 0, .most = 1};

/// Checks the data against what `method` takes, and gives it in the method's storage.
[[nodiscard]] Observations prepare_for(const Method& method, const Observations& data);

/// Joins a typed options struct to the registry, so that each setting is described once.
///
/// A field is a bool, int, double, std::string or std::vector<double>, or a std::optional of one
/// where its default follows the data. A fit records what it chose for those in Summary::settings.
template <class Options>
class MethodBuilder {
 public:
  using Fit =
      std::function<std::unique_ptr<Model>(const Observations&, const Options&, const FitContext&)>;

  MethodBuilder(Method method, Fit fit) : method_(std::move(method)), fit_(std::move(fit)) {}

  template <class Field, class Owner>
  MethodBuilder& setting(std::string key, Field Owner::*field, std::string help, Range range = {}) {
    using Stored = decltype(stored(plain(Field{})));
    method_.settings.push_back({.key = key,
                                .help = std::move(help),
                                .type = static_cast<SettingType>(SettingValue(Stored{}).index()),
                                .fallback = fallback(Options{}.*field),
                                .range = range});
    setters_[std::move(key)] = [field](Options& options, const SettingValue& value) {
      options.*field = static_cast<decltype(plain(Field{}))>(std::get<Stored>(value));
    };
    return *this;
  }

  /// The words that the last setting may take.
  MethodBuilder& choices(std::vector<std::string> words) {
    method_.settings.back().choices = std::move(words);
    return *this;
  }

  /// Marks the last setting as one that Method::search ranges over.
  MethodBuilder& searched() {
    method_.settings.back().searched = true;
    return *this;
  }

  [[nodiscard]] Method build() const {
    Method built = method_;
    built.fit = [self = *this](const Observations& data, const Settings& given,
                               const FitContext& context) {
      return self.run(data, given, context);
    };
    return built;
  }

 private:
  [[nodiscard]] std::unique_ptr<Model> run(const Observations& data, const Settings& given,
                                           const FitContext& context) const {
    const Settings checked = check_settings(given, method_.settings, method_.name);
    Options options;
    for (const auto& [key, value] : checked) setters_.at(key)(options, value);
    auto model = fit_(prepare_for(method_, data), options, context);
    Summary& summary = model->summary;
    summary.method = method_.name;
    summary.observed = data.count();
    for (const auto& [key, value] : checked) summary.settings[key] = value;
    for (const SettingSpec& spec : method_.settings) {
      if (spec.fallback) summary.settings.emplace(spec.key, *spec.fallback);
    }
    return model;
  }

  template <class T>
  static T plain(T);
  template <class T>
  static T plain(std::optional<T>);
  template <class T>
  static auto stored(const T& value) {
    return std::conditional_t<std::is_same_v<T, int>, std::int64_t, T>(value);
  }
  template <class T>
  static std::optional<SettingValue> fallback(const T& value) {
    return stored(value);
  }
  template <class T>
  static std::optional<SettingValue> fallback(const std::optional<T>& /*unset*/) {
    return {};
  }

  Method method_;
  Fit fit_;
  std::map<std::string, std::function<void(Options&, const SettingValue&)>> setters_;
};

}  // namespace tenfill
