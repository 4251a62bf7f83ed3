#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tenfill/observations.hpp"
#include "tenfill/summary.hpp"

namespace tenfill {

/// An observed value that probably stands for a missing one.
struct MissingCode {
  double value = 0;
  std::size_t count = 0;
  /// True for the likes of −999; a spike at 0 may well be real.
  bool certain = false;

  /// A sentence that names `option`, the front end's way to declare such a value.
  [[nodiscard]] std::string advice(std::string_view option) const;
};

/// Looks for a spike at −999, 9999, 0 or the like.
[[nodiscard]] std::optional<MissingCode> find_missing_code(const Observations& data);

/// What some observations hold, and what their gaps are like.
struct Inspection {
  std::vector<Axis> axes;
  Storage storage = Storage::dense;
  Precision precision = Precision::float64;
  std::size_t observed = 0;
  std::size_t repeated = 0;
  /// Cells with no observation. A list's grid may have more cells than an integer can count.
  double missing = 0;
  /// The gaps of a grid that complete() would leave missing.
  std::size_t uninformed = 0;
  double least = 0;
  double mean = 0;
  double most = 0;
  /// The pattern of the gaps, in a few plain lines.
  std::vector<std::string> gaps;
  std::optional<MissingCode> missing_code;
  /// For the caller to fill in: how a file was understood, and what to know before a fit.
  std::vector<std::string> file{};
  std::vector<std::string> warnings{};
  /// For a table or several variables: the kind of each, with its gaps as `left_missing`.
  std::vector<ColumnSummary> columns{};
};

/// The cells of `hidden_rows`, as in FillRules, are not counted as missing.
[[nodiscard]] Inspection inspect(const Observations& data,
                                 const std::vector<std::size_t>& hidden_rows = {});

[[nodiscard]] std::string to_text(const Inspection& inspection);
[[nodiscard]] std::string to_json(const Inspection& inspection);

}  // namespace tenfill
