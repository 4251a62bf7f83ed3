#include "methods/factor/bayes/table_sampler.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/sparse/row_tasks.hpp"

namespace tenfill::factor {

Pairs find_pairs(const CellList& list, std::size_t row_axis, std::size_t column_axis) {
  const SortedCells& cells = list.by(row_axis);
  const std::size_t width = list.shape()[column_axis];
  const std::size_t slot = sparse::slot_of(column_axis, row_axis);
  std::vector<std::uint8_t> met(cells.rows() * width, 0);
  sparse::for_own_rows(cells, 1, [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) {
      const Index* stop = cells.cells(i + 1);
      for (const Index* cell = cells.cells(i); cell < stop; cell += list.order()) {
        met[i * width + cell[slot]] = 1;
      }
    }
  });
  list.cluster().share_rows(met.data(), width, cells.cuts());
  Pairs pairs{row_axis, column_axis, {0}};
  for (std::size_t i = 0; i < cells.rows(); ++i) {
    for (Index j = 0; j < width; ++j) {
      if (met[i * width + j] != 0) pairs.columns.push_back(j);
    }
    pairs.starts.push_back(pairs.columns.size());
  }
  return pairs;
}

TableSampler::TableSampler(Pairs pairs, const Shape& shape, bool chained)
    : pairs_(std::move(pairs)),
      width_(shape[pairs_.column_axis]),
      chained_(chained),
      evidence_(pairs_.columns.size()),
      effects_(evidence_.size(), 0),
      decays_(width_, 0),
      rows_(shape[pairs_.row_axis]),
      columns_(width_),
      sums_(effects_) {
  if (chained) set_correlation(0.5);
}

void TableSampler::set_correlation(double rho) {
  correlation_ = rho;
  double decay = 1;
  for (std::size_t gap = 1; gap < width_; ++gap) {
    decay = decay > 1e-6 ? decay * rho : 0;
    decays_[gap] = static_cast<float>(decay);
  }
}

std::size_t TableSampler::gap(std::size_t row, std::size_t at) const {
  return chained_ && at > pairs_.starts[row] ? pairs_.columns[at] - pairs_.columns[at - 1] : 0;
}

double TableSampler::step_square(std::size_t row, std::size_t at) const {
  const double decay = decays_[gap(row, at)];
  const double step = effects_[at] - (decay > 0 ? decay * effects_[at - 1] : 0);
  return step * step / (1 - decay * decay);
}

void TableSampler::draw(Engine& engine, PairTable& table, const RowWeights& weights,
                        double precision, NoiseKey key, bool scales) {
  const std::size_t axis = pairs_.row_axis;
  const auto collect = [&](std::size_t row, float* cells, float* errors) {
    const auto weight = static_cast<float>(precision) * weights[axis][row];
    for (std::size_t at = pairs_.starts[row]; at < pairs_.starts[row + 1]; ++at) {
      const float own = weight * std::exchange(cells[pairs_.columns[at]], 0);
      const float error = weight * std::exchange(errors[pairs_.columns[at]], 0);
      evidence_[at] = {own, error + own * effects_[at]};
    }
  };
  sparse::bin_errors(engine.pass(axis), sparse::slot_of(pairs_.column_axis, axis), width_, collect);
  std::vector<std::size_t> cuts;
  for (const std::size_t row : engine.list().by(axis).cuts()) cuts.push_back(pairs_.starts[row]);
  engine.list().cluster().share_rows(evidence_.data(), sizeof(Evidence), cuts);

  const std::size_t rows = rows_.values.size();
  const std::size_t block = 1 + rows * sparse::kRowBlock / effects_.size();
  sparse::for_blocks(rows, block, [&](std::size_t first, std::size_t end) {
    draw_rows(first, end, key);
    for (std::size_t i = first; i < end; ++i) {
      for (std::size_t at = pairs_.starts[i]; at < pairs_.starts[i + 1]; ++at) {
        table.values[i * width_ + pairs_.columns[at]] = effects_[at];
      }
    }
  });
  draw_prior({key.seed, key.sweep, key.stream + 1}, scales);
}

// Filters forwards along each row and samples backwards.
void TableSampler::draw_rows(std::size_t first, std::size_t end, NoiseKey key) {
  struct Belief {
    double mean, variance, decay, step;
  };
  Random random = random_for(key, first);
  std::vector<Belief> beliefs;
  for (std::size_t i = first; i < end; ++i) {
    beliefs.clear();
    Belief last{};
    for (std::size_t at = pairs_.starts[i]; at < pairs_.starts[i + 1]; ++at) {
      const double decay = decays_[gap(i, at)];
      const double step = (1 - decay * decay) /
                          (precision_ * rows_.values[i] * columns_.values[pairs_.columns[at]]);
      const double ahead = decay * decay * last.variance + step;
      const double shrink = 1 / (1 + ahead * evidence_[at].precision);
      last = {(decay * last.mean + ahead * evidence_[at].pull) * shrink, ahead * shrink, decay,
              step};
      beliefs.push_back(last);
    }
    Belief next{.step = 1};
    for (std::size_t k = beliefs.size(); k-- > 0;) {
      const Belief& own = beliefs[k];
      const double gain =
          own.variance * next.decay / (next.decay * next.decay * own.variance + next.step);
      const double mean = own.mean + gain * (next.mean - next.decay * own.mean);
      const double variance = own.variance * std::max(1 - gain * next.decay, 0.0);
      next = {mean + std::sqrt(variance) * random.normal(), 0, own.decay, own.step};
      effects_[pairs_.starts[i] + k] = static_cast<float>(next.mean);
    }
  }
}

