#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <vector>

#include "core/random.hpp"

namespace tenfill {

/// Runs a check once with each instruction set that this processor has.
template <class Check>
void on_every_target(const Check& check) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

template <class T>
std::vector<T> random_numbers(Random& random, std::size_t count) {
  std::vector<T> numbers(count);
  for (T& number : numbers) number = static_cast<T>(random.uniform() - 0.5);
  return numbers;
}

template <class T>
constexpr double kRounding = std::is_same_v<T, float> ? 5e-5 : 1e-12;

}  // namespace tenfill
