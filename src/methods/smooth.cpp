#include <algorithm>
#include <cmath>

#include "core/mask.hpp"
#include "core/parallel.hpp"
#include "core/scan.hpp"
#include "kernels/field/five_bands.hpp"
#include "methods/common/builder.hpp"
#include "methods/common/grid_model.hpp"
#include "methods/common/iterations.hpp"
#include "methods/common/offer.hpp"
#include "methods/gaussian/working_grid.hpp"
#include "ops/conjugate_gradients.hpp"
#include "ops/multilevel.hpp"
#include "problem/structure.hpp"

namespace tenfill {
namespace {

constexpr std::size_t kMostCoupled = 64;

struct SmoothOptions {
  double tension = 0.1;
  double noise = 0.003;
  bool channels = true;
  int iterations = 4;
  int steps = 20;
};

/// How strongly neighbours along each axis pull: in inverse proportion to how much they differ.
/// `closest` gets the least of those differences, as a share of the variance.
std::vector<double> pulls_of(const Observations& data, double& closest) {
  auto axes = ordered_axes(data.axes());
  if (axes.empty())
    axes = {
        static_cast<std::size_t>(std::ranges::max_element(data.shape()) - data.shape().begin())};
  std::vector<double> pulls(data.order(), 0);
  for (const std::size_t n : axes) {
    const Variogram variogram(data, n);
    const double difference = variogram.at(1);
    pulls[n] = 1 / (std::isnan(difference) ? 1 : std::max(difference, 1e-9));
  }
  const double most = std::ranges::max(pulls);
  closest = 1 / most;
  for (double& pull : pulls) pull = std::pow(pull / most, 1.5);
  return pulls;
}

bool can_couple(std::size_t length) { return length > 1 && length <= kMostCoupled; }

/// A short unordered axis, such as colour, along which the gaps differ: its channels inform each
/// other.
std::optional<std::size_t> channel_axis(const Shape& shape, const std::vector<double>& pulls,
                                        const Field& gaps) {
  for (std::size_t n = shape.size(); n-- > 0;) {
    if (pulls[n] > 0 || !can_couple(shape[n])) continue;
    if (gaps.size() < 20 * shape[n] * shape[n]) continue;
    const std::size_t step = AroundAxis(shape, n).inner;
    for (std::size_t at = step; at < gaps.size(); ++at) {
      if (gaps[at] != gaps[at - step] && at / step % shape[n] > 0) return n;
    }
  }
  return {};
}

Field pins_of(Field gaps, double noise) {
  // The faint pin of a gap draws a wholly empty channel to the mean.
  map_cells<float>(gaps, gaps.data(), [firm = static_cast<float>(1 / noise)](float gap) {
    return gap > 0 ? 1e-9F : firm;
  });
  return gaps;
}

/// Solves (L² + tension·L + pins)·fill = force exactly, for L along one axis.
void solve_along(const AroundAxis& around, double tension, const Field& pins, const Field& force,
                 Field& fill) {
  const std::size_t length = around.length;
  const auto degree = [length](std::size_t i) {
    return (i > 0 ? 1.0 : 0) + (i + 1 < length ? 1 : 0);
  };
  run_tasks(around.outer * around.inner, [&](std::size_t fibre) {
    const std::size_t first = fibre / around.inner * length * around.inner + fibre % around.inner;
    Buffer<BandRow<double>> bands(length);
    for (std::size_t i = 0; i < length; ++i) {
      bands[i] = {degree(i) * (degree(i) + 1 + tension) + pins[first + i * around.inner],
                  i > 0 ? -degree(i) - degree(i - 1) - tension : 0, i > 1 ? 1.0 : 0};
    }
    factor_bands<double>(bands);
    solve_bands<double, 1>({{{bands, &force[first], &fill[first], around.inner}}});
  });
}

/// The energy ½ fᵀ(C ⊗ (L² + tension·L))f + ½ Σ pins·(f − y)², with C the channels' precision.
class SplineEnergy {
 public:
  SplineEnergy(Shape shape, std::vector<double> pulls, double tension, Floats pins,
               std::optional<std::size_t> channels)
      : shape_(std::move(shape)),
        pulls_(std::move(pulls)),
        tension_(static_cast<float>(tension)),
        multilevel_(shape_, pulls_, tension, std::move(pins)),
        bend_(multilevel_.pins().blank()),
        channels_(channels) {}

  void precondition(const Floats& in, Floats& out) { multilevel_.apply(in, out); }

  void apply(const Floats& in, Floats& out) {
    ops::laplacian(shape_, pulls_, in, bend_);
    ops::laplacian(shape_, pulls_, bend_, out);
    ops::combine(out, 1, tension_, bend_);
    if (coupling_.rows() > 0) {
      ops::mode_product(shape_, *channels_, coupling_, out, bend_);
      std::swap(out, bend_);
    }
    ops::add_product(out, multilevel_.pins(), in);
  }

  /// Estimates the channels' precision from how they bend together.
  void learn_channels(const Floats& fill) {
    if (!channels_) return;
    ops::laplacian(shape_, pulls_, fill, bend_);
    const std::size_t count = shape_[*channels_];
    Matrix<double> precision = ops::mode_gram(shape_, *channels_, bend_, Summing::exact);
    // A fill bends less than the truth wherever it was free to, which the ridge makes up for.
    const double ridge = 0.004 * static_cast<double>(count);
    for (std::size_t c = 0; c < count; ++c) precision(c, c) *= 1 + ridge;
    precision.add_to_diagonal(1e-4 * precision.mean_diagonal());
    if (!invert_positive(precision.view())) return;
    precision.scale(1 / precision.mean_diagonal());
    coupling_ = precision.to<float>();
  }

