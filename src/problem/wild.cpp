#include "problem/wild.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "core/wording.hpp"

namespace tenfill {
namespace {

/// A survey's code for "no answer" may be as small as 9, 88 or −1.
bool looks_like_survey_code(double value) {
  return value == -1 || value == -8 || value == -9 || value == 9 || value == 77 || value == 88 ||
         value == 97 || value == 98 || value == 998;
}

/// The first of `rising` that lies far beyond the tail of those before it, or infinity. `sign`
/// gives the values back their own.
double first_detached(const std::vector<double>& rising, double sign) {
  constexpr double kMostDetached = 0.3;
  const std::size_t size = rising.size();
  std::size_t levels = 1;
  for (std::size_t k = 1; k < size; ++k) {
    if (rising[k] == rising[k - 1]) continue;
    const double edge = rising[k - 1];
    const double step = rising[k] - edge;
    if (levels++ < 3 || static_cast<double>(size - k) > kMostDetached * static_cast<double>(size))
      continue;
    const double value = sign * rising[k];
    const double range = edge - rising[std::min(size - k, k / 20)];
    const bool alone_below_zero = sign < 0 && value < 0 && edge <= 0;
    if (looks_like_code(value) && (step > range || alone_below_zero)) return rising[k];
    const bool recurs = k + 2 < size && rising[k + 2] == rising[k];
    if (looks_like_survey_code(value) && recurs &&
        step > std::max((levels <= 12 ? 0.7 : 2) * range, 1.0))
      return rising[k];
    if (k < 20 || levels <= 12 || step < 0.3 * range) continue;
    // In a tail that falls exponentially, the step from one value to the next is as large as their
    // mean excess over a threshold. One that falls by a power is exponential in the logarithm.
    const std::size_t tail = std::clamp<std::size_t>(k / 10, 8, 50);
    const double base = rising[k - 1 - tail];
    const double origin =
        sign > 0 && rising[0] >= 0 && base > 0 ? 0 : 2 * rising[k / 20] - rising[k / 2];
    if (!(base > origin && base < edge)) continue;
    double excess = 0;
    double log_excess = 0;
    for (std::size_t j = k - tail; j < k; ++j) {
      excess += (rising[j] - base) / static_cast<double>(tail);
      log_excess += std::log((rising[j] - origin) / (base - origin)) / static_cast<double>(tail);
    }
    if (step > 10 * excess && std::log((rising[k] - origin) / (edge - origin)) > 6.5 * log_excess)
      return rising[k];
  }
  return HUGE_VAL;
}

struct Finding {
  std::vector<std::size_t> places;
  std::set<double> values;
};

class WildFinder {
 public:
  WildFinder(const Observations& data, const std::vector<Tally>& tallies)
      : data_(data), tallies_(tallies), width_(data.values().size() / data.shape()[0]) {}

  WildCells find() {
    find_detached();
    const bool series =
        data_.storage() == Storage::dense && data_.schema().axis && data_.axes()[0].time;
    for (std::size_t v = 0; series && v < tallies_.size(); ++v) {
      if (is_measured(v) && tallies_[v].distinct().size() > 30) find_in_series(v);
    }
    std::ranges::sort(found_.places);
    found_.places.erase(std::unique(found_.places.begin(), found_.places.end()),
                        found_.places.end());
    constexpr std::size_t kMostWarnings = 8;
    if (const std::size_t all = found_.warnings.size(); all > kMostWarnings) {
      found_.warnings.resize(kMostWarnings);
      found_.warnings.push_back(fmt::format("{} of this kind {} not shown",
                                            counted(all - kMostWarnings, "more warning"),
                                            all == kMostWarnings + 1 ? "is" : "are"));
    }
    return std::move(found_);
  }

 private:
  [[nodiscard]] bool is_measured(std::size_t v) const {
    if (tallies_[v].count < 8) return false;
    if (data_.schema().variables.empty()) return true;
    const Variable& variable = data_.schema().variables[v];
    return variable.levels.empty() && variable.kind != Kind::category &&
           variable.kind != Kind::id && variable.kind != Kind::text;
  }

  [[nodiscard]] std::string name_of(std::size_t v) const {
    const Schema& schema = data_.schema();
    if (!schema.variables.empty() && !schema.variables[v].name.empty())
      return "'" + schema.variables[v].name + "'";
    return schema.axis ? fmt::format("{} of {}", index_label(data_.axes()[*schema.axis], v),
                                     axis_name(data_.axes(), *schema.axis))
                       : "the data";
  }

  /// Whether the cell's value is in the outer `share` of its variable's, at either end.
  [[nodiscard]] bool is_extreme(std::size_t at, double share) const {
    const Tally& tally = tallies_[at % tallies_.size()];
    const double value = data_.values()[at];
    return tally.count > 0 && (value > tally.quantile(1 - share) || value < tally.quantile(share));
  }

