#include "select/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/moments.hpp"

namespace tenfill {
namespace {

/// Errors closer than this share count as equal.
constexpr double kTie = 1e-3;

}  // namespace

std::string describe_settings(const Settings& settings) {
  std::vector<std::string> words;
  for (const auto& [key, value] : settings) {
    const double* number = std::get_if<double>(&value);
    words.push_back(key + "=" +
                    (number != nullptr ? fmt::format("{:.3g}", *number) : to_text(value)));
  }
  return fmt::to_string(fmt::join(words, " "));
}

Search::Search(const Method& method, const Split& split, const Settings& given,
               const FitContext& context)
    : method_(method),
      given_(given),
      effort_(context.effort),
      exact_(1e-6 * moments(Values(std::span(split.truth))).deviation) {
  if (method.search) ranges_ = method.search(split.train, given);
  std::erase_if(ranges_, [&](const SearchRange& range) { return given.contains(range.key); });
  for (const SearchRange& range : ranges_) best_.push_back(range.first);
}

bool Search::has_choice() const {
  return std::ranges::any_of(ranges_, [](const auto& range) { return range.values.size() > 1; });
}

Settings Search::chosen_at(const Point& point) const {
  Settings chosen;
  for (std::size_t k = 0; k < point.size(); ++k)
    chosen[ranges_[k].key] = ranges_[k].values[point[k]];
  return chosen;
}

Settings Search::settings() const {
  Settings all = chosen_at(best_);
  all.insert(given_.begin(), given_.end());
  return all;
}

double Search::visit(const TrialRunner& runner, const Point& point, double bar) {
  Settings settings = chosen_at(point);
  settings.insert(given_.begin(), given_.end());
  // Candidates need only be ranked, so methods that follow the effort may take less care.
  const Effort effort = effort_ == Effort::thorough ? Effort::normal : Effort::quick;
  Trial trial;
  try {
    trial = runner.run(settings, !method_.stops_early, effort);
  } catch (const FitError&) {
    if (!failure_) failure_ = std::current_exception();
  }
  Errors errors = trial.errors;
  if (method_.stops_early && !given_.contains("iterations")) errors.rmse = trial.least;
  if (!std::isfinite(errors.rmse)) errors = {};
  tried_.emplace_back(point, errors);
  if (errors.rmse < bar || (trial.model && !best_trial_.model)) {
    best_ = point;
    best_trial_ = std::move(trial);
    least_ = std::fmin(least_, errors.rmse);
  }
  return errors.rmse;
}

bool Search::walk(const TrialRunner& runner, std::size_t range, bool to_simpler) {
  const Point start = best_;
  const std::vector<SettingValue>& values = ranges_[range].values;
  // Every heavy penalty gives the same empty model, so level ground is no reason to turn back.
  int level_steps = !to_simpler && std::holds_alternative<double>(values.front()) ? 3 : 0;
  for (Point point = start; least_ > exact_;) {
    if (to_simpler ? point[range]-- == 0 : ++point[range] == values.size()) break;
    if (std::ranges::count(tried_, point, &decltype(tried_)::value_type::first) > 0) break;
    const double error = visit(runner, point, least_ * (to_simpler ? 1 + kTie / 3 : 1 - kTie));
    const bool level = std::abs(error - least_) < kTie * least_;
    if (best_ != point && !(level && level_steps-- > 0)) break;
  }
  return best_ != start;
}

Trial Search::run(const TrialRunner& runner) {
  // Whoever gives the iterations has said what the fit may cost.
  const bool brief = effort_ == Effort::quick || given_.contains("iterations");
  const int rounds = brief ? 1 : effort_ == Effort::normal ? 4 : 8;
  visit(runner, Point(best_), least_);
  bool moved = true;
  for (int round = 0; moved && round < rounds; ++round) {
    moved = false;
    for (std::size_t range = 0; range < ranges_.size(); ++range) {
      moved |= walk(runner, range, false) || walk(runner, range, true);
    }
  }
  if (!best_trial_.model) std::rethrow_exception(failure_);
  return std::move(best_trial_);
}

std::vector<Candidate> Search::candidates() const {
  std::vector<Candidate> all;
  for (const auto& [point, errors] : tried_) {
    const bool chosen = point == best_;
    all.push_back({.name = method_.name + " " + describe_settings(chosen_at(point)),
                   .errors = errors,
                   .weight = chosen ? 1.0 : 0.0,
                   .outcome = chosen                              ? "chosen"
                              : std::isnan(errors.rmse)           ? "diverged"
                              : errors.rmse > least_ * (1 + kTie) ? "larger error"
                                                                  : "no clear gain"});
  }
  return all;
}

}  // namespace tenfill
