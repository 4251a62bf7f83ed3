#include <gtest/gtest.h>

#include "planted.hpp"

namespace tenfill::testing {
namespace {

/// The listed cells whose first index is in [first, end), on a first axis that ends there.
Observations users_of(const Observations& list, std::size_t first, std::size_t end) {
  std::vector<std::vector<Index>> indices(list.order());
  std::vector<double> values;
  for (std::size_t k = 0; k < list.count(); ++k) {
    if (list.cells().axis(0)[k] < first || list.cells().axis(0)[k] >= end) continue;
    for (std::size_t n = 0; n < list.order(); ++n) indices[n].push_back(list.cells().axis(n)[k]);
    values.push_back(list.values()[k]);
  }
  Shape shape = list.shape();
  shape[0] = end;
  return Observations::list(shape, Cells(std::move(indices)), std::move(values));
}

TEST(FoldIn, FillsNewUsersAsWellAsARefitAndLeavesTheOthers) {
  Monitor monitor;
  for (const Shape& shape : {Shape{600, 60}, Shape{600, 20, 6}}) {
    const Planted problem = planted(shape, 3, 0.25, 0.1);
    const Observations hidden = Observations::list(shape, problem.cells, problem.truth);
    const Observations asked = users_of(hidden, 560, 600);
    const Cells old = users_of(hidden, 0, 5).cells();
    const auto error = [&](const Predictor& model) {
      // With the noise, as a user would measure it.
      return std::hypot(errors_of(model.predict(asked.cells()), asked.values().copy<double>()).rmse,
                        0.1);
    };
    for (const char* method : {"bias", "als", "bayes"}) {
      const auto model =
          restore_base_model(fit_with(method, users_of(problem.train, 0, 560))->state());
      const auto folded = model->condition(users_of(problem.train, 560, 600), {monitor});
      EXPECT_LT(error(*folded), 1.03 * error(*fit_with(method, problem.train)))
          << method << shape.size();
      EXPECT_EQ(folded->predict(old), model->predict(old));
    }
  }
}

TEST(FoldIn, AFittedUsersFurtherCellsMoveItLessThanANewUsersDo) {
  Monitor monitor;
  const auto model = fit_with("bayes", planted({200, 60}, 2, 0.3, 0.1).train);
  const Cells cells({{3, 200}, {7, 7}});
  auto high = model->predict(cells);
  for (double& value : high) value += 0.3;
  const auto folded = model->condition(Observations::list({201, 60}, cells, high), {monitor});
  const auto after = folded->predict(cells);
  EXPECT_GT(after[0], high[0] - 0.3);
  EXPECT_GT(high[0] - after[0], 2 * (high[1] - after[1]));
  EXPECT_LT(folded->spread(cells)[1], model->spread(cells)[1]);
  EXPECT_THROW(
      (void)model->condition(Observations::dense({1, 2}, std::vector{1.0, kNaN}), {monitor}),
      InputError);
}

TEST(Bayes, FillsAFilmWithNoRatingsFromItsCovariates) {
  constexpr Index kUsers = 150;
  constexpr Index kFilms = 200;
  constexpr Index kRated = 180;
  Random random(3);
  std::vector<double> genres;
  std::vector<double> years;
  for (Index film = 0; film < kFilms; ++film) {
    genres.push_back(static_cast<double>(random.below(4)));
    years.push_back(1990 + 10 * random.normal());
  }
  std::vector<std::vector<Index>> indices[2] = {{{}, {}}, {{}, {}}};
  std::vector<double> values[2];
  for (Index user = 0; user < kUsers; ++user) {
    for (Index film = 0; film < kFilms; ++film) {
      if (random.uniform() > 0.25) continue;
      const double taste = Random(4, user, static_cast<std::uint64_t>(genres[film])).normal();
      const std::size_t part = film < kRated ? 0 : 1;
      indices[part][0].push_back(user);
      indices[part][1].push_back(film);
      values[part].push_back(taste + (years[film] - 1990) / 20 + 0.3 * random.normal());
    }
  }
  std::vector<Axis> axes = plain_axes({kUsers, kFilms});
  years[0] = genres[1] = kNaN;
  axes[1].covariates = {{"genre", Covariate::Role::label, genres},
                        {"year", Covariate::Role::number, years}};
  const auto model = fit_with("bayes", Observations::list(axes, Cells(indices[0]), values[0]));
  EXPECT_LT(errors_of(model->predict(Cells(indices[1])), values[1]).rmse, 0.4);
}

TEST(Factors, AShortFitGoesOnToTheErrorOfAWholeOne) {
  Monitor monitor;
  const Planted problem = planted({80, 60, 10}, 3, 0.1, 0.1);
  for (const char* name : {"als", "bayes"}) {
    const Method& method = *find_base_method(name);
    const auto begun = method.fit(problem.train, {}, {.monitor = monitor, .share = 0.3});
    const auto ended =
        method.fit(problem.train, {}, {.monitor = monitor, .resume = begun.get(), .share = 0.7});
    const auto whole = fit_with(name, problem.train);
    EXPECT_LT(ended->summary.iterations, whole->summary.iterations) << name;
    EXPECT_LT(problem.rmse(*ended), 1.05 * problem.rmse(*whole)) << name;
  }
}

}  // namespace
}  // namespace tenfill::testing