  /// Whether a cell beside this one is extreme too: the step before or after,
  /// or more of the row's other variables than chance would make so.
  [[nodiscard]] bool is_shared(std::size_t at, double share) const {
    if (data_.storage() == Storage::list) return false;
    const double value = data_.values()[at];
    const double middle = tallies_[at % tallies_.size()].quantile(0.5);
    const Shape steps = strides(data_.shape());
    for (std::size_t n = 0; n + (data_.schema().axis ? 1 : 0) < steps.size(); ++n) {
      for (const std::size_t other : {at - steps[n], at + steps[n]}) {
        const double beside = other < data_.values().size() ? data_.values()[other] : middle;
        if ((beside - middle) / (value - middle) > 0.5) return true;
      }
    }
    double extremes = 0;
    const std::size_t row = at - at % tallies_.size();
    for (std::size_t other = row; other < row + tallies_.size(); ++other) {
      extremes += other != at && data_.values()[other] != value && is_extreme(other, share) ? 1 : 0;
    }
    return extremes > 5 * share * static_cast<double>(tallies_.size() - 1);
  }

  void find_detached() {
    std::vector<std::pair<double, double>> fences(tallies_.size(), {-HUGE_VAL, HUGE_VAL});
    bool any = false;
    for (std::size_t v = 0; v < tallies_.size(); ++v) {
      if (!is_measured(v)) continue;
      std::vector<double> mirrored(tallies_[v].sorted.rbegin(), tallies_[v].sorted.rend());
      for (double& value : mirrored) value = -value;
      fences[v] = {-first_detached(mirrored, -1), first_detached(tallies_[v].sorted, 1)};
      any |= std::isfinite(fences[v].first) || std::isfinite(fences[v].second);
    }
    if (!any) return;
    std::vector<std::map<double, std::vector<std::size_t>>> beyond(tallies_.size());
    using Found = std::vector<std::pair<std::size_t, std::size_t>>;
    const auto note = [&](Found& found, std::size_t at, std::size_t v, double value) {
      if (value <= fences[v].first || value >= fences[v].second) found.emplace_back(at, v);
    };
    for (const Found& found : scan_values(data_, Found(), note)) {
      for (const auto& [at, v] : found) beyond[v][data_.values()[at]].push_back(at);
    }
    for (std::size_t v = 0; v < beyond.size(); ++v) judge_detached(v, beyond[v]);
  }

  /// A code, or one value that recurs far away, is wild wherever it stands. Other values are wild
  /// while they are few and alone.
  void judge_detached(std::size_t v, const std::map<double, std::vector<std::size_t>>& beyond) {
    const Tally& tally = tallies_[v];
    const auto count = static_cast<double>(tally.count);
    Finding codes;
    Finding others;
    for (const auto& [value, places] : beyond) {
      const bool far = std::abs(value - tally.quantile(0.5)) >
                       30 * (tally.quantile(0.68) - tally.quantile(0.32));
      const bool rests = (value == 0 || data_.schema().variables.empty() ||
                          data_.schema().variables[v].name.empty()) &&
                         2 * count_shared(places, 0.01) > places.size();
      const bool code = looks_like_code(value) || looks_like_survey_code(value) ||
                        (places.size() >= 3 && beyond.size() <= 4 && far && !rests);
      Finding& finding = code ? codes : others;
      finding.places.insert(finding.places.end(), places.begin(), places.end());
      finding.values.insert(value);
    }
    const auto cells = static_cast<double>(others.places.size());
    const double share = std::min(0.01 + 2 * cells / count, 0.1);
    if (cells <= std::max(3.0, 0.03 * count) &&
        2 * count_shared(others.places, share) <= others.places.size()) {
      codes.places.insert(codes.places.end(), others.places.begin(), others.places.end());
      codes.values.merge(others.values);
    }
    keep_out(v, codes, "far from the other values");
  }

  [[nodiscard]] std::size_t count_shared(const std::vector<std::size_t>& places,
                                         double share) const {
    return std::ranges::count_if(places, [&](std::size_t at) { return is_shared(at, share); });
  }

  void find_in_series(std::size_t v) {
    std::vector<std::size_t> places;
    std::vector<double> values;
    for (std::size_t lane = v; lane < width_; lane += tallies_.size()) {
      for (std::size_t at = lane; at < data_.values().size(); at += width_) {
        if (std::isnan(data_.values()[at])) continue;
        places.push_back(at);
        values.push_back(data_.values()[at]);
      }
    }
    keep_out(v, spikes(v, places, values), "far from the steps before and after");
    keep_out(v, stuck(v, places, values), "stuck for far longer than its other values");
  }

