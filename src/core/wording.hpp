#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tenfill/observations.hpp"

namespace tenfill {

/// "12,345".
[[nodiscard]] std::string with_commas(std::size_t count);

/// "1 cell", "12,345 cells".
[[nodiscard]] std::string counted(std::size_t count, std::string_view noun);

/// "12.3 %", which never rounds a part to none or to all.
[[nodiscard]] std::string percent(double share);

/// "80 x 25 x 108".
[[nodiscard]] std::string shape_text(const Shape& shape);

/// The axis's name, or "axis 2".
[[nodiscard]] std::string axis_name(const std::vector<Axis>& axes, std::size_t n);

/// The label of an index, or its number from 0.
[[nodiscard]] std::string index_label(const Axis& axis, std::size_t index);

/// The first few of `words`, and how many more there are.
[[nodiscard]] std::string first_few(const std::vector<std::string>& words, std::size_t most = 5);

/// Rows of words in columns, the first `left` of them set to the left and the others to the right.
[[nodiscard]] std::string aligned(const std::vector<std::vector<std::string>>& rows,
                                  std::size_t left = 1);

/// A heading with its text beside it from column `indent`, in lines that fit a terminal.
[[nodiscard]] std::string hanging(std::string heading, std::string_view text, std::size_t indent);

/// The text as one CSV field, which a spreadsheet will not take for a formula.
[[nodiscard]] std::string csv_text(std::string_view text);

/// The shortest digits that give the number back; nothing for NaN.
[[nodiscard]] std::string csv_number(double number);

}  // namespace tenfill
