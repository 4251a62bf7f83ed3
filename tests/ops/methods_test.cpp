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

double error_on(const Backend* device, const char* method, const Made& made) {
  FitContext context = unwatched();
  context.effort = Effort::quick;
  context.device = device;
  // Rounding may tip which candidates stay, which on so few gaps is worth over a hundredth.
  const Settings settings =
      find_method(method).composite ? Settings{{"candidates", "kron,smooth"}} : Settings();
  return made.error(*find_method(method).fit(made.data(), settings, context));
}

TEST(OnADevice, MethodsAreAsAccurateAsOnTheHost) {
  const Made table = waves({hourly(100), {.size = 18, .ordered = false}});
  const Made cube = waves(
      {{.size = 7, .ordered = true}, {.size = 24, .ordered = true}, {.size = 3, .ordered = false}});
  for (const auto& [method, made] :
       std::vector<std::pair<const char*, const Made*>>{{"kron", &table},
                                                        {"var", &table},
                                                        {"kron", &cube},
                                                        {"smooth", &cube},
                                                        {"auto", &cube}}) {
    const std::size_t before = tested_device()->allocations();
    EXPECT_NEAR(error_on(tested_device(), method, *made) / error_on(nullptr, method, *made), 1,
                0.01)
        << method;
    EXPECT_GT(tested_device()->allocations(), before) << method;
  }
}

TEST(OnADevice, AFaultEndsTheJobAndFreesTheMemory) {
  FencedDevice device;
  device.fails_at = 30;
  EXPECT_THROW((void)error_on(&device, "auto", waves({hourly(100), {.size = 6}})),
               std::runtime_error);
  EXPECT_TRUE(device.holds_nothing());
}

TEST(OnADevice, AJobTooLargeIsRefused) {
  EXPECT_NO_THROW(require_device_memory(FencedDevice(), 1'000'000));
  EXPECT_THROW(require_device_memory(FencedDevice(), 100'000'000), InputError);
}

}  // namespace
}  // namespace tenfill
