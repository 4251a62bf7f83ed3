#include <gtest/gtest.h>

#include "methods/common/offer.hpp"
#include "methods/series/made.hpp"
#include "problem/structure.hpp"

namespace tenfill {
namespace {

constexpr std::size_t kStations = 60;

/// Waves that drift over stations on both sides of the date line, and a fall with height.
Made station_weather(double lapse) {
  Random random(1);
  std::vector<double> north;
  std::vector<double> east;
  std::vector<double> height;
  for (std::size_t s = 0; s < kStations; ++s) {
    north.push_back(2 * random.uniform());
    east.push_back(179 + 2 * random.uniform());
    height.push_back(1000 * random.uniform());
  }
  const auto phase = wandering(200, 0.9, Random(2));
  std::vector<double> values;
  for (std::size_t at = 0; at < 200 * kStations; ++at) {
    const std::size_t s = at % kStations;
    values.push_back(std::sin(2 * north[s] + phase[at / kStations]) * std::cos(2 * east[s]) -
                     lapse * height[s]);
  }
  for (double& degrees : east) degrees = std::remainder(degrees, 360);
  const Axis stations{.size = kStations,
                      .ordered = false,
                      .covariates = {{"lat", Covariate::Role::latitude, north},
                                     {"lon", Covariate::Role::longitude, east},
                                     {"height", Covariate::Role::number, height}}};
  return {{hourly(200), stations}, values};
}

bool has_no_readings(std::size_t at) { return at % kStations % 6 == 0; }

TEST(Kriging, FillsStationsWithoutReadingsFromTheirPlacesAndHeights) {
  for (const double lapse : {0.0, 0.006}) {
    const Made made = station_weather(lapse).hide(has_no_readings);
    const auto model = fitted("kriging", made);
    // The waves have a deviation of 0.5.
    EXPECT_LT(made.error(*model), 0.17);
    EXPECT_NEAR(std::log(root_mean_square(model->spread(made.gaps())) / made.error(*model)), 0,
                0.6);
  }
}

TEST(Kriging, AFewReadingsCorrectAStationsOwnLevel) {
  Made made = station_weather(0);
  for (std::size_t at = 0; at < made.truth.size(); ++at) {
    made.given[at] = made.truth[at] += Random(at % kStations).normal();
  }
  made.hide([](std::size_t at) { return has_no_readings(at) && at / kStations % 40 != 7; });
  EXPECT_LT(made.error(*fitted("kriging", made)), 0.35);
}

TEST(Kriging, IsOfferedOnlyWithCoordinates) {
  Made made = station_weather(0).hide(has_no_readings);
  const auto offers = [&] {
    return find_method("kriging")
        .offer(Profile(with_structure(made.data())), Effort::normal)
        .size();
  };
  EXPECT_EQ(offers(), 1);
  made.axes[1].covariates.clear();
  EXPECT_EQ(offers(), 0);
}

}  // namespace
}  // namespace tenfill
