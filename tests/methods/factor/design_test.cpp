#include "methods/factor/bayes/design.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "core/random.hpp"

namespace tenfill::factor {
namespace {

/// Users of unlike generosity each bring 30 new items, which are numbered as they appear and have
/// this much of a slow wave in their worth. Each rates as many others at random.
bool items_are_chained(double wave) {
  constexpr std::size_t kUsers = 100;
  constexpr std::size_t kBrought = 30;
  const Shape shape{kUsers, kUsers * kBrought};
  Random random(1);
  std::vector<std::size_t> offsets;
  std::vector<double> values;
  for (std::size_t user = 0; user < kUsers; ++user) {
    const double generosity = random.normal();
    for (std::size_t k = 0; k < 2 * kBrought; ++k) {
      const std::size_t item = k < kBrought ? user * kBrought + k : random.below(shape[1]);
      offsets.push_back(user * shape[1] + item);
      values.push_back(generosity + wave * std::sin(static_cast<double>(item) / 50) +
                       0.5 * random.normal());
    }
  }
  const auto data = Observations::list(shape, Cells::at_offsets(shape, offsets), values);
  const Moments all = moments(data.values());
  const CellList list(data, all, centred(all));
  return design_for(list, std::vector<Axis>{{.size = shape[0]}, {.size = shape[1]}}, {.rank = 2})
      .axes[1]
      .chained;
}

TEST(Design, ChainsItemsThatAreAlikeAndNotThoseThatOnlyShareAUser) {
  EXPECT_FALSE(items_are_chained(0));
  EXPECT_TRUE(items_are_chained(1));
}

}  // namespace
}  // namespace tenfill::factor
