#include "io/formats/cf.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iterator>
#include <sstream>

#include "table/words.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

/// Some programs write these attributes as text.
std::vector<long double> attribute_numbers(const Attribute& attribute) {
  char* end = nullptr;
  const long double number = std::strtold(attribute.text.c_str(), &end);
  return end == attribute.text.c_str() ? attribute.numbers : std::vector{number};
}

double packing_number(const FileVariable& variable, std::string_view name, double otherwise) {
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

/// `array` changes its sign where `_Unsigned` says so.
Coding cf_coding(const FileVariable& variable, StoredArray& array) {
  const std::string& sign = variable["_Unsigned"].text;
  const Scalar::Kind stated = array.type.kind;
  if (stated == Scalar::integer && table::is_among(sign, "true")) array.type.kind = Scalar::natural;
  if (stated == Scalar::natural && table::is_among(sign, "false"))
    array.type.kind = Scalar::integer;
  const auto stored = [&](std::vector<long double> numbers) {
    if (array.type.kind == stated) return numbers;
    const long double span = array.type.highest() - array.type.lowest() + 1;
    for (long double& number : numbers) {
      number += number < array.type.lowest() ? span : number > array.type.highest() ? -span : 0;
    }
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

StoredArray Attribute::stored() const {
  return stored_as(type, {numbers.size()}, std::vector<double>(numbers.begin(), numbers.end()));
}

std::vector<std::string> Attribute::words() const {
  std::istringstream all(text);
  return {std::istream_iterator<std::string>(all), {}};
}

const Attribute& FileVariable::operator[](std::string_view attribute) const {
  static const Attribute absent;
  const auto found = attributes.find(attribute);
  return found == attributes.end() ? absent : found->second;
}

bool FileVariable::lies_along(const Dimension& dimension) const {
  return dimensions.size() == 1 && !dimension.name.empty() &&
         dimensions.front().name == dimension.name;
}

const FileVariable* VariableFile::find(const std::string& name) const {
  const auto found = std::ranges::find(variables, name, &FileVariable::name);
  return found == variables.end() ? nullptr : &*found;
}

const FileVariable* VariableFile::find_near(const FileVariable& from,
                                            const std::string& name) const {
  for (Path group = from.name; group.has_relative_path();) {
    group = group.parent_path();
    const FileVariable* found = find((group / name).lexically_normal().relative_path());
    if (found != nullptr) return found;
  }
  return nullptr;
}

std::vector<const FileVariable*> VariableFile::coordinates_of(const FileVariable& data) const {
  std::vector<const FileVariable*> found;
  for (const std::string& name : data["coordinates"].words()) {
    const FileVariable* other = find_near(data, name);
    if (other != nullptr && other->array.type.supported()) found.push_back(other);
  }
  return found;
}

Layer VariableFile::layer(const FileVariable& variable) const {
  variable.array.require_room();
  Layer found{read(variable)};
  found.coding = cf_coding(variable, found.array);
  return found;
}

Values VariableFile::values(const FileVariable& variable) const {
  const Layer found = layer(variable);
  return decode(found.array, found.coding);
}

}  // namespace tenfill::io
