#include <algorithm>

#include "methods/common/builder.hpp"
#include "methods/common/offer.hpp"
#include "methods/common/quiet_monitor.hpp"
#include "methods/gaussian/fold.hpp"
#include "methods/gaussian/kron_field.hpp"
#include "methods/gaussian/sensor_groups.hpp"
#include "methods/gaussian/stochastic_em.hpp"
#include "methods/gaussian/working_grid.hpp"
#include "problem/structure.hpp"

namespace tenfill {
namespace {

struct KronOptions : KronLearning {
  double prior = 8;
  bool scales = true;
  bool stationary = false;
  int iterations = 16;
  int steps = 4;
};

AxisBasis::Kind basis_kind(const Axis& axis, double cells, const KronOptions& options) {
  const auto size = static_cast<double>(axis.size);
  const bool ordered = axis.ordered == true;
  const bool learnable = axis.size <= SensorGroups::kLongestLearned && size * size <= cells;
  if (learnable && !(ordered && options.stationary)) return AxisBasis::Kind::learned;
  return ordered ? AxisBasis::Kind::stationary : AxisBasis::Kind::independent;
}

/// They go on from `earlier`, which may be null.
std::vector<AxisBasis> bases_for(const Folding& folding, const GapGrid& grid,
                                 const KronOptions& options,
                                 const std::vector<AxisBasis>* earlier) {
  const auto cells = static_cast<double>(grid.values().size());
  std::vector<AxisBasis> bases;
  for (const Axis& axis : folding.axes()) {
    const auto size = static_cast<double>(axis.size);
    const double fibres = cells / size * grid.observed_share();
    const double prior_fibres = options.prior * size;
    bases.emplace_back(axis.size, basis_kind(axis, cells, options),
                       prior_fibres / (prior_fibres + fibres), options.scales);
    if (earlier != nullptr && bases.size() <= earlier->size())
      bases.back().go_on_from((*earlier)[bases.size() - 1]);
  }
  return bases;
}

class KronModel : public SweptModel {
 public:
  KronModel(const Shape& shape, Values grid, SensorGroups cut,
            std::vector<std::vector<AxisBasis>> learned)
      : SweptModel(shape, std::move(grid)), groups(std::move(cut)), bases(std::move(learned)) {}

  SensorGroups groups;
  /// For each group.
  std::vector<std::vector<AxisBasis>> bases;
};

/// A fit under way, a few groups of sensors at a time.
struct KronFit {
  /// What the sweeps of a group leave.
  struct Swept {
    Summary summary;
    Field fill{};
    Field draw{};
  };

  /// Leaves the fill in `whole` and the last draw in `draws`. The monitor follows the last group.
  Summary sweep_all(Monitor& monitor) {
    // Part of a sweep is for one thread alone, which others would wait for. Side by side, groups
    // take more memory.
    const std::size_t at_once = device != nullptr ? free_threads() : divide_up(free_threads(), 3);
    QuietMonitor quiet(monitor);
    bases.resize(groups.size());
    std::vector<Swept> swept;
    for (std::size_t first = 0; first < groups.size(); first += swept.size()) {
      swept.assign(std::min(at_once, groups.size() - first), {});
      run_tasks(swept.size(), [&](std::size_t k) {
        swept[k] = sweep_group(first + k, first + k + 1 < groups.size() ? quiet : monitor);
      });
      if (sweeps.may_resume && groups.size() > 1) draws.resize(whole.values.size());
      for (std::size_t k = 0; k < swept.size(); ++k) {
        groups.put(first + k, std::move(swept[k].fill), whole.values);
        if (sweeps.may_resume) groups.put(first + k, std::move(swept[k].draw), draws);
      }
    }
    return std::move(swept.back().summary);
  }

