#include "methods/records/chain.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/scratch.hpp"

namespace tenfill::records {
namespace {

/// The trees learned from fills that had seen the target, so they agree more than they should.
constexpr float kWidening = 2;

std::vector<std::size_t> rows_where(const Rows& cells, std::size_t column, bool missing) {
  std::vector<std::size_t> rows(cells.rows() + 1);
  std::size_t count = 0;
  for (std::size_t row = 0; row < cells.rows(); ++row) {
    rows[count] = row;
    count += std::isnan(cells(row, column)) == missing ? 1 : 0;
  }
  rows.resize(count);
  return rows;
}

BinnedRows gather_bins(const BinnedRows& all, std::span<const std::size_t> rows,
                       std::span<const Index> inputs) {
  BinnedRows some(rows.size(), inputs.size());
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const std::uint8_t* from = all.row(rows[k]);
    std::ranges::transform(inputs, some.row(k), [from](Index input) { return from[input]; });
  }
  return some;
}

std::size_t classes_of(const Block& target) { return target.category ? target.width : 0; }

/// Columns of bins with a mean of 0 and a length of 1, so that their products are correlations.
Rows unit_columns(const BinnedRows& bins, std::size_t columns) {
  const std::size_t rows = std::min<std::size_t>(bins.rows, 2000);
  Rows unit(columns, rows);
  for (std::size_t c = 0; c < columns; ++c) {
    double sum = 0;
    double squares = 0;
    for (std::size_t k = 0; k < rows; ++k) {
      sum += unit(c, k) = bins.row(k)[c];
      squares += unit(c, k) * unit(c, k);
    }
    const double mean = sum / static_cast<double>(rows);
    const double scale = 1 / std::sqrt(squares - mean * sum + 1);
    for (std::size_t k = 0; k < rows; ++k)
      unit(c, k) = static_cast<float>((unit(c, k) - mean) * scale);
  }
  return unit;
}

}  // namespace

ForestChain::ForestChain(const Coding& coding, const Batch& sample, std::uint64_t seed)
    : linear_(fit_linear(coding, sample.cells, seed)), grouped_(!coding.groupings.empty()) {
  std::vector<float> column(sample.cells.rows());
  for (std::size_t c = 0; c < coding.columns(); ++c) {
    for (std::size_t row = 0; row < column.size(); ++row) column[row] = sample.cells(row, c);
    bins_.emplace_back(column);
  }
  add_links(coding);
  const auto few = row_range(0, std::min<std::size_t>(sample.cells.rows(), 2000));
  choose_inputs(begin({pick_rows(sample.cells, few)}, nullptr));
}

ForestChain::ForestChain(const Coding& coding, const ModelState& state)
    : linear_(restore_linear(coding, state.part(0))),
      bins_(bins_from(state.array("edges", coding.columns() * Bins::kEdges).copy<float>())),
      grouped_(!coding.groupings.empty()) {
  add_links(coding);
  rounds_ = links_.empty() ? 0 : state.part(1).parts.size();
  for (std::size_t k = 0; k < links_.size(); ++k) {
    Link& link = links_[k];
    link.inputs = state.part(k + 1).index("inputs");
    const std::size_t columns = (grouped_ ? 3 : 2) * bins_.size();
    if (std::ranges::any_of(link.inputs, [&](Index input) { return input >= columns; })) {
      throw InputError("the model is damaged: a forest asks for a column that is not there");
    }
    for (std::size_t round = 0; round < rounds_; ++round) {
      link.forests.emplace_back(state.part(k + 1).part(round), link.inputs.size(),
                                classes_of(link.target));
    }
  }
}

void ForestChain::add_links(const Coding& coding) {
  origins_.assign(coding.origins.begin(), coding.origins.end());
  for (const Block& block : coding.blocks) {
    if (block.driver) continue;
    if (block.category && block.width > 1 && block.width <= Forest::kMostClasses) {
      links_.push_back({block});
      continue;
    }
    for (std::size_t k = 0; k < block.width; ++k) {
      if (coding.units[block.first + k] > 0) links_.push_back({{block.first + k}});
    }
  }
  for (const Block& block : coding.blocks) {
    for (std::size_t k = 0; k < block.width; ++k) variables_.push_back(block);
  }
}

void ForestChain::choose_inputs(const Work& work) {
  const std::size_t p = bins_.size();
  const Rows unit = unit_columns(work.bins, p);
  const Rows correlations = product(unit, Transpose::no, unit, Transpose::yes);
  for (Link& link : links_) {
    const Block& target = link.target;
    const Block& own = variables_[target.first];
    std::vector<std::pair<float, Index>> ranked;
    for (Index c = 0; c < p; ++c) {
      const Block& other = variables_[c];
      const bool twin = other.category && other.width == 2 && c > other.first;
      if (other.first == own.first || twin) continue;
      float tie = 0;
      for (std::size_t k = 0; k < target.width; ++k)
        tie += std::pow(correlations(target.first + k, c), 2.0F);
      ranked.emplace_back(-tie, c);
    }
    std::ranges::sort(ranked);
    // A guess at one column of several would know the others.
    if (own.width == 1) link.inputs.push_back(static_cast<Index>(p + own.first));
    for (std::size_t k = 0; grouped_ && k < std::min<std::size_t>(target.width, 8); ++k) {
      link.inputs.push_back(static_cast<Index>(2 * p + target.first + k));
    }
    for (std::size_t k = 0; k < ranked.size(); ++k) {
      link.inputs.push_back(ranked[k].second);
      if (grouped_ && k < 4) link.inputs.push_back(static_cast<Index>(2 * p + ranked[k].second));
    }
    link.inputs.resize(std::min(link.inputs.size(), kMostInputs));
  }
}

