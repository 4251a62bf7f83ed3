#pragma once

#include "select/race/race.hpp"

namespace tenfill {

/// Every entry as a candidate of the summary, with no weight yet.
[[nodiscard]] std::vector<Candidate> candidates_of(const Race& race);

/// What the data is like, as a note; empty where nothing was found.
[[nodiscard]] std::string what_was_found(const Observations& data);
[[nodiscard]] std::string what_was_tried(const std::vector<Candidate>& candidates,
                                         std::size_t held_out, bool shaped);
[[nodiscard]] std::string what_was_chosen(const Validation& validation,
                                          std::vector<Candidate> candidates);

/// Warnings for the gaps whose error could not be checked.
[[nodiscard]] std::vector<std::string> unvalidated_warnings(const Observations& data,
                                                            const GapMaker& maker);

}  // namespace tenfill
