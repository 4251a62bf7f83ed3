#include <algorithm>

#include "methods/common/builder.hpp"
#include "methods/common/offer.hpp"
#include "methods/gaussian/fold.hpp"
#include "methods/gaussian/kron_field.hpp"
#include "methods/gaussian/stochastic_em.hpp"
#include "methods/gaussian/working_grid.hpp"
#include "problem/structure.hpp"

namespace tenfill {
namespace {

struct KronOptions {
  double prior = 8;
  bool scales = true;
  bool stationary = false;
  double whitening = 0.75;
  int iterations = 16;
  int steps = 4;
};

/// Learning a basis costs the cube of its length in each sweep.
constexpr std::size_t kLongestLearned = 320;

AxisBasis::Kind basis_kind(const Axis& axis, double cells, const KronOptions& options) {
  const auto size = static_cast<double>(axis.size);
  const bool ordered = axis.ordered == true;
  const bool learnable = axis.size <= kLongestLearned && size * size <= cells;
  if (learnable && !(ordered && options.stationary)) return AxisBasis::Kind::learned;
  return ordered ? AxisBasis::Kind::stationary : AxisBasis::Kind::independent;
}

AxisBasis basis_for(const Axis& axis, double cells, double observed, const KronOptions& options) {
  const auto size = static_cast<double>(axis.size);
  const double fibres = cells / size;
  const AxisBasis::Kind kind = basis_kind(axis, cells, options);
  const double prior_fibres = options.prior * size;
  return {axis.size, kind, prior_fibres / (prior_fibres + fibres * observed), options.scales};
}

class KronModel : public SweptModel {
 public:
  using SweptModel::SweptModel;

  std::vector<AxisBasis> bases;
};

std::unique_ptr<Model> fit_kron(const Observations& given, const KronOptions& options,
                                const FitContext& context) {
  require_copies(given, 14, "kron");
  const Observations data = with_structure(given);
  const auto* resumed = resumed_model<KronModel>(context, data.shape());
  const Folding folding(data.axes());
  // From the mean, the pattern of the gaps would be learned as if it were structure.
  WorkingGrid units(data, resumed != nullptr ? resumed->grid()
                                             : start_or_fill(options.stationary ? "smooth" : "tnn",
                                                             data, context));
  GapGrid grid(folding.fold(std::move(units.values)), folding.fold_gaps(std::move(units.gaps)));
  Chain chain{grid.gather(grid.values()), grid.gather(grid.values())};
  if (resumed != nullptr) {
    chain.draw = grid.gather(folding.fold(WorkingGrid(data, resumed->last_draw).values));
  }

  const auto cells = static_cast<double>(grid.values().size());
  std::vector<AxisBasis> bases;
  for (const Axis& axis : folding.axes())
    bases.push_back(basis_for(axis, cells, grid.observed_share(), options));
  for (std::size_t n = 0; resumed != nullptr && n < std::min(bases.size(), resumed->bases.size());
       ++n) {
    bases[n].go_on_from(resumed->bases[n]);
  }
  const auto restore = [&](const Field& folded) { return units.restore(folding.unfold(folded)); };
  Sweeps sweeps = planned_sweeps(options.iterations, options.steps, resumed, context);
  sweeps.draw_tolerance = 0.25;
  sweeps.mean_tolerance = 0.001;
  Summary summary;
  {
    KronField field(grid, std::move(bases), options.whitening);
    summary = run_sweeps(field, grid, sweeps, chain, data.shape(), restore, context.monitor);
    bases = field.axes();
  }
  auto model = std::make_unique<KronModel>(data.shape(), restore(grid.with(chain.average)));
  model->keep(std::move(summary), sweeps, restore(grid.with(chain.draw)));
  model->bases = std::move(bases);
  return model;
}

Offer kron_offer(Offer offer, const Profile& profile, Effort effort) {
  // EM converges at the rate at which the gaps hide information. Small grids can afford more.
  const double gaps = 1 - profile.observed / profile.cells;
  const double sweeps = at_effort((profile.cells < 1e5 ? 12 : 7) + 13 * gaps * gaps, effort);
  // A solve needs more steps to carry what is known across a whole curve, or among few readings.
  const double steps = gaps > 0.75 || profile.whole_curves ? 5 : 3;
  const KronOptions options{.stationary = offer.settings.contains("stationary")};
  double sweep = (8 + 2 * steps) * profile.cells;
  const Folding folding(profile.data.axes());
  for (const Axis& axis : folding.axes()) {
    const auto size = static_cast<double>(axis.size);
    const auto kind = basis_kind(axis, profile.cells, options);
    if (kind != AxisBasis::Kind::independent) sweep += profile.cells * steps * (0.6 + 0.065 * size);
    if (kind == AxisBasis::Kind::learned) sweep += 0.9 * size * size * size;
  }
  offer.settings["iterations"] = whole(sweeps);
  offer.settings["steps"] = whole(steps);
  offer.work = sweeps * sweep;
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
  if (profile.matrix()) {
    offers.push_back({.name = "kron-plain", .settings = {{"scales", false}, {"whitening", 0.4}}});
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
              .offer = offer_kron},
             fit_kron)
      .setting("prior", &KronOptions::prior,
               "How many fibres, per index of an axis, its stationary prior counts for.", kPositive)
      .setting("scales", &KronOptions::scales, "Whether the prior has a scale for each index.")
      .setting("stationary", &KronOptions::stationary,
               "Learn only a spectrum along ordered axes, as suits maps and images.")
      .setting("whitening", &KronOptions::whitening,
               "0 learns the bases of the strong signal, 1 those of the noise.", kFraction)
      .setting("iterations", &KronOptions::iterations, "Sweeps; the later half is averaged.",
               {.least = 1})
      .setting("steps", &KronOptions::steps,
               "The most conjugate-gradient steps for a draw; a mean may take five times as many.",
               {.least = 1})
      .build();
}

}  // namespace tenfill
