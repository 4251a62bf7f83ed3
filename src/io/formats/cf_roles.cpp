#include "io/formats/cf_roles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <set>

#include "io/array/walk.hpp"
#include "table/words.hpp"

namespace tenfill::io {
namespace {

using table::is_among;
using Region = std::vector<std::uint8_t>;

/// Whether one of the runs of letters in `text` is in a list such as "land|sea".
bool mentions(std::string text, std::string_view list) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return std::isalpha(letter) == 0; }, ' ');
  return std::ranges::any_of(Attribute{.text = text}.words(),
                             [&](const std::string& word) { return is_among(word, list); });
}

std::string titles_of(const FileVariable& variable) {
  return fmt::format("{} {} {}", leaf_name(variable.name), variable["standard_name"].text,
                     variable["long_name"].text);
}

bool has_flag_codes(const FileVariable& variable) {
  return !variable["flag_meanings"].text.empty() || variable.attributes.contains("flag_values");
}

bool is_quality_flag(const FileVariable& variable) {
  return variable.attributes.contains("flag_masks") ||
         mentions(leaf_name(variable.name) + ' ' + variable["standard_name"].text,
                  "qc|qa|qf|flag|flags|quality") ||
         (has_flag_codes(variable) &&
          mentions(titles_of(variable) + ' ' + variable["flag_meanings"].text,
                   "qc|quality|status|good|bad|suspect|filled|mask"));
}

constexpr std::string_view kSurfaceWords = "land|sea|ocean|water|lake|landsea";

bool is_land_mask(const FileVariable& variable) {
  const std::string titles = titles_of(variable);
  if (mentions(titles, "cloud|ice")) return false;
  return is_among(variable["standard_name"].text, "land_area_fraction|sea_area_fraction") ||
         is_among(leaf_name(variable.name), "lsm|lsmask|landmask|seamask|landfrac|land") ||
         (mentions(titles, "mask") && mentions(titles, kSurfaceWords));
}

/// The stride of `other` along each dimension of `data`; nothing if it has further dimensions.
std::optional<Shape> steps_over(const FileVariable& other, const FileVariable& data) {
  if (!other.array.type.supported() || other.dimensions.empty()) return std::nullopt;
  const Shape own = strides(other.array.shape);
  Shape steps(data.dimensions.size(), 0);
  for (std::size_t k = 0; k < own.size(); ++k) {
    const std::string& name = other.dimensions[k].name;
    if (other.array.shape[k] == 1) continue;
    const std::size_t n = std::ranges::find(data.dimensions, name, &FileVariable::Dimension::name) -
                          data.dimensions.begin();
    if (name.empty() || n == steps.size() || data.array.shape[n] != other.array.shape[k]) {
      return std::nullopt;
    }
    steps[n] = own[k];
  }
  return steps;
}

/// For each cell of `data`, whether the value that lies over it passes `test`.
template <class Test>
Region region_where(const Values& values, const FileVariable& data, const Shape& steps, Test test) {
  Region region(cell_count(data.array.shape));
  Walk walk(data.array.shape, steps);
  for (std::uint8_t& inside : region) inside = test(values[walk.next()]) ? 1 : 0;
  return region;
}

