#include "tenfill/complete.hpp"

#include <chrono>
#include <cmath>

#include "core/parallel.hpp"
#include "core/wording.hpp"
#include "run/answers.hpp"
#include "run/columns.hpp"
#include "run/fit.hpp"
#include "run/limits.hpp"
#include "run/matching.hpp"
#include "run/repeats.hpp"
#include "select/refusals.hpp"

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
  throw TooFewCells("the data has " + counted(model.summary.observed, "observed cell") +
                    ": too few to hold any out, which lower and upper bounds need");
}

Summary without_a_fit(const Observations& data, const Request& request, std::string why) {
  const Method& method = find_method(request.method);
  Summary summary{.method = method.name,
                  .settings = check_settings(request.settings, method.settings, method.name),
                  .shape = data.shape(),
                  .observed = data.count(),
                  .repeated = count_repeats(data),
                  .stopped = "there was nothing to fill",
                  .notes = {std::move(why)}};
  summary.columns = plain_columns(data, nullptr);
  return summary;
}

/// `values`, which belong to these places, in a list of `size` that is NaN elsewhere.
Values scattered(const Values& values, std::span<const std::size_t> places, std::size_t size) {
  std::vector<double> all(size, kNaN);
  for (std::size_t k = 0; k < values.size(); ++k) all[places[k]] = values[k];
  return all;
}

/// What `fill` gives for the gaps that do not stay missing, and NaN for those that do.
template <class Fill>
Completion without_the_left(const Cells& gaps, const std::vector<bool>& stays,
                            const std::vector<std::string>& notes, const FillRules& rules,
                            Fill fill) {
  std::vector<std::size_t> wanted;
  for (std::size_t k = 0; k < stays.size(); ++k) {
    if (!stays[k]) wanted.push_back(k);
  }
  if (wanted.size() == gaps.size()) return fill(gaps);
  Completion result = fill(gaps.pick(wanted));
  result.filled = scattered(result.filled, wanted, gaps.size());
  if (rules.level) {
    result.lower = scattered(result.lower, wanted, gaps.size());
    result.upper = scattered(result.upper, wanted, gaps.size());
  }
  if (result.draw) {
    result.draw = [draw = result.draw, wanted, size = gaps.size()](std::size_t number) {
      return scattered(draw(number), wanted, size);
    };
  }
  result.summary.left_missing += gaps.size() - wanted.size();
  result.summary.notes.insert(result.summary.notes.end(), notes.begin(), notes.end());
  return result;
}

}  // namespace

Completion complete(const Observations& data, const Request& request, const FillRules& rules) {
  Request job = checked_job(data, request, rules);
  const ThreadScope threads(job.threads);
  const Observations grid =
      data.storage() == Storage::dense ? data : data.with_schema({}).to(Storage::dense);
  const LeftOut left = find_left_out(grid, rules);
  if (grid.values().size() == grid.count() + left.count) {
    const char* why =
        left.count > left.hidden ? "No gap can be filled." : "There are no gaps to fill.";
    return fill_gaps(nullptr, without_a_fit(data, job, why), grid, left, rules, job.seed);
  }
  if (left.count > 0) job.unwanted = left.cells.marks;
  std::shared_ptr<const Model> model = fit_model(data, job, false);
  require_intervals(*model, rules);
  Completion result = fill_gaps(model, model->summary, grid, left, rules, job.seed);
  result.model = std::move(model);
  return result;
}

