#include "methods/gaussian/var_preconditioner.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "kernels/scratch.hpp"

namespace tenfill {
namespace {

/// The filter of three taps whose power is nearest to this spectrum of a precision, which is given
/// at the middles of equal bands from 0 to π.
std::array<float, 3> three_taps(std::span<const float> spectrum, const Matrix<float>& cosines) {
  std::array<double, 3> r{};
  for (std::size_t f = 0; f < spectrum.size(); ++f) {
    const double variance = 1 / (spectrum[f] + 1e-6) / static_cast<double>(spectrum.size());
    for (std::size_t lag = 0; lag < 3; ++lag) r[lag] += variance * cosines(lag, f);
  }
  const double first = std::clamp(r[1] / r[0], -0.9999, 0.9999);
  const double left = r[0] * (1 - first * first);
  const double second = std::clamp((r[2] - first * r[1]) / left, -0.99, 0.99);
  const double gain = 1 / std::sqrt(left * (1 - second * second));
  return {static_cast<float>(gain), static_cast<float>(-gain * first * (1 - second)),
          static_cast<float>(-gain * second)};
}

/// For each sensor, three taps that stand for its own part of the precision.
std::vector<std::array<float, 3>> own_taps(const Autoregression& process, std::size_t sensors) {
  constexpr std::size_t kBands = 32;
  const auto cosine = [](std::size_t lag, std::size_t f) {
    const double frequency = std::numbers::pi * (static_cast<double>(f) + 0.5) / kBands;
    return static_cast<float>(std::cos(frequency * static_cast<double>(lag)));
  };
  Matrix<float> cosines(kBands / 2, kBands);
  for (std::size_t k = 0; k < cosines.all().size(); ++k)
    cosines.all()[k] = cosine(k / kBands, k % kBands);
  Matrix<float> spectra(sensors, kBands);
  for (const SensorBlock& block : process.blocks) {
    const auto inputs = process.inputs(block);
    const Matrix<float> columns = block.filter.transposed();
    for (std::size_t j = 0; j < inputs.size(); ++j) {
      for (std::size_t k = 0; k <= j; ++k) {
        // Far lags make ripples that three taps cannot follow.
        const std::size_t apart = inputs[j].lag - inputs[k].lag;
        if (inputs[j].sensor != inputs[k].sensor || apart >= cosines.rows()) continue;
        const float sum = std::inner_product(&columns(j, 0), &columns(j, 0) + columns.cols(),
                                             &columns(k, 0), 0.0F);
        for (std::size_t f = 0; f < kBands; ++f) {
          spectra(inputs[j].sensor, f) += (k == j ? sum : 2 * sum) * cosines(apart, f);
        }
      }
    }
  }
  std::vector<std::array<float, 3>> taps;
  for (std::size_t s = 0; s < sensors; ++s) {
    const std::span<float> spectrum(&spectra(s, 0), kBands);
    const float floor = 1e-3F * std::ranges::max(spectrum);
    for (float& value : spectrum) value = std::max(std::abs(value), floor);
    taps.push_back(three_taps(spectrum, cosines));
  }
  return taps;
}

}  // namespace

VarPreconditioner::VarPreconditioner(const Array<Index>& gaps, std::size_t sensors,
                                     std::size_t stride, std::size_t lead)
    : gaps_(gaps), stride_(stride), lead_(lead) {
  gaps.read([&](const Buffer<Index>& places) {
    for (std::size_t s = 0; s <= sensors; ++s)
      firsts_.push_back(std::ranges::lower_bound(places, s * stride) - places.begin());
  });
}

void VarPreconditioner::factor(const Autoregression& process, const Field& weights) {
  const auto taps = own_taps(process, firsts_.size() - 1);
  solver_ = {};
  Buffer<BandRow<float>> bands(gaps_.size());
  const auto factor_sensor = [&](const Buffer<Index>& gaps, std::size_t s) {
    const auto [a, b, c] = taps[s];
    for (std::size_t k = firsts_[s]; k < firsts_[s + 1]; ++k) {
      const std::size_t t = gaps[k] - s * stride_;
      const float* w = &weights[gaps[k]];
      const Index last = k > firsts_[s] ? gaps[k] - gaps[k - 1] : 0;
      const Index before = k > firsts_[s] + 1 ? gaps[k] - gaps[k - 2] : 0;
      // By the distance to an earlier gap.
      const float links[4] = {0, a * b * w[0] + b * c * w[1], a * c * w[0], 0};
      bands[k] = {a * a * w[0] + b * b * w[1] + c * c * w[2] + (t < lead_ ? 1.0F : 0),
                  links[std::min<Index>(last, 3)], links[std::min<Index>(before, 3)]};
    }
    factor_bands(std::span(bands).subspan(firsts_[s], firsts_[s + 1] - firsts_[s]));
  };
  gaps_.read([&](const Buffer<Index>& gaps) {
    run_tasks(taps.size(), [&](std::size_t s) { factor_sensor(gaps, s); });
  });
  solver_ = {gaps_.device(), std::move(bands)};
}

}  // namespace tenfill
