#include "methods/common/builder.hpp"
#include "methods/common/grid_model.hpp"
#include "methods/common/offer.hpp"
#include "methods/gaussian/working_grid.hpp"
#include "methods/series/univariate.hpp"
#include "problem/structure.hpp"

namespace tenfill {
namespace {

class KalmanModel : public GridModel {
 public:
  KalmanModel(const Shape& shape, Values grid, Values spreads,
              std::shared_ptr<const Univariate> learned)
      : GridModel(shape, std::move(grid), std::move(spreads)), learned_(std::move(learned)) {}
  explicit KalmanModel(const ModelState& state)
      : GridModel(state), learned_(std::make_shared<Univariate>(state)) {}

  [[nodiscard]] std::unique_ptr<Posterior> condition(const Observations& data,
                                                     const FitContext& context) const override {
    const SeriesFrame& frame = learned_->frame;
    const Axis time = learned_->matched_time(data);
    Field rows = frame.rows(data);
    const Field variances = learned_->fill(time, rows, context.monitor);
    const auto sampler = [learned = learned_, data, time](std::uint64_t seed) {
      Field drawn = learned->frame.rows(data);
      learned->draw(time, drawn, seed);
      return learned->frame.restore(data, drawn);
    };
    return std::make_unique<GridPosterior>(data.shape(), frame.restore(data, rows),
                                           frame.restore_spreads(data, variances), sampler);
  }

  [[nodiscard]] ModelState state() const override {
    ModelState state = GridModel::state();
    state.kind = "kalman";
    learned_->save(state);
    return state;
  }

 private:
  std::shared_ptr<const Univariate> learned_;
};

std::unique_ptr<Model> fit_kalman(const Observations& given, const UnivariateOptions& options,
                                  const FitContext& context) {
  require_copies(given, 6, "kalman");
  const Observations data = with_structure(given);
  const auto learned = std::make_shared<Univariate>(data, options, context.monitor);
  Field rows = learned->frame.rows(data);
  const Values spreads = learned->frame.restore_spreads(
      data, learned->fill(learned->own_time(data), rows, context.monitor));
  return std::make_unique<KalmanModel>(data.shape(), learned->frame.restore(data, rows), spreads,
                                       learned);
}

std::vector<Offer> offer_kalman(const Profile& profile, Effort /*effort*/) {
  if (!profile.time) return {};
  return {{.name = "kalman",
           .work = Univariate::work(profile, {}),
           .tier = profile.picture ? Offer::Tier::third : Offer::Tier::first}};
}

}  // namespace

Method kalman_method() {
  return MethodBuilder<UnivariateOptions>(
             {.name = "kalman",
              .about = "Each series alone: its cycles, and a smoother on the true times. Suits "
                       "long, sparse or unevenly spaced series, and forecasts.",
              .source = "The Kalman smoother and simulation smoother of a Matern-3/2 plus an "
                        "Ornstein-Uhlenbeck process. The shrinkage of the harmonics is ours.",
              .fills_new_rows = true,
              .restore =
                  [](const ModelState& state) { return std::make_unique<KalmanModel>(state); },
              .offer = offer_kalman},
             fit_kalman)
      .setting("cycles", &UnivariateOptions::cycles, "Whether the mean follows the axis's cycles.")
      .setting("sample", &UnivariateOptions::sample,
               "About how many readings the variances and lengths are learned from.", {.least = 10})
      .build();
}

}  // namespace tenfill
