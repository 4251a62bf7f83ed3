#include "core/scan.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "core/mask.hpp"
#include "core/moments.hpp"
#include "core/random.hpp"
#include "methods/common/grid_model.hpp"

namespace tenfill {
namespace {

/// Several blocks, the last of them short, with a fifth missing.
std::vector<double> gappy_cells() {
  Random random(3);
  std::vector<double> cells(7 * (kBlockCells / 2 + 5));
  for (std::size_t at = 0; at < cells.size(); ++at)
    cells[at] =
        random.uniform() < 0.2 ? NAN : 1e6 + 1e-4 * static_cast<double>(at) + random.normal();
  return cells;
}

TEST(Scan, MomentsOfBlocksAreThoseOfAPlainLoop) {
  const std::vector<double> cells = gappy_cells();
  for (const std::size_t columns : {1, 7}) {
    std::vector<long double> own;
    for (std::size_t at = columns - 1; at < cells.size(); at += columns) {
      if (!std::isnan(cells[at])) own.push_back(cells[at]);
    }
    const long double mean = std::reduce(own.begin(), own.end()) / own.size();
    long double squares = 0;
    for (const long double value : own) squares += (value - mean) * (value - mean);
    const Moments found = column_moments(cells, columns).back();
    EXPECT_EQ(found.count, own.size());
    EXPECT_EQ(found.most, std::ranges::max(own));
    EXPECT_NEAR(found.mean, static_cast<double>(mean), 1e-8);
    EXPECT_NEAR(found.deviation, static_cast<double>(std::sqrt(squares / own.size())), 1e-8);
  }
}

TEST(Scan, AModelThatKeepsOnlyItsGapsAnswersTheSame) {
  const std::vector<double> given = gappy_cells();
  const Shape shape{given.size() / 7, 7};
  std::vector<double> filled = given;
  std::vector<double> spreads(given.size(), 0);
  const auto gaps = gaps_between<double>(given, 0, given.size());
  EXPECT_EQ(gaps.size(), count_where<double>(given, [](double cell) { return std::isnan(cell); }));
  for (const std::size_t at : gaps) spreads[at] = (filled[at] = static_cast<double>(at)) + 1;
  const GridModel whole(shape, filled, spreads);
  GridModel lean = whole;
  lean.keep_only(std::make_shared<GapPlaces>(given));
  std::vector<std::size_t> all(given.size());
  std::iota(all.begin(), all.end(), 0);
  for (const Cells& cells :
       {Cells::at_offsets(shape, all), Cells(Cells::Columns{{3}, {kUnseen}})}) {
    EXPECT_EQ(lean.predict(cells), whole.predict(cells));
    EXPECT_EQ(lean.spread(cells), whole.spread(cells));
  }
  EXPECT_EQ(lean.grid().copy<double>(), filled);
  EXPECT_EQ(lean.state().array("spreads").copy<double>(), spreads);
}

TEST(Mask, MarksByIndexEqualAPlainCount) {
  for (const Shape& shape : {Shape{7, 5}, Shape{300, 1500, 3}, Shape{2, 200'000}}) {
    CellMask mask{shape, std::vector<std::uint8_t>(cell_count(shape))};
    for (std::size_t at = 0; at < mask.marks.size(); ++at) mask.marks[at] = at * at % 7 < 2 ? 1 : 0;
    for (std::size_t n = 0; n < shape.size(); ++n) {
      const std::size_t step = strides(shape)[n];
      std::vector<std::size_t> counts(shape[n], 0);
      for (std::size_t at = 0; at < mask.marks.size(); ++at)
        counts[at / step % shape[n]] += mask.marks[at];
      EXPECT_EQ(marks_by_index(mask, n), counts);
    }
  }
}

}  // namespace
}  // namespace tenfill
