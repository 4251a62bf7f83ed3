#include "core/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

namespace tenfill {

std::string with_commas(std::size_t count) {
  return count < 1000 ? std::to_string(count)
                      : fmt::format("{},{:03}", with_commas(count / 1000), count % 1000);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string percent(double share) {
  if (share > 0 && share < 0.001) return "under 0.1 %";
  if (share > 0.999 && share < 1) return "over 99.9 %";
  return fmt::format("{:.1f} %", 100 * share);
}

std::string shape_text(const Shape& shape) { return fmt::to_string(fmt::join(shape, " x ")); }

std::string axis_name(const std::vector<Axis>& axes, std::size_t n) {
  return axes[n].name.empty() ? fmt::format("axis {}", n) : axes[n].name;
}

std::string index_label(const Axis& axis, std::size_t index) {
  return axis.labels.empty() ? std::to_string(index) : axis.labels[index];
}

std::string first_few(const std::vector<std::string>& words, std::size_t most) {
  const std::span shown(words.data(), std::min(most, words.size()));
  std::string text = fmt::to_string(fmt::join(shown, ", "));
  if (words.size() > most) text += fmt::format(" and {} more", with_commas(words.size() - most));
  return text;
}

std::string aligned(const std::vector<std::vector<std::string>>& rows, std::size_t left) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t c = 0; c < row.size(); ++c) widths[c] = std::max(widths[c], row[c].size());
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t c = 0; c < row.size(); ++c) {
      line += c < left ? fmt::format("{:<{}}  ", row[c], widths[c])
                       : fmt::format("{:>{}}  ", row[c], widths[c]);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string hanging(std::string heading, std::string_view text, std::size_t indent) {
  constexpr std::size_t kWidth = 80;
  std::string done;
  std::string line = std::move(heading);
  if (!line.empty() && line.size() + 2 > indent) done = std::exchange(line, "") + '\n';
  line.resize(indent, ' ');
  for (std::size_t from = 0; from < text.size();) {
    const std::string_view word = text.substr(from, text.find(' ', from) - from);
    if (line.size() > indent && line.size() + 1 + word.size() > kWidth) {
      done += std::exchange(line, std::string(indent, ' ')) + '\n';
    }
    line.append(line.size() > indent ? " " : "").append(word);
    from += word.size() + 1;
  }
  return done + line + '\n';
}

std::string csv_text(std::string_view text) {
  double number = 0;
  const char* end = text.data() + text.size();
  const bool formula =
      text.find_first_of("=+-@\t\r") == 0 && std::from_chars(text.data(), end, number).ptr != end;
  std::string field = formula ? "'" : "";
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  return field.find_first_of(",\"\r\n") == std::string::npos ? field : '"' + field + '"';
}

std::string csv_number(double number) { return std::isnan(number) ? "" : fmt::to_string(number); }

}  // namespace tenfill
