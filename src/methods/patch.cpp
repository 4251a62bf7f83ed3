#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "kernels/scratch.hpp"
#include "methods/common/builder.hpp"
#include "methods/common/grid_model.hpp"
#include "methods/common/iterations.hpp"
#include "methods/common/offer.hpp"
#include "methods/gaussian/patch_group.hpp"
#include "methods/gaussian/working_grid.hpp"
#include "problem/structure.hpp"

namespace tenfill {
namespace {

struct PatchOptions {
  std::optional<int> side;
  int group = 100;
  int search = 3000;
  int solved = 24;
  double prior = 0.025;
  double noise = 0.015;
  int iterations = 6;
};

constexpr std::size_t kMostPatchCells = 1024;
constexpr int kPatchSteps = 30;

/// The estimates that one group makes.
struct Votes {
  std::vector<Patches::Match> patches;
  /// A row for each.
  Field estimates{};
};

/// One pass over the grid. A box gets a group of its own only while its gaps have too few votes.
class PatchSweep {
 public:
  PatchSweep(const Patches& patches, const PatchOptions& options, WorkingGrid& grid, Field& unrest)
      : patches_(patches),
        options_(options),
        grid_(grid),
        unrest_(unrest),
        sums_(grid.values.size(), 0),
        weights_(sums_) {}

  /// Each gap moves this many times the way to the mean of its votes.
  void run(float relaxation, Random random, const Monitor& monitor) {
    constexpr std::size_t kRegion = 8192;
    std::vector<std::size_t> boxes = patches_.cover(random);
    std::vector<Patches::Match> sample(2000);
    for (auto& match : sample) match.box = boxes[random.below(boxes.size())];
    const PatchGroup overall(patches_, grid_.values, sample);
    // Votes are made side by side and counted in order, so that the threads change no sum. The
    // boxes of a batch are scattered over a region, so that few of them repeat each other's work.
    const std::size_t region = even_piece(boxes.size(), kRegion);
    const std::size_t batch = divide_up(region, 32);
    for (std::size_t first = 0; first < boxes.size(); first += region) {
      std::span<std::size_t> some(&boxes[first], std::min(region, boxes.size() - first));
      random.shuffle(some);
      for (std::size_t at = 0; at < some.size(); at += batch) {
        monitor.poll();
        std::vector<Votes> votes(std::min(batch, some.size() - at));
        run_tasks(votes.size(), [&](std::size_t k) {
          if (need(some[at + k]) > 0.3F) votes[k] = vote(some[at + k], overall);
        });
        for (const Votes& one : votes) count(one);
      }
    }
    settle(relaxation);
  }

 private:
  void settle(float relaxation) {
    double squares = 0;
    double gaps = 0;

    for (std::size_t at = 0; at < sums_.size(); ++at) {
      const bool voted = grid_.gaps[at] > 0 && weights_[at] > 0;
      const float move = voted ? sums_[at] / weights_[at] - grid_.values[at] : 0;
      grid_.values[at] += relaxation * move;
      squares += unrest_[at] = move * move;
      gaps += grid_.gaps[at];
    }
    const auto scale = static_cast<float>(gaps / (squares + 1e-30));
    for (float& unrest : unrest_) unrest *= scale;
  }

  /// From 0 to 1: how far the votes of a box's gaps fall short of enough. A box that hardly moved
  /// in the last sweep needs none.
  [[nodiscard]] float need(std::size_t box) const {
    constexpr float kEnough = 0.8F;
    constexpr float kStill = 0.25F;
    float lack = 0;
    float moved = 0;
    float all = 1e-9F;
    for (std::size_t c = 0; c < patches_.cells().size(); ++c) {
      const std::size_t at = box + patches_.cells()[c];
      const float weight = grid_.gaps[at] * patches_.window()[c];
      lack += weight * std::max(1 - weights_[at] / kEnough, 0.0F);
      all += weight;
      moved += weight * unrest_[at];
    }
    return moved < kStill * all ? 0 : lack / all;
  }

  [[nodiscard]] Votes vote(std::size_t box, const PatchGroup& overall) const {
    Votes votes{patches_.most_alike(box, options_.group, options_.solved)};
    PatchGroup group(patches_, grid_.values, votes.patches);
    group.widen(overall, options_.prior, options_.noise);
    votes.patches.resize(std::min<std::size_t>(options_.solved, votes.patches.size()));
    votes.estimates = group.estimates(grid_.values, grid_.gaps, votes.patches, kPatchSteps);
    return votes;
  }

  void count(const Votes& votes) {
    const float* estimate = votes.estimates.data();
    for (const Patches::Match& match : votes.patches) {
      const auto& cells = patches_.mirrors()[match.mirror];
      for (std::size_t c = 0; c < cells.size(); ++c) {
        sums_[match.box + cells[c]] += patches_.window()[c] * *estimate++;
        weights_[match.box + cells[c]] += patches_.window()[c];
      }
    }
  }

  const Patches& patches_;
  const PatchOptions& options_;
  WorkingGrid& grid_;
  /// Each cell's squared move in the last sweep, over the gaps' mean.
  Field& unrest_;
  Field sums_;
  Field weights_;
};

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
  Field unrest(grid.values.size(), 1);
  const int before = resumes ? context.resume->summary.iterations : 0;
  const double sweeps = std::max(std::round(context.share * options.iterations), 1.0);
  Iterations run(context.monitor, static_cast<int>(sweeps));
  do {
    // Early sweeps fall short of the fixed point, and the last ones scatter about it.
    const double relaxation =
        sweeps == 1 ? 1 : 1.8 - 1.2 * std::pow(run.done() / std::max(sweeps - 1, 2.5), 2);
    patches.search_in(grid.values);
    PatchSweep(patches, options, grid, unrest)
        .run(static_cast<float>(relaxation), Random(context.seed, run.done(), before),
             context.monitor);
  } while (run.next({}, so_far));
  auto model = std::make_unique<GridModel>(data.shape(), grid.restore(grid.values));
  run.describe(model->summary);
  model->summary.settings["side"] = static_cast<std::int64_t>(patches.side());
  return model;
}

std::vector<Offer> offer_patch(const Profile& profile, Effort effort) {
  if (profile.ordered < 2) return {};
  // A photograph of many megapixels has its detail in few places, and near at hand.
  const bool large = profile.cells > 3e6;
  const double sweeps = at_effort(large ? 3 : 6, effort);
  std::vector<Offer> offers{
      {.name = "patch",
       .settings = {{"iterations", whole(sweeps)}, {"search", whole(large ? 500 : 3000)}},
       .work = sweeps * profile.cells * (large ? 300 : 380),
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
              .offer = offer_patch},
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
