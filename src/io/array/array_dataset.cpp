#include "io/array/array_dataset.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/array/stack.hpp"
#include "io/mask.hpp"
#include "io/sink.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

/// These are no error, since one call may read tables and arrays alike.
void warn_of_unused(const ReadOptions& options, ArrayContent& content) {
  const auto unused = [&](bool given, std::string_view flag) {
    if (given)
      content.warnings.push_back(fmt::format("{} does not apply to a {}", flag, content.kind));
  };
  unused(!options.index.empty(), "--index");
  unused(!options.value.empty(), "--value");
  unused(!options.columns.empty(), "--columns");
  unused(!options.skip_columns.empty(), "--skip-columns");
  unused(!options.sheet.empty(), "--sheet");
  if (!content.layers.front().variable.name.empty()) return;
  unused(!options.variable.empty(), "--variable");
  unused(!options.drivers.empty(), "--drivers");
}

void refuse_negative_cell(const Observations& data, std::string_view method) {
  for (std::size_t at = 0; at < data.values().size(); ++at) {
    if (!(data.values()[at] < 0)) continue;
    const Cells cell = Cells::at_offsets(data.shape(), {&at, 1});
    std::vector<Index> place;
    for (std::size_t n = 0; n < cell.order(); ++n) place.push_back(cell.axis(n)[0]);
    throw InputError(fmt::format("the value at index ({}) is {:g}, and {} takes no negative values",
                                 fmt::join(place, ", "), data.values()[at], method));
  }
}

Layer& layer_named(std::vector<Layer>& layers, const std::string& name, std::string_view flag) {
  std::vector<std::string> names;
  for (Layer& layer : layers) {
    if (layer.answers_to(name)) return layer;
    names.push_back(layer.variable.name);
  }
  throw InputError(fmt::format("{} names {}, which is not among the variables that are read: {}",
                               flag, name, fmt::join(names, ", ")));
}

/// Whether a driver is finite, varies, and has a value where one of the targets has none.
bool informs_gaps(const Values& driver, std::span<const Values> targets) {
  bool beside_gap = false;
  double least = NAN;
  double most = NAN;
  for (std::size_t at = 0; at < driver.size(); ++at) {
    if (std::isnan(driver[at])) continue;
    least = std::fmin(least, driver[at]);
    most = std::fmax(most, driver[at]);
    for (const Values& target : targets) beside_gap |= std::isnan(target[at]);
  }
  return beside_gap && least < most && std::isfinite(most - least);
}

void describe_layer(const Layer& layer, const std::string& kind, std::vector<std::string>& lines) {
  const auto& [codes, least, most, scale, offset] = layer.coding;
  const StoredArray& array = layer.array;
  const std::string& name = layer.variable.name;
  lines.push_back(
      fmt::format("{}{}: {} of {}{}{}{}", kind, name.empty() ? "" : ", variable " + name,
                  fmt::join(array.shape, " x "), array.type.name(),
                  array.column_major ? ", column-major" : "", array.swapped ? ", big-endian" : "",
                  layer.variable.driver ? ", which only informs the others" : ""));
  if (!codes.empty()) {
    const std::vector<double> shown(codes.begin(), codes.end());
    lines.push_back(fmt::format("stored as missing: {:g}", fmt::join(shown, ", ")));
  }
  if (std::isfinite(least) || std::isfinite(most)) {
    lines.push_back(
        fmt::format("valid values: {:g} to {:g}", layer.range().least, layer.range().most));
  }
  if (layer.coding.packed()) {
    lines.push_back(fmt::format("packed with scale {:g} and offset {:g}", scale, offset));
  }
}

std::shared_ptr<const std::vector<Fate>> stacked_fates(const ArrayContent& content) {
  const std::vector<std::size_t>& places = content.places;
  const auto plain = [](const Layer& layer) { return layer.fates.empty(); };
  if (places.empty() && std::ranges::all_of(content.layers, plain)) return nullptr;
  const std::size_t count = content.layers.size();
  std::vector<Fate> fates(cell_count(shape_of(content.axes)) * count, Fate::absent);
  for (std::size_t k = 0; k < count; ++k) {
    const Layer& layer = content.layers[k];
    for (std::size_t at = 0, cells = cell_count(layer.array.shape); at < cells; ++at) {
      const std::size_t place = places.empty() ? at : places[at];
      if (place == ArrayContent::kNowhere) continue;
      fates[place * count + k] = plain(layer) ? Fate::fill : layer.fates[at];
    }
  }
  return std::make_shared<const std::vector<Fate>>(std::move(fates));
}

}  // namespace