  Swept sweep_group(std::size_t g, Monitor& monitor) {
    const Folding folding(groups.axes(g),
                          options.stationary ? 0 : SensorGroups::kLongestLearned + 1);
    GapGrid grid(device, folding.fold(groups.take(g, whole.values)),
                 marked_cells(folding.fold_gaps(groups.take(g, whole.gaps))));
    Chain chain(grid);
    if (resumed != nullptr) chain.draw = grid.gather(folding.fold(groups.take(g, draws)));
    const auto restore = [&](const Field& folded) {
      Field so_far = whole.values;
      groups.put(g, folding.unfold(folded), so_far);
      return whole.restore(so_far);
    };
    Swept swept;
    {
      const auto* earlier = resumed != nullptr ? &resumed->bases[g] : nullptr;
      KronField field(grid, bases_for(folding, grid, options, earlier), options);
      swept.summary = run_sweeps(field, grid, sweeps, chain, shape, restore, monitor);
      bases[g] = field.axes();
    }
    const auto unfolded = [&](const Field& folded) { return folding.unfold(folded); };
    swept.fill = grid.with(chain.average).read(unfolded);
    if (sweeps.may_resume) swept.draw = grid.with(chain.draw).read(unfolded);
    return swept;
  }

  const KronOptions& options;
  const Backend* device;
  const KronModel* resumed;
  const Shape& shape;
  Sweeps sweeps;
  WorkingGrid whole;
  SensorGroups groups;
  Field draws;
  std::vector<std::vector<AxisBasis>> bases{};
};

std::unique_ptr<Model> fit_kron(const Observations& given, const KronOptions& options,
                                const FitContext& context) {
  require_copies(given, 15, "kron");
  const Observations data = with_structure(given);
  const auto* resumed = resumed_model<KronModel>(context, data.shape());
  // From the mean, the pattern of the gaps would be learned as if it were structure.
  WorkingGrid whole(data, resumed != nullptr ? resumed->grid()
                                             : start_or_fill(options.stationary ? "smooth" : "tnn",
                                                             data, context));
  SensorGroups groups =
      resumed != nullptr ? resumed->groups : SensorGroups(data.axes(), whole.values);
  KronFit fit{options,
              context.device,
              resumed,
              data.shape(),
              planned_sweeps(options.iterations, options.steps, resumed, context),
              std::move(whole),
              std::move(groups),
              resumed != nullptr ? WorkingGrid(data, resumed->last_draw).values : Field()};
  fit.sweeps.draw_tolerance = 0.25;
  fit.sweeps.mean_tolerance = 0.003;
  Summary summary = fit.sweep_all(context.monitor);
  fit.whole.gaps = Field();
  auto model = std::make_unique<KronModel>(data.shape(), fit.whole.restore(fit.whole.values),
                                           std::move(fit.groups), std::move(fit.bases));
  model->keep(std::move(summary), fit.sweeps, [&] { return fit.whole.restore(fit.draws); });
  return model;
}

Offer kron_offer(Offer offer, const Profile& profile, Effort effort) {
  // EM converges at the rate at which the gaps hide information. Small grids can afford more.
  const double gaps = 1 - profile.observed / profile.cells;
  const bool small = profile.cells < 1e5;
  const double usual = (small ? 12 : 7) + 13 * gaps * gaps;
  const double sweeps = at_effort(profile.holes ? usual / 2 : usual, effort);
  // A solve needs more steps to carry what is known across a hole or a whole curve, or among few
  // readings.
  const double least = profile.holes ? 6 : gaps > 0.75 || profile.whole_curves ? 5 : 3;
  const double usual_steps = small && profile.ordered > 0 ? 2 * least : least;
  const double steps = effort == Effort::thorough ? 3 * least : usual_steps;
  if (profile.holes || profile.whole_curves)
    offer.settings["pinning"] = profile.holes ? 0.03 : 0.08;
  const KronOptions options{.stationary = offer.settings.contains("stationary")};
  double sweep = (8 + 2 * steps) * profile.cells;
  const Folding folding(SensorGroups::largest(profile.data.axes()));
  const double groups =
      std::ceil(profile.cells / static_cast<double>(cell_count(shape_of(folding.axes()))));
  for (const Axis& axis : folding.axes()) {
    const auto size = static_cast<double>(axis.size);
    const auto kind = basis_kind(axis, profile.cells / groups, options);
    // Cosines of any length cost about as much as a short basis.
    const double products = kind == AxisBasis::Kind::learned ? size : std::min(size, 90.0);
    if (kind != AxisBasis::Kind::independent)
      sweep += profile.cells * steps * (0.6 + 0.065 * products);
    if (kind == AxisBasis::Kind::learned) sweep += 0.9 * groups * size * size * size;
  }
  offer.settings["iterations"] = whole(sweeps);
  offer.settings["steps"] = whole(steps);
  offer.work = sweeps * sweep * (offer.settings.contains("tails") ? 1.4 : 1);
  offer.stage = 1;
  offer.resumes = true;
  return offer;
}

std::vector<Offer> offer_kron(const Profile& profile, Effort effort) {
  using Tier = Offer::Tier;
  if (!profile.dense() || (!profile.matrix() && profile.ordered == 0)) return {};
  // The level of a lost curve must be guessed, and squaring a root would magnify a wrong guess.
  const bool warped = profile.skewed && !profile.whole_curves;
  std::vector<Offer> offers;
  if (profile.picture) {
    offers = {{.name = "kron-picture",
               .settings = {{"prior", 40.0}, {"scales", false}},
               .tier = Tier::first}};
  } else {
    offers = {{.name = "kron",
               .settings = {{"scales", !profile.whole_curves}},
               .tier = Tier::first,
               .warped = warped},
              {.name = "kron-firm", .settings = {{"prior", 40.0}}, .warped = warped}};
  }
  // Only readings near a gap tell how wild it was.
  if (!profile.whole_curves && !profile.picture && 4 * profile.observed > profile.cells)
    offers[0].settings["tails"] = 1.0;
  if (profile.matrix()) {
    offers.push_back({.name = "kron-plain",
                      .settings = {{"scales", false}, {"whitening", 0.4}, {"prior", 4.0}}});
  }
  if (profile.ordered > 1) {
    offers.push_back({.name = "kron-stationary",
                      .settings = {{"stationary", true}, {"scales", false}},
                      .tier = Tier::third});
  }
  for (Offer& offer : offers) offer = kron_offer(std::move(offer), profile, effort);
  return offers;
}

}  // namespace

Method kron_method() {
  return MethodBuilder<KronOptions>(
             {.name = "kron",
              .about =
                  "A Gaussian with a learned covariance along every axis. The strongest single "
                  "method on sensor cubes and spectra.",
              .source = "The array normal model of Hoff, Bayesian Analysis 6(2), 2011. The banded "
                        "spectrum, the stationary prior and the folding of long axes are ours.",
              .offer = offer_kron,
              .uses_device = true},
             fit_kron)
      .setting("prior", &KronOptions::prior,
               "How many fibres, per index of an axis, its stationary prior counts for.", kPositive)
      .setting("scales", &KronOptions::scales, "Whether the prior has a scale for each index.")
      .setting("stationary", &KronOptions::stationary,
               "Learn only a spectrum along ordered axes, as suits maps and images.")
      .setting("whitening", &KronOptions::whitening,
               "0 learns the bases of the strong signal, 1 those of the noise.", kFraction)
      .setting("pinning", &KronOptions::pinning,
               "How firmly the solver takes gaps to be held: near 1 for scattered cells, near 0 "
               "for large holes.",
               kPositive)
      .setting("tails", &KronOptions::tails,
               "The smaller, the less wild spells count; 0 weighs all cells alike.", kNonNegative)
      .setting("iterations", &KronOptions::iterations, "Sweeps; the later half is averaged.",
               {.least = 1})
      .setting("steps", &KronOptions::steps,
               "The most conjugate-gradient steps for a draw; a mean may take five times as many.",
               {.least = 1})
      .build();
}

}  // namespace tenfill
