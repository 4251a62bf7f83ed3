#include "methods/series/places.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/moments.hpp"
#include "core/parallel.hpp"
#include "kernels/matrix.hpp"
#include "problem/profile.hpp"

namespace tenfill {
namespace {

using Role = Covariate::Role;

bool is_coordinate(const Covariate& covariate) {
  return covariate.role == Role::latitude || covariate.role == Role::longitude ||
         covariate.role == Role::position;
}

/// A latitude and a longitude become a point on the sphere, so that the date line parts nothing.
std::vector<std::vector<double>> coordinates_of(const Axis& axis) {
  constexpr double kDegree = std::numbers::pi / 180;
  const auto north = std::ranges::find(axis.covariates, Role::latitude, &Covariate::role);
  const auto east = std::ranges::find(axis.covariates, Role::longitude, &Covariate::role);
  std::vector<std::vector<double>> columns;
  if (north != axis.covariates.end() && east != axis.covariates.end()) {
    columns.resize(3);
    for (std::size_t i = 0; i < axis.size; ++i) {
      const double radius = std::cos(kDegree * north->values[i]);
      columns[0].push_back(radius * std::cos(kDegree * east->values[i]));
      columns[1].push_back(radius * std::sin(kDegree * east->values[i]));
      columns[2].push_back(std::sin(kDegree * north->values[i]));
    }
    return columns;
  }
  for (const Covariate& covariate : axis.covariates) {
    if (is_coordinate(covariate)) columns.push_back(covariate.values.copy<double>());
  }
  if (!columns.empty()) return columns;
  columns.resize(1);
  for (std::size_t i = 0; i < axis.size; ++i) columns[0].push_back(position(axis, i));
  return columns;
}

/// In this form the variogram is about 1 at the usual distance, for any long range.
double covariance_at(double apart, const SpatialCovariance& covariance) {
  const double x = apart / covariance.range;
  if (!covariance.smooth) return covariance.range * std::exp(-x);
  return 6 * std::pow(covariance.range, 2) * (1 + x + x * x / 3) * std::exp(-x);
}

}  // namespace

std::optional<std::size_t> located_axis(const std::vector<Axis>& axes) {
  for (std::size_t n = 0; n < axes.size(); ++n) {
    if (axes[n].size > 1 && std::ranges::any_of(axes[n].covariates, is_coordinate)) return n;
  }
  return {};
}

Places::Places(const Axis& axis, const std::vector<bool>& inform)
    : coordinates_(coordinates_of(axis)), near_(axis.size) {
  for (const Covariate& covariate : axis.covariates) {
    const Moments known = moments(covariate.values);
    if (covariate.role != Role::number || !(known.deviation > 0)) continue;
    for (double& x : numbers_.emplace_back(covariate.values.copy<double>())) {
      x = std::isnan(x) ? 0 : (x - known.mean) / known.deviation;
    }
  }
  run_tasks(axis.size, [&](std::size_t place) {
    std::vector<std::pair<double, Index>> ranked;
    for (std::size_t other = 0; other < axis.size; ++other) {
      const double square = squared_distance(place, other);
      if (other != place && inform[other] && !std::isnan(square))
        ranked.emplace_back(square, other);
    }
    const auto end = ranked.begin() + std::min<std::ptrdiff_t>(kNeighbours, std::ssize(ranked));
    std::partial_sort(ranked.begin(), end, ranked.end());
    for (auto entry = ranked.begin(); entry != end; ++entry) near_[place].push_back(entry->second);
  });
  std::vector<double> squares;
  for (std::size_t place = 0; place < axis.size; ++place) {
    for (const Index other : near_[place]) squares.push_back(squared_distance(place, other));
  }
  std::erase(squares, 0.0);
  std::ranges::sort(squares);
  if (!squares.empty()) usual_distance_ = std::sqrt(squares[squares.size() / 2]);
}

double Places::doubt() const {
  constexpr double kTellingPlaces = 6;
  return kTellingPlaces / (kTellingPlaces + static_cast<double>(near_.size()));
}

double Places::squared_distance(std::size_t a, std::size_t b) const {
  double sum = 0;
  for (const auto& column : coordinates_) sum += (column[a] - column[b]) * (column[a] - column[b]);
  return sum;
}

Places::System::System(const Places& places, std::size_t place, const SpatialCovariance& covariance)
    : count_(places.near_[place].size()), doubt_(covariance.smooth ? 0 : places.doubt()) {
  // A level that is all but free makes the weights sum to 1.
  constexpr double kLevel = 1e4;
  const auto at = [&](std::size_t k) { return k < count_ ? places.near_[place][k] : place; };
  for (std::size_t i = 0; i < count_; ++i) {
    const double square = places.squared_distance(at(i), place);
    closeness_[i] = 1 / (square / std::pow(places.usual_distance_, 2) + 1e-3);
  }
  for (std::size_t i = 0; i <= count_; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      const double apart =
          i == j ? 0 : std::sqrt(places.squared_distance(at(i), at(j))) / places.usual_distance_;
      double sum = kLevel + covariance_at(apart, covariance) + (i == j ? covariance.nugget : 0);
      for (const auto& column : places.numbers_)
        sum += covariance.slopes * column[at(i)] * column[at(j)];
      covariances_[i][j] = covariances_[j][i] = sum;
    }
  }
}

Places::Weights Places::System::weights(unsigned present) const {
  std::array<std::size_t, kNeighbours> used{};
  std::size_t count = 0;
  for (std::size_t k = 0; k < count_; ++k) {
    if ((present >> k & 1U) != 0) used[count++] = k;
  }
  std::array<double, kNeighbours * kNeighbours> numbers{};
  std::array<double, kNeighbours> solved{};
  const MatrixView<double> among{numbers.data(), count, count};
  for (std::size_t i = 0; i < count; ++i) {
    solved[i] = covariances_[count_][used[i]];
    for (std::size_t j = 0; j < count; ++j) among(i, j) = covariances_[used[i]][used[j]];
  }
  // With no neighbour, the error is taken to be that of a very distant one.
  Weights result{.deviation = 3};
  if (count == 0 || !cholesky(among)) return result;
  cholesky_solve<double>(among, {solved.data(), 1, count});
  double variance = covariances_[count_][count_];
  double total = 0;
  for (std::size_t i = 0; i < count; ++i) total += closeness_[used[i]];
  for (std::size_t i = 0; i < count; ++i) {
    result.of[used[i]] =
        static_cast<float>(std::lerp(solved[i], closeness_[used[i]] / total, doubt_));
    variance -= solved[i] * covariances_[count_][used[i]];
  }
  result.deviation = static_cast<float>(std::sqrt(std::max(variance, 1e-6)));
  return result;
}

}  // namespace tenfill
