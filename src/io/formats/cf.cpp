#include "io/formats/cf.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>
#include <sstream>

#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

constexpr Scalar kFlagType{Scalar::integer, 1};

/// Some programs write these attributes as text.
std::vector<long double> attribute_numbers(const Attribute& attribute) {
  char* end = nullptr;
  const long double number = std::strtold(attribute.text.c_str(), &end);
  return end == attribute.text.c_str() ? attribute.numbers : std::vector{number};
}

double packing_number(const Variable& variable, std::string_view name, double otherwise) {
  const auto numbers = attribute_numbers(variable[name]);
  if (numbers.empty()) return otherwise;
  const auto number = static_cast<double>(numbers.front());
  if (numbers.size() > 1 || !std::isfinite(number) || (number == 0 && otherwise != 0)) {
    throw InputError(fmt::format("{} has a {} that cannot unpack it", variable.name, name));
  }
  return number;
}

/// Narrows the valid range by valid_range, valid_min or valid_max.
void apply_limits(const Attribute& attribute, std::vector<long double> limits, bool lower,
                  bool upper, Scalar type, Coding& coding) {
  if (limits.size() != (lower && upper ? 2U : 1U)) return;
  long double least = lower && !std::isnan(limits.front()) ? limits.front() : -HUGE_VALL;
  long double most = upper && !std::isnan(limits.back()) ? limits.back() : HUGE_VALL;
  // CF wants stored numbers here, but floats on packed integers are in use, for unpacked values.
  if (coding.packed() && type.kind != Scalar::real && attribute.type.kind == Scalar::real) {
    least = std::rint((least - coding.offset) / coding.scale);
    most = std::rint((most - coding.offset) / coding.scale);
    if (coding.scale < 0) std::swap(least, most);
  }
  coding.least = std::max(coding.least, least);
  coding.most = std::min(coding.most, most);
}

std::string_view leaf_name(std::string_view name) { return name.substr(name.rfind('/') + 1); }

/// The variables, with those that describe others marked as auxiliary.
std::vector<Offer> cf_offers(const std::vector<Variable>& variables) {
  std::set<std::string, std::less<>> named;
  for (const Variable& variable : variables) {
    for (const auto& dimension : variable.dimensions)
      named.emplace(leaf_name(dimension.coordinate));
    for (const char* attribute : {"bounds", "climatology", "coordinates", "ancillary_variables",
                                  "cell_measures", "grid_mapping"}) {
      std::istringstream words(variable[attribute].text);
      for (std::string word; words >> word;) named.emplace(leaf_name(word));
    }
  }
  std::vector<Offer> offers;
  for (const Variable& variable : variables) {
    offers.push_back(variable);
    offers.back().auxiliary |=
        named.contains(leaf_name(variable.name)) || !variable["flag_meanings"].text.empty();
  }
  return offers;
}

const Variable* variable_named(const VariableFile& file, const std::string& name) {
  const auto found = std::ranges::find(file.variables, name, &Variable::name);
  return found == file.variables.end() ? nullptr : &*found;
}

StoredArray stored_variable(const VariableFile& file, const Variable& variable) {
  StoredArray array = variable.array;
  array.require_room();
  array.bytes = file.read(variable);
  return array;
}

Axis dimension_axis(const VariableFile& file, const Variable::Dimension& dimension,
                    std::size_t size) {
  const Variable* coordinate = variable_named(file, dimension.coordinate);
  if (coordinate != nullptr && coordinate->array.shape != Shape{size}) coordinate = nullptr;
  Values positions;
  if (coordinate != nullptr && coordinate->array.type.supported()) {
    StoredArray array = stored_variable(file, *coordinate);
    const Coding coding = cf_coding(*coordinate, array);
    positions = decode(array, coding);
  }
  return cf_axis(dimension.name, size, coordinate, positions);
}

