#include "problem/censored.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "core/moments.hpp"
#include "core/normal.hpp"
#include "kernels/owned_matrix.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

constexpr std::size_t kMostTobitRegressors = 40;

/// A 1 and the other variables, by rows, in standard form and with their means in their gaps.
Matrix<double> tobit_design(const Observations& grid, const std::vector<Tally>& tallies,
                            std::size_t v) {
  const std::size_t width = tallies.size();
  std::vector<std::size_t> others;
  for (std::size_t c = 0; c < width && others.size() < kMostTobitRegressors; ++c) {
    if (c != v && tallies[c].count > 1 && grid.schema().variables[c].levels.size() <= 2)
      others.push_back(c);
  }
  Matrix<double> design(grid.values().size() / width, others.size() + 1);
  std::vector<double> column(design.rows());
  for (std::size_t j = 0; j < others.size(); ++j) {
    const bool logged = warp_of(grid, tallies, others[j]) == 0;
    for (std::size_t row = 0; row < design.rows(); ++row) {
      const double value = grid.values()[row * width + others[j]];
      column[row] = logged ? std::log(value) : value;
    }
    const Moments known = moments(Values(std::span<const double>(column)));
    for (std::size_t row = 0; row < design.rows() && known.deviation > 0; ++row) {
      if (!std::isnan(column[row]))
        design(row, j + 1) = (column[row] - known.mean) / known.deviation;
    }
  }
  for (std::size_t row = 0; row < design.rows(); ++row) design(row, 0) = 1;
  return design;
}

}  // namespace

CensoredFills::CensoredFills(const Observations& grid, const std::vector<Tally>& tallies) {
  std::set<std::size_t> variables;
  for (const Censored& cell : grid.schema().censored) {
    offsets_.push_back(cell.offset);
    fills_.push_back({0, 1, cell.least, cell.most, false});
    variables.insert(cell.offset % tallies.size());
  }
  for (const std::size_t v : variables) fit_variable(grid, tallies, v);
}

void CensoredFills::fit_variable(const Observations& grid, const std::vector<Tally>& tallies,
                                 std::size_t v) {
  constexpr int kSteps = 40;
  const std::size_t width = tallies.size();
  std::vector<std::size_t> own;
  bool logged = tallies[v].count == 0 || tallies[v].least() > 0;
  for (std::size_t k = 0; k < offsets_.size(); ++k) {
    if (offsets_[k] % width != v) continue;
    own.push_back(k);
    logged &= fills_[k].most > 0;
  }
  Matrix<double> design = tobit_design(grid, tallies, v);
  std::vector<double> target(design.rows());
  for (std::size_t row = 0; row < target.size(); ++row) {
    const double value = grid.values()[row * width + v];
    target[row] = logged ? std::log(value) : value;
  }
  for (const std::size_t k : own) {
    Truncated& fill = fills_[k];
    if (logged) fill = {0, 1, std::log(std::max(fill.least, 0.0)), std::log(fill.most), true};
    target[offsets_[k] / width] = std::isfinite(fill.most) ? fill.most : fill.least;
  }
  const Moments start = tenfill::moments(Values(std::span<const double>(target)));
  std::vector<std::size_t> known;
  std::vector<std::size_t> columns(design.cols());
  std::iota(columns.begin(), columns.end(), 0);
  for (std::size_t row = 0; row < target.size(); ++row) {
    if (!std::isnan(target[row])) known.push_back(row);
  }
  const Matrix<double> rows = design.pick(known, columns);
  Matrix<double> root = product(rows, Transpose::yes, rows, Transpose::no);
  for (std::size_t j = 1; j < root.rows(); ++j) root(j, j) += 2;
  if (!cholesky(root.view())) throw FitError("the fit diverged");

  // Expectation-maximisation. Two rows' worth of the first spread keep few values from a zero one.
  const double lent = start.deviation > 0 ? start.deviation : 1;
  double hidden_variance = 0;
  for (int step = 0; step < kSteps; ++step) {
    Matrix<double> values(1, known.size());
    for (std::size_t k = 0; k < known.size(); ++k) values(0, k) = target[known[k]];
    Matrix<double> slopes = product(values, Transpose::no, rows, Transpose::no);
    cholesky_solve<double>(root.view(), slopes.view());
    const Matrix<double> means = product(slopes, Transpose::no, design, Transpose::yes);
    double squares = std::exchange(hidden_variance, 0) + 2 * lent * lent;
    for (const std::size_t row : known) squares += std::pow(target[row] - means(0, row), 2);
    const double deviation = std::sqrt(squares / static_cast<double>(known.size() + 2));
    for (const std::size_t k : own) {
      Truncated& fill = fills_[k];
      fill.mean = means(0, offsets_[k] / width);
      fill.deviation = deviation;
      const auto [mean, variance] = truncated_moments((fill.least - fill.mean) / deviation,
                                                      (fill.most - fill.mean) / deviation);
      // With next to nothing observed, the mean would run away from the limit.
      if (tallies[v].count >= 5) target[offsets_[k] / width] = fill.mean + deviation * mean;
      hidden_variance += deviation * deviation * variance;
    }
  }
}

std::optional<std::size_t> CensoredFills::find(std::size_t offset) const {
  const auto found = std::ranges::lower_bound(offsets_, offset);
  if (found == offsets_.end() || *found != offset) return {};
  return found - offsets_.begin();
}

double CensoredFills::quantile(std::size_t place, double share) const {
  const auto& [mean, deviation, least, most, logged] = fills_[place];
  const double value = mean + deviation * truncated_quantile((least - mean) / deviation,
                                                             (most - mean) / deviation, share);
  const double within = std::min(std::max(value, least), most);
  return logged ? std::exp(within) : within;
}

std::pair<double, double> CensoredFills::moments(std::size_t place) const {
  std::vector<double> values(24);
  for (std::size_t k = 0; k < values.size(); ++k) {
    values[k] =
        quantile(place, (static_cast<double>(k) + 0.5) / static_cast<double>(values.size()));
  }
  const Moments all = tenfill::moments(std::move(values));
  return {all.mean, all.deviation};
}

ModelState CensoredFills::state() const {
  std::vector<double> numbers;
  for (std::size_t k = 0; k < fills_.size(); ++k) {
    const auto& [mean, deviation, least, most, logged] = fills_[k];
    numbers.insert(numbers.end(), {static_cast<double>(offsets_[k]), mean, deviation, least, most,
                                   logged ? 1.0 : 0.0});
  }
  return {.kind = "censored", .shape = {1}, .arrays = {{"fills", std::move(numbers)}}};
}

CensoredFills::CensoredFills(const ModelState& state) {
  const Values& all = state.array("fills");
  for (std::size_t at = 0; at + 6 <= all.size(); at += 6) {
    if (!(all[at] >= 0 && all[at] < 0x1p53)) throw InputError("the model is damaged: no such cell");
    offsets_.push_back(static_cast<std::size_t>(all[at]));
    fills_.push_back({all[at + 1], all[at + 2], all[at + 3], all[at + 4], all[at + 5] != 0});
  }
}

}  // namespace tenfill
