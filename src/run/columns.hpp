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

/// Counts each column's fills and the gaps that stay, and adds the columns that pass through.
/// `absent` says whether a cell is none of the file's.
void count_by_column(Summary& summary, const Observations& grid, const Values& filled,
                     const std::function<bool(std::size_t)>& absent);

}  // namespace tenfill
