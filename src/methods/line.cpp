#include <algorithm>
#include <cmath>

#include "core/mask.hpp"
#include "core/memory.hpp"
#include "core/moments.hpp"
#include "methods/common/builder.hpp"
#include "methods/common/grid_model.hpp"
#include "methods/common/offer.hpp"
#include "problem/structure.hpp"

namespace tenfill {
namespace {

struct LineOptions {};

/// The observed steps of one series.
struct Points {
  std::vector<std::size_t> steps;
  std::vector<double> times;
  std::vector<double> values;
};

/// The mean squared difference of two values of a series, by the time between them. It is measured
/// at doubling distances, made to rise, and carried on beyond them as it last rose.
class Drift {
 public:
  explicit Drift(const Points& points) {
    constexpr std::size_t kPairs = 1500;
    const std::size_t count = points.values.size();
    for (std::size_t apart = 1; apart == 1 || 3 * apart < count; apart *= 2) {
      double log_time = 0;
      double squares = 0;
      double pairs = 0;
      for (std::size_t k = apart; k < count; k += count / kPairs + 1) {
        log_time += std::log(std::max(points.times[k] - points.times[k - apart], 1e-3));
        squares += std::pow(points.values[k] - points.values[k - apart], 2);
        pairs += 1;
      }
      if (pairs == 0 || (!times_.empty() && log_time / pairs <= times_.back())) continue;
      times_.push_back(log_time / pairs);
      squares_.push_back(std::log(std::max(squares / pairs, 1e-300)));
      if (squares_.size() > 1) squares_.back() = std::max(squares_.back(), squares_.end()[-2]);
    }
  }

  [[nodiscard]] double over(double time) const {
    if (times_.size() < 2) return times_.empty() ? 0 : std::exp(squares_[0]);
    const double at = std::log(std::max(time, 1e-3));
    const std::size_t k = std::clamp<std::size_t>(
        std::ranges::upper_bound(times_, at) - times_.begin(), 1, times_.size() - 1);
    const double slope =
        std::min((squares_[k] - squares_[k - 1]) / (times_[k] - times_[k - 1]), 2.0);
    return std::exp(squares_[k] + slope * (at - times_[k]));
  }

 private:
  /// Logarithms.
  std::vector<double> times_;
  std::vector<double> squares_;
};

/// Calls put(step, value, spread) for each gap of one series.
template <class Put>
void join_points(const Points& points, const Axis& time, Put put) {
  const Drift drift(points);
  // Most gaps are short, and even steps have few distances.
  std::vector<double> known;
  const auto over = [&](double distance) {
    if (!time.coordinates.empty() || distance > 4096) return drift.over(distance);
    const auto steps = static_cast<std::size_t>(std::lround(distance));
    while (known.size() <= steps) known.push_back(drift.over(static_cast<double>(known.size())));
    return known[steps];
  };
  const std::size_t count = points.steps.size();
  for (std::size_t k = 0; k <= count; ++k) {
    const std::size_t left = k == 0 ? 0 : k - 1;
    const std::size_t right = std::min(k, count - 1);
    for (std::size_t t = k == 0 ? 0 : points.steps[left] + 1;
         t < (k == count ? time.size : points.steps[k]); ++t) {
      const double before = std::abs(position(time, t) - points.times[left]);
      const double after = std::abs(points.times[right] - position(time, t));
      const double share = left == right || before + after == 0 ? 0 : before / (before + after);
      const double ends = (1 - share) * over(before) + share * over(after);
      const double variance = share == 0 ? ends : ends - share * (1 - share) * over(before + after);
      put(t, std::lerp(points.values[left], points.values[right], share),
          std::sqrt(std::max(variance, ends / 20)));
    }
  }
}

std::unique_ptr<Model> fit_line(const Observations& given, const LineOptions& /*options*/,
                                const FitContext& /*context*/) {
  const Observations data = with_structure(given);
  const std::size_t axis = time_axis_of(data.axes());
  const AroundAxis around(data.shape(), axis);
  const Moments all = moments(data.values());
  return data.values().visit([&]<class T>(std::span<const T> values) -> std::unique_ptr<Model> {
    Buffer<T> grid(values.begin(), values.end());
    Buffer<T> spreads(values.size(), 0);
    for_each_series(around, [&](std::size_t first) {
      Points points;
      for (std::size_t t = 0; t < around.length; ++t) {
        if (std::isnan(values[first + t * around.inner])) continue;
        points.steps.push_back(t);
        points.times.push_back(position(data.axes()[axis], t));
        points.values.push_back(values[first + t * around.inner]);
      }
      const auto put = [&](std::size_t t, double value, double spread) {
        grid[first + t * around.inner] = static_cast<T>(value);
        spreads[first + t * around.inner] =
            static_cast<T>(points.steps.size() < 2 ? all.deviation : spread);
      };
      for (std::size_t t = 0; points.steps.empty() && t < around.length; ++t) put(t, all.mean, 0);
      if (!points.steps.empty() && points.steps.size() < around.length)
        join_points(points, data.axes()[axis], put);
    });
    return std::make_unique<GridModel>(data.shape(), std::move(grid), std::move(spreads));
  });
}

std::vector<Offer> offer_line(const Profile& profile, Effort /*effort*/) {
  if (!profile.time) return {};
  return {{.name = "line", .work = 20 * profile.cells, .tier = Offer::Tier::plain}};
}

}  // namespace

Method line_method() {
  return MethodBuilder<LineOptions>(
             {.name = "line",
              .about = "A straight line in time between the values on either side of a gap, and "
                       "the nearest value at an end.",
              .offer = offer_line},
             fit_line)
      .build();
}

}  // namespace tenfill