ForestChain::Work ForestChain::begin(Batch batch, const Rows* start) const {
  const std::size_t rows = batch.cells.rows();
  const std::size_t p = bins_.size();
  const Rows effects = batch.effects.empty() ? Rows() : batch.total_effects();
  Work work{std::move(batch.cells),
            Rows(rows, p),
            {Rows(rows, p), Rows(rows, p)},
            BinnedRows(rows, (grouped_ ? 3 : 2) * p)};
  share_range(rows, divide_up(rows, 256), [&](std::size_t, std::size_t first, std::size_t count) {
    const Belief guess =
        linear_->fill_and_leave_out(pick_rows(work.cells, row_range(first, count)));
    std::ranges::copy(guess.means.all(), &work.guesses(first, 0));
    std::ranges::copy(guess.variances.all(), &work.belief.variances(first, 0));
    for (std::size_t row = first; row < first + count; ++row) {
      std::uint8_t* bins = work.bins.row(row);
      for (std::size_t c = 0; c < p; ++c) {
        const float fill = start != nullptr ? (*start)(row, c) : work.guesses(row, c);
        work.belief.means(row, c) = std::isnan(fill) ? work.guesses(row, c) : fill;
        const float cell = work.cells(row, c);
        bins[c] = bins_[c](std::isnan(cell) ? work.belief.means(row, c) : cell);
        bins[p + c] = bins_[c](work.guesses(row, c));
        if (effects.rows() > 0) bins[2 * p + c] = bins_[c](effects(row, c));
      }
    }
  });
  return work;
}

// Trees cannot follow a trend past their rows, and blur a line. Half of each does best.
float ForestChain::guess_share(const Block& target) const {
  return variables_[target.first].width == 1 ? 0.5F : 0;
}

void ForestChain::refill(const Link& link, std::size_t round, Work& work) const {
  const Forest& forest = link.forests[round];
  if (forest.empty()) return;
  // The first round saw only linear fills and counts half. Old rounds fade, since a fit that goes
  // on may have been given more cells.
  const float weight = std::clamp(1 / (static_cast<float>(round) + 0.5F), 0.18F, 1.0F);
  const Block& target = link.target;
  const auto rows = rows_where(work.cells, target.first, true);
  const auto outputs = forest.predict(gather_bins(work.bins, rows, link.inputs));
  const float base = guess_share(target);
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const float* output = &outputs[k * forest.outputs()];
    for (std::size_t l = 0, c = target.first; l < target.width; ++l, ++c) {
      const float fill = target.category
                             ? (output[l] - origins_[c]) / static_cast<float>(kLevelUnit)
                             : output[0] + base * work.guesses(rows[k], c);
      float& mean = work.belief.means(rows[k], c);
      float& variance = work.belief.variances(rows[k], c);
      const float scatter = target.category ? 0 : kWidening * output[1];
      variance += (scatter - variance) / static_cast<float>(work.rounds + 1);
      mean += weight * (fill - mean);
      work.bins.row(rows[k])[c] = bins_[c](mean);
    }
  }
}

void ForestChain::grow(Work& work, ForestOptions options, const FitContext& context) {
  const int trees = options.trees;
  const bool whole = context.for_new_data ||
                     std::ranges::none_of(work.cells.all(), [](float x) { return std::isnan(x); });
  Random seeds(options.seed, rounds_);
  for (Link& link : links_) {
    context.monitor.poll();
    const Block& block = link.target;
    const auto rows = rows_where(work.cells, block.first, false);
    // A variable with no gap needs its forest only for new rows.
    const bool wanted = whole || rows.size() < work.cells.rows();
    std::vector<float> target;
    const float base = guess_share(block);
    for (const std::size_t row : rows) {
      const float* cells = &work.cells(row, block.first);
      target.push_back(
          block.category ? static_cast<float>(std::max_element(cells, cells + block.width) - cells)
                         : cells[0] - base * work.guesses(row, block.first));
    }
    options.trees = wanted ? trees : static_cast<int>(divide_up(trees, 6));
    options.seed = seeds();
    link.forests.emplace_back(gather_bins(work.bins, rows, link.inputs), target, classes_of(block),
                              options);
    refill(link, rounds_, work);
  }
  ++rounds_;
  ++work.rounds;
}

Belief ForestChain::fill(const Records& records, std::span<const std::size_t> picked) const {
  Work work = begin(records.batch(picked, Effects::left_out), nullptr);
  for (std::size_t round = 0; round < rounds_; ++round, ++work.rounds) {
    for (const Link& link : links_) refill(link, round, work);
  }
  return std::move(work.belief);
}

void ForestChain::save(ModelState& state) const {
  state.kind = "forest";
  state.arrays["edges"] = edges_of(bins_);
  linear_->save(state);
  for (const Link& link : links_) {
    state.parts.push_back({.kind = "rounds", .shape = {1}, .indices = {{"inputs", link.inputs}}});
    for (const Forest& forest : link.forests) state.parts.back().parts.push_back(forest.state());
  }
}

}  // namespace tenfill::records