/// The kinds of surface that a variable tells apart, if it is a mask.
std::vector<Region> surfaces_of(const VariableFile& file, const FileVariable& mask,
                                const FileVariable& data, const Shape& steps) {
  std::vector<Region> regions;
  const std::vector<std::string> meanings = mask["flag_meanings"].words();
  const bool bits = mask.attributes.contains("flag_masks");
  const std::vector<long double>& codes = mask[bits ? "flag_masks" : "flag_values"].numbers;
  for (std::size_t k = 0; k < std::min(meanings.size(), codes.size()); ++k) {
    if (!mentions(meanings[k], kSurfaceWords) || mentions(meanings[k], "cloud|ice")) continue;
    const auto code = static_cast<double>(codes[k]);
    regions.push_back(region_where(file.values(mask), data, steps, [&](double value) {
      return bits ? !std::isnan(value) && (std::llround(value) & std::llround(code)) != 0
                  : value == code;
    }));
  }
  // A mask that says no more of itself could mark the gaps to fill, but not at all times alike.
  const bool lasting =
      mentions(leaf_name(mask.name), "mask") && mask.dimensions.size() < data.dimensions.size();
  if (!regions.empty() || !(is_land_mask(mask) || lasting)) return regions;
  const Values values = file.values(mask);
  const double half = is_among(mask["units"].text, "%|percent") ? 50 : 0.5;
  for (const bool high : {false, true}) {
    regions.push_back(
        region_where(values, data, steps, [&](double value) { return (value >= half) == high; }));
  }
  return regions;
}

/// Whether a variable has values outside the region, and within it no more than a coast has.
bool keeps_out_of(const Values& values, const Region& region) {
  constexpr double kCoast = 0.05;
  std::array<double, 2> cells{};
  std::array<double, 2> known{};
  for (std::size_t at = 0; at < region.size(); ++at) {
    cells[region[at]] += 1;
    known[region[at]] += std::isnan(values[at]) ? 0 : 1;
  }
  return known[1] * cells[0] < kCoast * known[0] * cells[1];
}

/// The region less the places of its mask that have a value at some time, as some on a coast do.
Region never_seen(Region region, const Values& values, const Shape& shape, const Shape& steps) {
  Region seen(region.size(), 0);
  Walk marking(shape, steps);
  for (std::size_t at = 0; at < region.size(); ++at) {
    seen[marking.next()] |= std::isnan(values[at]) ? 0 : 1;
  }
  Walk reading(shape, steps);
  for (std::uint8_t& inside : region) inside &= seen[reading.next()] ^ 1;
  return region;
}

/// A layer's values, with the gaps that --missing will give it.
Values values_with(Layer layer, const ReadOptions& options) {
  for (const std::string& word : options.missing) {
    const MissingCode given(word);
    if (layer.answers_to(given.variable)) layer.add_missing_code(given.code, true);
  }
  return decode(layer.array, layer.coding);
}

void leave_land(const VariableFile& file, const FileVariable& data, const ReadOptions& options,
                ArrayContent& content) {
  for (const FileVariable& mask : file.variables) {
    const std::optional<Shape> steps = steps_over(mask, data);
    if (!steps || &mask == &data) continue;
    const std::vector<Region> regions = surfaces_of(file, mask, data, *steps);
    if (regions.empty()) continue;
    std::set<std::string> left;
    for (Layer& layer : content.layers) {
      if (layer.variable.driver) continue;
      const Values values = values_with(layer, options);
      for (const Region& region : regions) {
        if (!keeps_out_of(values, region)) continue;
        layer.destine(never_seen(region, values, data.array.shape, *steps), Fate::leave);
        left.insert(layer.variable.name);
      }
    }
    if (left.empty()) continue;
    content.details.push_back(
        fmt::format("{} tells land from sea; the one without {} stays missing", mask.name,
                    fmt::join(left, ", ")));
  }
}

/// A cell is padding where none of the coordinates that vary over several dimensions has a value.
void drop_padding(const VariableFile& file, const FileVariable& data, ArrayContent& content) {
  Region padding;
  for (const FileVariable* coordinate : file.coordinates_of(data)) {
    const std::optional<Shape> steps = steps_over(*coordinate, data);
    if (!steps || coordinate->dimensions.size() < 2) continue;
    const Region lacking = region_where(file.values(*coordinate), data, *steps,
                                        [](double value) { return std::isnan(value); });
    if (std::ranges::min(lacking) == 1) continue;
    padding.resize(lacking.size(), 1);
    for (std::size_t at = 0; at < lacking.size(); ++at) padding[at] &= lacking[at];
  }
  if (std::ranges::count(padding, 1) == 0) return;
  for (Layer& layer : content.layers) layer.destine(padding, Fate::absent);
  content.details.emplace_back("cells without coordinates are padding, and no gaps");
}

}  // namespace