 private:
  Shape shape_;
  std::vector<double> pulls_;
  float tension_;
  Multilevel multilevel_;
  Floats bend_;
  std::optional<std::size_t> channels_;
  Matrix<float> coupling_;
};

std::unique_ptr<Model> fit_smooth(const Observations& given, const SmoothOptions& options,
                                  const FitContext& context) {
  require_copies(given, 16, "smooth");
  const Observations data = with_structure(given);
  const bool table = data.order() == 2 && data.axes()[1].ordered == false;
  WorkingGrid grid(data, context.start,
                   table ? WorkingGrid::Scaling::columns : WorkingGrid::Scaling::whole,
                   data.shape().back());
  double closest = 0;
  const std::vector<double> pulls = pulls_of(data, closest);
  const auto channels =
      options.channels ? channel_axis(data.shape(), pulls, grid.gaps) : std::nullopt;
  Field pins = pins_of(std::move(grid.gaps), options.noise);
  Field force = copy_of<float>(grid.values);
  scale_cells(force, pins);
  const bool one_axis = std::ranges::count(pulls, 0.0) + 1 == std::ssize(pulls);
  if (one_axis) {
    const std::size_t axis = std::ranges::max_element(pulls) - pulls.begin();
    solve_along(AroundAxis(data.shape(), axis), options.tension, pins, force, grid.values);
    if (!channels) return std::make_unique<GridModel>(data.shape(), grid.restore(grid.values));
  }

  Floats fill(context.device, std::move(grid.values));
  const auto restored = [&] {
    return fill.read([&](const Field& all) { return grid.restore(all); });
  };
  Iterations run(context.monitor, options.iterations);
  {
    const Floats pull(context.device, std::move(force));
    SplineEnergy energy(data.shape(), pulls, options.tension, {context.device, std::move(pins)},
                        channels);
    ConjugateGradients solver(
        context.device, fill.size(), [&](const Floats& in, Floats& out) { energy.apply(in, out); },
        [&](const Floats& in, Floats& out) {
          context.monitor.poll();
          energy.precondition(in, out);
        });
    // The fill stands still once a step is small beside the difference of neighbours.
    const double still = 5e-5 * closest * static_cast<double>(fill.size() - data.count());
    const GridSoFar so_far(data.shape(), restored);
    do {
      if (run.done() > 0) energy.learn_channels(fill);
      if (run.done() > 0 || !one_axis)
        solver.solve(fill, pull, {.steps = options.steps, .move = still});
    } while (run.next({}, so_far));
  }
  // Only now, when the solver's grids are freed.
  auto model = std::make_unique<GridModel>(data.shape(), restored());
  run.describe(model->summary);
  return model;
}

std::vector<SearchRange> smooth_search(const Observations& /*data*/, const Settings& /*given*/) {
  return {{"noise", {30.0, 3.0, 0.3, 0.003}, 3}, {"tension", {30.0, 3.0, 0.3, 0.03, 0.0}, 2}};
}

std::vector<Offer> offer_smooth(const Profile& profile, Effort /*effort*/) {
  if (profile.ordered == 0) return {};
  const auto couples = [](const Axis& axis) {
    return axis.ordered != true && can_couple(axis.size);
  };
  const bool direct = profile.ordered == 1 && std::ranges::none_of(profile.data.axes(), couples);
  const double work = (direct ? 30 : 230) * profile.cells;
  std::vector<Offer> offers{
      {.name = "smooth", .work = work, .tier = Offer::Tier::first},
      {.name = "smooth-loose", .settings = {{"noise", 2.0}, {"tension", 1.0}}, .work = work}};
  // Across a hole in a smooth field, tension would flatten the slopes at its rim.
  if (profile.holes) {
    offers.push_back({.name = "smooth-stiff",
                      .settings = {{"noise", 0.3}, {"tension", 0.0}},
                      .work = work,
                      .tier = Offer::Tier::first});
  }
  return offers;
}

}  // namespace

Method smooth_method() {
  return MethodBuilder<SmoothOptions>(
             {.name = "smooth",
              .about = "A spline in tension along the ordered axes: from linear to cubic "
                       "interpolation in time, from harmonic to biharmonic in images and maps.",
              .source = "Smith and Wessel, 1990. The coupling of channels is ours.",
              .search = smooth_search,
              .offer = offer_smooth,
              .uses_device = true},
             fit_smooth)
      .setting("tension", &SmoothOptions::tension,
               "0 bends as little as it can; a large value stretches as little as it can.",
               kNonNegative)
      .searched()
      .setting("noise", &SmoothOptions::noise,
               "How freely the spline may miss observed cells; near 0 it passes through them.",
               {.least = 1e-6})
      .searched()
      .setting("channels", &SmoothOptions::channels,
               "Whether the channels of a short unordered axis, such as colours, bend together.")
      .setting("iterations", &SmoothOptions::iterations,
               "Solves; the channels' covariance is estimated between them.", {.least = 1})
      .setting("steps", &SmoothOptions::steps, "The most conjugate-gradient steps in a solve.",
               {.least = 1})
      .build();
}

}  // namespace tenfill
