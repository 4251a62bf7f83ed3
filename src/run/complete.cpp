#include "tenfill/complete.hpp"

#include <cmath>

#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "core/wording.hpp"
#include "run/cropped_fit.hpp"
#include "run/left_out.hpp"
#include "run/limits.hpp"
#include "run/repeats.hpp"

namespace tenfill {
namespace {

/// The request to fit with, once all that can be refused before a fit has been.
Request checked_job(const Observations& data, Request request, const FillRules& rules) {
  check_request(request, data);
  if (rules.level) {
    if (request.validate == false) throw InputError("intervals need cells to be held out");
    request.validate = true;
  }
  (void)FillLimits(rules, data.axes());
  return request;
}

void require_intervals(const Model& model, const FillRules& rules) {
  if (!rules.level || model.summary.expected) return;
  throw InputError("the data has " + counted(model.summary.observed, "observed cell") +
                   ": too few to hold any out, which lower and upper bounds need");
}

Summary without_a_fit(const Observations& data, const Request& request, std::string why) {
  const Method& method = find_method(request.method);
  return {.method = method.name,
          .settings = check_settings(request.settings, method.settings, method.name),
          .shape = data.shape(),
          .observed = data.count(),
          .repeated = count_repeats(data),
          .stopped = "there was nothing to fill",
          .notes = {std::move(why)}};
}

void count_left_out(Summary& summary, const LeftOut& left, std::size_t count) {
  summary.left_missing = count;
  summary.notes.insert(summary.notes.end(), left.notes.begin(), left.notes.end());
}

template <class T>
Buffer<T> merged(const Observations& grid, const Values& fitted, const LeftOut& left,
                 const FillLimits& limits) {
  const auto known = grid.values().span<T>();
  const std::size_t width = grid.shape().back();
  Buffer<T> filled(known.size());
  fitted.visit([&](auto guesses) {
    for (std::size_t at = 0; at < known.size();) {
      for (std::size_t column = 0; column < width; ++column, ++at) {
        const bool wanted = std::isnan(known[at]) && !left.has(at);
        filled[at] = wanted ? limits.keep<T>(guesses[at], column) : known[at];
      }
    }
  });
  return filled;
}

template <class T>
void add_intervals(Completion& result, const Observations& grid, const FillLimits& limits,
                   double level) {
  constexpr std::size_t kBatch = std::size_t{1} << 20;
  const auto known = grid.values().span<T>();
  std::vector<T> lower = result.filled.copy<T>();
  std::vector<T> upper = lower;
  for (std::size_t next = 0; next < known.size();) {
    std::vector<std::size_t> gaps;
    for (; next < known.size() && gaps.size() < kBatch; ++next) {
      if (std::isnan(known[next]) && !std::isnan(lower[next])) gaps.push_back(next);
    }
    if (gaps.empty()) break;
    const Intervals band = result.model->intervals(Cells::at_offsets(grid.shape(), gaps), level);
    for (std::size_t k = 0; k < gaps.size(); ++k) {
      const std::size_t at = gaps[k];
      const std::size_t column = at % grid.shape().back();
      lower[at] = std::min(lower[at], limits.keep<T>(band.lower[k], column));
      upper[at] = std::max(upper[at], limits.keep<T>(band.upper[k], column));
    }
  }
  result.lower = std::move(lower);
  result.upper = std::move(upper);
}

/// `values`, which belong to these places, in a list of `size` that is NaN elsewhere.
Values scattered(const Values& values, std::span<const std::size_t> places, std::size_t size) {
  std::vector<double> all(size, kNaN);
  for (std::size_t k = 0; k < values.size(); ++k) all[places[k]] = values[k];
  return all;
}

}  // namespace

Completion complete(const Observations& data, const Request& request, const FillRules& rules) {
  const Request job = checked_job(data, request, rules);
  const ThreadScope threads(job.threads);
  const Observations grid = data.to(Storage::dense);
  const LeftOut left = find_left_out(grid, rules);
  const std::size_t wanted = grid.values().size() - grid.count() - left.count;
  Completion result{.filled = grid.values()};
  if (wanted == 0) {
    result.summary = without_a_fit(
        data, job,
        left.count > left.hidden ? "No gap can be filled." : "There are no gaps to fill.");
    if (rules.level) result.lower = result.upper = result.filled;
  } else {
    result.model = fit_without(data, left, job);
    require_intervals(*result.model, rules);
    result.summary = result.model->summary;
    const FillLimits limits(rules, data.axes());
    grid.values().visit([&]<class T>(std::span<const T> /*known*/) {
      result.filled = merged<T>(grid, result.model->grid(), left, limits);
      if (rules.level) add_intervals<T>(result, grid, limits, *rules.level);
    });
  }
  result.summary.filled = wanted;
  result.summary.shape[0] -= left.hidden / strides(data.shape())[0];
  count_left_out(result.summary, left, left.count - left.hidden);
  return result;
}

Completion complete_at(const Observations& data, const Cells& cells, const Request& request,
                       const FillRules& rules) {
  const Request job = checked_job(data, request, rules);
  const ThreadScope threads(job.threads);
  std::shared_ptr<const Model> model = fit(data, job);
  require_intervals(*model, rules);
  Completion result = predict(*model, data.axes(), cells, rules);
  result.model = std::move(model);
  return result;
}

Completion complete_gaps(const Observations& data, const Cells& gaps, const Request& request,
                         const FillRules& rules) {
  const Request job = checked_job(data, request, rules);
  if (gaps.size() == 0) return {.summary = without_a_fit(data, job, "Nothing is filled.")};
  // In a sparse list, such as ratings, nearly every fibre is empty and none is land.
  const bool fill_all = rules.fill_all || cell_count(data.shape()) / 2 > data.count() + gaps.size();
  if (fill_all && !rules.max_gap) return complete_at(data, gaps, job, rules);

  const LeftOut left =
      find_left_out(data.to(Storage::dense), {.fill_all = fill_all, .max_gap = rules.max_gap});
  const auto offsets = gaps.offsets(data.shape());
  std::vector<std::size_t> wanted;
  for (std::size_t k = 0; k < offsets.size(); ++k) {
    if (offsets[k] != SIZE_MAX && !left.has(offsets[k])) wanted.push_back(k);
  }
  Completion result = complete_at(data, gaps.pick(wanted), job, rules);
  result.filled = scattered(result.filled, wanted, gaps.size());
  if (rules.level) {
    result.lower = scattered(result.lower, wanted, gaps.size());
    result.upper = scattered(result.upper, wanted, gaps.size());
  }
  count_left_out(result.summary, left, gaps.size() - wanted.size());
  return result;
}

}  // namespace tenfill
