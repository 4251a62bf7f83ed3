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
                std::uint64_t seed = 0) {
  FitContext context = unwatched();
  context.seed = seed;
  context.effort = Effort::quick;
  context.device = device;
  // Rounding may tip which candidates stay, which on so few gaps is worth over a hundredth.
  const Settings settings =
      find_method(method).composite ? Settings{{"candidates", "kron,smooth"}} : Settings();
  const Method& chosen = find_method(method);
  return made.error(*chosen.fit(chosen.composite ? made.data() : made.data().to(chosen.storage),
                                settings, context));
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
                                                        {"als", &table},
                                                        {"bayes", &cube},
                                                        {"tnn", &cube},
                                                        {"halrtc", &cube},
                                                        {"patch", &cube},
                                                        {"auto", &cube}}) {
    const std::size_t before = tested_device()->allocations();
    // Rounding may flip an eigenvector of `kron`, after which its draws are as another seed's.
    const double host = error_on(nullptr, method, *made);
    const bool flips = std::string_view(method) == "kron" || find_method(method).composite;
    const double error = error_on(tested_device(), method, *made);
    double leeway = 0.01 * host;
    for (std::uint64_t seed = 1; flips && seed < 5 && std::abs(error - host) > leeway; ++seed)
      leeway = std::max(leeway, std::abs(error_on(nullptr, method, *made, seed) - host));
    EXPECT_NEAR(error, host, leeway) << method;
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
  const auto grid = [](std::size_t rows) {
    return Observations::dense(Shape{rows, 1000}, std::vector<float>(rows * 1000));
  };
  EXPECT_EQ(lack_of_room(FencedDevice(), grid(1000)), "");
  EXPECT_NE(lack_of_room(FencedDevice(), grid(3000)).find("0.192 GB"), std::string::npos);
}

}  // namespace
}  // namespace tenfill
