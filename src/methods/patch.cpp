#include <fmt/format.h>

#include <algorithm>

#include "core/parallel.hpp"
#include "kernels/owned_matrix.hpp"
#include "methods/common/builder.hpp"
#include "methods/common/grid_model.hpp"
#include "methods/common/iterations.hpp"
#include "methods/common/offer.hpp"
#include "methods/gaussian/patches.hpp"
#include "methods/gaussian/working_grid.hpp"
#include "problem/structure.hpp"

namespace tenfill {
namespace {

struct PatchOptions {
  std::optional<int> side;
  int group = 96;
  int search = 500;
  int solved = 4;
  double prior = 0.1;
  double noise = 0.04;
  int iterations = 5;
};

constexpr std::size_t kMostPatchCells = 1024;

/// The mean and covariance of some patches.
struct PatchGaussian {
  PatchGaussian(const Patches& patches, const Field& grid, std::span<const std::size_t> boxes)
      : mean(patches.cells().size(), 0), covariance(mean.size(), mean.size()) {
    const float share = 1 / static_cast<float>(boxes.size());
    Matrix<float> samples(boxes.size(), mean.size());
    for (std::size_t k = 0; k < boxes.size(); ++k) {
      for (std::size_t c = 0; c < mean.size(); ++c)
        samples(k, c) = grid[boxes[k] + patches.cells()[c]];
      for (std::size_t c = 0; c < mean.size(); ++c) mean[c] += share * samples(k, c);
    }
    for (std::size_t k = 0; k < boxes.size(); ++k) {
      for (std::size_t c = 0; c < mean.size(); ++c) samples(k, c) -= mean[c];
    }
    multiply<float>(samples.view(), Transpose::yes, samples.view(), Transpose::no,
                    covariance.view(), share);
  }

  std::vector<float> mean;
  Matrix<float> covariance;
};

/// The conditional mean of one patch, given its observed cells.
struct Vote {
  std::size_t box;
  std::vector<float> estimate;
};

void vote(const Patches& patches, const PatchGaussian& gaussian, const WorkingGrid& grid,
          std::size_t box, std::vector<Vote>& votes) {
  const auto& cells = patches.cells();
  std::vector<std::size_t> known;
  std::vector<float> pulls;
  for (std::size_t c = 0; c < cells.size(); ++c) {
    if (grid.gaps[box + cells[c]] > 0) continue;
    known.push_back(c);
    pulls.push_back(grid.values[box + cells[c]] - gaussian.mean[c]);
  }
  if (known.empty() || known.size() == cells.size()) return;
  Matrix<float> root(known.size(), known.size());
  for (std::size_t i = 0; i < known.size(); ++i) {
    for (std::size_t j = 0; j < known.size(); ++j)
      root(i, j) = gaussian.covariance(known[i], known[j]);
  }
  if (!cholesky(root.view())) return;
  cholesky_solve<float>(root.view(), {pulls.data(), 1, pulls.size()});
  std::vector<float> estimate = gaussian.mean;
  for (std::size_t i = 0; i < known.size(); ++i) {
    const float* row = &gaussian.covariance(known[i], 0);
    for (std::size_t c = 0; c < cells.size(); ++c) estimate[c] += pulls[i] * row[c];
  }
  votes.push_back({box, std::move(estimate)});
}

void sweep_patches(const Patches& patches, const PatchOptions& options, Random random,
                   const Monitor& monitor, WorkingGrid& grid) {
  std::vector<std::size_t> boxes = patches.cover(random);
  std::vector<std::size_t> sample(4000);
  for (std::size_t& box : sample) box = boxes[random.below(boxes.size())];
  const Matrix<float> overall = PatchGaussian(patches, grid.values, sample).covariance;
  const double overall_level = overall.mean_diagonal() + 1e-12;
  std::erase_if(boxes, [&](std::size_t box) {
    return std::ranges::none_of(patches.cells(),
                                [&](std::size_t c) { return grid.gaps[box + c] > 0; });
  });

  const std::size_t size = grid.values.size();
  Field sums(size, 0.0F);
  Field weights(size, 0.0F);
  // Votes are made side by side and counted in order, so that the threads change no sum.
  constexpr std::size_t kBatch = 512;
  for (std::size_t first = 0; first < boxes.size(); first += kBatch) {
    monitor.poll();
    std::vector<std::vector<Vote>> votes(std::min(kBatch, boxes.size() - first));
    run_tasks(votes.size(), [&](std::size_t k) {
      const auto group = patches.most_alike(grid.values, boxes[first + k], options.group);
      PatchGaussian gaussian(patches, grid.values, group);
      const double level = gaussian.covariance.mean_diagonal();
      gaussian.covariance.mix(1, options.prior * level / overall_level, overall);
      gaussian.covariance.add_to_diagonal(options.noise * level + 1e-9);
      for (std::size_t g = 0; g < std::min<std::size_t>(options.solved, group.size()); ++g) {
        vote(patches, gaussian, grid, group[g], votes[k]);
      }
    });
    for (const auto& some : votes) {
      for (const Vote& one : some) {
        for (std::size_t c = 0; c < one.estimate.size(); ++c) {
          sums[one.box + patches.cells()[c]] += patches.window()[c] * one.estimate[c];
          weights[one.box + patches.cells()[c]] += patches.window()[c];
        }
      }
    }
  }
  for (std::size_t at = 0; at < size; ++at) {
    if (grid.gaps[at] > 0 && weights[at] > 0) grid.values[at] = sums[at] / weights[at];
  }
}

std::unique_ptr<Model> fit_patch(const Observations& given, const PatchOptions& options,
                                 const FitContext& context) {
  require_copies(given, 8, "patch");
  const Observations data = with_structure(given);
  const Patches patches(data.axes(), options.side.value_or(0), options.search);
  if (patches.cells().size() > kMostPatchCells) {
    throw InputError(fmt::format("a patch may have {} cells, and this side gives {}",
                                 kMostPatchCells, patches.cells().size()));
  }
  WorkingGrid grid(data, start_or_fill("smooth", data, context));
  const GridSoFar so_far(data.shape(), [&] { return grid.restore(grid.values); });
  Iterations run(context.monitor, options.iterations);
  do {
    sweep_patches(patches, options, Random(context.seed, run.done()), context.monitor, grid);
  } while (run.next({}, so_far));
  auto model = std::make_unique<GridModel>(data.shape(), grid.restore(grid.values));
  run.describe(model->summary);
  model->summary.settings["side"] = static_cast<std::int64_t>(patches.side());
  return model;
}

std::vector<Offer> offer_patch(const Profile& profile, Effort effort) {
  if (profile.ordered < 2) return {};
  const double sweeps = effort == Effort::quick ? 2 : at_effort(6, effort);
  return {{.name = "patch",
           .settings = {{"iterations", whole(sweeps)}},
           .work = sweeps * profile.cells * 850,
           .tier = profile.picture ? Offer::Tier::first : Offer::Tier::third,
           .stage = 2}};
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
      .setting("search", &PatchOptions::search, "Nearby patches that those are chosen among.",
               {.least = 2, .most = 1e6})
      .setting("solved", &PatchOptions::solved, "Patches of a group that are filled.", {.least = 1})
      .setting("prior", &PatchOptions::prior, "The weight of the whole grid's covariance.",
               kNonNegative)
      .setting("noise", &PatchOptions::noise, "The noise's share of a group's variance.", kPositive)
      .setting("iterations", &PatchOptions::iterations, "Sweeps over the grid.", {.least = 1})
      .build();
}

}  // namespace tenfill
