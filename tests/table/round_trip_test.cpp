#include <rapidcheck.h>

#include "table/scratch.hpp"

namespace tenfill {
namespace {

class RoundTrips : public TableFiles {
 protected:
  std::unique_ptr<Dataset> through(const Observations& data, const std::string& extension,
                                   const ReadOptions& options = {}) {
    const auto path = file("", extension);
    Outputs outputs;
    write_observations(data, path, outputs);
    outputs.commit();
    return read_dataset(path, options);
  }
};

int drawn(int least, int most) { return *rc::gen::resize(100, rc::gen::inRange(least, most + 1)); }

/// Numbers of any size, a quarter of them missing, but not the first.
std::vector<double> drawn_grid(std::size_t count) {
  std::vector<double> grid;
  while (grid.size() < count) {
    const bool gap = !grid.empty() && drawn(0, 3) == 0;
    grid.push_back(gap ? kGap : drawn(-9999, 9999) / 7.0 * std::pow(10.0, drawn(-30, 30)));
  }
  return grid;
}

/// Distinct labels, made of what trips up writers.
Axis drawn_axis(std::size_t size, const std::string& name) {
  const std::vector<std::string> pieces = {",", ";",   "\t",      "\"", "\n",  " ",
                                           "é", "<&>", "_x0041_", "=",  "\x01"};
  Axis axis{.size = size, .name = name};
  for (std::size_t k = 0; k < size; ++k) {
    axis.labels.push_back(name + *rc::gen::elementOf(pieces) + *rc::gen::elementOf(pieces) +
                          static_cast<char>('a' + k));
  }
  return axis;
}

bool same_grid(const Observations& a, const Observations& b) {
  return a.shape() == b.shape() &&
         testing::Value(a.to(Storage::dense).values().copy<double>(),
                        AreNumbers(b.to(Storage::dense).values().copy<double>()));
}

TEST_F(RoundTrips, WideTablesKeepNumbersAndLabels) {
  EXPECT_TRUE(rc::check([&] {
    const Axis rows = drawn_axis(drawn(1, 9), "site");
    const Axis columns = drawn_axis(drawn(1, 5), "sensor");
    const auto data = Observations::dense({rows, columns}, drawn_grid(rows.size * columns.size));
    for (const char* extension : {".csv", ".tsv", ".csv.gz", ".xlsx"}) {
      const auto back = through(data, extension);
      RC_ASSERT(same_grid(back->observations(), data));
      RC_ASSERT(back->observations().axes()[0].labels == rows.labels);
      RC_ASSERT(back->observations().axes()[1].labels == columns.labels);
    }
  }));
}

TEST_F(RoundTrips, PlainMatricesKeepTheirShape) {
  EXPECT_TRUE(rc::check([&] {
    const Shape shape = {static_cast<std::size_t>(drawn(1, 6)),
                         static_cast<std::size_t>(drawn(1, 6))};
    const auto data = Observations::dense(shape, drawn_grid(cell_count(shape)));
    for (const char* extension : {".csv", ".txt", ".mtx", ".mtx.gz"}) {
      RC_ASSERT(same_grid(through(data, extension)->observations(), data));
    }
  }));
}

TEST_F(RoundTrips, ListsKeepEveryCell) {
  EXPECT_TRUE(rc::check([&] {
    std::vector<Axis> axes;
    for (int n = drawn(3, 5); n > 0; --n)
      axes.push_back(drawn_axis(drawn(1, 3), "key" + std::to_string(n)));
    std::vector<double> grid = drawn_grid(cell_count(shape_of(axes)));
    grid.back() = 0;  // A .tns file's shape is that of its last indices.
    const auto data = Observations::dense(axes, std::move(grid));
    RC_ASSERT(same_grid(through(data, ".tns")->observations(), data));
    for (const char* extension : {".csv", ".tsv.gz", ".xlsx"}) {
      const auto back = through(data, extension, {.value = "value"});
      RC_ASSERT(same_grid(back->observations(), data));
      RC_ASSERT(back->observations().axes()[1].labels == axes[1].labels);
    }
  }));
}

TEST_F(RoundTrips, FillsAreReadBackToAHundredthOfTheSpread) {
  EXPECT_TRUE(rc::check([&] {
    const double scale = std::pow(10.0, drawn(-25, 25));
    const auto data = Observations::dense(Shape{3, 1}, std::vector{scale, kGap, 3 * scale});
    const double fill = drawn(-9999, 9999) / 997.0 * scale;
    for (const char* extension : {".csv", ".xlsx"}) {
      const auto out = file("", extension);
      through(data, extension)->write(std::vector{0.0, fill, 0.0}, out);
      const std::vector<double> back = numbers_of(*read_dataset(out));
      RC_ASSERT(back.size() == 3U && back[0] == scale && back[2] == 3 * scale);
      RC_ASSERT(std::abs(back[1] - fill) <= scale / 100);
    }
  }));
}

}  // namespace
}  // namespace tenfill
