#include <gtest/gtest.h>

#include <cmath>

#include "core/random.hpp"
#include "select/stack/blend.hpp"
#include "select/stack/calibration.hpp"
#include "select/stack/evidence.hpp"

namespace tenfill {
namespace {

Units units_from_0_to_10() {
  return Units(Observations::dense(Shape{3}, std::vector{0.0, 5.0, 10.0}));
}

TEST(Evidence, RecallsAFitThatAloneGoesFarBeyondTheData) {
  const Units units = units_from_0_to_10();
  const Cells cells(Cells::Columns{{0, 1, 2}});
  const Evidence evidence({{{400, 30, 11}, {}}, {{6, 28, 2}, {}}, {{4, 5, 3}, {}}}, {}, cells,
                          units);
  const std::vector<float>& first = evidence.predictions[0];
  EXPECT_NEAR(units.plain(first[0], 0), 6, 1e-4);
  EXPECT_NEAR(units.plain(first[1], 0), 30, 1e-4) << "another fit bears it out";
  EXPECT_NEAR(units.plain(first[2], 0), 11, 1e-4) << "it is plausible";
}

TEST(Blend, IsNotDecidedByOneFreakGap) {
  constexpr std::size_t kLength = 50;
  Random random(1);
  Features predictions(2);
  std::vector<float> truth;
  std::vector<std::size_t> gaps;
  for (std::size_t k = 0; k < 60 * kLength; ++k) {
    // In the first gap both fits err by far, and the worse one happens to err less.
    const bool freak = k < kLength;
    truth.push_back(static_cast<float>(30 * random.normal()));
    predictions[0].push_back(truth[k] + static_cast<float>(freak ? 30 : random.normal()));
    predictions[1].push_back(truth[k] + static_cast<float>(freak ? 22 : 2 * random.normal()));
    gaps.push_back(k / kLength);
  }
  const std::vector<Index> kinds(truth.size(), 0);
  const auto shares = fit_blend({predictions, truth, kinds, {1, 1}, gaps}).weights.shares(kinds);
  EXPECT_GT(shares[0], shares[1]);
}

TEST(Calibration, CoversSureAndUnsureCellsAlike) {
  constexpr std::size_t kCells = 6000;
  Random random(1);
  std::vector<float> errors;
  std::vector<float> spreads;
  for (std::size_t k = 0; k < kCells; ++k) {
    spreads.push_back(k % 2 == 0 ? 0.1F : 1.0F);
    errors.push_back(static_cast<float>(std::abs(random.normal()) * (k % 2 == 0 ? 0.03 : 1)));
  }
  const Calibration learned(errors, spreads, std::vector<Index>(kCells, 0), kCells);
  const auto widths =
      Calibration(learned.state())
          .half_widths(spreads, Cells(Cells::Columns{std::vector<Index>(kCells, 0)}),
                       units_from_0_to_10(), 0.9);
  double covered[2] = {};
  for (std::size_t k = 0; k < kCells; ++k)
    covered[k % 2] += errors[k] <= widths[k] ? 2.0 / kCells : 0;
  EXPECT_NEAR(covered[0], 0.9, 0.025);
  EXPECT_NEAR(covered[1], 0.9, 0.025);
}

}  // namespace
}  // namespace tenfill
