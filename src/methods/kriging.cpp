#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "core/mask.hpp"
#include "core/moments.hpp"
#include "core/parallel.hpp"
#include "methods/common/builder.hpp"
#include "methods/common/grid_model.hpp"
#include "methods/common/offer.hpp"
#include "methods/gaussian/mean_cycles.hpp"
#include "methods/gaussian/working_grid.hpp"
#include "methods/series/likelihood.hpp"
#include "methods/series/places.hpp"
#include "methods/series/series_frame.hpp"
#include "problem/structure.hpp"

namespace tenfill {
namespace {

struct KrigingOptions {
  std::optional<double> range;
  std::optional<double> nugget;
};

/// Every pair of places is compared.
constexpr std::size_t kMostPlaces = 30000;

/// One variable, with a standardised row for each place and a column for each occasion.
struct Layer {
  [[nodiscard]] std::span<const float> row(std::size_t place) const {
    return row_of(values, place, occasions);
  }

  std::size_t places;
  std::size_t occasions;
  Field values = Field(places * occasions);
};

/// Kriges one place from those of its neighbours that have a reading.
class PlaceKriger {
 public:
  PlaceKriger(const Layer& layer, const Places& places, std::size_t place,
              const SpatialCovariance& covariance)
      : layer_(layer), near_(places.neighbours(place)), system_(places, place, covariance) {}

  /// The mean and its deviation at an occasion whose usual value is this.
  [[nodiscard]] std::pair<float, float> at(std::size_t occasion, float usual) {
    std::array<float, Places::kNeighbours> x{};
    unsigned present = 0;
    for (std::size_t k = 0; k < near_.size(); ++k) {
      const float value = layer_.row(near_[k])[occasion];
      x[k] = std::isnan(value) ? 0 : value - usual;
      present |= (std::isnan(value) ? 0U : 1U) << k;
    }
    const auto [entry, is_new] = by_pattern_.try_emplace(present);
    if (is_new) entry->second = system_.weights(present);
    return {std::inner_product(x.begin(), x.end(), entry->second.of.begin(), usual),
            entry->second.deviation};
  }

