#include "table/typing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <limits>
#include <map>
#include <set>

#include "table/words.hpp"

namespace tenfill::table {
namespace {

using ColumnType = FrameColumn::Type;

/// What most of an even sample of the labels hold. Numbers count only where there are no others.
Content usual_content(const FrameColumn& column, const MissingCodes& missing, bool& some_numbers) {
  constexpr std::size_t kSampled = 500;
  std::array<std::size_t, 5> counts{};
  const std::size_t stride = column.labels.size() / kSampled + 1;
  for (std::size_t k = 0; k < column.labels.size(); k += stride)
    ++counts[static_cast<int>(content_of(trimmed(column.labels[k]), missing))];
  const auto count = [&](Content content) { return counts[static_cast<int>(content)]; };
  some_numbers = count(Content::number) > 0;
  for (const Content time : {Content::date, Content::clock}) {
    if (count(time) > count(Content::number) && count(time) >= count(Content::word)) return time;
  }
  return count(Content::word) > 0 ? Content::word
         : some_numbers           ? Content::number
                                  : Content::missing;
}

/// Types one column of text.
class TextTyper {
 public:
  TextTyper(Frame& frame, std::size_t at, const MissingCodes& missing)
      : frame_(frame), at_(at), column_(frame.columns[at]), missing_(missing) {
    counts_.resize(column_.labels.size());
    for (const Index code : column_.codes) {
      if (code != kUnseen) ++counts_[code];
    }
  }

  /// Reads each label as a number, with the decimal mark that suits most.
  void parse(std::optional<char> decimal) {
    mark_ = decimal.value_or(column_.style.mark);
    const char other = mark_ == '.' ? ',' : '.';
    const auto fits = [&](char mark) {
      return std::ranges::count_if(column_.labels, [&](const std::string& label) {
        return parse_numeral(trimmed(label), mark) || parse_limit(trimmed(label), mark);
      });
    };
    const auto has_mark = [&](const std::string& label) { return label.find(other) != label.npos; };
    if (!decimal && std::ranges::any_of(column_.labels, has_mark) && fits(other) > fits(mark_))
      mark_ = other;
    values_.assign(column_.labels.size(), NAN);
    for (std::size_t k = 0; k < values_.size(); ++k) {
      const std::string_view text = trimmed(column_.labels[k]);
      if (counts_[k] == 0 || missing_.has_word(text)) continue;
      if (const auto numeral = parse_numeral(text, mark_)) {
        if (std::isnan(numeral->value) || missing_.has_number(numeral->value)) continue;
        values_[k] = numeral->value;
        numbers_ += counts_[k];
        if (std::isfinite(numeral->value)) tally_.add(*numeral, text);
      } else if (const auto limit = parse_limit(text, mark_)) {
        limits_.emplace(k, *limit);
      } else {
        words_[text] += counts_[k];
      }
    }
  }

  /// A few words among numbers are mistakes, unless the numbers are themselves codes: 1, 2a, 2b.
  [[nodiscard]] bool holds_numbers() const {
    constexpr std::size_t kMostCodes = 50;
    if (words_.empty()) return numbers_ > 0 || limits_.size() < 2;
    std::size_t words = 0;
    std::size_t recurring = 0;
    bool numbered = false;
    for (const auto& [word, count] : words_) {
      words += count;
      recurring += count > 1 ? 1 : 0;
      numbered = numbered || (count > 1 && std::ranges::any_of(word, is_digit));
    }
    if (numbers_ < words && (words_.size() > 1 || numbers_ < 2)) return false;
    std::set<double> levels;
    for (const double value : values_) {
      if (std::isnan(value)) continue;
      levels.insert(value);
      if (value != std::floor(value) || levels.size() > kMostCodes) {
        return !is_identifiers(words);
      }
    }
    const bool codes = 2 * levels.size() <= numbers_ && (numbered || recurring > 1);
    return !codes && !is_identifiers(words);
  }

  [[nodiscard]] bool has_words() const { return !words_.empty(); }
  void forget_words() { words_.clear(); }

  /// Whether words crowd out numbers that are plainly measurements.
  [[nodiscard]] bool drowns_numbers() const {
    const auto measured = std::ranges::count_if(
        values_, [](double value) { return !std::isnan(value) && value != std::floor(value); });
    return measured > 5 && 10 * numbers_ > frame_.rows - numbers_;
  }

  void to_numbers(bool stated) {
    const NumberStyle style = tally_.style(mark_);
    std::vector<double> numbers(frame_.rows, NAN);
    std::vector<bool> checked(values_.size());
    for (std::size_t row = 0; row < frame_.rows; ++row) {
      const Index code = column_.codes[row];
      if (code == kUnseen) continue;
      if (!checked[code]) check(row, trimmed(column_.labels[code]), style, stated);
      checked[code] = true;
      numbers[row] = values_[code];
      const auto limit = limits_.find(code);
      if (limit == limits_.end()) continue;
      const double at = limit->second.numeral.value;
      // What is under a detection limit is still not negative.
      const double floor = at > 0 && style.least >= 0 ? 0 : -HUGE_VAL;
      column_.censored.push_back(limit->second.below ? Censored{row, floor, at}
                                                     : Censored{row, at, HUGE_VAL});
    }
    column_.release();
    column_.type = ColumnType::numbers;
    column_.numbers = {std::move(numbers)};
    column_.style = style;
    column_.content = tally_.count() > 0 ? Content::number : Content::missing;
  }

