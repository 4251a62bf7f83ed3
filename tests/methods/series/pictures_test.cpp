#include <gtest/gtest.h>

#include "methods/series/made.hpp"

namespace tenfill {
namespace {

TEST(Smooth, AlongOneAxisCrossesALongGapExactly) {
  // With no tension the spline through a cubic is that cubic.
  std::vector<double> values;
  for (int t = 0; t < 400; ++t)
    values.insert(values.end(), {std::pow(t / 400.0, 3), 1 - t / 400.0});
  const Made made = Made{{hourly(400), {.size = 2, .ordered = false}}, values}.hide(
      [](std::size_t at) { return at / 2 >= 100 && at / 2 < 300; });
  EXPECT_LT(made.error(*fitted("smooth", made, {{"tension", "0"}})), 1e-3);
}

TEST(Patch, FollowsEdgesThatASplineBlursWhereverTheChannelsLie) {
  const Axis side{.size = 64, .ordered = true};
  const Axis colours{.size = 2, .ordered = false};
  for (const bool channels_last : {true, false}) {
    std::vector<double> values;
    const auto pixel = [&](std::size_t at) { return channels_last ? at / 2 : at % 4096; };
    for (std::size_t at = 0; at < 8192; ++at) {
      const std::size_t stripe = (pixel(at) / 64 + 2 * (pixel(at) % 64)) / 9 % 2;
      values.push_back(static_cast<double>(stripe * (1 + (channels_last ? at % 2 : at / 4096))));
    }
    const Made made =
        Made{channels_last ? std::vector{side, side, colours} : std::vector{colours, side, side},
             values}
            .hide([&](std::size_t at) { return Random(pixel(at)).uniform() < 0.5; });
    EXPECT_LT(made.error(*fitted("patch", made)), 0.3 * made.error(*fitted("smooth", made)));
  }
}

}  // namespace
}  // namespace tenfill
