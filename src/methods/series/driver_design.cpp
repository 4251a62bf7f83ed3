#include "methods/series/driver_design.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "methods/series/likelihood.hpp"
#include "methods/series/series_frame.hpp"
#include "problem/profile.hpp"

namespace tenfill {
namespace {

/// The sources whose pasts are features too.
constexpr std::size_t kRemembered = 6;
constexpr int kDriverHarmonics = 3;

/// Over a sample of the steps at which `target` is observed.
double squared_correlation(std::span<const float> target, std::span<const float> source) {
  double n = 1e-9, x = 0, y = 0, xx = 1e-9, yy = 1e-9, xy = 0;
  for (std::size_t t = 0; t < target.size(); t += (target.size() / 1000) | 1) {
    if (std::isnan(target[t])) continue;
    n += 1;
    x += source[t];
    y += target[t];
    xx += source[t] * source[t];
    yy += target[t] * target[t];
    xy += source[t] * target[t];
  }
  const double scatters = (xx - x * x / n) * (yy - y * y / n);
  return scatters > 0 ? std::pow(xy - x * y / n, 2) / scatters : 0;
}

}  // namespace

DriverDesign::DriverDesign(const Axis& time, std::span<const double> cycles, const Field& given,
                           const Field& filled)
    : time_(time), spacing_(spacing_of(time)), given_(given), filled_(filled) {
  const auto column = [&](const auto& of_position) {
    std::vector<float> values(time.size);
    for (std::size_t t = 0; t < time.size; ++t) {
      values[t] = static_cast<float>(of_position(position(time, t)));
    }
    return values;
  };
  for (const double cycle : cycles) {
    const auto turns = [cycle](double at) { return std::fmod(at, cycle) / cycle; };
    const auto cosine =
        column([&](double at) { return std::cos(2 * std::numbers::pi * turns(at)); });
    const auto sine = column([&](double at) { return std::sin(2 * std::numbers::pi * turns(at)); });
    calendar_.insert(calendar_.end(), {cosine, sine, column(turns)});
    auto real = cosine;
    auto imaginary = sine;
    for (int k = 1; k <= kDriverHarmonics; ++k) {
      harmonics_.insert(harmonics_.end(), {real, imaginary});
      for (std::size_t t = 0; t < time.size; ++t) {
        const float next = real[t] * cosine[t] - imaginary[t] * sine[t];
        imaginary[t] = real[t] * sine[t] + imaginary[t] * cosine[t];
        real[t] = next;
      }
    }
  }
  calendar_.push_back(column([](double at) { return at; }));
}

std::span<const float> DriverDesign::given(std::size_t series) const {
  return row_of(given_, series, time_.size);
}

std::span<const float> DriverDesign::filled(std::size_t series) const {
  return row_of(filled_, series, time_.size);
}

std::vector<Index> DriverDesign::sources_for(std::size_t target, std::size_t variables) const {
  // Among very many places, only those that are listed nearby are compared.
  const std::size_t reach = 250 * variables;
  const std::size_t end = std::min(given_.size() / time_.size, target + reach);
  std::vector<std::pair<double, Index>> ranked;
  for (std::size_t s = target - std::min(target, reach); s < end; ++s) {
    const bool related = s / variables == target / variables || s % variables == target % variables;
    if (s == target || !related) continue;
    ranked.emplace_back(-squared_correlation(given(target), filled(s)), static_cast<Index>(s));
  }
  std::ranges::sort(ranked);
  std::vector<Index> sources;
  for (const auto& entry : ranked) sources.push_back(entry.second);
  return sources;
}

void DriverDesign::add_memories(std::size_t series, std::span<const double> half_lives,
                                Features& out) const {
  const auto values = filled(series);
  const std::size_t last = values.size() - 1;
  for (const double half_life : half_lives) {
    std::vector<float> keeps;
    for (const double lag : spacing_.lags) {
      keeps.push_back(static_cast<float>(std::exp2(-lag / std::abs(half_life))));
    }
    std::vector<float>& means = out.emplace_back(values.size());
    const bool past = half_life > 0;
    // A long memory begins at the series' mean, since one reading says little of what came before.
    float mean = values[past ? 0 : last] / static_cast<float>(std::abs(half_life));
    means[past ? 0 : last] = mean;
    for (std::size_t k = 1; k <= last; ++k) {
      const std::size_t t = past ? k : last - k;
      const float keep = keeps[spacing_.kind(past ? t : t + 1)];
      // The trace keeps a constant series from decaying into slow denormal numbers.
      means[t] = mean = keep * mean + ((1 - keep) * values[t] + 1e-20F);
    }
  }
}

Features DriverDesign::linear_features(std::span<const Index> sources,
                                       std::vector<std::size_t>* groups) const {
  constexpr std::array kShort{1.0, 5.0, -2.0};
  constexpr std::array kLong{25.0, 125.0};
  Features features;
  std::size_t group = 0;
  const auto close_group = [&] {
    if (groups != nullptr) groups->resize(features.size(), group++);
  };
  for (const Index s : sources) features.emplace_back(filled(s).begin(), filled(s).end());
  close_group();
  features.insert(features.end(), harmonics_.begin(), harmonics_.end());
  close_group();
  // A short memory is nearly the present, so only its difference from that is new.
  for (std::size_t k = 0; k < std::min(sources.size(), kRemembered); ++k) {
    const std::size_t first = features.size();
    add_memories(sources[k], kShort, features);
    for (std::size_t j = first; j < features.size(); ++j) add_scaled(features[j], -1, features[k]);
  }
  close_group();
  for (std::size_t k = 0; k < std::min(sources.size(), kRemembered); ++k) {
    add_memories(sources[k], kLong, features);
  }
  close_group();
  return features;
}

Features DriverDesign::tree_features(std::span<const Index> sources) const {
  constexpr std::array kHalfLives{1.0, 10.0, 40.0, 160.0};
  Features features = calendar_;
  for (std::size_t k = 0; k < sources.size(); ++k) {
    features.emplace_back(filled(sources[k]).begin(), filled(sources[k]).end());
    if (k < kRemembered) add_memories(sources[k], kHalfLives, features);
  }
  return features;
}

std::vector<float> DriverDesign::absence(std::span<const Index> sources) const {
  std::vector<float> shares(time_.size, 0);
  float total = 0;
  for (std::size_t k = 0; k < sources.size(); ++k) total += 1 / static_cast<float>(k + 1);
  for (std::size_t k = 0; k < sources.size(); ++k) {
    const float weight = 1 / static_cast<float>(k + 1) / total;
    const auto values = given(sources[k]);
    for (std::size_t t = 0; t < shares.size(); ++t) shares[t] += std::isnan(values[t]) ? weight : 0;
  }
  return shares;
}

}  // namespace tenfill