  /// Makes gaps of the words that mean missing among labels.
  void mark_gaps() {
    std::vector<bool> gap(column_.labels.size());
    for (std::size_t k = 0; k < gap.size(); ++k) {
      const std::string_view text = trimmed(column_.labels[k]);
      double number = 0;
      gap[k] = text.empty() || missing_.was_given(text) ||
               (!missing_.numbers().empty() && parse_plain(text, '.', number) &&
                missing_.has_number(number)) ||
               (!column_.declared && missing_.has_word(text) && !is_label(text, counts_[k]));
    }
    for (Index& code : column_.codes) code = code == kUnseen || gap[code] ? kUnseen : code;
  }

 private:
  /// Many different words with digits, as among invoice numbers: 536365, C536379.
  [[nodiscard]] bool is_identifiers(std::size_t words) const {
    const auto coded = [](const auto& word) {
      return is_digit(word.first.back()) || is_digit(word.first[0]);
    };
    const auto whole = [](double value) { return std::isnan(value) || value == std::floor(value); };
    return words_.size() >= 5 && 100 * words > numbers_ && std::ranges::all_of(values_, whole) &&
           2 * std::ranges::count_if(words_, coded) > std::ssize(words_);
  }

  void check(std::size_t row, std::string_view text, const NumberStyle& style, bool stated) const {
    if (words_.contains(text)) {
      const std::string advice = fmt::format(", or --kind {} if the column holds labels",
                                             shown(frame_.name(at_) + "=category"));
      frame_.fail(row, at_, not_a_number(text) + (stated || !tally_.whole() ? "" : advice));
    }
    const auto numeral = missing_.has_word(text) ? std::nullopt : parse_numeral(text, mark_);
    if (numeral && !missing_.has_number(numeral->value) && !style.has_unit_of(*numeral))
      frame_.fail(row, at_, shown(text) + " is not in the unit of the column's first number");
  }

  /// Whether a word that usually means missing is one more label here: "none" beside "mild", "-"
  /// beside "+", Namibia beside other countries.
  [[nodiscard]] bool is_label(std::string_view word, std::size_t count) const {
    if (column_.content != Content::word) return false;
    if (is_among(word, "none|nil")) return true;
    if (word == "-") return std::ranges::count(column_.labels, "+") > 0;
    if (!is_among(word, "na")) return false;
    std::size_t alike = 0;
    std::size_t others = 0;
    std::size_t as_many = 0;
    for (std::size_t k = 0; k < counts_.size(); ++k) {
      const std::string_view text = trimmed(column_.labels[k]);
      if (counts_[k] == 0 || missing_.has_word(text)) continue;
      const auto same_case = [](char a, char b) {
        return is_letter(a) && (a & 0x20) == (b & 0x20);
      };
      const bool element = word == "Na" && text.size() == 1;
      ++(element || std::ranges::equal(text, word, same_case) ? alike : others);
      as_many += counts_[k] == count ? 1 : 0;
    }
    // In a key, each label has the same number of rows.
    const bool key = as_many == alike + others && count > 1;
    if (key && as_many > 1 && (alike > others || count >= 10)) return true;
    return alike > 1 && alike >= 4 * others && !frame_.writes_na;
  }

