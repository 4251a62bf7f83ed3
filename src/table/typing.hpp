#pragma once

#include <string>
#include <vector>

#include "table/wishes.hpp"

namespace tenfill::table {

/// Makes gaps of the missing codes, turns text that holds numbers into numbers, and sets each
/// column's content. Returns warnings. Throws InputError for a stray word among numbers.
std::vector<std::string> type_columns(Frame& frame, const std::vector<Wish>& wishes,
                                      const ReadOptions& options);

/// Messages for a word among numbers, and for a number that no fit takes, if it is one.
[[nodiscard]] std::string not_a_number(std::string_view text);
[[nodiscard]] std::optional<std::string> number_fault(double number,
                                                      const std::string& non_negative_for);

/// Throws InputError, naming the cell, for an infinite number, or a negative one under
/// ReadOptions::non_negative_for.
void check_number(const Frame& frame, std::size_t row, std::size_t column,
                  const ReadOptions& options);

}  // namespace tenfill::table
