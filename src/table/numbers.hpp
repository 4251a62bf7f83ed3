#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tenfill::table {

/// A number, and how it was typed.
struct Numeral {
  double value = 0;
  /// The power of ten of its last digit, negated: 2 for 1.25 and for 125e-2.
  int decimals = 0;
  /// A currency or percent sign, with the space beside it.
  std::string_view prefix{};
  std::string_view suffix{};
};

/// Reads a field that is a plain number and nothing else. "nan" and "inf" are numbers here.
[[nodiscard]] bool parse_plain(std::string_view field, char mark, double& value);

/// Also takes what people and spreadsheets type: grouped thousands, a plus, typographic or
/// trailing minus, accountants' brackets, a currency or percent sign, Fortran's D exponent.
[[nodiscard]] std::optional<Numeral> parse_numeral(std::string_view text, char mark);

/// The words and numbers that mean missing: the usual ones and the user's.
class MissingCodes {
 public:
  explicit MissingCodes(const std::vector<std::string>& given = {});
  [[nodiscard]] bool has_word(std::string_view text) const;
  [[nodiscard]] bool has_number(double value) const {
    for (const double code : numbers_) {
      if (code == value) return true;
    }
    return false;
  }

 private:
  std::vector<std::string> words_;
  std::vector<double> numbers_;
};

/// How a column's numbers are typed, so that fills can look like them.
struct NumberStyle {
  char mark = '.';
  std::string prefix{};
  std::string suffix{};
  int fewest_decimals = 0;
  int most_decimals = 0;
  /// The standard deviation of the column, or the size of its one value.
  double spread = 0;

  /// With the column's decimals, but enough to show a hundredth of its spread and no more than
  /// show a ten-millionth of it.
  [[nodiscard]] std::string fill(double value) const;
  /// With nine significant digits, for numbers that a program will read.
  [[nodiscard]] std::string prediction(double value) const;
};

}  // namespace tenfill::table
