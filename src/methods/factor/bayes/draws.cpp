#include "methods/factor/bayes/draws.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/sparse/row_tasks.hpp"

namespace tenfill::factor {
namespace {

/// std::lgamma sets a global variable, and fits run side by side.
double log_gamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

bool has_any(const Scatter& group) { return group.count > 0; }

/// One Metropolis step of a number whose prior is flat between `least` and `most`.
double metropolis(double now, double least, double most, double stride,
                  const std::function<double(double)>& log_density, Random& random) {
  const double next = now + stride * random.normal();
  const double threshold = std::log(1 - random.uniform());
  const bool inside = next >= least && next <= most;
  return inside && log_density(next) - log_density(now) > threshold ? next : now;
}

}  // namespace

double GammaPrior::log_evidence(double count, double squares) const {
  return -(shape + count / 2) * std::log(rate + squares / 2);
}

void Multipliers::draw_shape(std::span<const Scatter> groups, Random& random) {
  // A few hundred groups tell the shape well enough.
  constexpr std::size_t kEnough = 400;
  const std::size_t step =
      static_cast<std::size_t>(std::ranges::count_if(groups, has_any)) / kEnough + 1;
  std::vector<Scatter> some;
  for (std::size_t i = 0, wait = random.below(step); i < groups.size(); ++i) {
    if (!has_any(groups[i]) || wait-- > 0) continue;
    some.push_back(groups[i]);
    wait = step - 1;
  }
  const auto log_density = [&](double log_shape) {
    const double shape = std::exp(log_shape);
    const double constant = shape * log_shape - log_gamma(shape);
    double sum = 0;
    for (const auto [count, squares] : some) {
      sum += constant + log_gamma(shape + count / 2) +
             GammaPrior{shape, shape}.log_evidence(count, squares);
    }
    return sum;
  };
  shape_ =
      std::exp(metropolis(std::log(shape_), 0, std::log(kWidestShape), 0.4, log_density, random));
}

void Multipliers::draw(std::span<const Scatter> groups, NoiseKey key) {
  constexpr double kWidest = 1e3;
  Random random = random_for(key, groups.size());
  draw_shape(groups, random);
  const GammaPrior prior{shape_, shape_};
  sparse::for_blocks(groups.size(), sparse::kRowBlock, [&](std::size_t first, std::size_t end) {
    Random own = random_for(key, first);
    for (std::size_t i = first; i < end; ++i) {
      if (!has_any(groups[i])) continue;
      const double drawn = prior.draw(groups[i].count, groups[i].squares, own);
      values[i] = static_cast<float>(std::clamp(drawn, 1 / kWidest, kWidest));
    }
  });
}

void Multipliers::archive(Archive& archive) {
  archive.keep(values);
  archive.keep(shape_);
}

double draw_correlation(double now, const std::function<double(double)>& log_density,
                        Random& random) {
  const auto density = [&](double angle) { return log_density(std::tanh(angle)); };
  return std::tanh(
      metropolis(std::atanh(now), 0, kWidestAngle, 0.4 * random.uniform(), density, random));
}

}  // namespace tenfill::factor
