#include "io/mask.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/array/walk.hpp"
#include "io/format.hpp"
#include "io/image/image_dataset.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

struct Marks {
  Shape shape;
  std::vector<std::uint8_t> gaps;
};

Marks marks_of(const Dataset& mask) {
  const Observations& data = mask.observations();
  Marks marks{data.shape(), {}};
  if (data.storage() == Storage::list) {
    throw InputError(fmt::format("the mask {} must be an array, an image or a wide table",
                                 mask.source.string()));
  }
  const auto* image = dynamic_cast<const ImageDataset*>(&mask);
  const Values values = image != nullptr ? image->brightness() : data.values();
  const bool painted = mask.picture() && mask.picture()->white;
  if (painted && data.count() < values.size()) {
    throw InputError(fmt::format(
        "the mask {} has transparent pixels, which may be the gaps or the rest; paint the gaps "
        "white on black",
        mask.source.string()));
  }
  // Painted masks have soft edges and JPEG ones noise, so only their bright pixels count. In packed
  // integers, 0 may unpack to a little more or less.
  const bool packed = std::isfinite(mask.range().most) && !mask.range().whole;
  const double share = painted ? 0.5 : packed ? 0.01 : 0;
  double least = 0;
  for (std::size_t at = 0; at < values.size(); ++at) least = std::fmax(least, share * values[at]);
  marks.gaps.resize(values.size());
  for (std::size_t at = 0; at < values.size(); ++at) {
    marks.gaps[at] = std::abs(values[at]) <= least ? 0 : 1;
  }
  if (std::ranges::min(marks.gaps) == 1) {
    throw InputError(fmt::format("the mask {} marks every cell; observed cells must be 0",
                                 mask.source.string()));
  }
  return marks;
}

/// Marks a pixel where any of its channels, the last axis, is marked.
Marks without_channels(const Marks& marks) {
  const std::size_t channels = marks.shape.back();
  Marks pixels{Shape(marks.shape.begin(), marks.shape.end() - 1),
               std::vector<std::uint8_t>(marks.gaps.size() / channels, 0)};
  for (std::size_t at = 0; at < marks.gaps.size(); ++at) {
    pixels.gaps[at / channels] |= marks.gaps[at];
  }
  return pixels;
}

/// The mask's stride along each axis of the grid, where it matches the axes that end before `end`.
/// Axes of length 1 are passed over, as MATLAB and CSV add them to vectors.
std::optional<Shape> mask_steps(const Shape& mask, const Shape& shape, std::size_t end) {
  Shape lengths = mask;
  std::erase(lengths, std::size_t{1});
  Shape steps(shape.size(), 0);
  std::size_t step = 1;
  for (std::size_t n = end; n-- > 0 && !lengths.empty();) {
    if (shape[n] == 1) continue;
    if (shape[n] != lengths.back()) return std::nullopt;
    steps[n] = step;
    step *= shape[n];
    lengths.pop_back();
  }
  return lengths.empty() ? std::optional(steps) : std::nullopt;
}

}  // namespace

std::vector<std::uint8_t> read_mask(const std::filesystem::path& path, const Shape& shape,
                                    const std::optional<Picture>& picture) {
  const auto mask = read_dataset(path);
  Marks marks = marks_of(*mask);
  if (marks.shape == shape) return marks.gaps;
  if (mask->picture() && mask->picture()->channel_axis == marks.shape.size() - 1) {
    marks = without_channels(marks);
  }

  // A mask that lacks axes repeats along them: over channels, frames, slices or time.
  std::optional<Shape> steps;
  std::size_t end = picture ? std::max(picture->row_axis, picture->column_axis) + 1 : shape.size();
  for (; !steps && end <= shape.size(); ++end) steps = mask_steps(marks.shape, shape, end);
  if (!steps && mask->picture()) steps = mask_steps(marks.shape, shape, shape.size() - 1);
  if (!steps) {
    throw InputError(fmt::format("the mask {} is {}, and the data is {}", path.string(),
                                 fmt::join(mask->observations().shape(), " x "),
                                 fmt::join(shape, " x ")));
  }
  std::vector<std::uint8_t> gaps(cell_count(shape));
  Walk walk(shape, *steps);
  for (std::uint8_t& gap : gaps) gap = marks.gaps[walk.next()];
  return gaps;
}

Observations with_cells_left(const Dataset& table, const std::filesystem::path& path) {
  const Observations& data = table.observations();
  if (data.storage() == Storage::list) {
    throw InputError("--leave marks the cells of an array or a wide table, and this is a list");
  }
  std::vector<double> offsets(data.values().size());
  std::iota(offsets.begin(), offsets.end(), 0);
  const Observations places = whole_grid(table, std::move(offsets));
  const std::vector<std::uint8_t> marks = read_mask(path, places.shape());
  Schema schema = data.schema();
  std::vector<Fate> fates = schema.fates ? *schema.fates : std::vector<Fate>(data.values().size());
  for (std::size_t at = 0; at < marks.size(); ++at) {
    Fate& fate = fates[static_cast<std::size_t>(places.values()[at])];
    if (marks[at] != 0) fate = std::max(fate, Fate::leave);
  }
  schema.fates = std::make_shared<const std::vector<Fate>>(std::move(fates));
  return data.with_schema(std::move(schema));
}

}  // namespace tenfill::io
