#include <algorithm>
#include <numeric>

#include "core/gather.hpp"
#include "methods/common/offer.hpp"
#include "methods/factor/bayes/sampler.hpp"
#include "methods/factor/options.hpp"

namespace tenfill {
namespace {

struct BayesOptions {
  std::optional<int> rank;
  std::optional<int> iterations;
  std::optional<int> burn_in;
  double tolerance = 0;
  std::string terms = "all";
  std::optional<bool> robust;
  bool implicit = true;
  bool walk = true;
  bool scales = true;
};

int default_rank(const Shape& shape) {
  return static_cast<int>(std::min<std::size_t>(factor::useful_rank(shape), 20));
}

/// Whether far more values lie four deviations from the mean than a Gaussian would have.
bool has_spikes(const Observations& data, const Moments& values, const Cluster& cluster) {
  const std::size_t far = data.values().visit([&](auto numbers) {
    return static_cast<std::size_t>(std::ranges::count_if(
        numbers, [&](double x) { return std::abs(x - values.mean) > 4 * values.deviation; }));
  });
  return total(far, cluster) > values.count / 200;
}

/// Long lists need fewer sweeps, since their draws differ less.
int default_sweeps(std::size_t cells, Effort effort) {
  const double normal = std::clamp(200 * std::sqrt(1e5 / static_cast<double>(cells)), 50.0, 200.0);
  const double factor = effort == Effort::quick ? 0.3 : effort == Effort::thorough ? 3 : 1;
  return std::max(static_cast<int>(normal * factor), 30);
}

std::unique_ptr<Model> fit_bayes(const Observations& data, const BayesOptions& options,
                                 const FitContext& context) {
  const Moments values = factor::shared_moments(data.values(), *context.cluster);
  const int rank = options.rank.value_or(default_rank(data.shape()));
  const int usual = options.iterations.value_or(options.burn_in.value_or(0) +
                                                default_sweeps(values.count, context.effort));
  if (options.burn_in >= usual) {
    throw InputError("setting 'burn_in' of bayes must be less than 'iterations'");
  }
  // Only the burn-in can be taken over. The draws of a fit to other cells cannot be averaged in, so
  // a final fit needs most of its own.
  const auto* earlier = dynamic_cast<const factor::SampledModel*>(context.resume);
  const double wanted = usual * std::max(context.share, earlier != nullptr ? 0.7 : 0);
  const int sweeps = std::max(static_cast<int>(std::lround(wanted)), std::min(usual, 20));
  const int burn_in = earlier != nullptr ? sweeps / 16
                      : options.burn_in
                          ? static_cast<int>(std::int64_t{*options.burn_in} * sweeps / usual)
                          : sweeps / 5;
  const factor::CellList list(data, values, factor::centred(values), *context.cluster);
  const factor::DesignChoices choices{
      .rank = static_cast<std::size_t>(rank),
      .full = options.terms != "pairs",
      .pairs = options.terms != "cp",
      .implicit = options.implicit,
      .walk = options.walk,
      .scales = options.scales,
      .robust = options.robust.value_or(has_spikes(data, values, *context.cluster))};
  factor::Sampler sampler(list, factor::design_for(list, data.axes(), choices), sweeps, burn_in,
                          context.seed, context.device);
  if (earlier != nullptr) sampler.start_from(*earlier);
  const std::vector<int> job{rank,          sweeps,       burn_in,          choices.full,
                             choices.pairs, choices.walk, choices.implicit, choices.scales,
                             choices.robust};
  Summary summary = factor::run_resumable(sampler, {context.monitor, sweeps}, list,
                                          {job.begin(), job.end()}, context);
  auto model = sampler.finish();
  model->summary = std::move(summary);
  model->summary.settings = {{"rank", std::int64_t{rank}},
                             {"iterations", std::int64_t{usual}},
                             {"burn_in", std::int64_t{burn_in}},
                             {"robust", choices.robust}};
  return model;
}

std::vector<SearchRange> search_bayes(const Observations& data, const Settings& given) {
  // Whoever sets both has said what the fit may cost.
  if (given.contains("rank") && given.contains("iterations")) return {};
  std::vector<SearchRange> ranges;
  if (data.order() > 2) {
    ranges.push_back({"terms", {std::string("pairs"), std::string("all"), std::string("cp")}});
  }
  if (has_spikes(data, moments(data.values()), kOneProcess)) {
    ranges.push_back({"robust", {true, false}});
  }
  // The priors switch spare columns off, so the only question is whether there are enough.
  std::int64_t rank = default_rank(data.shape());
  ranges.push_back({"rank", {rank}});
  while (rank < 80 && static_cast<std::size_t>(rank) < factor::useful_rank(data.shape())) {
    ranges.back().values.emplace_back(rank *= 2);
  }
  return ranges;
}

/// A few dozen sweeps rank the sampler.
double first_look_at(double sweeps) { return std::min(56 / sweeps, Offer().first_look); }

std::vector<Offer> offers_for_list(const Profile& profile, Effort effort) {
  const Shape& shape = profile.data.shape();
  const auto rows = static_cast<double>(std::reduce(shape.begin(), shape.end()));
  const auto order = static_cast<double>(shape.size());
  const double each = profile.cells / rows;
  const bool thin = each < 10;
  // With a few ratings to a row, a longer chain wanders into a worse fit.
  const double sweeps =
      default_sweeps(profile.data.count(), thin ? std::min(effort, Effort::normal) : effort);
  std::vector<Offer> offers;
  const auto add = [&](std::string name, const std::string& terms, double rank, Offer::Tier tier) {
    const double columns = rank * (order < 3 || terms == "cp" ? 1 : terms == "pairs" ? 1.2 : 2.2);
    const double cell = order * (4 + columns * (0.2 + 0.006 * columns)) * (order > 2 ? 1.2 : 1);
    offers.push_back(
        {.name = std::move(name),
         .settings = {{"terms", terms}, {"rank", whole(rank)}, {"iterations", whole(sweeps)}},
         .work = sweeps * (cell * profile.cells + rows * columns * (4 + 0.25 * columns)),
         .tier = tier,
         .resumes = true,
         .first_look = first_look_at(sweeps)});
  };
  // Short rows tell of few factors, and 13 with the biases and the weights fill one vector.
  const double rank = std::min(default_rank(shape), thin ? 13 : 20);
  add("bayes", "pairs", rank, Offer::Tier::first);
  if (profile.skewed) {
    offers.push_back(offers[0]);
    offers[1].warped = true;
  }
  // The priors switch spare columns off, so the only question is whether there are enough.
  const bool room = 2 * rank <= static_cast<double>(factor::useful_rank(shape));
  if (order > 2) add("bayes-cp", "cp", rank, Offer::Tier::second);
  if (room && each > 2 * rank)
    add("bayes-wide", order > 2 ? "all" : "pairs", 2 * rank, Offer::Tier::second);
  if (room && each > 4 * rank) add("bayes-widest", "cp", 4 * rank, Offer::Tier::third);
  return offers;
}

std::vector<Offer> offer_bayes(const Profile& profile, Effort effort) {
  if (!profile.dense()) return offers_for_list(profile, effort);
  std::vector<Offer> offers;
  if (!profile.matrix()) return {};
  const Shape& shape = profile.data.shape();
  const double sweeps = at_effort(std::clamp(5e6 / profile.observed, 50.0, 150.0), effort);
  const auto rows = static_cast<double>(std::reduce(shape.begin(), shape.end()));
  const auto add = [&](const std::string& terms, double each, Offer::Tier tier) {
    const double cells = std::min(profile.observed, 0.35 * profile.cells);
    offers.push_back(
        {.name = "bayes-" + terms,
         .settings = {{"iterations", whole(sweeps)}, {"terms", terms}},
         .work = sweeps * (each * static_cast<double>(shape.size()) * cells + 800 * rows),
         .tier = tier,
         .good_start = !profile.whole_curves,
         .resumes = true,
         .first_look = first_look_at(sweeps)});
  };
  // Along a long time, factors know no more than the methods for series, and start them no better.
  // In a lost curve they can stray far, in a way that the few held-out curves may not show.
  const bool series = profile.steps() > 10 * profile.sensors();
  add("cp", 10, series || profile.whole_curves ? Offer::Tier::third : Offer::Tier::first);
  // Its term for each pair of axes has nothing to go on where a whole curve is missing.
  if (shape.size() > 2 && shape.size() < 5 && !profile.whole_curves)
    add("all", 40, Offer::Tier::third);
  return offers;
}

}  // namespace

Method bayes_method() {
  return MethodBuilder<BayesOptions>(
             {.name = "bayes",
              .about = "Bayesian factors by Gibbs sampling, with pairwise, time and "
                       "implicit-feedback terms: the most accurate on ratings and service "
                       "measurements. It needs no penalty and gives a spread.",
              .source = "Salakhutdinov and Mnih, \"Bayesian probabilistic matrix factorization "
                        "using Markov chain Monte Carlo\", 2008; Xiong et al., 2010, for time; "
                        "Rendle, \"Factorization machines with libFM\", 2012, for the pairwise "
                        "terms and a Normal-Gamma prior on each column. Ours: implicit feedback as "
                        "a regression in the prior, an effect for each repeated pair, and scales "
                        "that differ by row.",
              .storage = Storage::list,
              .fills_new_rows = true,
              .scales_out = true,
              .search = search_bayes,
              .restore = factor::restore_factors,
              .offer = offer_bayes,
              .uses_device = true},
             fit_bayes)
      .setting("rank", &BayesOptions::rank,
               "the most factors in a term; the priors switch off those that are not needed",
               factor::kRanks)
      .searched()
      .setting("iterations", &BayesOptions::iterations,
               "the sweeps; by default they follow the effort and the number of cells",
               factor::kIterations)
      .setting("burn_in", &BayesOptions::burn_in,
               "the first sweeps, which are not averaged; by default a fifth", kNonNegative)
      .setting("tolerance", &BayesOptions::tolerance, "always 0: a sampler runs all its sweeps",
               {.least = 0, .most = 0})
      .setting("terms", &BayesOptions::terms,
               "with three axes or more: terms for `pairs` of axes, the `cp` term of all axes, or "
               "`all` of these; biases are always there")
      .choices({"pairs", "cp", "all"})
      .searched()
      .setting("robust", &BayesOptions::robust,
               "be wary of noise that has spikes; by default, where the values have them")
      .searched()
      .setting("implicit", &BayesOptions::implicit,
               "learn from which cells are listed, not only from their values")
      .setting("walk", &BayesOptions::walk, "a random walk along time and other ordered axes")
      .setting("scales", &BayesOptions::scales,
               "let the noise and the priors differ in scale from row to row")
      .build();
}

}  // namespace tenfill
