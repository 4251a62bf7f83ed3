#include <numeric>

#include "methods/common/builder.hpp"
#include "methods/common/offer.hpp"
#include "methods/gaussian/fold.hpp"
#include "methods/gaussian/kronecker_prior.hpp"
#include "methods/gaussian/stochastic_em.hpp"
#include "problem/structure.hpp"

namespace tenfill {
namespace {

struct KronOptions {
  double prior = 8;
  bool scales = true;
  bool stationary = false;
  double whitening = 0.75;
  int iterations = 20;
  int steps = 5;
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

class KronGaussian : public GaussianModel {
 public:
  KronGaussian(const std::vector<Axis>& axes, Field gaps, const KronOptions& options,
               std::uint64_t seed)
      : gaps_(std::move(gaps)),
        observed_(1 - std::accumulate(gaps_.begin(), gaps_.end(), 0.0) / cells()),
        prior_(shape_of(axes), bases(axes, options), options.whitening),
        seed_(seed) {}

  void learn(const Field& grid, int sweep) override { prior_.learn(grid, observed_, sweep == 0); }
  void apply_precision(const Field& in, Field& out) override {
    prior_.apply_precision(in, out);
    scale_cells(out, gaps_);
  }
  void apply_preconditioner(const Field& in, Field& out) override {
    prior_.apply_preconditioner(in, out);
    scale_cells(out, gaps_);
  }
  void draw_force(int sweep, Field& out) override {
    Random random(seed_, sweep);
    prior_.draw_force(random, out);
    scale_cells(out, gaps_);
  }

 private:
  [[nodiscard]] double cells() const { return static_cast<double>(gaps_.size()); }
  [[nodiscard]] std::vector<AxisBasis> bases(const std::vector<Axis>& axes,
                                             const KronOptions& options) const {
    std::vector<AxisBasis> all;
    for (const Axis& axis : axes) all.push_back(basis_for(axis, cells(), observed_, options));
    return all;
  }

  Field gaps_;
  double observed_;
  KroneckerPrior prior_;
  std::uint64_t seed_;
};

std::unique_ptr<Model> fit_kron(const Observations& given, const KronOptions& options,
                                const FitContext& context) {
  require_copies(given, 20, "kron");
  const Observations data = with_structure(given);
  // From the mean, the pattern of the gaps would be learned as if it were structure.
  const WorkingGrid grid(data, start_or_fill(options.stationary ? "smooth" : "tnn", data, context));
  const Folding folding(data.axes());
  KronGaussian gaussian(folding.axes(), folding.fold_gaps(grid.gaps), options, context.seed);
  return fit_by_sweeps(
      gaussian, folding.fold(grid.values), {options.iterations, options.steps}, data.shape(),
      [&](const Field& folded) { return grid.restore(folding.unfold(folded)); }, context.monitor);
}

Offer kron_offer(Offer offer, const Profile& profile, Effort effort) {
  const double density = profile.observed / profile.cells;
  const double sweeps =
      at_effort(profile.whole_curves ? 14 : std::min(22 - 10 * density, 20.0), effort);
  const KronOptions options{.stationary = offer.settings.contains("stationary")};
  double sweep = 30 * profile.cells;
  const Folding folding(profile.data.axes());
  for (const Axis& axis : folding.axes()) {
    const auto size = static_cast<double>(axis.size);
    const auto kind = basis_kind(axis, profile.cells, options);
    if (kind != AxisBasis::Kind::independent) sweep += profile.cells * (7 + 0.29 * size);
    if (kind == AxisBasis::Kind::learned) sweep += 0.9 * size * size * size;
  }
  offer.settings["iterations"] = whole(sweeps);
  // A solve needs more steps to carry what is known across a whole curve.
  if (profile.whole_curves && effort != Effort::quick) {
    offer.settings["steps"] = whole(14);
    sweep *= 2.8;
  }
  offer.work = sweeps * sweep;
  offer.stage = 1;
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
      .setting("steps", &KronOptions::steps, "Conjugate-gradient steps in a solve.", {.least = 1})
      .build();
}

}  // namespace tenfill
