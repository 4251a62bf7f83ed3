#include "methods/nuclear/problem.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "methods/nuclear/grid.hpp"

namespace tenfill {
namespace {

std::vector<double> checked_weights(const NuclearOptions& options, std::size_t order) {
  auto weights = options.weights.value_or(std::vector<double>(order, 1));
  if (weights.size() != order) {
    throw InputError(fmt::format("setting 'weights' has {} numbers, and the data has {} axes",
                                 weights.size(), order));
  }
  const double most = std::ranges::max(weights);
  if (most <= 0) throw InputError("setting 'weights' needs a number above 0");
  for (double& weight : weights) weight /= most;
  return weights;
}

Unfolding short_side(const Shape& shape, std::size_t axis) {
  const std::size_t cells = cell_count(shape);
  if (axis == SIZE_MAX) return {1, 1, cells};
  const bool is_long = axis + 1 == shape.size() && shape[axis] >= cells / shape[axis];
  return is_long ? Unfolding{1, cells / shape[axis], shape[axis]} : Unfolding::of(shape, axis);
}

void simplify_terms(std::vector<NormTerm>& terms) {
  const auto idle = [](const NormTerm& term) {
    return term.weight == 0 || term.unfolding.length == 1 || term.spared >= term.unfolding.length;
  };
  std::erase_if(terms, idle);
  // A matrix and its transpose.
  if (terms.size() == 2 && terms[1].unfolding.shape() == terms[0].unfolding.shape() &&
      terms[1].spared == terms[0].spared) {
    terms[0].weight += terms[1].weight;
    terms.pop_back();
  }
}

}  // namespace

NuclearProblem::NuclearProblem(const Observations& given, const NuclearOptions& options,
                               double theta, bool as_published)
    : data(given),
      exact(as_published),
      stats(moments(given.values())),
      unit(stats.rms > 0 ? stats.rms : 1) {
  const Shape& lengths = data.shape();
  for (std::size_t n = 0; n < lengths.size(); ++n) {
    if (lengths[n] > 1 || (source_axes.empty() && n + 1 == lengths.size()))
      source_axes.push_back(n);
  }
  std::ranges::stable_sort(source_axes, {}, [&](std::size_t n) { return lengths[n]; });
  for (const std::size_t n : source_axes) shape.push_back(lengths[n]);

  const auto weights = checked_weights(options, lengths.size());
  for (std::size_t n = 0; n < lengths.size(); ++n) {
    const auto place = std::ranges::find(source_axes, n);
    const std::size_t axis = place == source_axes.end() ? SIZE_MAX : place - source_axes.begin();
    const double spared = std::ceil(theta * static_cast<double>(lengths[n]));
    terms.push_back({short_side(shape, axis), axis, weights[n], static_cast<std::size_t>(spared)});
  }
  std::ranges::sort(terms, [](const NormTerm& a, const NormTerm& b) {
    return std::pair(b.unfolding.slab(), a.axis) < std::pair(a.unfolding.slab(), b.axis);
  });
  if (!exact) simplify_terms(terms);
  double sum = 0;
  for (const NormTerm& term : terms) sum += term.weight;
  for (NormTerm& term : terms) term.weight /= sum;
}

double NuclearProblem::norm() const { return std::sqrt(static_cast<double>(cells())); }

std::unique_ptr<Model> NuclearProblem::trivial_model() const {
  const bool whole = data.count() == cells();
  const bool constant = stats.least == stats.most && (!exact || stats.most == 0);
  if (!whole && !constant && !terms.empty()) return nullptr;
  if (!whole && !constant && shape.size() > 1) {
    throw InputError(
        "these settings leave no singular value to lower, so nothing would be "
        "filled; lower 'theta', or give a longer axis some weight");
  }
  NuclearGrid<double> grid(*this, {}, 1);
  auto model = grid.model(grid.x.data());
  model->summary.stopped = whole      ? "no cell was missing"
                           : constant ? "all observed cells are equal"
                                      : "a single row has no rank to lower";
  return model;
}

}  // namespace tenfill