  Frame& frame_;
  std::size_t at_;
  FrameColumn& column_;
  const MissingCodes& missing_;
  /// The rows of each label, and its number.
  std::vector<std::size_t> counts_;
  std::vector<double> values_;
  std::map<std::size_t, Limit> limits_;
  std::map<std::string_view, std::size_t> words_;
  std::size_t numbers_ = 0;
  char mark_ = '.';
  StyleTally tally_;
};

void type_text(Frame& frame, std::size_t at, const Wish& wish, const MissingCodes& missing,
               const ReadOptions& options, std::vector<std::string>& warnings) {
  FrameColumn& column = frame.columns[at];
  if (wish.list_index) return;
  bool some_numbers = false;
  column.content = usual_content(column, missing, some_numbers);
  const bool timed = column.content == Content::date || column.content == Content::clock;
  const bool stated = wish.wants_numbers() && !(column.ordered && wish.kind == Kind::ordinal);
  TextTyper typer(frame, at, missing);
  const bool left_alone =
      wish.skipped || wish.kind == Kind::text || (wish.wants_labels() && !wish.kind);
  const bool may_be = !column.declared && !left_alone && !timed &&
                      (some_numbers || column.content == Content::missing);
  if (stated || may_be) {
    typer.parse(options.decimal);
    const bool lenient = wish.wants_labels() || wish.unchosen || column.index;
    const bool numbers = typer.holds_numbers();
    if (wish.sampled && (numbers || stated)) typer.forget_words();
    if (stated || (numbers && (!lenient || !typer.has_words()))) return typer.to_numbers(stated);
    if (typer.drowns_numbers() && !lenient) {
      warnings.push_back(
          fmt::format("column {} holds more words than numbers, so it is not filled; "
                      "name words that mark gaps with --missing",
                      shown(frame.name(at))));
      column.content = Content::missing;
      return;
    }
  }
  if (!timed) column.content = Content::word;
  typer.mark_gaps();
}

/// Whether a cell is this code.
bool holds_code(const Frame& frame, std::size_t at, const std::string& code) {
  const MissingCodes one({code});
  const FrameColumn& column = frame.columns[at];
  if (column.type == ColumnType::numbers) {
    if (one.numbers().empty()) return false;
    const double number = one.numbers()[0];
    const double stored = column.numbers.block.precision() == Precision::float32
                              ? static_cast<float>(std::clamp(number, -3.4028235e38, 3.4028235e38))
                              : number;
    return !frame.all_numbers(at, [&](double cell) { return cell != stored; });
  }
  return std::ranges::any_of(column.labels, [&](const std::string& label) {
    double number = 0;
    return one.was_given(trimmed(label)) ||
           (parse_plain(trimmed(label), column.style.mark, number) && one.has_number(number));
  });
}

void blank_codes(Frame& frame, std::size_t at, const MissingCodes& missing) {
  Numbers& numbers = frame.columns[at].numbers;
  numbers = {numbers.block.visit([&]<class T>(std::span<const T> block) {
    std::vector<T> kept(frame.rows);
    for (std::size_t row = 0; row < frame.rows; ++row) {
      const T cell = block[numbers.first + row * numbers.stride];
      const auto is_cell = [&](double code) {
        return cell == code ||
               (std::abs(code) <= std::numeric_limits<T>::max() && cell == static_cast<T>(code));
      };
      kept[row] = std::ranges::any_of(missing.numbers(), is_cell) ? NAN : cell;
    }
    return Values(std::move(kept));
  })};
}

}  // namespace

std::vector<std::string> type_columns(Frame& frame, const std::vector<Wish>& wishes,
                                      const ReadOptions& options) {
  std::vector<std::string> warnings;
  const MissingCodes common(options.missing);
  // Words are gone from a column that a reader has made numbers, so only numbers can be missed.
  std::vector<std::string> unmet;
  std::ranges::copy_if(options.missing, std::back_inserter(unmet), [&](const std::string& code) {
    const std::vector<double> number = MissingCodes({code}).numbers();
    if (number.empty() || std::isnan(number[0])) return false;
    return !frame.met_codes || std::ranges::count(*frame.met_codes, number[0]) == 0;
  });
  const std::vector<std::string> pending = frame.met_codes ? std::vector<std::string>() : unmet;
  for (std::size_t at = 0; at < frame.columns.size(); ++at) {
    FrameColumn& column = frame.columns[at];
    const Wish& wish = wishes[at];
    const bool numbers = column.type == ColumnType::numbers;
    // A common code such as 0 is not meant for the ids.
    const bool exempt = wish.list_index || column.index;
    bool met = false;
    for (const std::string& code : std::vector(numbers ? pending : unmet)) {
      if (exempt || !holds_code(frame, at, code)) continue;
      met = true;
      std::erase(unmet, code);
    }
    for (const std::string& code : wish.missing) {
      if (holds_code(frame, at, code)) {
        met = true;
      } else if (!numbers || !common.has_word(code)) {
        warnings.push_back(fmt::format("--missing {} matches nothing in column {}", shown(code),
                                       shown(frame.name(at))));
      }
    }
    std::vector<std::string> codes = exempt ? std::vector<std::string>() : options.missing;
    codes.insert(codes.end(), wish.missing.begin(), wish.missing.end());
    const MissingCodes missing(codes);
    if (column.type == ColumnType::labels) {
      type_text(frame, at, wish, missing, options, warnings);
    } else if (numbers) {
      if (met) blank_codes(frame, at, missing);
      const bool empty = frame.all_numbers(at, [](double cell) { return std::isnan(cell); });
      column.content = empty ? Content::missing : Content::number;
    } else {
      column.content = Content::date;
    }
  }
  for (const std::string& code : options.parts > 1 ? std::vector<std::string>() : unmet)
    warnings.push_back(fmt::format("--missing {} matches nothing", code));
  return warnings;
}

std::string not_a_number(std::string_view text) {
  return fmt::format("{0} is not a number; correct it, or add --missing {0} if it marks a gap",
                     shown(text));
}

std::optional<std::string> number_fault(double number, const std::string& non_negative_for) {
  if (std::isinf(number))
    return fmt::format("{0} is infinite; if it marks a gap, add --missing {0}", number);
  if (!(number < 0) || non_negative_for.empty()) return std::nullopt;
  return fmt::format("{} is negative, and {} takes no negative values", number, non_negative_for);
}

void check_number(const Frame& frame, std::size_t row, std::size_t column,
                  const ReadOptions& options) {
  const auto fault = number_fault(frame.columns[column].numbers[row], options.non_negative_for);
  if (fault) frame.fail(row, column, *fault);
}

}  // namespace tenfill::table