std::size_t horizon_axis(const std::vector<Axis>& axes) {
  const auto time = std::ranges::find(axes, true, &Axis::time);
  return time == axes.end() ? 0 : time - axes.begin();
}

ArrayDataset::ArrayDataset(ArrayContent content, const ReadOptions& options)
    : content_(std::move(content)), horizon_(options.horizon) {
  (void)layers().front().array.size();
  if (content_.axes.empty()) content_.axes = plain_axes(layers().front().array.shape);
  apply_options(options);
  if (horizon_ > 0) add_horizon();
  std::vector<Axis> axes = content_.axes;
  const Values grid = stacked(decode_layers(), content_.places, cell_count(shape_of(axes)));
  if (layers().size() > 1) {
    Axis& last = axes.emplace_back(Axis{.size = layers().size(), .name = "variable"});
    last.ordered = false;
    for (const Layer& layer : layers()) last.labels.push_back(layer.variable.name);
  }
  observations_ = Observations::dense(std::move(axes), grid).with_schema(schema_of(grid));
  if (observations_.count() == 0 && !content_.others.empty()) {
    throw InputError(
        fmt::format("nothing is observed in {}; name another array with --variable: {}", name(),
                    content_.others));
  }
  if (!options.non_negative_for.empty()) {
    refuse_negative_cell(observations_, options.non_negative_for);
  }
}

void ArrayDataset::apply_options(const ReadOptions& options) {
  warn_of_unused(options, content_);
  std::vector<Layer>& all = content_.layers;
  for (const std::string& word : options.missing) {
    const MissingCode given(word);
    (void)layer_named(all, given.variable, "--missing");
    for (Layer& layer : all) {
      if (!layer.answers_to(given.variable)) continue;
      layer.add_missing_code(given.code, content_.shows_stored);
    }
  }
  for (const auto& [name, kind] : options.kinds)
    layer_named(all, name, "--kind").variable.kind = kind;
  std::erase_if(all, [](const Layer& layer) { return layer.variable.kind == Kind::text; });
  for (Layer& layer : all) layer.variable.driver |= layer.variable.kind == Kind::id;
  if (std::ranges::all_of(all, [](const Layer& layer) { return layer.variable.driver; })) {
    throw InputError("--kind and --drivers leave no variable to fill");
  }

  const Shape shape = all.front().array.shape;
  if (!options.mask.empty()) {
    const std::vector<std::uint8_t> gaps = read_mask(options.mask, shape, content_.picture);
    for (Layer& layer : all) {
      if (!layer.variable.driver) layer.hide(gaps);
    }
    content_.details.push_back("gaps are where " + options.mask.string() + " is not 0");
  }
  if (!options.leave.empty()) {
    const std::vector<std::uint8_t> marks = read_mask(options.leave, shape, content_.picture);
    for (Layer& layer : all) layer.destine(marks, Fate::leave);
    content_.details.push_back("gaps stay where " + options.leave.string() + " is not 0");
  }
}

void ArrayDataset::add_horizon() {
  if (content_.picture || !content_.places.empty()) {
    throw InputError(fmt::format("--horizon cannot add steps to {}; save the data as a plain array",
                                 content_.picture ? "an image or a volume" : "ragged series"));
  }
  const std::size_t n = horizon_axis(content_.axes);
  for (Layer& layer : content_.layers) layer.extend(n, horizon_);
  // A format that has coordinates has continued them already.
  Axis& axis = content_.axes[n];
  axis.size = layers().front().array.shape[n];
  axis.ordered = axis.time = true;
}

std::vector<Values> ArrayDataset::decode_layers() {
  std::vector<Layer> kept;
  std::vector<Values> grids;
  std::vector<Values> wanted;
  // Spare drivers come after all targets.
  for (Layer& layer : content_.layers) {
    const Values grid = decode(layer.array, layer.coding, layer.hidden);
    if (layer.spare && !informs_gaps(grid, wanted)) continue;
    if (!layer.variable.driver) {
      targets_.push_back(kept.size());
      wanted.push_back(grid);
    }
    grids.push_back(grid);
    kept.push_back(std::move(layer));
  }
  content_.layers = std::move(kept);
  return grids;
}