 private:
  const Layer& layer_;
  const std::vector<Index>& near_;
  Places::System system_;
  std::unordered_map<unsigned, Places::Weights> by_pattern_;
};

/// The squared error of a sample of the readings, each kriged from the other places.
double left_out_error(const Layer& layer, const Places& places, std::span<const float> usual,
                      const SpatialCovariance& covariance) {
  constexpr std::size_t kReadings = 2000;
  const std::size_t skip = 1 + layer.places / 300;
  const std::size_t stride = (layer.occasions * (layer.places / skip) / kReadings) | 1;
  double sum = 0;
  for (std::size_t place = 0; place < layer.places; place += skip) {
    PlaceKriger kriger(layer, places, place, covariance);
    for (std::size_t t = place * 7 % stride; t < layer.occasions; t += stride) {
      const float reading = layer.row(place)[t];
      if (!std::isnan(reading)) sum += std::pow(kriger.at(t, usual[t]).first - reading, 2);
    }
  }
  // A smooth field's weights swing widely, so it must be clearly the better.
  return covariance.smooth ? sum * (1 + places.doubt()) : sum;
}

SpatialCovariance chosen_covariance(const Layer& layer, const Places& places,
                                    std::span<const float> usual, const KrigingOptions& options) {
  // Of those that are as good, the first is the most usual.
  const auto best_of = [&](const std::vector<SpatialCovariance>& tried) {
    std::vector<double> errors(tried.size());
    run_tasks(tried.size(),
              [&](std::size_t c) { errors[c] = left_out_error(layer, places, usual, tried[c]); });
    const double bar = 1.005 * std::ranges::min(errors);
    return tried[std::ranges::find_if(errors, [bar](double e) { return !(e > bar); }) -
                 errors.begin()];
  };
  std::vector<SpatialCovariance> tried;
  for (const double slopes : {0.0, 1.0, 100.0}) {
    if (slopes > 0 && !places.has_numbers()) continue;
    for (const double range : {10.0, 1.0, 0.3}) {
      for (const double nugget : {0.3, 0.1, 0.01, 1.0, 3.0})
        tried.push_back({options.range.value_or(range), options.nugget.value_or(nugget), slopes});
    }
  }
  const SpatialCovariance rough = best_of(tried);
  if (options.range || options.nugget) return rough;
  tried = {rough};
  for (const double range : {1.0, 0.3}) {
    for (const double nugget : {0.03, 0.001}) tried.push_back({range, nugget, rough.slopes, true});
  }
  return best_of(tried);
}

/// The mean of each occasion, interpolated where no place has a reading.
Field occasion_means(const Layer& layer) {
  Field sums(layer.occasions, 0);
  Field counts(layer.occasions, 0);
  for (std::size_t place = 0; place < layer.places; ++place) {
    const auto row = layer.row(place);
    for (std::size_t t = 0; t < row.size(); ++t) {
      sums[t] += std::isnan(row[t]) ? 0 : row[t];
      counts[t] += std::isnan(row[t]) ? 0.0F : 1.0F;
    }
  }
  for (std::size_t t = 0; t < sums.size(); ++t) sums[t] = counts[t] > 0 ? sums[t] / counts[t] : NAN;
  return interpolated(std::move(sums), layer.occasions);
}

/// Kriges every cell from the other places, and smooths each place's errors along the occasions.
/// Replaces the layer's values by the fill, and returns its standard deviations.
Field krige(Layer& layer, const Axis& axis, const Axis& occasions, const KrigingOptions& options,
            const Monitor& monitor) {
  std::vector<std::size_t> counts;
  for (std::size_t place = 0; place < layer.places; ++place)
    counts.push_back(count_observed(layer.row(place)));
  const std::size_t most = std::ranges::max(counts);
  std::vector<bool> inform;
  for (const std::size_t count : counts) inform.push_back(20 * count > most);
  const Places places(axis, inform);
  const Field usual = occasion_means(layer);
  const SpatialCovariance covariance = chosen_covariance(layer, places, usual, options);

  Field means(layer.values.size());
  Field deviations(means.size());
  run_tasks(layer.places, [&](std::size_t place) {
    monitor.poll();
    PlaceKriger kriger(layer, places, place, covariance);
    for (std::size_t t = 0, at = place * layer.occasions; t < layer.occasions; ++t, ++at)
      std::tie(means[at], deviations[at]) = kriger.at(t, usual[t]);
  });

  Field& errors = layer.values;
  for (std::size_t at = 0; at < errors.size(); ++at)
    errors[at] = (errors[at] - means[at]) / deviations[at];
  ProcessSample sample;
  const std::size_t each = std::min<std::size_t>(layer.occasions, 200);
  for (std::size_t place = 0; place < layer.places; place += 1 + layer.places * each / 8000) {
    sample.add(occasions, layer.row(place), each);
  }
  const Process process = fit_process(sample);
  const Spacing spacing = spacing_of(occasions);
  run_tasks(layer.places, [&](std::size_t place) {
    const auto row = row_of(errors, place, layer.occasions);
    const Smoother smoother(process, spacing, row);
    smoother.solve(row);
    Field variances(row.size());
    smoother.variances(variances);
    for (std::size_t t = 0, at = place * row.size(); t < row.size(); ++t, ++at) {
      row[t] = means[at] + deviations[at] * row[t];
      deviations[at] *= std::sqrt(variances[t]);
    }
  });
  return deviations;
}

/// The axis with coordinates, or else the longest that is neither time nor the variables.
std::size_t place_axis(const Observations& data) {
  if (const auto located = located_axis(data.axes())) return *located;
  const std::size_t time = time_axis_of(data.axes());
  std::size_t best = time;
  for (std::size_t n = 0; n < data.order(); ++n) {
    const bool free = n != time && n != data.schema().axis && data.shape()[n] > 1;
    if (free && (best == time || data.shape()[n] > data.shape()[best])) best = n;
  }
  return best;
}

std::unique_ptr<Model> fit_kriging(const Observations& given, const KrigingOptions& options,
                                   const FitContext& context) {
  require_copies(given, 8, "kriging");
  const Observations data = with_structure(given);
  const std::size_t axis = place_axis(data);
  const AroundAxis around(data.shape(), axis);
  if (around.length > kMostPlaces) {
    throw InputError(
        fmt::format("kriging takes up to {} places, and this has {}", kMostPlaces, around.length));
  }
  const std::size_t variables = variables_of(data, axis);
  WorkingGrid grid(data, {}, WorkingGrid::Scaling::columns, variables);
  const std::size_t inner = around.inner / variables;
  const std::size_t time = time_axis_of(data.axes());
  const bool timed = time != axis && data.shape()[time] == around.outer * inner;
  const Axis occasions = timed ? data.axes()[time] : Axis{.size = around.outer * inner};
  std::vector<double> spreads(grid.values.size());
  for (std::size_t v = 0; v < variables; ++v) {
    const auto for_each_of_layer = [&](const auto& use) {
      for (std::size_t t = 0; t < occasions.size; ++t) {
        const std::size_t first =
            t / inner * around.length * around.inner + t % inner * variables + v;
        for (std::size_t place = 0; place < around.length; ++place)
          use(first + place * around.inner, place * occasions.size + t);
      }
    };
    Layer layer{around.length, occasions.size};
    for_each_of_layer([&](std::size_t cell, std::size_t at) {
      layer.values[at] = grid.gaps[cell] > 0 ? NAN : grid.values[cell];
    });
    const Field deviations = krige(layer, data.axes()[axis], occasions, options, context.monitor);
    for_each_of_layer([&](std::size_t cell, std::size_t at) {
      grid.values[cell] = layer.values[at];
      spreads[cell] = grid.units()[v] * deviations[at];
    });
  }
  return std::make_unique<GridModel>(data.shape(), grid.restore(grid.values),
                                     Values(std::move(spreads)).to(data.values().precision()));
}

std::vector<Offer> offer_kriging(const Profile& profile, Effort /*effort*/) {
  const auto axis = located_axis(profile.data.axes());
  if (!profile.dense() || !axis || profile.data.shape()[*axis] > kMostPlaces) return {};
  const auto places = static_cast<double>(profile.data.shape()[*axis]);
  const auto variables = static_cast<double>(variables_of(profile.data, *axis));
  const double learning = 5 * places * places + 2e4 * std::min(places, 300.0) + 5e6 +
                          kProcessWork * std::min(profile.cells / variables, 8000.0);
  return {{.name = "kriging",
           .work = 150 * profile.cells + variables * learning,
           .tier = Offer::Tier::first,
           .warped = profile.skewed}};
}

}  // namespace

Method kriging_method() {
  return MethodBuilder<KrigingOptions>(
             {.name = "kriging",
              .about = "Fills a station from the nearest others, by their coordinates. Suits "
                       "stations with few readings or none.",
              .source = "Ordinary kriging with an exponential or a Matérn covariance. Smoothing "
                        "each station's "
                        "errors in time is ours.",
              .offer = offer_kriging},
             fit_kriging)
      .setting("range", &KrigingOptions::range,
               "Of the covariance, in usual distances between neighbours. Unset: by leaving "
               "stations out.",
               {.least = 1e-3, .most = 1e3})
      .setting("nugget", &KrigingOptions::nugget,
               "A station's own variance, against what the usual distance adds. Unset: by leaving "
               "stations out.",
               {.least = 1e-6})
      .build();
}

}  // namespace tenfill
