#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/scan.hpp"
#include "methods/common/builder.hpp"
#include "methods/common/grid_model.hpp"
#include "methods/common/iterations.hpp"
#include "methods/common/offer.hpp"
#include "methods/gaussian/patch_votes.hpp"
#include "methods/gaussian/working_grid.hpp"
#include "problem/structure.hpp"

namespace tenfill {
namespace {

struct PatchOptions : PatchGrouping {
  std::optional<int> side;
  int search = 3000;
  int iterations = 6;
};

constexpr std::size_t kMostPatchCells = 1024;

/// Each gap moves this many times the way to the mean of its votes. Sets PatchPoll::unrest.
void follow_votes(const Field& votes, float relaxation, double gaps, WorkingGrid& grid,
                  Field& unrest) {
  const auto squares =
      map_blocks(unrest.size(), kBlockCells, [&](std::size_t first, std::size_t end) {
        double sum = 0;
        for (std::size_t at = first; at < end; ++at) {
          const bool voted = grid.gaps[at] * votes[2 * at + 1] > 0;
          const float move =
              either(voted, votes[2 * at] / votes[2 * at + 1] - grid.values[at], 0.0F);
          grid.values[at] += relaxation * move;
          sum += unrest[at] = move * move;
        }
        return sum;
      });
  const auto scale =
      static_cast<float>(gaps / std::accumulate(squares.begin(), squares.end(), 1e-30));
  for_each_cell(unrest.size(),
                [scale, cells = unrest.data()](std::size_t at) { cells[at] *= scale; });
}

std::unique_ptr<Model> fit_patch(const Observations& given, const PatchOptions& options,
                                 const FitContext& context) {
  require_copies(given, 10, "patch");
  const Observations data = with_structure(given);
  Patches patches(data.axes(), options.side.value_or(0), options.search);
  if (patches.cells().size() > kMostPatchCells) {
    throw InputError(fmt::format("a patch may have {} cells, and this side gives {}",
                                 kMostPatchCells, patches.cells().size()));
  }
  const bool resumes = context.resume != nullptr && context.resume->shape() == data.shape();
  WorkingGrid grid(data, resumes ? context.resume->grid() : start_or_fill("smooth", data, context));
  const GridSoFar so_far(data.shape(), [&] { return grid.restore(grid.values); });
  Field unrest(grid.values.size());
  for_each_cell(unrest.size(), [cells = unrest.data()](std::size_t at) { cells[at] = 1; });
  const int before = resumes ? context.resume->summary.iterations : 0;
  const double sweeps = std::max(std::round(context.share * options.iterations), 1.0);
  Iterations run(context.monitor, static_cast<int>(sweeps));
  do {
    // Early sweeps fall short of the fixed point, and the last ones scatter about it.
    const double relaxation =
        sweeps == 1 ? 1 : 1.8 - 1.2 * std::pow(run.done() / std::max(sweeps - 1, 2.5), 2);
    const PatchPoll poll{patches, options, grid.values, grid.gaps, unrest};
    follow_votes(
        poll.votes(context.device, Random(context.seed, run.done(), before), context.monitor),
        static_cast<float>(relaxation), static_cast<double>(unrest.size() - data.count()), grid,
        unrest);
  } while (run.next({}, so_far));
  auto model = std::make_unique<GridModel>(data.shape(), grid.restore(grid.values));
  run.describe(model->summary);
  model->summary.settings["side"] = static_cast<std::int64_t>(patches.side());
  return model;
}

std::vector<Offer> offer_patch(const Profile& profile, Effort effort) {
  if (profile.ordered < 2) return {};
  // A photograph of many megapixels has its detail in few places.
  const double sweeps = at_effort(profile.cells > 3e6 ? 3 : 6, effort);
  std::vector<Offer> offers{{.name = "patch",
                             .settings = {{"iterations", whole(sweeps)}},
                             .work = sweeps * profile.cells * 380,
                             .tier = profile.picture ? Offer::Tier::first : Offer::Tier::second,
                             .stage = 2,
                             .resumes = true}};
  if (effort != Effort::thorough) return offers;
  // Smaller patches follow fine detail and larger ones texture, and their errors differ.
  const auto usual = static_cast<double>(Patches(profile.data.axes(), 0, 2).side());
  for (const auto& [name, scale] :
       {std::pair("patch-small", 0.65), std::pair("patch-large", 1.4)}) {
    Offer other = offers[0];
    other.name = name;
    other.settings["side"] = whole(std::max(std::round(scale * usual), 2.0));
    other.work *= scale;
    other.tier = Offer::Tier::second;
    offers.push_back(std::move(other));
  }
  // Edges and repeated parts have their likes far away, where a smaller group keeps only the best.
  Offer far = offers[0];
  far.name = "patch-far";
  far.settings = {
      {"iterations", whole(2 * sweeps)}, {"search", whole(12'000)}, {"group", whole(60)}};
  far.work *= 3.5;
  far.tier = Offer::Tier::second;
  offers.push_back(std::move(far));
  return offers;
}

}  // namespace

Method patch_method() {
  return MethodBuilder<PatchOptions>(
             {.name = "patch",
              .about = "Fills each small patch of an image or volume from a Gaussian fitted to the "
                       "patches nearby that look like it. Follows edges and texture.",
              .source = "After the non-local Bayes denoiser of Lebrun, Buades and Morel, SIAM "
                        "Journal on Imaging Sciences 6(3), 2013; its use on gaps is ours.",
              .offer = offer_patch,
              .uses_device = true},
             fit_patch)
      .setting("side", &PatchOptions::side, "A patch's side. Unset: about a hundred cells in all.",
               {.least = 2})
      .setting("group", &PatchOptions::group, "Patches that a Gaussian is fitted to.", {.least = 2})
      .setting("search", &PatchOptions::search,
               "Nearby patches that those are chosen among, each also turned by half a circle.",
               {.least = 2, .most = 1e6})
      .setting("solved", &PatchOptions::solved, "Patches of a group that are filled.", {.least = 1})
      .setting("prior", &PatchOptions::prior, "The weight of the whole grid's covariance.",
               kNonNegative)
      .setting("noise", &PatchOptions::noise, "The noise's share of a group's variance.", kPositive)
      .setting("iterations", &PatchOptions::iterations, "Sweeps over the grid.", {.least = 1})
      .build();
}

}  // namespace tenfill
