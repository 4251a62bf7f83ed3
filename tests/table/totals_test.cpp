#include <fmt/format.h>

#include <array>
#include <random>

#include "table/scratch.hpp"

namespace tenfill {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Totals = TableFiles;

/// Three regions of ten shops. The totals count the cells that are lost if `lost_later`.
std::string shops(bool totals, bool lost_later) {
  std::string text = "region,units,sales,price\n";
  std::array<double, 2> all{};
  for (int region = 0; region < 3; ++region) {
    std::array<double, 2> sums{};
    for (int shop = 0; shop < 10; ++shop) {
      const int units = 40 + (shop * shop + region) % 13;
      const double sales = 400.5 + (7 * shop + region) % 11 * 9;
      text += fmt::format("R{},{},{},{:.2f}\n", region, shop == 2 ? "" : std::to_string(units),
                          shop == 6 ? "" : fmt::to_string(sales), sales / units);
      sums[0] += shop != 2 || lost_later ? units : 0;
      sums[1] += shop != 6 || lost_later ? sales : 0;
    }
    if (totals) text += fmt::format("R{} yhteensä,{},{},9.5\n", region, sums[0], sums[1]);
    all = {all[0] + sums[0], all[1] + sums[1]};
  }
  return totals ? text + fmt::format("kaikki,{},{},\n", all[0], all[1]) : text;
}

TEST_F(Totals, RowsOfSumsAreNoData) {
  for (const bool lost_later : {false, true}) {
    const auto table = read(shops(true, lost_later));
    EXPECT_THAT(numbers_of(*table), AreNumbers(numbers_of(*read(shops(false, lost_later)))));
    EXPECT_THAT(table->warnings(), ElementsAre(HasSubstr("line 12 holds the sums")));
  }
}

TEST_F(Totals, FillsGoToTheRowsThatTheyBelongTo) {
  const auto table = read(shops(true, false));
  const std::string wanted = shops(true, false);
  const std::string text = filled(*table, 7);
  EXPECT_THAT(text, HasSubstr("\nR2,7,445.5,"));
  EXPECT_EQ(text.substr(text.rfind("\nR2 ")), wanted.substr(wanted.rfind("\nR2 ")));
}

TEST_F(Totals, ChanceMakesNone) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::lognormal_distribution<double> size(0, 0.5 + trial % 3);
    const auto table = read(table_of("kind,a,b", 6 + trial % 30, [&](std::size_t row) {
      const double both = 10 * size(random);
      return fmt::format("{},{:.0f},{}", "xy"[row % 2], both,
                         row % 5 == 1 ? "" : fmt::format("{:.0f}", 2 * both));
    }));
    EXPECT_THAT(table->warnings(), IsEmpty()) << trial;
  }
}

}  // namespace
}  // namespace tenfill
