#include "methods/factor/bayes/sampler.hpp"

#include <algorithm>
#include <cmath>

#include "methods/factor/bayes/doubt.hpp"
#include "methods/factor/row_algebra.hpp"

namespace tenfill::factor {
namespace {

// Spikes in the noise make Gaussian evidence look surer than it is: factors chase single cells,
// and a row's weight swings with the spikes that it happened to get. A robust fit counts each cell
// as less than one observation, and takes the root of each weight.
constexpr double kRobustShare = 0.65;
/// Where the noise has less of the variance than this, the spikes were signal.
constexpr double kRobustAbove = 0.05;

/// Where some columns are fitted exactly and others not, the common precision and the weights
/// would drift apart until float32 could not solve a row. It stays within this of the plain one.
constexpr double kSurestPart = 30;

/// The first sweeps keep the starting precisions, so that no column dies before it has seen data.
constexpr int kHeldSweeps = 2;

/// Over-relaxation: a draw lands beyond its mean, seen from the draw before. Their errors then
/// cancel in the average, which halves the sweeps. It only slows the way to an exact fit.
constexpr float kOvershoot = 0.75F;
constexpr double kOvershootBelow = 300;

/// Scatters an axis's rows and gives the precision of each column. Terms start small: where cells
/// are few, one that starts large takes hundreds of sweeps to shrink.
std::vector<float> start_axis(Factorisation& model, std::size_t axis, std::uint64_t seed) {
  constexpr double kTermVariance = 0.02;
  constexpr double kBiasVariance = 0.1;
  std::vector<float> precisions;
  for (std::size_t t = 0; t < model.terms().size(); ++t) {
    const Term& term = model.terms()[t];
    if (!term.has(axis)) continue;
    double variance = kBiasVariance;
    if (term.order() > 1) {
      variance = std::pow(kTermVariance / static_cast<double>(term.rank),
                          1 / static_cast<double>(term.order()));
      scatter(model.block(t, axis), 0, std::sqrt(3 * variance), seed, t * kMaxOrder + axis);
    }
    precisions.insert(precisions.end(), term.rank, static_cast<float>(1 / variance));
  }
  return precisions;
}

}  // namespace

Sampler::Sampler(const CellList& list, Design design, int sweeps, int burn_in, std::uint64_t seed,
                 const Backend* device)
    : list_(list),
      seed_(seed),
      burn_in_(burn_in),
      choices_(design.choices),
      noise_prior_(design.noise),
      model_(list.shape(), design.terms, list.scale(), list.bounds()),
      engine_(list, model_, device),
      average_(model_, static_cast<std::size_t>(sweeps - burn_in), list.count()) {
  const Shape& shape = list.shape();
  for (std::size_t n = 0; n < list.order(); ++n) {
    const std::vector<float> precisions = start_axis(model_, n, seed);
    if (design.axes[n].chained) {
      priors_.push_back(chain_prior(model_.matrices[n], precisions));
    } else {
      Features features = features_of(list, n, design.axes, seed);
      priors_.push_back(feature_prior(model_, n, list.by(n), std::move(features), precisions));
    }
    noise_.emplace_back(shape[n]);
    weights_.push_back(noise_.back().values);
    noise_sums_.emplace_back(shape[n], 0);
  }
  if (choices_.scales) engine_.weigh(weights_);
  for (Pairs& pairs : design.tables) {
    const std::size_t size = shape[pairs.row_axis] * shape[pairs.column_axis];
    model_.tables.push_back({pairs.row_axis, pairs.column_axis, std::vector<float>(size, 0)});
    const bool in_order = design.axes[pairs.column_axis].in_order;
    tables_.emplace_back(std::move(pairs), shape, in_order);
  }
}

void Sampler::start_from(const SampledModel& earlier) {
  warm_ = copy_terms(earlier.last, model_);
  if (warm_) precision_ = earlier.precision;
}

NoiseKey Sampler::key(int sweep, std::size_t step, std::size_t part) const {
  return {seed_, static_cast<std::uint32_t>(sweep), static_cast<std::uint32_t>(step * 16 + part)};
}

// Tables and scales by row wait until the terms have taken shape. Before that they would stand in
// for the terms, and excuse the rows that those have not reached yet.
bool Sampler::has_shape(int sweep) const { return warm_ || 3 * sweep >= burn_in_; }

// Scales move slowly, so every third sweep is enough for them.
bool Sampler::draws_scales(int sweep) const {
  return choices_.scales && has_shape(sweep) && sweep % 3 == 0;
}

Step Sampler::advance(int sweep) {
  double squares = 0;
  for (std::size_t n = 0; n < list_.order(); ++n) squares = draw_axis(n, sweep);
  // A table costs a pass over the cells and settles quickly, so the tables take turns.
  const auto turn = static_cast<std::size_t>(sweep) % std::max<std::size_t>(tables_.size(), 2);
  if (turn < tables_.size() && has_shape(sweep)) {
    tables_[turn].draw(engine_, model_.tables[turn], weights_, precision_,
                       key(sweep, kMaxOrder + turn, 0), choices_.scales);
  }
  if (sweep >= burn_in_) keep_draw();
  const double unit = list_.scale().unit;
  return {.cost = squares / 2 * unit * unit, .train_rmse = list_.rmse(squares)};
}

double Sampler::draw_axis(std::size_t axis, int sweep) {
  AxisPrior& prior = *priors_[axis];
  // The prior of rows that come from another chain has to catch up with them.
  for (int round = 1; warm_ && sweep == 0 && round <= 8; ++round)
    prior.draw(key(-round, axis, 0), choices_.scales);
  if (sweep >= kHeldSweeps) prior.draw(key(sweep, axis, 0), draws_scales(sweep));
  const auto describe = [&](std::size_t row, float* precision, float* mean) {
    prior.describe(row, precision, mean);
    return static_cast<float>(precision_) * weights_[axis][row];
  };
  const bool overshoots = sweep >= 2 * kHeldSweeps && precision_ < kOvershootBelow;
  const float overshoot = overshoots ? kOvershoot : 0;
  const auto errors = engine_.solve(axis,
                                    {.prior = describe,
                                     .move = sparse::RowMove::draw,
                                     .noise = key(sweep, axis, 1),
                                     .overshoot = overshoot},
                                    prior.chained());
  const double squares = sum_over(errors.size(), [&](std::size_t i) { return errors[i].before; });
  if (sweep >= kHeldSweeps)
    draw_noise(axis, errors, sweep, squares / static_cast<double>(list_.count()));

  // A row that no cell depends on may stand at its mean, which spares the average its noise.
  FactorMatrix& rows = model_.matrices[axis];
  std::vector<float> unused(rows.columns());
  for (std::size_t i = prior.chained() ? errors.size() : 0; i < rows.rows(); ++i) {
    if (i == errors.size() || list_.by(axis).count(i) == 0) {
      prior.describe(i, unused.data(), rows.row(i));
    }
  }
  return squares;
}

void Sampler::draw_noise(std::size_t axis, std::span<const sparse::RowErrors> errors, int sweep,
                         double misfit) {
  const bool robust = choices_.robust && misfit > kRobustAbove;
  if (draws_scales(sweep)) {
    std::vector<Scatter> groups(errors.size());
    for_rows(errors.size(), [&](std::size_t i) {
      groups[i] = {static_cast<float>(list_.by(axis).count(i)),
                   static_cast<float>(precision_) * errors[i].after};
    });
    noise_[axis].draw(groups, key(sweep, axis, 2));
    weights_[axis] = noise_[axis].values;
    for (float& weight : weights_[axis]) weight = robust ? std::sqrt(weight) : weight;
  }
  const double squares =
      sum_over(errors.size(), [&](std::size_t i) { return weights_[axis][i] * errors[i].after; });
  Random random = random_for(key(sweep, axis, 3));
  const auto count = static_cast<double>(list_.count());
  precision_ = noise_prior_.draw(count, squares + count * kVaguePrior.rate, random);
  precision_ = std::min(precision_, kSurestPart / (misfit + kVaguePrior.rate));
  trust_ = robust ? kRobustShare : 1;
  precision_ *= trust_;
}

void Sampler::keep_draw() {
  average_.add(model_);
  for (TableSampler& table : tables_) table.keep_draw();
  // Weights can drift against each other between axes, so each axis's are taken at a mean of 1.
  double variance = trust_ / precision_;
  for (std::size_t n = list_.order(); n-- > 0;) {
    const std::size_t rows = weights_[n].size();
    const double mean = sum_over(rows, [&](std::size_t i) { return 1 / weights_[n][i]; }) /
                        static_cast<double>(rows);
    const auto factor = static_cast<float>(n == 0 ? variance : 1 / mean);
    variance *= mean;
    for_rows(rows, [&](std::size_t i) { noise_sums_[n][i] += factor / weights_[n][i]; });
  }
  ++kept_;
}

Factorisation Sampler::with_tables(Factorisation mean) const {
  for (const TableSampler& table : tables_) mean.tables.push_back(table.mean());
  return mean;
}

std::vector<double> Sampler::Running::predict(const Cells& cells) const {
  const std::size_t kept = sampler_.kept_;
  if (kept == 0) return sampler_.model_.predict(cells);
  if (!mean_ || kept > built_at_ + built_at_ / 8) {
    mean_ = sampler_.with_tables(sampler_.average_.so_far());
    built_at_ = kept;
  }
  return mean_->predict(cells);
}

Variances Sampler::variances() const {
  Variances variances;
  double noise = 1;
  for (std::vector<float> shares : noise_sums_) {
    double mean = 0;
    for (float& share : shares) mean += share /= static_cast<float>(kept_);
    mean /= static_cast<double>(shares.size());
    shares.push_back(static_cast<float>(mean));
    variances.noise.push_back(std::move(shares));
    noise *= mean;
  }
  for (std::size_t n = 0; n < list_.order(); ++n) {
    const std::vector<float>& shares = variances.noise[n];
    const auto row_noise = [&](std::size_t row) { return noise * shares[row] / shares.back(); };
    variances.doubt.push_back(row_doubts(list_, model_, n, *priors_[n], row_noise));
  }
  for (const TableSampler& table : tables_) {
    const auto doubt = static_cast<float>(table.doubt());
    for (float& row : variances.doubt.front()) row += doubt;
  }
  return variances;
}

std::unique_ptr<Model> Sampler::finish() {
  if (kept_ == 0) keep_draw();  // The monitor ended the fit during the burn-in.
  Variances spreads = variances();
  priors_.clear();  // On a long list the mean needs their memory.
  model_.tables.clear();
  return std::make_unique<SampledModel>(
      FactorModel("bayes", with_tables(average_.finish()), std::move(spreads), habits_of(list_)),
      std::move(model_), precision_);
}

void Sampler::archive(Archive& archive) {
  archive.keep(model_);
  for (const auto& prior : priors_) prior->archive(archive);
  for (TableSampler& table : tables_) table.archive(archive);
  archive.keep(precision_);
  for (std::size_t n = 0; n < list_.order(); ++n) {
    noise_[n].archive(archive);
    archive.keep(weights_[n]);
    archive.keep(noise_sums_[n]);
  }
  average_.archive(archive);
  archive.keep(kept_);
}

}  // namespace tenfill::factor
