#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <unistd.h>

#include <cmath>
#include <fstream>
#include <random>

#include "io/array/stored.hpp"
#include "io/format.hpp"
#include "io/scratch.hpp"
#include "io/sink.hpp"
#include "tenfill/error.hpp"
#include "tenfill/files.hpp"

namespace tenfill {
namespace {

struct FormatCase {
  const char* name;
  std::size_t least_order;
  std::size_t most_order;
  /// The highest pixel value; 0 where the format takes any number.
  int white = 0;
};

class ArrayFormat : public Scratch, public testing::WithParamInterface<FormatCase> {
 protected:
  void SetUp() override {
    try {
      (void)io::find_format(GetParam().name);
    } catch (const InputError& left_out) {
      GTEST_SKIP() << left_out.what();
    }
  }

  /// A grid that the format can hold. Sides from 4 keep a last axis from passing as colours.
  static Observations random_grid(unsigned seed) {
    std::mt19937 chance(seed);
    const FormatCase& format = GetParam();
    Shape shape(format.least_order + chance() % (format.most_order - format.least_order + 1));
    for (std::size_t& side : shape) side = (shape.size() > 4 ? 1 : 4) + chance() % 4;
    if (format.white > 0 && chance() % 2 == 0) shape.push_back(3);
    std::vector<double> cells(cell_count(shape));
    for (double& cell : cells) {
      cell = format.white > 0 ? static_cast<double>(chance() % (format.white + 1))
                              : std::ldexp(std::normal_distribution()(chance), chance() % 99 - 49);
      if (format.white == 0 && chance() % 4 == 0) cell = std::nan("");
    }
    const Precision precision = chance() % 2 == 0 ? Precision::float32 : Precision::float64;
    return Observations::dense(shape, Values(std::move(cells)).to(precision));
  }

  std::filesystem::path written(const Observations& data) const {
    const std::filesystem::path path = folder / GetParam().name;
    std::filesystem::remove_all(path);
    Outputs outputs;
    write_observations(data, path, outputs);
    outputs.commit();
    return path;
  }
};

bool same_cells(const Values& one, const Values& other) {
  for (std::size_t at = 0; at < one.size() && at < other.size(); ++at) {
    if (one[at] != other[at] && !(std::isnan(one[at]) && std::isnan(other[at]))) return false;
  }
  return one.size() == other.size();
}

TEST_P(ArrayFormat, WhatIsWrittenIsReadAndOnlyGapsChange) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    const Observations data = random_grid(seed);
    const auto path = written(data);
    ASSERT_TRUE(same_cells(read_dataset(path)->observations().values(), data.values()));

    const auto dataset = read_dataset(path, {.missing = {"7"}});
    ASSERT_TRUE(dataset->observations().shape() == data.shape());
    std::vector<double> expected = dataset->observations().values().copy<double>();
    std::ranges::replace_if(
        expected, [](double cell) { return std::isnan(cell); }, 9);
    Outputs outputs;
    write_filled(*dataset, std::vector<double>(expected.size(), 9), path, outputs);
    outputs.commit();
    ASSERT_TRUE(same_cells(read_dataset(path)->observations().values(), expected));
  }
}

class ArrayFile : public ArrayFormat {};

TEST_P(ArrayFile, TheSameDataGivesTheSameBytes) {
  const std::string first = contents(written(random_grid(1)));
  EXPECT_EQ(contents(written(random_grid(1))), first);
}

TEST_P(ArrayFile, ATruncatedFileIsRefusedUnlessNoCellIsLost) {
  const Observations data = random_grid(2);
  const auto path = written(data);
  const std::string whole = contents(path);
  int refused = 0;
  for (std::size_t size = 0; size < whole.size(); size += 1 + whole.size() / 60) {
    io::write_file(path.string() + "-cut", whole.substr(0, size));
    std::filesystem::rename(path.string() + "-cut", path);
    try {
      EXPECT_TRUE(same_cells(read_dataset(path)->observations().values(), data.values())) << size;
    } catch (const InputError& error) {
      EXPECT_TRUE(std::string_view(error.what()).starts_with(path.string()));
      ++refused;
    }
  }
  EXPECT_GT(refused, 40);
}

