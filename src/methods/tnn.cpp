#include <algorithm>
#include <cmath>

#include "core/moments.hpp"
#include "kernels/axis_product.hpp"
#include "methods/common/builder.hpp"
#include "methods/common/grid_model.hpp"

namespace tenfill {
namespace {

struct TnnOptions {
  double theta = 0.1;
  int iterations = 100;
};

std::unique_ptr<Model> fit_tnn(const Observations& data, const TnnOptions& options,
                               const FitContext& context) {
  const Shape& shape = data.shape();
  const Moments stats = moments(data.values());
  const auto y = data.values().copy<float>();
  auto x = context.start.empty() ? y : context.start.copy<float>();
  for (float& v : x) v = std::isnan(v) ? static_cast<float>(stats.mean) : v;
  const std::size_t size = x.size(), order = shape.size();
  std::vector<std::vector<float>> z(order, x), m(order, x);
  double tau = stats.rms * std::sqrt(size) / order;
  for (int it = 0; it < options.iterations; ++it) {
    tau /= 1.05;
    for (std::size_t a = 0; a < order; ++a) {
      const std::size_t n = shape[a];
      if (n > 600) {
        m[a] = z[a];
        continue;
      }
      std::vector<double> u(n * n), s(n), w(n * n), p(n * n);
      axis_gram(shape, a, z[a].data(), {u.data(), n, n});
      symmetric_eigen<double>({u.data(), n, n}, s);
      for (std::size_t i = 0; i < n; ++i) {
        const double sigma = std::sqrt(std::max(s[i], 0.0));
        const double f = sigma <= tau ? 0 : i < std::ceil(options.theta * n) ? 1 : 1 - tau / sigma;
        for (std::size_t j = 0; j < n; ++j) w[i * n + j] = f * u[i * n + j];
      }
      multiply<double>({u.data(), n, n}, Transpose::yes, {w.data(), n, n}, Transpose::no,
                       {p.data(), n, n});
      const std::vector<float> single(p.begin(), p.end());
      axis_product<float>(shape, a, {single.data(), n, n}, z[a].data(), m[a].data());
    }
    for (std::size_t k = 0; k < size; ++k) {
      float sum = 0;
      for (std::size_t a = 0; a < order; ++a) sum += m[a][k] - (z[a][k] - x[k]);
      const float next = std::isnan(y[k]) ? sum / order : y[k];
      for (std::size_t a = 0; a < order; ++a) {
        z[a][k] = next + (z[a][k] - x[k] - m[a][k] + next) / 1.05F;
      }
      x[k] = next;
    }
  }
  return std::make_unique<GridModel>(shape, std::move(x));
}

}  // namespace

Method tnn_method() {
  return MethodBuilder<TnnOptions>({.name = "tnn", .about = "Truncated nuclear norm."}, fit_tnn)
      .setting("theta", &TnnOptions::theta, "The share of singular values not shrunk.", kFraction)
      .setting("iterations", &TnnOptions::iterations, "The most iterations.", {.least = 1})
      .build();
}

}  // namespace tenfill