Schema ArrayDataset::schema_of(const Values& grid) const {
  Schema schema{.fates = stacked_fates(content_)};
  const Layer& first = layers().front();
  const bool colours = content_.picture && content_.picture->channel_axis;
  if (layers().size() > 1) {
    schema.axis = content_.axes.size();
  } else if (!content_.quantities && !first.variable.kind &&
             (colours || !first.range().whole || !has_few_values(grid))) {
    return schema;
  }
  for (const Layer& layer : layers()) {
    Variable& variable = schema.variables.emplace_back(layer.variable);
    if (variable.name.empty()) variable.name = "value";
    variable.least = layer.range().least;
    variable.most = layer.range().most;
  }
  return schema;
}

std::string ArrayDataset::name() const {
  return targets_.size() == 1 ? layers()[targets_.front()].variable.name : "";
}

std::vector<std::string> ArrayDataset::describe() const {
  std::vector<std::string> lines;
  for (const Layer& layer : layers()) describe_layer(layer, content_.kind, lines);
  lines.insert(lines.end(), content_.details.begin(), content_.details.end());
  return lines;
}

ValueRange ArrayDataset::range() const {
  return targets_.size() == 1 ? layers()[targets_.front()].range() : ValueRange{};
}

void ArrayDataset::check_convertible() const {
  try {
    for (const std::size_t layer : targets_) layers()[layer].check_convertible();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}; write a {} file instead", source.string(), error.what(),
                                 extension_of(source)));
  }
}

void ArrayDataset::refuse_horizon() const {
  if (horizon_ == 0) return;
  throw InputError(
      fmt::format("--horizon cannot lengthen the arrays of this {}; write a .npy or .csv "
                  "file instead",
                  content_.kind));
}

Values ArrayDataset::layer_grid(const Values& grid, std::size_t layer) const {
  return unstacked(grid, content_.places, layer, layers().size());
}

std::optional<Observations> ArrayDataset::as_array(const Values& grid) const {
  if (targets_.size() == layers().size()) return std::nullopt;
  std::vector<Axis> axes = content_.axes;
  const std::size_t cells = cell_count(shape_of(axes));
  Axis last{.size = targets_.size(), .name = observations_.axes().back().name};
  std::vector<Values> parts;
  for (const std::size_t layer : targets_) {
    parts.push_back(unstacked(grid, {}, layer, layers().size()));
    last.labels.push_back(layers()[layer].variable.name);
  }
  if (last.size > 1) axes.push_back(std::move(last));
  return Observations::dense(std::move(axes), stacked(parts, {}, cells));
}

void ArrayDataset::put_filled(const Values& grid, const Put& put, std::size_t layer) const {
  const Layer& own = layers()[layer];
  encode(own.array, own.coding, own.hidden, layer_grid(grid, layer), put);
}

StoredArray ArrayDataset::filled(const Values& grid, std::size_t layer) const {
  const Layer& own = layers()[layer];
  return own.variable.driver ? own.array : own.filled(layer_grid(grid, layer));
}

EmbeddedDataset::EmbeddedDataset(const Bytes& file, const ArrayContent& content,
                                 const ReadOptions& options, Header header)
    : ArrayDataset(content, options) {
  const auto cells = [&](std::size_t layer) { return content.layers[layer].array.bytes.view; };
  std::vector<std::size_t> written = targets();
  std::ranges::sort(written, {}, [&](std::size_t layer) { return cells(layer).data(); });
  after_ = file;
  for (const std::size_t layer : written) {
    const auto start = static_cast<std::size_t>(cells(layer).data() - after_.view.data());
    pieces_.emplace_back(layer, after_.part(0, start));
    after_ = after_.part(start + cells(layer).size());
  }
  if (header == nullptr) refuse_horizon();
  if (header == nullptr || horizon() == 0) return;
  pieces_.front().second = Bytes::own(header(layers().front().array));
}

void EmbeddedDataset::write(const Values& grid, const Path& path) const {
  Sink sink(path);
  for (const auto& [layer, before] : pieces_) {
    sink.write(before.view);
    put_filled(
        grid, [&](std::string_view piece) { sink.write(piece); }, layer);
  }
  sink.write(after_.view);
  sink.close();
}

}  // namespace tenfill::io
