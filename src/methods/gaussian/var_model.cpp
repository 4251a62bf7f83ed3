#include "methods/gaussian/var_model.hpp"

#include <limits>
#include <mutex>

#include "methods/common/quiet_monitor.hpp"
#include "methods/gaussian/working_grid.hpp"

namespace tenfill {
namespace {

/// Solves for new data run until they are done, since no later sweep will mend them.
constexpr int kMostConditionSteps = 150;

/// A model's Gaussian over some data, kept so that each draw is one more solve.
class VarConditioning {
 public:
  VarConditioning(std::shared_ptr<const VarParameters> learned, const Observations& data)
      : learned_(std::move(learned)),
        data_(data),
        time_(learned_->frame.time_of(data)),
        means_(learned_->means) {
    Field given = learned_->frame.rows(data);
    if (!learned_->frame.tells_phase(time_)) means_.match(given, time_);
    means_.follow(time_, given);
    means_.remove(time_, given);
    // A posterior outlives its job and may be drawn from on any thread, so it stays on the host.
    field_.emplace(nullptr, learned_->process, given, interpolated(given, time_.size),
                   VarLearning{.tails = learned_->tails});
    field_->freeze_until(std::numeric_limits<int>::max());
  }

  [[nodiscard]] Values mean(const FitContext& context) {
    // The weights of the steps are found from draws, as in a fit.
    const int sweeps = learned_->tails > 0 ? 2 : 1;
    GapGrid& grid = field_->grid();
    Chain chain(grid);
    QuietMonitor quiet(context.monitor);
    run_sweeps(*field_, grid,
               {0, sweeps / 2, sweeps, kMostConditionSteps / 3, 0.15, 0.005, context.seed}, chain,
               {}, {}, quiet);
    mean_ = std::move(chain.average);
    widening_ = learned_->tails > 0 ? std::max(field_->calm_of_gaps(chain.draw), 1.0F) : 1;
    field_->noise = ops::Noise::gaussian;
    return restore(mean_);
  }

  [[nodiscard]] Values draw(std::uint64_t seed) {
    const std::scoped_lock lock(busy_);
    const Monitor unwatched;
    Random force(seed);
    Floats drawn = mean_;
    GapSolver(*field_, field_->grid(), unwatched).solve(drawn, &force, kMostConditionSteps, 0.02);
    ops::combine(drawn, widening_, 1 - widening_, mean_);
    return restore(drawn);
  }

 private:
  [[nodiscard]] Values restore(const Floats& fill) {
    Field rows =
        field_->grid().with(fill).read([&](const Field& grid) { return field_->unpadded(grid); });
    means_.restore(time_, rows);
    return learned_->frame.restore(data_, rows);
  }

  std::shared_ptr<const VarParameters> learned_;
  Observations data_;
  Axis time_;
  MeanCycles means_;
  std::optional<VarField> field_;
  Floats mean_;
  /// Real gaps have their share of wild spells, which a few sweeps of draws do not reach.
  float widening_ = 1;
  std::mutex busy_;
};

VarParameters saved_var(const ModelState& state) {
  SeriesFrame frame(state);
  const std::size_t sensors = frame.series();
  return {std::move(frame), {state, sensors}, {state, sensors}, state.array("tails", 1)[0]};
}

}  // namespace

VarModel::VarModel(const Shape& shape, Values grid, VarParameters parameters)
    : SweptModel(shape, std::move(grid)),
      learned_(std::make_shared<VarParameters>(std::move(parameters))) {}

VarModel::VarModel(const ModelState& state)
    : SweptModel(state), learned_(std::make_shared<VarParameters>(saved_var(state))) {}

std::unique_ptr<Posterior> VarModel::condition(const Observations& data,
                                               const FitContext& context) const {
  require_copies(data, 14, "var");
  const auto conditioning = std::make_shared<VarConditioning>(learned_, data);
  return std::make_unique<GridPosterior>(
      data.shape(), conditioning->mean(context), Values(),
      [conditioning](std::uint64_t seed) { return conditioning->draw(seed); });
}

ModelState VarModel::state() const {
  ModelState state = GridModel::state();
  state.kind = "var";
  learned_->frame.save(state);
  learned_->means.save(state);
  learned_->process.save(state);
  state.arrays["tails"] = std::vector{learned_->tails};
  return state;
}

}  // namespace tenfill
