#include "tenfill/synth.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/moments.hpp"
#include "core/random.hpp"
#include "methods/synth/truth.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

void check_synth_word(std::string_view option, const std::string& word,
                      const std::vector<std::string>& known) {
  if (std::ranges::find(known, word) != known.end()) return;
  throw InputError(
      fmt::format("{} must be one of {}, not '{}'", option, fmt::join(known, ", "), word));
}

Shape synth_shape(const SynthOptions& options) {
  const Shape& shape = options.shape;
  if (shape.empty()) {
    return options.kind == "sensors"   ? Shape{40, 28, 96}
           : options.kind == "ratings" ? Shape{2000, 1000}
                                       : Shape{50, 50, 50};
  }
  if (shape.size() > kMaxOrder || std::ranges::min(shape) == 0 ||
      std::ranges::max(shape) >= kUnseen || cell_count(shape) == SIZE_MAX) {
    throw InputError(
        fmt::format("shape must be 1 to {} lengths from 1 to {}, with a product under 2^64, not {}",
                    kMaxOrder, kUnseen - 1, fmt::join(shape, ",")));
  }
  if (options.kind == "sensors" && shape.size() != 3) {
    throw InputError("shape must have 3 lengths for sensors: sensors, days and times of day");
  }
  return shape;
}

std::vector<std::size_t> synth_ranks(const SynthOptions& options) {
  const Shape& shape = options.shape;
  const bool tucker = options.kind == "tucker";
  auto ranks = options.rank.empty() ? std::vector<std::size_t>{3} : options.rank;
  if (std::ranges::min(ranks) == 0) throw InputError("rank must be at least 1");
  if (ranks.size() != 1 && !(tucker && ranks.size() == shape.size())) {
    throw InputError(fmt::format("rank must be one number{}, not {}",
                                 tucker ? " or one for each axis" : "", fmt::join(ranks, ",")));
  }
  if (!options.rank.empty() && ranks.size() == 1 && ranks[0] > std::ranges::max(shape)) {
    throw InputError(fmt::format("rank {} is above the length of every axis", ranks[0]));
  }
  if (!tucker) return ranks;
  const bool shared = ranks.size() == 1;
  ranks.resize(shape.size(), ranks[0]);
  for (std::size_t n = 0; n < shape.size(); ++n) {
    if (ranks[n] > shape[n] && !shared) {
      throw InputError(fmt::format("rank {} is above axis {}'s length, {}", ranks[n], n, shape[n]));
    }
    ranks[n] = std::min(ranks[n], shape[n]);
  }
  return ranks;
}

SynthOptions checked_synth_options(SynthOptions options) {
  check_synth_word("kind", options.kind, synth_kinds());
  check_synth_word("gaps", options.gaps, synth_gaps());
  options.shape = synth_shape(options);
  options.rank = synth_ranks(options);
  options.observed = options.observed.value_or(options.kind == "sensors"   ? 0.6
                                               : options.kind == "ratings" ? 0.02
                                                                           : 0.3);
  if (!(*options.observed > 0 && *options.observed <= 1)) {
    throw InputError(
        fmt::format("observed must be a share above 0 and up to 1, not {}", *options.observed));
  }
  if (!(options.noise >= 0 && options.noise <= 1e6)) {
    throw InputError(fmt::format("noise must be from 0 to 1e6, not {}", options.noise));
  }
  if (options.kind == "ratings" && options.gaps != "random")
    throw InputError("gaps must be random for ratings");
  return options;
}

/// The grid is cut into boxes of this size, each of which is observed or missing as a whole.
Shape gap_box(const SynthOptions& options) {
  Shape box(options.shape.size(), 1);
  if (options.gaps == "fibres") box.back() = options.shape.back();
  if (options.gaps == "blocks") {
    for (std::size_t n = 0; n < box.size(); ++n) box[n] = (options.shape[n] + 9) / 10;
  }
  return box;
}

/// Which boxes are observed: exactly the asked share of them, as near as can be.
std::vector<bool> observed_boxes(std::size_t count, const SynthOptions& options) {
  Random random(options.seed, kGapStream);
  auto wanted = static_cast<std::size_t>(
      std::max(std::round(*options.observed * static_cast<double>(count)), 1.0));
  std::vector<bool> observed(count);
  for (std::size_t k = 0; k < count; ++k) {
    const bool chosen = random.below(count - k) < wanted;
    observed[k] = chosen;
    wanted -= chosen ? 1 : 0;
  }
  return observed;
}

Buffer<double> with_gaps_and_noise(const Values& truth, const SynthOptions& options) {
  const Shape& shape = options.shape;
  const Shape box = gap_box(options);
  Shape boxes;
  for (std::size_t n = 0; n < shape.size(); ++n) boxes.push_back((shape[n] + box[n] - 1) / box[n]);
  const Shape steps = strides(boxes);
  const auto observed = observed_boxes(cell_count(boxes), options);
  const double noise = options.noise > 0 ? options.noise * moments(truth).deviation : 0;
  const bool non_negative = options.kind == "sensors" || options.kind == "nonnegative";

  Random random(options.seed, kNoiseStream);
  const auto exact = truth.span<double>();
  Buffer<double> given(exact.size(), std::numeric_limits<double>::quiet_NaN());
  for (std::size_t row = 0; row < exact.size() / shape.back(); ++row) {
    std::size_t first_box = 0;
    for (std::size_t n = shape.size() - 1, rest = row; n-- > 0; rest /= shape[n]) {
      first_box += rest % shape[n] / box[n] * steps[n];
    }
    for (std::size_t j = 0, at = row * shape.back(); j < shape.back(); ++j, ++at) {
      if (!observed[first_box + j / box.back()]) continue;
      given[at] = exact[at] + (noise > 0 ? noise * random.normal() : 0);
      if (non_negative) given[at] = std::max(given[at], 0.0);
    }
  }
  return given;
}

}  // namespace

const std::vector<std::string>& synth_kinds() {
  static const std::vector<std::string> kinds = {"tucker", "cp", "nonnegative", "sensors",
                                                 "ratings"};
  return kinds;
}

const std::vector<std::string>& synth_gaps() {
  static const std::vector<std::string> gaps = {"random", "fibres", "blocks"};
  return gaps;
}

Synthetic synthesize(const SynthOptions& given_options) {
  const SynthOptions options = checked_synth_options(given_options);
  if (options.kind == "ratings") return synth_ratings(options);
  require_memory(3.0 * sizeof(double) * static_cast<double>(cell_count(options.shape)),
                 fmt::format("a test tensor of {} cells", fmt::join(options.shape, " x ")));
  auto axes = plain_axes(options.shape);
  if (options.kind == "sensors") {
    axes = {{.size = axes[0].size, .name = "sensor"},
            {.size = axes[1].size, .name = "day", .ordered = true},
            {.size = axes[2].size, .name = "slot", .ordered = true}};
  }
  const Values truth = synth_truth(options);
  const Values given = Values(with_gaps_and_noise(truth, options)).to(options.precision);
  return {Observations::dense(axes, given), Observations::dense(axes, truth.to(options.precision))};
}

}  // namespace tenfill