TEST_P(ArrayFile, AMislabelledFileIsRefused) {
  const auto path = folder / GetParam().name;
  io::write_file(path, "a,b\n" + std::string(1000, '1'));
  EXPECT_THROW((void)read_dataset(path), InputError);
}

constexpr std::array<FormatCase, 10> kFileCases{{
    {"a.npy", 1, 8},
    {"a.npy.gz", 1, 3},
    {"a.npz", 1, 8},
    {"a.mat", 2, 8},
    {"a.nc", 1, 4},
    {"a.h5", 1, 8},
    {"a.nii", 1, 7},
    {"a.png", 2, 2, 65535},
    {"a.bmp", 2, 2, 255},
    {"a.tif", 2, 3},
}};

std::string case_name(const testing::TestParamInfo<FormatCase>& info) {
  std::string name = info.param.name;
  std::erase_if(name, [](char letter) { return letter == '.' || letter == '/'; });
  return name;
}

INSTANTIATE_TEST_SUITE_P(Files, ArrayFormat, testing::ValuesIn(kFileCases), case_name);
INSTANTIATE_TEST_SUITE_P(Folder, ArrayFormat, testing::Values(FormatCase{"frames/", 2, 3, 255}),
                         case_name);
INSTANTIATE_TEST_SUITE_P(Files, ArrayFile, testing::ValuesIn(kFileCases), case_name);

TEST(Half, EveryNumberSurvivesADouble) {
  for (unsigned bits = 0; bits < 0x10000; ++bits) {
    const auto half = std::bit_cast<io::Half>(static_cast<std::uint16_t>(bits));
    if (!std::isnan(float{half})) {
      ASSERT_EQ(io::Half(float{half}).bits, bits);
    }
  }
  EXPECT_EQ(io::Half(1.0).bits, 0x3c00);
  EXPECT_EQ(float{io::Half(2047.6)}, 2048);
}

TEST(Coding, AFillNeverWrapsAndNeverMeansMissing) {
  using io::Scalar;
  EXPECT_TRUE(rc::check([](double fill, bool narrow) {
    const Scalar type{*rc::gen::element(Scalar::integer, Scalar::natural, Scalar::real),
                      *rc::gen::element<std::size_t>(1, 2, 4, 8)};
    RC_PRE(type.supported());
    fill = narrow ? std::fmod(fill, 3) : fill * 1e10;
    const io::Coding coding{.codes = {0, 1, type.lowest(), type.highest()}};
    io::StoredArray array = io::stored_as(type, {1}, std::vector{0.0});
    io::encode(array, coding, {}, std::vector{fill},
               [&](std::string_view bytes) { array.bytes = io::Bytes::own(std::string(bytes)); });
    const long double wanted = std::clamp<long double>(fill, type.lowest(), type.highest());
    RC_ASSERT(std::abs(io::decode(array, coding)[0] - wanted) <= 2 + std::abs(wanted) / 1000);
  }));
}

double resident_bytes() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * getpagesize();
}

using NpyMemory = Scratch;

TEST_F(NpyMemory, FloatsAreHeldOnceAndWrittenWithoutACopy) {
  constexpr std::size_t kCells = 1 << 22;
  const Values grid = std::vector<double>(kCells, 1);
  Outputs outputs;
  write_observations(Observations::dense(Shape{kCells}, grid), folder / "a.npy", outputs);
  outputs.commit();
  for (const ReadOptions& options : {ReadOptions{}, ReadOptions{.missing = {"0"}}}) {
    const double before = resident_bytes();
    const auto dataset = read_dataset(folder / "a.npy", options);
    EXPECT_LT(resident_bytes() - before, 1.5 * 8 * kCells);
    write_filled(*dataset, grid, folder / "b.npy", outputs);
    outputs.commit();
    EXPECT_LT(resident_bytes() - before, 1.5 * 8 * kCells);
  }
}

}  // namespace
}  // namespace tenfill
