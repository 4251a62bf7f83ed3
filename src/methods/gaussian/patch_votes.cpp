#include "methods/gaussian/patch_votes.hpp"

#include <algorithm>
#include <bit>

#include "ops/array.hpp"
#include "ops/portable/launch.hpp"

namespace tenfill {
namespace {

/// A region's boxes in turns. Those of a turn are scattered, so that few of them repeat each
/// other's work, and vote side by side.
using Region = std::vector<std::span<const std::size_t>>;
constexpr std::size_t kTurns = 32;

std::vector<Region> regions_of(std::vector<std::size_t>& boxes, Random& random) {
  const std::size_t size = even_piece(boxes.size(), 8192);
  const std::size_t turn = divide_up(size, kTurns);
  std::vector<Region> regions;
  for (std::size_t first = 0; first < boxes.size(); first += size) {
    std::span<std::size_t> some(&boxes[first], std::min(size, boxes.size() - first));
    random.shuffle(some);
    Region& region = regions.emplace_back();
    for (std::size_t at = 0; at < some.size(); at += turn)
      region.push_back(some.subspan(at, std::min(turn, some.size() - at)));
  }
  return regions;
}

/// The votes of one group: for each cell of each patch as it lies in the grid, two addends.
struct Ballot {
  std::vector<Patches::Match> patches;
  Field addends{};
};

Ballot ballot_of(const PatchPoll& poll, std::size_t box, const PatchGroup& overall) {
  const Patches& patches = poll.patches;
  Ballot ballot{patches.most_alike(box, poll.grouping.group, poll.grouping.solved)};
  PatchGroup group(patches, poll.values, ballot.patches);
  group.widen(overall, poll.grouping.prior, poll.grouping.noise);
  ballot.patches.resize(std::min<std::size_t>(poll.grouping.solved, ballot.patches.size()));
  const Field estimates = group.estimates(poll.values, poll.gaps, ballot.patches);
  const std::size_t size = patches.cells().size();
  ballot.addends.resize(2 * estimates.size());
  for (std::size_t p = 0; p < ballot.patches.size(); ++p) {
    for (std::size_t c = 0; c < size; ++c) {
      const std::size_t at = p * size + (ballot.patches[p].mirror > 0 ? patches.mirrored()[c] : c);
      ballot.addends[2 * at] = patches.window()[c] * estimates[p * size + c];
      ballot.addends[2 * at + 1] = patches.window()[c];
    }
  }
  return ballot;
}

/// Each thread takes some lines of the grid and counts in order, so that the threads change no sum.
void count(const Patches& patches, std::span<const Ballot> ballots, Field& votes) {
  const std::size_t run = patches.run();
  const std::size_t parts = std::bit_floor(free_threads());
  std::vector<std::size_t> lines;
  for (std::size_t c = 0; c < patches.cells().size(); c += run)
    lines.push_back(patches.cells()[c] / patches.line());
  run_tasks(parts, [&](std::size_t part) {
    widely([&] {
      for (const Ballot& ballot : ballots) {
        const float* from = ballot.addends.data();
        for (const Patches::Match& match : ballot.patches) {
          const std::size_t line = match.box / patches.line();
          for (std::size_t r = 0; r < lines.size(); ++r, from += 2 * run) {
            if (((line + lines[r]) & (parts - 1)) != part) continue;
            float* to = &votes[2 * (match.box + patches.cells()[r * run])];
#pragma omp simd
            for (std::size_t k = 0; k < 2 * run; ++k) to[k] += from[k];
          }
        }
      }
    });
  });
}

Field votes_on_host(const PatchPoll& poll, std::span<const Region> regions,
                    const PatchGroup& overall, const Monitor& monitor) {
  Patches& patches = poll.patches;
  patches.search_in(poll.values);
  Field votes = zeroed<float>(2 * poll.values.size());
  const portable::NeedsVotes<float, std::size_t> needs{
      poll.gaps.data(),
      poll.unrest.data(),
      votes.data(),
      patches.cells().data(),
      patches.window().data(),
      static_cast<unsigned>(patches.cells().size())};
  std::vector<Ballot> ballots;
  for (const Region& region : regions) {
    for (const auto boxes : region) {
      monitor.poll();
      ballots.resize(boxes.size());
      run_tasks(boxes.size(), [&](std::size_t k) {
        ballots[k] = needs(boxes[k]) ? ballot_of(poll, boxes[k], overall) : Ballot();
      });
      count(patches, ballots, votes);
    }
  }
  return votes;
}

/// All regions take their turns together. Empty where a group is too large for the device.
Field votes_on_device(const Backend* device, const PatchPoll& poll, std::span<const Region> regions,
                      const PatchGroup& overall, const Monitor& monitor) {
  using Kernel = portable::CastVotes;
  const Patches& patches = poll.patches;
  const std::vector<std::size_t> searched = patches.search_places();
  Kernel kernel{};
  kernel.size = static_cast<unsigned>(patches.cells().size());
  kernel.place_count = static_cast<unsigned>(searched.size());
  kernel.members = poll.grouping.group;
  kernel.solved = std::min(poll.grouping.solved, poll.grouping.group);
  kernel.noise = static_cast<float>(poll.grouping.noise);
  if (kernel.size > Kernel::kMostCells || kernel.solved > Kernel::kMostSolved ||
      kernel.members > std::min(Kernel::lanes(), kernel.place_count) ||
      kernel.shared_bytes() > device->shared_bytes())
    return {};

  Buffer<portable::SearchedBox> order;
  std::vector<std::size_t> ends;
  for (std::size_t turn = 0; turn < regions[0].size(); ++turn) {
    for (const Region& region : regions) {
      for (std::size_t k = 0; turn < region.size() && k < region[turn].size(); ++k) {
        order.push_back({static_cast<Index>(region[turn][k]),
                         static_cast<Index>(patches.search_corner(region[turn][k]))});
      }
    }
    ends.push_back(order.size());
  }
  Field scaled = overall.covariance();
  for (float& entry : scaled) entry *= static_cast<float>(poll.grouping.prior) / overall.scale();
  const Floats prior(device, std::move(scaled));
  const Array<portable::SearchedBox> boxes(device, std::move(order));
  const auto places = Array<Index>::of(device, searched);
  const auto cells = Array<Index>::of(device, patches.cells());
  const auto mirrored = Array<Index>::of(device, patches.mirrored());
  const Floats window = Floats::of(device, patches.window());
  const Floats grid = Floats::of(device, poll.values);
  const Floats gaps = Floats::of(device, poll.gaps);
  const Floats unrest = Floats::of(device, poll.unrest);
  Array<std::uint8_t> marks(device, ends[0]);
  Array<portable::VoteSum> sums(device, 2 * grid.size());
  device->run(portable::ClearVotes{sums.address()}, sums.size());
  kernel.marks = marks.address();
  kernel.grid = grid.address();
  kernel.gaps = gaps.address();
  kernel.votes = sums.address();
  kernel.cells = cells.address();
  kernel.mirrored = mirrored.address();
  kernel.window = window.address();
  kernel.places = places.address();
  kernel.prior = prior.address();
  for (std::size_t first = 0; const std::size_t end : ends) {
    monitor.poll();
    kernel.boxes = boxes.address() + first;
    device->run(portable::MarkNeedyBoxes{marks.address(),
                                         kernel.boxes,
                                         {kernel.gaps, unrest.address(), kernel.votes, kernel.cells,
                                          kernel.window, kernel.size}},
                end - first);
    device->run(kernel, end - std::exchange(first, end));
    device->wait();
  }
  Floats votes(device, sums.size());
  device->run(portable::ReadVotes{votes.address(), sums.address()}, votes.size());
  return votes.fetch();
}

}  // namespace

Field PatchPoll::votes(const Backend* device, Random random, const Monitor& monitor) const {
  std::vector<std::size_t> boxes = patches.cover(random);
  std::vector<Patches::Match> sample(2000);
  for (auto& match : sample) match.box = boxes[random.below(boxes.size())];
  const PatchGroup overall(patches, values, sample);
  const std::vector<Region> regions = regions_of(boxes, random);
  Field cast =
      device != nullptr ? votes_on_device(device, *this, regions, overall, monitor) : Field();
  return cast.empty() ? votes_on_host(*this, regions, overall, monitor) : std::move(cast);
}

}  // namespace tenfill
