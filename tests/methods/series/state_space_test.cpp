// The Kalman smoother against the dense Gaussian that it stands for.
#include "kernels/state_space.hpp"

#include <gtest/gtest.h>

#include "kernels/owned_matrix.hpp"
#include "methods/series/likelihood.hpp"
#include "methods/series/made.hpp"

namespace tenfill {
namespace {

constexpr Process kSomeProcess{1.5, 4, 0.6, 9, 0.1};

double process_covariance(double lag) {
  const Process& p = kSomeProcess;
  const double d = std::abs(lag);
  return p.smooth * (1 + d / p.smooth_length) * std::exp(-d / p.smooth_length) +
         p.rough * std::exp(-d / p.rough_length) + (d == 0 ? p.noise : 0);
}

TEST(StateSpace, SmootherEqualsTheDenseGaussianOnUnevenTimes) {
  constexpr std::size_t kPoints = 40;
  Random random(1);
  std::vector<double> times{0};
  while (times.size() < kPoints) times.push_back(times.back() + 0.1 + 3 * random.uniform());
  std::vector<float> series(kPoints, NAN);
  std::vector<std::size_t> known;
  for (std::size_t t = 2; t + 3 < kPoints; ++t) {
    if (random.uniform() < 0.4) continue;
    series[t] = static_cast<float>(random.normal());
    known.push_back(t);
  }
  Matrix<double> precision(known.size(), known.size());
  for (std::size_t i = 0; i < known.size(); ++i) {
    for (std::size_t j = 0; j < known.size(); ++j) {
      precision(i, j) = process_covariance(times[known[i]] - times[known[j]]);
    }
  }
  ASSERT_TRUE(invert_positive(precision.view()));

  const Spacing spacing = spacing_of({.size = kPoints, .coordinates = times});
  const Smoother smoother(kSomeProcess, spacing, series);
  std::vector<float> solved = series;
  std::vector<float> variances(kPoints);
  const double squares = smoother.solve(solved);
  smoother.variances(variances);
  double dense_squares = 0;
  for (std::size_t t = 0; t < kPoints; ++t) {
    double mean = 0;
    double pull = 0;
    double variance = kSomeProcess.variance();
    for (std::size_t i = 0; i < known.size(); ++i) {
      for (std::size_t j = 0; j < known.size(); ++j) {
        const double weight = process_covariance(times[t] - times[known[i]]) * precision(i, j);
        mean += weight * series[known[j]];
        variance -= weight * process_covariance(times[t] - times[known[j]]);
        if (known[i] == t) pull += precision(i, j) * series[known[j]];
      }
    }
    EXPECT_NEAR(solved[t], std::isnan(series[t]) ? mean : pull, 1e-4) << t;
    EXPECT_NEAR(variances[t], variance, 1e-5) << t;
    if (!std::isnan(series[t])) dense_squares += pull * series[t];
  }
  EXPECT_NEAR(squares, dense_squares, 1e-4);
}

std::vector<float> simulated(std::size_t steps) {
  std::vector<float> series(steps, 0);
  Random random(2);
  const Spacing even;
  Smoother(kSomeProcess, even, series).simulate(random, series);
  return series;
}

TEST(StateSpace, DrawsAndSpectrumHaveTheCovariance) {
  const auto series = simulated(200000);
  for (const std::size_t lag : {0, 1, 5, 20}) {
    const double sum = std::inner_product(&series[lag], &series.back(), series.data(), 0.0);
    EXPECT_NEAR(sum / 200000, process_covariance(static_cast<double>(lag)), 0.05);
  }
  double spectrum = 0;
  for (int k = -300; k <= 300; ++k) spectrum += process_covariance(2 * k) * std::cos(0.6 * k);
  EXPECT_NEAR(kSomeProcess.spectrum(0.3, 2), spectrum, 1e-9);
}

TEST(StateSpace, TheLikelihoodFindsTheSpectrumFromASample) {
  const auto series = simulated(50000);
  ProcessSample sample;
  sample.add({.size = series.size()}, series, 6000);
  EXPECT_NEAR(static_cast<double>(sample.values.size()), 6000, 1000);
  const Process found = fit_process(sample);
  for (const double frequency : {0.05, 0.3, 1.0, 3.0}) {
    EXPECT_NEAR(found.spectrum(frequency, 1) / kSomeProcess.spectrum(frequency, 1), 1, 0.2);
  }
}

}  // namespace
}  // namespace tenfill