Completion complete_with(const std::shared_ptr<const Model>& model, const std::vector<Axis>& axes,
                         const Observations& data, const Request& request, const FillRules& rules,
                         const Cells* gaps) {
  const auto start = std::chrono::steady_clock::now();
  check_request(request);
  const ThreadScope threads(request.threads);
  Monitor unwatched;
  const auto posterior = std::make_shared<MatchedPosterior>(
      *model, axes, data,
      FitContext{request.monitor != nullptr ? *request.monitor : unwatched, request.seed});
  Summary summary = posterior->summary;
  summary.shape = data.shape();
  summary.observed = data.count();
  summary.repeated = summary.left_missing = 0;
  summary.stopped = "the model was given";
  const Strangers none;
  const Strangers& strangers = rules.fill_all ? none : posterior->strangers();
  std::vector<std::string> notes;
  if (const std::size_t count = strangers.uninformed().count(); count > 0) {
    notes = {"Left missing: " + with_commas(count) +
             " series that neither the model nor the new data informs; --fill-all fills them."};
  }
  Completion result;
  if (gaps != nullptr) {
    summary.columns.clear();
    const auto fill = [&](const Cells& wanted) {
      if (wanted.size() > 0) restate_errors(summary, {moments(posterior->spread(wanted))});
      Completion own = answer(*posterior, summary, data.axes(), wanted, rules);
      offer_draws(own, posterior, data.axes(), wanted, rules, request.seed);
      return own;
    };
    result = without_the_left(*gaps, strangers.are_uninformed(*gaps), notes, rules, fill);
  } else {
    const Observations grid = data.to(Storage::dense);
    // A column that the new data has nothing in is informed by the model, if it is no stranger.
    const LeftOut left =
        find_left_out(grid,
                      {.fill_all = rules.fill_all || grid.order() <= 2 || grid.schema().axis,
                       .max_gap = rules.max_gap,
                       .hidden_rows = rules.hidden_rows},
                      strangers.uninformed());
    summary.notes.insert(summary.notes.end(), notes.begin(), notes.end());
    restate_errors(summary,
                   gap_spreads(*posterior, summary.columns.empty() ? grid.with_schema({}) : grid,
                               left.cells.marks));
    result = fill_gaps(posterior, std::move(summary), grid, left, rules, request.seed);
  }
  result.summary.fit_seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

Completion complete_at(const Observations& data, const Cells& cells, const Request& request,
                       const FillRules& rules) {
  const Request job = checked_job(data, request, rules);
  const ThreadScope threads(job.threads);
  std::shared_ptr<const Model> model = fit(data, job);
  require_intervals(*model, rules);
  Completion result = predict(*model, data.axes(), cells, rules);
  offer_draws(result, model, data.axes(), cells, rules, job.seed);
  result.model = std::move(model);
  return result;
}

namespace {

Completion complete_listed_gaps(const Observations& data, const Cells& gaps, const Request& job,
                                const FillRules& rules) {
  if (gaps.size() == 0) return {.summary = without_a_fit(data, job, "Nothing is filled.")};
  // In a sparse list, such as ratings, nearly every fibre is empty and none is land.
  const bool fill_all = rules.fill_all || cell_count(data.shape()) / 2 > data.count() + gaps.size();
  if (fill_all && !rules.max_gap) return complete_at(data, gaps, job, rules);

  LeftOut left;
  std::vector<bool> stays;
  if (fill_all && data.storage() == Storage::list) {
    stays = in_long_runs(data, gaps, *rules.max_gap);
    left.notes = {"Left missing: the gaps in runs of more than " + counted(*rules.max_gap, "step") +
                  "."};
  } else {
    left = find_left_out(data.with_schema({}).to(Storage::dense),
                         {.fill_all = fill_all, .max_gap = rules.max_gap});
    for (const std::size_t at : gaps.offsets(data.shape()))
      stays.push_back(at == SIZE_MAX || left.has(at));
  }
  return without_the_left(gaps, stays, left.notes, rules, [&](const Cells& wanted) {
    return complete_at(data, wanted, job, rules);
  });
}

}  // namespace

Completion complete_gaps(const Observations& data, const Cells& gaps, const Request& request,
                         const FillRules& rules) {
  Completion result = complete_listed_gaps(data, gaps, checked_job(data, request, rules), rules);
  for (const PassedColumn& column : data.schema().passed)
    result.summary.left_missing += column.gaps;
  return result;
}

}  // namespace tenfill
