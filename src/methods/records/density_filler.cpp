#include "methods/records/density_filler.hpp"

#include <algorithm>
#include <cmath>

namespace tenfill::records {
namespace {

/// The sum of the groups' effects. Where a group has no value of a column, that effect follows the
/// group's other effects as the column follows the others.
Rows completed_effects(Batch& batch, const RowDensity& density) {
  for (Rows& effects : batch.effects) {
    if (std::ranges::none_of(effects.all(), [](float x) { return std::isnan(x); })) continue;
    const Rows means = density.fill(effects).means;
    for (std::size_t at = 0; at < means.all().size(); ++at) {
      if (std::isnan(effects.all()[at])) effects.all()[at] = means.all()[at];
    }
  }
  return batch.total_effects();
}

/// The belief about rows that had `effects` taken off, which may be empty. A line is a poor
/// probability, so a linear fill of one of two levels becomes that of discriminant analysis. With
/// more levels some are rare, and it would be too sure of those.
Belief believe_with(const Coding& coding, const RowDensity& density, const Rows& table,
                    const Rows& effects) {
  Belief belief = density.fill(table);
  if (effects.rows() > 0) belief.means.mix(1, 1, effects);
  if (dynamic_cast<const LinearDensity*>(&density) == nullptr) return belief;
  for (const Block& block : coding.blocks) {
    if (!block.category || block.width > 2) continue;
    for (std::size_t c = block.first; c < block.first + block.width; ++c) {
      const double share = std::clamp(coding.origins[c], 1e-9, 1 - 1e-9);
      const double all = share * (1 - share);
      for (std::size_t row = 0; row < table.rows(); ++row) {
        if (!std::isnan(table(row, c))) continue;
        const double left =
            std::clamp(kLevelUnit * kLevelUnit * belief.variances(row, c), 1e-3 * all, all);
        const double above = kLevelUnit * belief.means(row, c) - (1 - left / all) * (0.5 - share);
        const double odds = share / (1 - share) * std::exp(std::min(above / left, 50.0));
        belief.means(row, c) = static_cast<float>((odds / (1 + odds) - share) / kLevelUnit);
      }
    }
  }
  return belief;
}

/// Draws one category after another from its probabilities, so that labels are valid and come as
/// often as they should, and then the numbers. `effects` have been taken off the table.
void draw_gaps(const Coding& coding, const RowDensity& density, const Rows& effects, Rows& table,
               Random& random) {
  for (const Block& block : coding.blocks) {
    std::vector<std::size_t> open;
    for (std::size_t row = 0; block.category && row < table.rows(); ++row) {
      if (std::isnan(table(row, block.first))) open.push_back(row);
    }
    if (open.empty()) continue;
    const Rows means =
        believe_with(coding, density, pick_rows(table, open), pick_rows(effects, open)).means;
    std::vector<double> shares(block.width);
    for (std::size_t k = 0; k < open.size(); ++k) {
      to_probabilities(coding, block, &means(k, block.first), shares.data());
      const double point = random.uniform();
      double below = 0;
      for (std::size_t l = 0, c = block.first; l < block.width; below += shares[l++], ++c) {
        const double level = below <= point && point < below + shares[l] ? 1 : 0;
        table(open[k], c) =
            static_cast<float>((level - coding.origins[c]) / kLevelUnit - effects(open[k], c));
      }
    }
  }
  density.draw(table, random);
}

}  // namespace

Rows within_groups(Batch batch) {
  if (!batch.effects.empty()) batch.cells.mix(1, -1, batch.total_effects());
  return std::move(batch.cells);
}

Belief DensityFiller::fill(const Records& records, std::span<const std::size_t> picked) const {
  Batch batch = records.batch(picked, Effects::whole);
  const Rows effects = batch.effects.empty() ? Rows() : completed_effects(batch, *density_);
  return believe_with(records.coding(), *density_, within_groups(std::move(batch)), effects);
}

RowFiller::Drawer DensityFiller::drawer(const Coding& coding, std::uint64_t seed) const {
  // EM moves by the share of the information that is observed, so half missing needs five steps.
  constexpr int kSteps = 5;
  constexpr std::size_t kMostSimulated = 4000;
  Random random(seed, 0, 0, 5);
  const std::shared_ptr<RowDensity> density = density_->copy(random());
  if (sample_.rows() > 0) {
    std::vector<std::size_t> picked(sample_.rows());
    for (std::size_t& row : picked) row = random.below(picked.size());
    const Rows again = pick_rows(sample_, picked);
    for (int step = 0; step < kSteps; ++step) density->improve(again);
  } else {
    // Without the rows, it learns from as many of its own making.
    Rows made(std::clamp<std::size_t>(rows_, 2, kMostSimulated), coding.columns());
    const Rows none = made;
    std::ranges::fill(made.all(), kNaN);
    draw_gaps(coding, *density, none, made, random);
    density->improve(made);
  }
  return [density, seed](const Records& records, std::span<const std::size_t> picked) {
    Batch batch = records.batch(picked, Effects::whole);
    Rows effects = completed_effects(batch, *density);
    Rows table = within_groups(std::move(batch));
    records.add_effect_errors(picked, seed, effects);
    Random noise(seed, picked[0], 0, 6);
    draw_gaps(records.coding(), *density, effects, table, noise);
    table.mix(1, 1, effects);
    return table;
  };
}

void DensityFiller::save(ModelState& state) const {
  state.kind = "mixture";
  state.indices["rows"] = {static_cast<Index>(std::min<std::size_t>(rows_, kUnseen))};
  density_->save(state);
}

}  // namespace tenfill::records
