// The methods for series on shapes and gaps at the edge of what they take.
#include <gtest/gtest.h>

#include "methods/series/made.hpp"

namespace tenfill {
namespace {

Made odd_grid(std::size_t steps, std::size_t sensors, double hidden) {
  Made made{{hourly(steps), {.size = sensors}}, wandering(steps * sensors, 0.9, Random(steps))};
  return made.hide([hidden](std::size_t at) { return at > 0 && Random(at).uniform() < hidden; });
}

void expect_sane(const Made& made, const Posterior& posterior) {
  const Values fill = posterior.grid();
  for (std::size_t at = 0; at < fill.size(); ++at) {
    ASSERT_LT(std::abs(fill[at]), 30);
    ASSERT_TRUE(std::isnan(made.given[at]) || fill[at] == made.given[at]);
  }
  for (const double spread : posterior.spread(made.gaps())) ASSERT_GE(spread, 0);
  for (const double drawn : posterior.draw(made.gaps(), 1)) ASSERT_TRUE(std::isfinite(drawn));
}

TEST(SeriesMethods, TakeTinyAndNearlyEmptyGridsAndSingleNewSteps) {
  for (const char* name : {"kalman", "drivers", "var", "kriging", "kron", "smooth", "patch"}) {
    for (const Shape& shape : {Shape{2, 1}, Shape{3, 19}, Shape{49, 2}, Shape{250, 3}}) {
      for (const double hidden : {0.0, 0.3, 1.0}) {
        SCOPED_TRACE(testing::Message() << name << ' ' << shape[0] << ' ' << hidden);
        const Made made = odd_grid(shape[0], shape[1], hidden);
        const auto model = fitted(name, made);
        expect_sane(made, *model);
        if (!find_method(name).fills_new_rows) continue;
        for (Made later : {odd_grid(1, shape[1], 0.5), odd_grid(5, shape[1], 0)}) {
          later.axes[0].clock.reset();
          expect_sane(later, *reopened(*model)->condition(later.data(), unwatched()));
        }
      }
    }
  }
}

}  // namespace
}  // namespace tenfill