  /// Single steps that leave the series, and come back, by many times its largest usual steps.
  [[nodiscard]] Finding spikes(std::size_t v, const std::vector<std::size_t>& places,
                               const std::vector<double>& values) const {
    Finding finding;
    if (values.size() < 100) return finding;
    std::vector<double> steps(values.size() - 1);
    for (std::size_t k = 0; k < steps.size(); ++k) steps[k] = std::abs(values[k + 1] - values[k]);
    const double usual = quantile_of(steps, 0.5);
    const double large = quantile_of(steps, 0.95);
    // Rain and other bursts have spikes of their own.
    if (!(large < 6 * usual)) return finding;
    const double range = tallies_[v].quantile(0.95) - tallies_[v].quantile(0.05);
    for (std::size_t k = 1; k + 1 < values.size(); ++k) {
      const double up = values[k] - values[k - 1];
      const double down = values[k] - values[k + 1];
      const double height = up * down > 0 ? std::min(std::abs(up), std::abs(down)) : 0;
      const bool near =
          places[k + 1] > places[k - 1] && places[k + 1] - places[k - 1] <= 12 * width_;
      if (!near || height < std::max(8 * large, 0.5 * range) || std::abs(up - down) > height / 2 ||
          is_shared(places[k], 0.01))
        continue;
      finding.places.push_back(places[k]);
      finding.values.insert(values[k]);
    }
    return finding;
  }

  /// Whether most of the other stations, or of many other columns, do not move between these two
  /// cells of a series either, as when a market or a plant is closed.
  [[nodiscard]] bool others_stand_still(std::size_t first, std::size_t last) const {
    const std::size_t step = data_.order() > 2 ? tallies_.size() : 1;
    const std::size_t steps = (last - first) / width_;
    const std::size_t row = first / width_ + steps / 4;
    double others = 0;
    double still = 0;
    for (std::size_t lane = first % step; lane < width_; lane += step) {
      const auto at = [&](std::size_t later) {
        return data_.values()[(row + later) * width_ + lane];
      };
      if (lane == first % width_ || std::isnan(at(0) + at(steps / 8) + at(steps / 4))) continue;
      others += 1;
      still += at(0) == at(steps / 8) && at(0) == at(steps / 4) ? 1 : 0;
    }
    return others >= (step > 1 ? 2 : 5) && 2 * still > others;
  }

  /// Runs of one value that the series' habit of repeating itself cannot explain. A value at which
  /// it rests again and again, such as a floor, is not stuck.
  [[nodiscard]] Finding stuck(std::size_t v, const std::vector<std::size_t>& places,
                              const std::vector<double>& values) const {
    std::vector<std::pair<std::size_t, std::size_t>> runs;
    std::map<double, std::size_t> rests;
    std::vector<std::size_t> lengths;
    for (std::size_t k = 0, first = 0; k < values.size(); ++k) {
      if (k + 1 < values.size() && values[k + 1] == values[k]) continue;
      lengths.push_back(k + 1 - first);
      if (lengths.back() >= 12) runs.emplace_back(first, k + 1);
      if (lengths.back() >= 6) ++rests[values[k]];
      first = k + 1;
    }
    std::ranges::sort(lengths);
    const std::size_t usual = lengths[lengths.size() * 98 / 100];
    Finding finding;
    for (const auto& [first, end] : runs) {
      const double value = values[first];
      const bool limit = value == tallies_[v].least() || value == tallies_[v].most();
      if (end - first < 10 * usual || rests[value] > 3 || limit) continue;
      if (others_stand_still(places[first], places[end - 1])) continue;
      finding.places.insert(finding.places.end(), &places[first + 1], places.data() + end);
      finding.values.insert(value);
    }
    return finding;
  }

  void keep_out(std::size_t v, const Finding& finding, std::string_view why) {
    if (finding.places.empty()) return;
    std::vector<std::string> values;
    for (const double value : finding.values) values.push_back(fmt::format("{:.7g}", value));
    found_.places.insert(found_.places.end(), finding.places.begin(), finding.places.end());
    found_.warnings.push_back(fmt::format(
        "in {}, {} in {} {} {}: kept out of the fit, and left as {} in the file", name_of(v),
        first_few(values), counted(finding.places.size(), "cell"),
        values.size() == 1 ? "is" : "are", why, values.size() == 1 ? "it is" : "they are"));
  }

  const Observations& data_;
  const std::vector<Tally>& tallies_;
  /// The cells of one index of the first axis.
  std::size_t width_;
  WildCells found_;
};

}  // namespace

bool looks_like_code(double value) {
  const double size = std::abs(value);
  if (size >= 1e20 || value == -32768 || size == 32767 || value == 65535) return true;
  // Loggers also write −7999 and −6999.
  const std::size_t first = value <= -1000 ? 1 : 0;
  return size >= 99 &&
         fmt::format("{:.7g}", size).find_first_not_of("9.", first) == std::string::npos;
}

WildCells find_wild(const Observations& data, const std::vector<Tally>& tallies) {
  return WildFinder(data, tallies).find();
}

}  // namespace tenfill
