#pragma once

#include "run/encoded_model.hpp"

// The error of each variable, in its own unit.
namespace tenfill {

/// The moments of a posterior's spreads at a sample of the gaps of each variable of a grid, but for
/// those marked `unwanted`.
[[nodiscard]] std::vector<Moments> gap_spreads(const Posterior& posterior, const Observations& grid,
                                               std::span<const std::uint8_t> unwanted);

/// The variables of a grid with their kinds, as a fit would find them. `warnings` may be null, or
/// gains those of wild values.
[[nodiscard]] std::vector<ColumnSummary> plain_columns(const Observations& data,
                                                       std::vector<std::string>* warnings);

/// Sets the model's Summary::columns from its held-out cells, and makes the overall error that of
/// its numbers. With `all`, columns without gaps get their errors too.
void describe_columns(EncodedModel& model, const Observations& grid,
                      std::span<const std::uint8_t> unwanted, bool all);

/// Makes the errors of a fit's summary those to expect of other gaps, which have these spreads.
void restate_errors(Summary& summary, const std::vector<Moments>& spreads);

/// For each variable: how many gaps were filled, and how many stay.
struct GapCounts {
  explicit GapCounts(std::size_t variables = 0) : filled(variables, 0), left(variables, 0) {}
  void add(const GapCounts& more);

  std::vector<std::size_t> filled;
  std::vector<std::size_t> left;
};

/// The counts where all gaps stay. `absent` says whether a cell is none of the file's.
[[nodiscard]] GapCounts unfilled_gaps(const Observations& grid,
                                      const std::function<bool(std::size_t)>& absent);

/// Gives each column its counts, and adds the columns that pass through.
void count_by_column(Summary& summary, const Observations& grid, const GapCounts& counts);

}  // namespace tenfill
