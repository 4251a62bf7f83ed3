#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/moments.hpp"
#include "core/wording.hpp"
#include "problem/wild.hpp"
#include "tenfill/inspect.hpp"

namespace tenfill {
namespace {

/// A code at one end of the values, further from all the others than they are from each other.
std::optional<MissingCode> detached_code(const Values& values, double code) {
  if (!looks_like_code(code)) return {};
  Moments rest;
  std::size_t count = 0;
  values.visit([&](auto numbers) {
    for (const double value : numbers) {
      count += value == code ? 1 : 0;
      if (value == code || std::isnan(value)) continue;
      rest.least = std::min(rest.least, value);
      rest.most = std::max(rest.most, value);
    }
  });
  const double spread = rest.most - rest.least;
  const bool alone_below_zero = code < 0 && rest.least >= 0;
  const double distance = std::max(rest.least - code, code - rest.most);
  if (!(spread > 0) || (distance <= spread && !alone_below_zero)) return {};
  // One 99 may be a true reading, and so may one huge number.
  if (count == 1 && (std::abs(code) >= 1e20 || std::abs(code) < 999)) return {};
  return MissingCode{code, count, true};
}

struct CodeCount {
  double value;
  std::size_t count;
};

/// How often each value occurs in an even sample, in rising order of the values.
std::vector<CodeCount> tally_sample(const Values& values) {
  constexpr std::size_t kSample = 50'000;
  std::vector<double> sample;
  // An uneven step, so that the sample does not keep to some of the columns.
  const double step = std::max(1.0, static_cast<double>(values.size()) / kSample / std::sqrt(1.01));
  for (double at = 0; at < static_cast<double>(values.size()); at += step) {
    const double value = values[static_cast<std::size_t>(at)];
    if (!std::isnan(value)) sample.push_back(value);
  }
  std::ranges::sort(sample);
  std::vector<CodeCount> tallies;
  for (const double value : sample) {
    if (tallies.empty() || tallies.back().value != value) tallies.push_back({value, 0});
    ++tallies.back().count;
  }
  return tallies;
}

/// A code, 0 or a lone −1 that is far more frequent than the values around it.
std::optional<MissingCode> spiked_code(const Values& values) {
  constexpr std::size_t kFewestValues = 12;
  constexpr std::size_t kAround = 3;
  const auto tallies = tally_sample(values);
  if (tallies.size() < kFewestValues) return {};
  std::optional<CodeCount> found;
  for (std::size_t k = 0; k < tallies.size(); ++k) {
    const auto [value, count] = tallies[k];
    if (count < 3 || (found && found->count > count)) continue;
    const bool minus_one = k == 0 && value == -1 && tallies[1].value >= 0;
    if (value != 0 && !minus_one && (std::abs(value) < 999 || !looks_like_code(value))) continue;
    std::size_t around = 0;
    for (std::size_t j = k - std::min(k, kAround); j < tallies.size() && j <= k + kAround; ++j) {
      if (j != k) around = std::max(around, tallies[j].count);
    }
    // The root allows for chance in small counts.
    const auto usual = static_cast<double>(around);
    if (static_cast<double>(count) > 2 * usual + 2 * std::sqrt(usual)) found = tallies[k];
  }
  if (!found) return {};
  const auto count =
      values.visit([&](auto all) { return std::count(all.begin(), all.end(), found->value); });
  return MissingCode{found->value, static_cast<std::size_t>(count), std::abs(found->value) > 1};
}

}  // namespace

std::string MissingCode::advice(std::string_view option) const {
  const auto single = static_cast<float>(value);
  const std::string typed = single == value ? fmt::to_string(single) : fmt::to_string(value);
  return fmt::format("the value {0} stands out, in {1}; if it means missing, give {2}{0}", typed,
                     counted(count, "cell"), option);
}

std::optional<MissingCode> find_missing_code(const Observations& data) {
  if (data.count() == 0) return {};
  for (const double end : {data.least(), data.most()}) {
    if (const auto code = detached_code(data.values(), end)) return code;
  }
  // In a table, many zeros are dry hours, counts or labels, and wild values are found by column.
  return data.schema().axis ? std::nullopt : spiked_code(data.values());
}

}  // namespace tenfill