ArrayContent cf_content(const VariableFile& file, const ReadOptions& options) {
  ArrayContent content{.kind = file.kind, .shows_stored = true};
  const Variable& variable =
      file.variables[choose_array(cf_offers(file.variables), options.variable, content)];
  content.array = stored_variable(file, variable);
  content.coding = cf_coding(variable, content.array);
  for (std::size_t n = 0; n < variable.dimensions.size(); ++n) {
    content.axes.push_back(dimension_axis(file, variable.dimensions[n], content.array.shape[n]));
  }
  if (const std::string& units = variable["units"].text; !units.empty()) {
    content.details.push_back("units: " + units);
  }
  return content;
}

}  // namespace

Attribute Attribute::of_numbers(Scalar type, std::string_view bytes, bool swapped) {
  Attribute attribute{type};
  visit_scalar(type, [&]<class T>(T) {
    for (std::size_t from = 0; from < bytes.size(); from += sizeof(T)) {
      attribute.numbers.push_back(load<T>(&bytes[from], swapped));
    }
  });
  return attribute;
}

const Attribute& Variable::operator[](std::string_view attribute) const {
  static const Attribute absent;
  const auto found = attributes.find(attribute);
  return found == attributes.end() ? absent : found->second;
}

Coding cf_coding(const Variable& variable, StoredArray& array) {
  const std::string& sign = variable["_Unsigned"].text;
  const bool unsign = array.type.kind == Scalar::integer && (sign == "true" || sign == "True");
  if (unsign) array.type.kind = Scalar::natural;
  const auto stored = [&](std::vector<long double> numbers) {
    for (long double& number : numbers)
      number += unsign && number < 0 ? array.type.highest() + 1 : 0;
    return numbers;
  };
  Coding coding{.scale = packing_number(variable, "scale_factor", 1),
                .offset = packing_number(variable, "add_offset", 0)};
  for (const char* name : {"_FillValue", "missing_value"}) {
    for (const long double code : stored(attribute_numbers(variable[name]))) {
      if (!std::isnan(code) && std::ranges::count(coding.codes, code) == 0) {
        coding.codes.push_back(code);
      }
    }
  }
  if (variable.unwritten && !variable.attributes.contains("_FillValue")) {
    // A rounded fill could land on an integer's code, so that one counts even where no cell has it.
    const long double code = stored({*variable.unwritten}).front();
    if (array.type.kind != Scalar::real || array.holds(code)) coding.codes.push_back(code);
  }
  const auto limit = [&](std::string_view name, bool lower, bool upper) {
    const Attribute& attribute = variable[name];
    apply_limits(attribute, stored(attribute_numbers(attribute)), lower, upper, array.type, coding);
  };
  limit("valid_range", true, true);
  limit("valid_min", true, false);
  limit("valid_max", false, true);
  if (coding.least > coding.most) {
    throw InputError(fmt::format("the valid range of {} is empty", variable.name));
  }
  return coding;
}

CfDataset::CfDataset(const VariableFile& file, const ReadOptions& options)
    : ArrayDataset(cf_content(file, options), options), flag_name_(name() + "_filled") {
  for (int attempt = 2; const Variable* taken = variable_named(file, flag_name_); ++attempt) {
    if ((*taken)["flag_meanings"].text == kFlagMeanings && taken->array.type == kFlagType &&
        taken->array.shape == array().shape) {
      earlier_flags_ = file.read(*taken);
      break;
    }
    flag_name_ = fmt::format("{}_filled_{}", name(), attempt);
  }
}

std::string CfDataset::flag_title() const {
  return fmt::format("cells of {} that tenfill filled", leaf_name(name()));
}

StoredArray CfDataset::flags(const Values& grid) const {
  std::vector<std::uint8_t> marks = fill_flags(observations().values(), grid);
  for (std::size_t at = 0; at < earlier_flags_.view.size(); ++at) {
    if (earlier_flags_.view[at] == 1) marks[at] = 1;
  }
  return {.type = kFlagType, .shape = array().shape, .bytes = Bytes::own(std::move(marks))};
}

}  // namespace tenfill::io
