#pragma once

#include <exception>

#include "select/trial.hpp"

namespace tenfill {

/// Settings in words, as in "rank=10 lambda=0.0312".
[[nodiscard]] std::string describe_settings(const Settings& settings);

/// Finds good values for the searched settings that are not given. It walks along one range at a
/// time for as long as that pays, and then goes round again: some ten fits, where a grid would take
/// hundreds. Of two that are as good it takes the simpler.
class Search {
 public:
  Search(const Method& method, const Split& split, const Settings& given,
         const FitContext& context);

  /// Gives the best trial. Throws the first fit's error where no fit succeeded.
  [[nodiscard]] Trial run(const TrialRunner& runner);

  /// The given settings and the best values so far.
  [[nodiscard]] Settings settings() const;
  [[nodiscard]] std::vector<Candidate> candidates() const;
  /// Whether there is anything to choose.
  [[nodiscard]] bool has_choice() const;

 private:
  /// A place in each range.
  using Point = std::vector<std::size_t>;

  [[nodiscard]] Settings chosen_at(const Point& point) const;
  /// Whether the best point moved.
  bool walk(const TrialRunner& runner, std::size_t range, bool to_simpler);
  /// Fits at a new point, which becomes the best if its error is under `bar`. Gives the error.
  double visit(const TrialRunner& runner, const Point& point, double bar);

  const Method& method_;
  Settings given_;
  Effort effort_;
  std::vector<SearchRange> ranges_;
  /// Errors under this one are rounding.
  double exact_;

  Point best_;
  Trial best_trial_;
  double least_ = std::numeric_limits<double>::infinity();
  std::vector<std::pair<Point, Errors>> tried_;
  std::exception_ptr failure_;
};

}  // namespace tenfill