std::vector<Offer> cf_offers(const VariableFile& file) {
  std::set<std::string> named;
  for (const FileVariable& variable : file.variables) {
    for (const auto& dimension : variable.dimensions) named.insert(leaf_name(dimension.coordinate));
    for (const char* attribute : {"bounds", "climatology", "coordinates", "ancillary_variables",
                                  "cell_measures", "grid_mapping"}) {
      for (const std::string& word : variable[attribute].words()) named.insert(leaf_name(word));
    }
  }
  std::vector<Offer> offers;
  for (const FileVariable& variable : file.variables) {
    Offer& offer = offers.emplace_back(variable);
    offer.auxiliary |= named.contains(leaf_name(variable.name)) || is_quality_flag(variable) ||
                       is_land_mask(variable) || is_time(variable) ||
                       mentions(leaf_name(variable.name), "mask");
    const auto role = place_role(variable);
    offer.auxiliary |= role && role != Covariate::Role::number;
    for (const char* mark : {"axis", "cf_role", "sample_dimension", "instance_dimension"}) {
      offer.auxiliary |= variable.attributes.contains(mark);
    }
    offer.follower = has_flag_codes(variable);
    const auto& dimensions = variable.dimensions;
    if (std::ranges::count(dimensions, "", &FileVariable::Dimension::name) > 0) continue;
    offer.grid = Path(variable.name).parent_path();
    for (const auto& dimension : dimensions) offer.grid += '/' + dimension.name;
  }
  return offers;
}

std::optional<Kind> cf_kind(const FileVariable& variable) {
  if (has_flag_codes(variable) || variable.attributes.contains("flag_masks")) return Kind::category;
  const std::string& units = variable["units"].text;
  const bool angle = mentions(units, "degree|degrees|deg|radian|radians|rad") &&
                     !mentions(units, "c|k|f|celsius|kelvin|fahrenheit|s");
  const bool bearing =
      mentions(titles_of(variable), "direction|dir|wdir|azimuth|heading|bearing") &&
      !mentions(titles_of(variable), "spread|deviation|std|sd|error");
  if (angle && bearing) return Kind::circular;
  return std::nullopt;
}

std::optional<Covariate::Role> place_role(const FileVariable& variable) {
  using Role = Covariate::Role;
  const auto is = [&](std::string_view names) {
    return is_among(variable["standard_name"].text, names) ||
           is_among(leaf_name(variable.name), names);
  };
  const std::string& units = variable["units"].text;
  if (is("lat|latitude") || is_among(units, "degrees_north|degree_north|degrees_n|degree_n")) {
    return Role::latitude;
  }
  if (is("lon|longitude") || is_among(units, "degrees_east|degree_east|degrees_e|degree_e")) {
    return Role::longitude;
  }
  if (is("projection_x_coordinate|projection_y_coordinate|easting|northing") ||
      is_among(variable["axis"].text, "x|y")) {
    return Role::position;
  }
  if (is("alt|altitude|elev|elevation|height|surface_altitude|depth") ||
      is_among(variable["axis"].text, "z") || variable.attributes.contains("positive")) {
    return Role::number;
  }
  return std::nullopt;
}

bool is_time(const FileVariable& variable) {
  return variable["units"].text.find(" since ") != std::string::npos ||
         variable["axis"].text == "T" || variable["standard_name"].text == "time" ||
         is_among(leaf_name(variable.name), "time");
}

void add_cf_fates(const VariableFile& file, const FileVariable& data, const ReadOptions& options,
                  ArrayContent& content) {
  leave_land(file, data, options, content);
  drop_padding(file, data, content);
}

}  // namespace tenfill::io
