// Whole fits on a device against those on the host.
#include <numbers>

#include "methods/series/made.hpp"
#include "ops/devices.hpp"

namespace tenfill {
namespace {

/// Waves along every axis, with noise and short runs of gaps.
Made waves(std::vector<Axis> axes) {
  const std::size_t width = axes.back().size;
  std::vector<double> values = wandering(cell_count(shape_of(axes)), 0.5, Random(1));
  for (std::size_t at = 0; at < values.size(); ++at) {
    const std::size_t phase = at / width + at % width;
    values[at] = 0.3 * values[at] + std::sin(std::numbers::pi * static_cast<double>(phase) / 12);
  }
  Made made{std::move(axes), values};
  return made.hide(
      [&](std::size_t at) { return Random(at % width, at / width / 3).uniform() < 0.2; });
}

double error_on(const Backend* device, const char* method, const Made& made,
                const Settings& settings = {}) {
  FitContext context = unwatched();
  context.effort = Effort::quick;
  context.device = device;
  const Method& chosen = find_method(method);
  return made.error(*chosen.fit(chosen.composite ? made.data() : made.data().to(chosen.storage),
                                settings, context));
}

TEST(OnADevice, MethodsAreAsAccurateAsOnTheHost) {
  const Made table = waves({hourly(100), {.size = 18, .ordered = false}});
  const Made cube = waves(
      {{.size = 7, .ordered = true}, {.size = 24, .ordered = true}, {.size = 3, .ordered = false}});
  // Rounding grows along a sampler's chain until it is as another seed's, so the chains are short.
  const Settings brief{{"iterations", std::int64_t{4}}};
  // It may also tip which candidates stay.
  const Settings chosen{{"candidates", "kron,smooth"}};
  const std::tuple<const char*, const Made&, Settings> cases[] = {
      {"kron", table, brief}, {"var", table, {}},     {"kron", cube, {}}, {"smooth", cube, {}},
      {"als", table, {}},     {"bayes", cube, brief}, {"tnn", cube, {}},  {"halrtc", cube, {}},
      {"patch", cube, {}},    {"auto", cube, chosen}};
  for (const auto& [method, made, settings] : cases) {
    const std::size_t before = tested_device()->allocations();
    const double host = error_on(nullptr, method, made, settings);
    EXPECT_NEAR(error_on(tested_device(), method, made, settings), host, 0.01 * host) << method;
    EXPECT_GT(tested_device()->allocations(), before) << method;
  }
}

TEST(OnADevice, AFaultEndsTheJobAndFreesTheMemory) {
  FencedDevice device;
  device.fails_at = 30;
  EXPECT_THROW((void)error_on(&device, "auto", waves({hourly(100), {.size = 6}}),
                              {{"candidates", "kron,smooth"}}),
               std::runtime_error);
  EXPECT_TRUE(device.holds_nothing());
}

TEST(OnADevice, AJobTooLargeIsRefused) {
  const auto grid = [](std::size_t rows) {
    return Observations::dense(Shape{rows, 1000}, std::vector<float>(rows * 1000));
  };
  EXPECT_EQ(lack_of_room(FencedDevice(), grid(1000)), "");
  EXPECT_NE(lack_of_room(FencedDevice(), grid(3000)).find("0.192 GB"), std::string::npos);
}

TEST(OnADevice, OnlyLargeJobsOfMethodsThatUseOneAreOfferedIt) {
  const auto grid = [](std::size_t rows) {
    return Observations::dense(Shape{rows, 1000}, std::vector<float>(rows * 1000));
  };
  EXPECT_FALSE(gains_from_device(find_method("kron"), grid(100)));
  const Observations large = grid(16000);
  EXPECT_TRUE(gains_from_device(find_method("kron"), large));
  EXPECT_FALSE(gains_from_device(find_method("forest"), large));
  const auto in_order = [&](bool ordered) {
    return large.with_axes({{.size = 16000, .ordered = ordered}, {.size = 1000, .ordered = false}});
  };
  EXPECT_TRUE(gains_from_device(find_method("auto"), in_order(true)));
  EXPECT_FALSE(gains_from_device(find_method("auto"), in_order(false)));
}

}  // namespace
}  // namespace tenfill
