#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/cluster_bank.hpp"
#include "methods/common/builder.hpp"
#include "methods/common/iterations.hpp"
#include "methods/gaussian/working_grid.hpp"
#include "methods/records/density_filler.hpp"
#include "methods/records/donors.hpp"
#include "methods/records/neighbours.hpp"

namespace tenfill {
namespace {

struct MixtureOptions {
  int clusters = 4;
  int starts = 4;
  double shrinkage = 1;
  std::optional<int> iterations;
  double tolerance = 3e-4;
  std::optional<int> factors;
  bool neighbours = false;
  bool groups = true;
};

constexpr std::size_t kMostFullColumns = 1024;
constexpr int kUsualFactors = 64;
constexpr double kMostMixtureRows = 40000;

/// One Gaussian goes on until it settles, which an exact relation among a few columns is slow to
/// do. Clusters are stopped before they fit noise.
int usual_steps(double columns, double clusters, double factors) {
  return factors > 0 ? 5 : clusters > 1 || columns > 64 ? 14 : 60;
}

/// The rows to learn from: enough that more would change the fills by well under a hundredth.
double mixture_sample(double rows, double columns, double clusters, double factors,
                      bool neighbours) {
  const double needed = neighbours    ? rows
                        : factors > 0 ? 100 * factors
                                      : clusters * (60 * columns + 300);
  return std::min(
      {rows, std::clamp(needed, 8000.0, kMostMixtureRows), std::max(4e7 / columns, 500.0)});
}

/// The rows of each of the first steps. They need only come near, and other rows each time keep the
/// clusters from clinging to a few.
double mixture_opening(double sample, double columns, double clusters) {
  return std::min(sample, std::max(sample / 4, 8 * clusters + 4 * columns + 200));
}

std::unique_ptr<Model> restore_mixture(const ModelState& state) {
  records::Coding coding(state);
  const auto count = std::ranges::count(state.parts, "clusters", &ModelState::kind);
  std::shared_ptr<const records::RowDensity> density;
  if (count == 0 || (count == 1 && state.part(0).array("log_heights").size() == 1)) {
    density = records::restore_linear(coding, state.part(0));
  } else {
    density = records::gaussian_mixtures(coding, std::span(state.parts).first(count));
  }
  for (const ModelState& part : state.parts) {
    if (part.kind == "neighbours") density = records::with_neighbours(coding, density, part);
  }
  const std::size_t rows =
      state.indices.contains("rows") ? state.index("rows", 1)[0] : state.shape.at(0);
  return std::make_unique<records::RecordModel>(
      state, std::move(coding),
      std::make_shared<records::DensityFiller>(std::move(density), records::Rows(), rows));
}

std::unique_ptr<records::RowDensity> first_density(const records::Coding& coding,
                                                   const records::Rows& table,
                                                   records::MixtureSize size, int factors,
                                                   std::uint64_t seed) {
  if (factors > 0) return records::factor_gaussian(table, factors, seed);
  if (coding.columns() > kMostFullColumns) {
    throw InputError(fmt::format("mixture takes up to {} columns, not {}, unless it has 'factors'",
                                 kMostFullColumns, coding.columns()));
  }
  if (size.clusters == 1) return records::full_gaussian(coding, size.shrinkage);
  const auto lanes = static_cast<double>(size.clusters * size.starts + bank::kLanes);
  require_memory(40 * lanes * std::pow(coding.columns(), 2), "mixture with this many clusters");
  return records::gaussian_mixtures(coding, table, size, seed);
}

/// Runs EM. The first `openings` steps see `opening` rows each.
void run_em(records::RowDensity& density, const records::Rows& table, std::size_t opening,
            int openings, Iterations& run, const Predictor& current) {
  double before = kNaN;
  Step step;
  do {
    const bool opens = run.done() < openings && opening < table.rows();
    auto rows = records::row_range(run.done() * opening, opens ? opening : 0);
    for (std::size_t& row : rows) row %= table.rows();
    step.cost =
        -(opens ? density.improve(records::pick_rows(table, rows)) : density.improve(table)) /
        static_cast<double>(table.cols());
    step.change = std::abs(step.cost - std::exchange(before, opens ? kNaN : step.cost));
  } while (run.next(step, current));
}

std::unique_ptr<Model> fit_mixture(const Observations& data, const MixtureOptions& options,
                                   const FitContext& context) {
  require_copies(data, 4, "mixture");
  const records::Outset<records::DensityFiller> outset(data, context, options.groups);
  const records::Records& all = outset.records;
  if (options.neighbours && outset.coding.blocks.size() > records::Donors::kMostVariables) {
    throw InputError(fmt::format("mixture takes up to {} variables with 'neighbours', not {}",
                                 records::Donors::kMostVariables, outset.coding.blocks.size()));
  }
  const auto rows = static_cast<double>(all.rows());
  const auto columns = static_cast<double>(outset.coding.columns());
  const int factors = options.factors.value_or(columns > kMostFullColumns ? kUsualFactors : 0);
  const double clusters = factors > 0 ? 1 : std::min<double>(options.clusters, rows);
  const double sample = mixture_sample(rows, columns, clusters, factors, options.neighbours);
  records::Rows table = records::within_groups(all.batch(
      all.sample(static_cast<std::size_t>(sample), context.seed), records::Effects::whole));
  const std::size_t unseen = options.neighbours ? std::min<std::size_t>(table.rows() / 6, 800) : 0;
  const records::Rows rest =
      records::pick_rows(table, records::row_range(unseen, unseen > 0 ? table.rows() - unseen : 0));
  const records::Rows& seen = unseen > 0 ? rest : table;
  const auto opening = static_cast<std::size_t>(
      mixture_opening(static_cast<double>(seen.rows()), factors > 0 ? factors : columns, clusters));
  const records::MixtureSize size{static_cast<std::size_t>(clusters),
                                  static_cast<std::size_t>(options.starts), options.shrinkage};
  std::shared_ptr<records::RowDensity> density =
      outset.earlier != nullptr
          ? outset.earlier->density().copy({})
          : first_density(outset.coding, records::pick_rows(seen, records::row_range(0, opening)),
                          size, factors, context.seed);

  const records::DensityFiller so_far(density, {}, 0);
  const GridSoFar current(data.shape(),
                          [&] { return fill_grid(all, so_far, context.monitor).grid; });
  const int usual = options.iterations.value_or(usual_steps(columns, clusters, factors));
  const int steps =
      std::max(static_cast<int>(std::lround(usual * context.share)), std::min(usual, 3));
  const int last_steps = unseen > 0 ? 1 : 2;
  const int openings = clusters > 1                ? steps - last_steps
                       : outset.earlier != nullptr ? 0
                                                   : std::min(factors > 0 ? 2 : 6, steps - 1);
  Iterations run(context.monitor, steps, options.tolerance);
  run_em(*density, seen, opening, openings, run, current);
  if (unseen > 0) {
    // On a long table the search would be most of the time.
    const double least_gain = sample < rows ? 0.08 : 0.025;
    density =
        records::with_neighbours(outset.coding, density, table, unseen, least_gain, context.seed);
    density->improve(table);
  }

  auto filler = std::make_shared<records::DensityFiller>(density, std::move(table), all.rows());
  auto model =
      std::make_unique<records::RecordModel>(all, filler, fill_grid(all, *filler, context.monitor));
  Summary& summary = model->summary;
  run.describe(summary);
  summary.converged = true;
  summary.warnings.clear();
  summary.settings = {{"iterations", std::int64_t{usual}}, {"factors", std::int64_t{factors}}};
  if (density->holds_rows())
    summary.notes.emplace_back("the model holds observed rows, to find a new row's neighbours");
  return model;
}

std::vector<SearchRange> mixture_search(const Observations& data, const Settings& /*given*/) {
  const std::size_t columns = table_width(data);
  const std::size_t rows = cell_count(data.shape()) / columns;
  // A cluster needs about as many rows as there are columns.
  SearchRange clusters{"clusters", {1.0}};
  for (std::size_t count = 2; count <= 128 && count * (columns + 2) <= rows; count *= 2) {
    clusters.values.emplace_back(static_cast<double>(count));
    clusters.first = 1;
  }
  return {clusters, {"shrinkage", {100.0, 10.0, 1.0, 0.1, 0.001}, 2}};
}

/// `row` is the work of reading one row.
Offer mixture_offer(const Profile& profile, double clusters, double factors, bool neighbours,
                    double row, Offer::Tier tier) {
  const double rows = profile.rows();
  const double columns = profile.columns();
  const double sample = mixture_sample(rows, columns, clusters, factors, neighbours);
  const double opening = mixture_opening(sample, factors > 0 ? factors : columns, clusters);
  const double steps =
      std::min(usual_steps(columns, clusters, factors), clusters > 1 || columns > 64 ? 14 : 10);
  Offer offer{
      .name = fmt::format("mixture-{}", clusters),
      .settings = {{"clusters", whole(clusters)}},
      .work = row * (1.3 * ((steps - 2) * opening + 2 * sample) + 0.7 * rows) + 6 * profile.cells,
      .tier = tier,
      .resumes = true};
  // Each step inverts a covariance.
  if (factors == 0) offer.work += 0.1 * steps * std::pow(columns, 3);
  if (factors > 0) {
    offer.name = fmt::format("mixture-factors-{}", factors);
    offer.settings["factors"] = whole(factors);
  }
  if (neighbours) {
    const std::size_t count = blocks_of(profile.data).size();
    const auto variables = static_cast<double>(count);
    const double lessons =
        std::min(static_cast<double>(records::neighbour_lessons(count)), rows * variables / 7);
    offer.name += "-near";
    offer.settings["neighbours"] = true;
    offer.work += (rows + lessons) * (8000 + variables * (300 + 0.02 * sample)) + 6e6;
  }
  return offer;
}

void offer_clusters(const Profile& profile, Effort effort, std::vector<Offer>& offers) {
  const double rows = profile.rows();
  const auto blocks = blocks_of(profile.data);
  // A wide category is cheap, since it is no part of the Gaussians, unless the rows have groups.
  const bool grouped = !records::group_sources(profile.data).empty();
  double numbers = 0;
  for (const Block& block : blocks)
    numbers += records::is_multinomial(block, grouped) ? 0 : static_cast<double>(block.width);

  const double gaps = numbers * (1 - profile.observed / profile.cells);
  // Past about 100 columns, a bank no longer stays in the cache.
  const double bank_row =
      (40 + profile.columns() + numbers * numbers / 3 + gaps * (8 + gaps * (2 + gaps / 4))) *
      std::clamp(numbers / 60, 1.0, 4.0);
  const double most = std::min(std::exp2(std::floor(std::log2(rows / std::max(numbers, 12.0)))),
                               effort == Effort::quick ? 16 : at_effort(64, effort));
  // Few rows cannot show what neighbours are worth, and of very many it would search too few.
  const bool near = effort != Effort::quick && rows >= 250 && rows <= 2 * kMostMixtureRows &&
                    blocks.size() <= records::Donors::kMostVariables;
  // Clusters often lead on records. More starts take chance out, where more steps would fit noise.
  const double care = effort == Effort::thorough && profile.records() ? 3 : 1;
  bool led = false;
  for (const double clusters : {most, most / 4, most / 16}) {
    if (clusters < 2 || numbers > static_cast<double>(kMostFullColumns)) continue;
    const double usual = std::clamp(64 / clusters, rows > 12000 ? 2.0 : 4.0, 8.0);
    const double starts = std::max(at_effort(care * usual, effort), 2.0);
    const bool costly = numbers > 120 || (numbers * numbers * clusters > 40000 &&
                                          clusters > std::max(most / 16, 4.0));
    const bool leads = !costly && !std::exchange(led, true);
    const auto tier = costly  ? Offer::Tier::third
                      : leads ? Offer::Tier::first
                              : Offer::Tier::second;
    offers.push_back(mixture_offer(profile, clusters, 0, near && (leads || clusters == most / 16),
                                   std::ceil(clusters * starts / bank::kLanes) * bank_row,
                                   records::tier_for(profile, tier)));
    offers.back().settings["starts"] = whole(starts);
  }
}

std::vector<Offer> offer_mixture(const Profile& profile, Effort effort) {
  if (!profile.dense() || profile.columns() < 2) return {};
  const double rows = profile.rows();
  const double columns = profile.columns();
  const bool plain = profile.data.schema().axis || (!profile.time && profile.ordered < 2);
  const Offer::Tier linear = plain ? Offer::Tier::plain : Offer::Tier::third;
  const bool wide = columns > 160 || rows < columns;
  std::vector<Offer> offers;
  if (columns <= kMostFullColumns) {
    const double row =
        records::full_gaussian_work(columns, columns * (1 - profile.observed / profile.cells));
    offers.push_back(mixture_offer(profile, 1, 0, false, row, wide ? Offer::Tier::third : linear));
  }
  for (const double most : {24, kUsualFactors}) {
    const double factors = std::min({most, std::floor(columns / 2), std::ceil(rows / 2)});
    if (most == kUsualFactors ? factors < 32 : !wide && columns < 40) continue;
    const double solves = 1 + columns / std::min(rows, 4000.0) / (1 + columns / 250);
    const auto tier =
        most == kUsualFactors ? records::tier_for(profile, Offer::Tier::first) : linear;
    offers.push_back(mixture_offer(profile, 1, factors, false,
                                   solves * records::factor_gaussian_work(columns, factors),
                                   wide ? tier : Offer::Tier::third));
  }
  offer_clusters(profile, effort, offers);
  // Small groups hardly show their own effects, and what varies between them is lost within them.
  if (wide || records::group_sources(profile.data).empty()) return offers;
  for (std::size_t k = 0, count = std::min<std::size_t>(offers.size(), 2); k < count; ++k) {
    Offer pooled = offers[k];
    pooled.name += "-pooled";
    pooled.settings["groups"] = false;
    pooled.tier = std::max(pooled.tier, records::tier_for(profile, Offer::Tier::first));
    offers.push_back(std::move(pooled));
  }
  return offers;
}

}  // namespace

Method mixture_method() {
  return MethodBuilder<MixtureOptions>(
             {.name = "mixture",
              .about =
                  "Rows of a table as a mixture of Gaussians. Suits columns in different units "
                  "and rows in clusters or groups; fills new rows, and draws.",
              .source = "EM with missing values: Ghahramani and Jordan, NIPS 6, 1994. Averaging "
                        "several starts, the priors and the groups' effects are ours.",
              .fills_new_rows = true,
              .search = mixture_search,
              .restore = restore_mixture,
              .offer = offer_mixture},
             fit_mixture)
      .setting("clusters", &MixtureOptions::clusters, "Gaussians in a mixture.", {.least = 1})
      .searched()
      .setting("shrinkage", &MixtureOptions::shrinkage,
               "How firmly the covariances are held to their prior.", kPositive)
      .searched()
      .setting("starts", &MixtureOptions::starts, "Mixtures that are averaged.", {.least = 1})
      .setting("factors", &MixtureOptions::factors,
               "Over 0: one Gaussian with at most this many factors, for wide tables. By default "
               "0, and 64 past 1024 columns.",
               {.least = 0, .most = 256})
      .setting(
          "neighbours", &MixtureOptions::neighbours,
          "Move each fill towards the cells of similar rows, as far as held-out rows show that "
          "it pays. The model then holds observed rows.")
      .setting("groups", &MixtureOptions::groups,
               "Whether the rows of a subject, a station or a time share an effect.")
      .setting("iterations", &MixtureOptions::iterations,
               "The most steps of EM: by default 14, for one cluster on up to 64 columns 60, and "
               "with factors 5.",
               {.least = 1})
      .setting("tolerance", &MixtureOptions::tolerance,
               "Stop once a step changes the log-likelihood of a cell by less.", kNonNegative)
      .build();
}

}  // namespace tenfill
