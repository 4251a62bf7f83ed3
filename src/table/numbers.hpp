#pragma once

#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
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

/// What "<0.5" or ">= 100" says of a value.
struct Limit {
  Numeral numeral;
  bool below = false;
};
[[nodiscard]] std::optional<Limit> parse_limit(std::string_view text, char mark);

/// The words and numbers that mean missing: the usual ones and the user's.
class MissingCodes {
 public:
  explicit MissingCodes(const std::vector<std::string>& given = {});
  [[nodiscard]] bool has_word(std::string_view text) const;
  /// Whether the user named it.
  [[nodiscard]] bool was_given(std::string_view text) const;
  [[nodiscard]] const std::vector<double>& numbers() const { return numbers_; }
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

/// What a cell holds, or most cells of a column.
enum class Content : unsigned char { missing, number, date, clock, word };

[[nodiscard]] Content content_of(std::string_view text, const MissingCodes& missing);

/// How a column's numbers are typed, so that fills can look like them.
struct NumberStyle {
  char mark = '.';
  std::string prefix{};
  std::string suffix{};
  int fewest_decimals = 0;
  int most_decimals = 0;
  /// The standard deviation of the column, or the size of its one value.
  double spread = 0;
  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();
  /// The length of whole numbers that zeros pad to one length, as in 007; else 0.
  std::size_t digits = 0;
  /// Where there are few values, each as it was first typed.
  std::vector<std::pair<double, std::string>> spellings{};

  /// Whether a number has the column's currency or percent sign.
  [[nodiscard]] bool has_unit_of(const Numeral& numeral) const;

  /// With the column's decimals, but enough to show a hundredth of its spread and no more than
  /// show a ten-millionth of it.
  [[nodiscard]] std::string fill(double value) const;
  /// With nine significant digits, for numbers that a program will read.
  [[nodiscard]] std::string prediction(double value) const;
  /// With all its digits, for a time or an id.
  [[nodiscard]] std::string exact(double value) const;
};

/// Learns a style from a column's numbers, as they read with one decimal mark.
class StyleTally {
 public:
  /// `text` is how the number was typed. It may be empty, which gives up the spellings.
  void add(const Numeral& numeral, std::string_view text);
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] bool whole() const { return whole_; }
  [[nodiscard]] NumberStyle style(char mark) const;

 private:
  std::size_t count_ = 0;
  double first_ = 0;
  long double sum_ = 0;
  long double squares_ = 0;
  bool padded_ = false;
  bool few_ = true;
  bool whole_ = true;
  NumberStyle style_;
};

}  // namespace tenfill::table
