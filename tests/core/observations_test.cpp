#include "tenfill/observations.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "tenfill/error.hpp"
#include "tenfill/summary.hpp"

namespace tenfill {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Observations, ListsTheKnownCellsOfAGrid) {
  const auto list =
      Observations::dense({2, 3}, std::vector{1.0, kNaN, 3.0, kNaN, 5.0, kNaN}).to(Storage::list);
  EXPECT_THAT(list.cells().offsets(list.shape()), ElementsAre(0, 2, 4));
  EXPECT_THAT(list.values().copy<double>(), ElementsAre(1, 3, 5));
}

TEST(Observations, AveragesRepeatsInAGrid) {
  const auto grid =
      Observations::list({2, 2}, Cells({{0, 0, 1}, {1, 1, 0}}), std::vector{1.F, 3.F, 7.F})
          .to(Storage::dense);
  EXPECT_EQ(grid.count(), 2);
  EXPECT_EQ(grid.values()[1], 2);
  EXPECT_TRUE(std::isnan(grid.values()[3]));
}

TEST(Observations, NamesAnInfiniteCell) {
  const auto make = [] {
    return Observations::dense({2, 2}, std::vector{1.0, kNaN, HUGE_VAL, 2.0});
  };
  EXPECT_THAT(make, ThrowsMessage<InputError>(HasSubstr("(1, 0) is infinite")));
}

TEST(Observations, RefusesAGridPastMemory) {
  const auto list = Observations::list({1U << 30, 1U << 30}, Cells({{0}, {1}}), std::vector{1.0});
  EXPECT_THAT([&] { return list.to(Storage::dense); },
              ThrowsMessage<InputError>(HasSubstr("GB of memory")));
}

}  // namespace
}  // namespace tenfill