void TableSampler::draw_prior(NoiseKey key, bool scales) {
  struct GapSums {
    double count, squares, products, earlier;
  };
  std::vector<GapSums> gaps(chained_ ? width_ : 1, GapSums{});
  for (std::size_t i = 0; i < rows_.values.size(); ++i) {
    for (std::size_t at = pairs_.starts[i]; at < pairs_.starts[i + 1]; ++at) {
      const double weight = rows_.values[i] * columns_.values[pairs_.columns[at]];
      const double earlier = gap(i, at) > 0 ? effects_[at - 1] : 0;
      GapSums& sums = gaps[gap(i, at)];
      sums.count += 1;
      sums.squares += weight * effects_[at] * effects_[at];
      sums.products += weight * effects_[at] * earlier;
      sums.earlier += weight * earlier * earlier;
    }
  }
  const auto count = static_cast<double>(effects_.size());
  double squares = 0;
  const auto log_density = [&](double rho) {
    double log = 0;
    squares = 0;
    for (std::size_t g = 0; g < gaps.size(); ++g) {
      if (gaps[g].count == 0) continue;
      const double decay = g == 0 ? 0 : std::pow(rho, g);
      log -= gaps[g].count / 2 * std::log(1 - decay * decay);
      squares += (gaps[g].squares + decay * (decay * gaps[g].earlier - 2 * gaps[g].products)) /
                 (1 - decay * decay);
    }
    return log + kVaguePrior.log_evidence(count, squares);
  };
  Random random = random_for(key);
  if (chained_) set_correlation(draw_correlation(correlation_, log_density, random));
  log_density(correlation_);
  precision_ = kVaguePrior.draw(count, squares, random);
  if (scales) draw_scales(key);
}

void TableSampler::draw_scales(NoiseKey key) {
  for (const bool by_row : {true, false}) {
    Multipliers& own = by_row ? rows_ : columns_;
    std::vector<Scatter> groups(own.values.size());
    for (std::size_t i = 0; i < rows_.values.size(); ++i) {
      for (std::size_t at = pairs_.starts[i]; at < pairs_.starts[i + 1]; ++at) {
        const std::size_t j = pairs_.columns[at];
        const double others = precision_ * (by_row ? columns_.values[j] : rows_.values[i]);
        Scatter& group = groups[by_row ? i : j];
        group.count += 1;
        group.squares += static_cast<float>(others * step_square(i, at));
      }
    }
    ++key.stream;
    own.draw(groups, key);
  }
}

void TableSampler::keep_draw() {
  std::ranges::transform(sums_, effects_, sums_.begin(), std::plus());
  correlation_sum_ += correlation_;
  ++kept_;
}

PairTable TableSampler::mean() const {
  const std::size_t rows = rows_.values.size();
  PairTable table{pairs_.row_axis, pairs_.column_axis, std::vector<float>(rows * width_, 0)};
  const double rho = correlation_sum_ / static_cast<double>(kept_);
  std::vector<double> decays(width_ + 1, 0);
  for (std::size_t g = 0; g < width_; ++g) decays[g] = std::pow(rho, g);
  for (std::size_t i = 0; i < rows; ++i) {
    // Each entry is the walk's mean given the nearest pair with cells on either side.
    std::size_t next = pairs_.starts[i];
    for (std::size_t j = 0; j < width_; ++j) {
      const bool has_next = next < pairs_.starts[i + 1];
      const bool has_last = next > pairs_.starts[i];
      const double ahead = decays[has_next ? pairs_.columns[next] - j : width_];
      const double behind = decays[has_last ? j - pairs_.columns[next - 1] : width_];
      const double sum = (has_next ? sums_[next] * ahead * (1 - behind * behind) : 0) +
                         (has_last ? sums_[next - 1] * behind * (1 - ahead * ahead) : 0);
      table.values[i * width_ + j] = static_cast<float>(
          sum / ((1 - ahead * ahead * behind * behind) * static_cast<double>(kept_)));
      if (has_next && pairs_.columns[next] == j) ++next;
    }
  }
  return table;
}

double TableSampler::doubt() const {
  double sum = 0;
  for (const Evidence& pair : evidence_) sum += 1 / (precision_ + pair.precision);
  return sum / static_cast<double>(evidence_.size());
}

void TableSampler::archive(Archive& archive) {
  archive.keep(effects_);
  archive.keep(precision_);
  archive.keep(correlation_);
  set_correlation(correlation_);
  rows_.archive(archive);
  columns_.archive(archive);
  archive.keep(sums_);
  archive.keep(correlation_sum_);
  archive.keep(kept_);
}

}  // namespace tenfill::factor
