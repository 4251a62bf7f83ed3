#include "tenfill/inspect.hpp"

#include <gmock/gmock.h>

#include "core/wording.hpp"
#include "run/grids.hpp"

namespace tenfill::testing {
namespace {

using ::testing::HasSubstr;

std::optional<MissingCode> code_among(double scale, double code, double share) {
  const auto value = [=](const Place& p) {
    return lot(p[0], 1) < share ? code : scale * lot(p[0]);
  };
  return find_missing_code(make_grid({500}, value, nowhere));
}

TEST(MissingCode, IsFoundBeyondOrAmongTheValues) {
  for (const double scale : {30.0, 50'000.0}) {
    for (const double code : {-999.0, 9999.0, -9999.9, 1e20}) {
      const auto found = code_among(scale, code, 0.03);
      ASSERT_TRUE(found) << code;
      EXPECT_EQ(found->value, code);
      EXPECT_TRUE(found->certain);
    }
  }
  EXPECT_THAT(code_among(30, -999, 0.03)->advice("--missing "), HasSubstr("--missing -999"));
  EXPECT_FALSE(code_among(30, 0, 0.1)->certain);
}

TEST(MissingCode, IsNotSeenInOrdinaryData) {
  EXPECT_FALSE(code_among(30, 0, 0));
  const std::vector<Rule> ordinary{[](auto p) { return std::floor(lot(p[0]) * 2); },
                                   [](auto p) { return std::floor(lot(p[0]) * 1000); },
                                   [](auto p) { return std::floor(-5 * std::log(lot(p[0]))); },
                                   [](auto) { return 999.0; }};
  for (const Rule& value : ordinary)
    EXPECT_FALSE(find_missing_code(make_grid({5000}, value, nowhere)));
}

TEST(Inspect, NamesThePatternOfTheGaps) {
  const auto first_line = [](const std::function<bool(const Place&)>& gaps) {
    return inspect(make_grid({12, 60, 10}, rough, gaps)).gaps.at(0);
  };
  EXPECT_THAT(first_line([](auto p) { return lot(p[2], p[1], p[0]) < 0.3; }),
              HasSubstr("scattered"));
  EXPECT_THAT(first_line([](auto p) { return lot(p[0], p[2]) < 0.2; }),
              HasSubstr("fibres along axis 1"));
  EXPECT_THAT(first_line([](auto p) { return lot(p[0], p[1] / 6, p[2]) < 0.2; }),
              HasSubstr("runs along axis 1"));
}

TEST(Wording, KeepsUsersTextTextInASpreadsheet) {
  EXPECT_EQ(csv_text("=SUM(A1,\"x\")"), "\"'=SUM(A1,\"\"x\"\")\"");
  EXPECT_EQ(csv_text("-12"), "-12");
  EXPECT_EQ(counted(1'234'005, "cell"), "1,234,005 cells");
}

}  // namespace
}  // namespace tenfill::testing
