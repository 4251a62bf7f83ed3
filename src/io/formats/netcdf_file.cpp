#include "io/formats/netcdf_file.hpp"

#include <fmt/format.h>
#include <netcdf.h>

#include <algorithm>
#include <array>
#include <set>
#include <stdexcept>
#include <utility>

#include "core/memory.hpp"
#include "io/formats/h5_guard.hpp"
#include "table/words.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

using NcName = std::array<char, NC_MAX_NAME + 1>;

struct NcType {
  nc_type id;
  Scalar scalar;
  /// The conventions give bytes no default fill value, as they have none to spare.
  std::optional<long double> unwritten;
};

constexpr std::array<NcType, 10> kNetcdfTypes{{
    {NC_BYTE, {Scalar::integer, 1}, std::nullopt},
    {NC_UBYTE, kUint8, std::nullopt},
    {NC_SHORT, {Scalar::integer, 2}, NC_FILL_SHORT},
    {NC_USHORT, kUint16, NC_FILL_USHORT},
    {NC_INT, {Scalar::integer, 4}, NC_FILL_INT},
    {NC_UINT, {Scalar::natural, 4}, NC_FILL_UINT},
    {NC_INT64, {Scalar::integer, 8}, NC_FILL_INT64},
    {NC_UINT64, {Scalar::natural, 8}, NC_FILL_UINT64},
    {NC_FLOAT, kFloat32, NC_FILL_FLOAT},
    {NC_DOUBLE, kFloat64, NC_FILL_DOUBLE},
}};

nc_type netcdf_id(Scalar type) {
  return std::ranges::find(kNetcdfTypes, type, &NcType::scalar)->id;
}

NcType netcdf_type(nc_type id) {
  const auto found = std::ranges::find(kNetcdfTypes, id, &NcType::id);
  return found == kNetcdfTypes.end() ? NcType{id, kNotNumeric, std::nullopt} : *found;
}

int creation_mode(int format) {
  if (format == NC_FORMAT_CLASSIC) return 0;
  if (format == NC_FORMAT_64BIT_OFFSET) return NC_64BIT_OFFSET;
  if (format == NC_FORMAT_64BIT_DATA) return NC_64BIT_DATA;
  return format == NC_FORMAT_NETCDF4_CLASSIC ? NC_NETCDF4 | NC_CLASSIC_MODEL : NC_NETCDF4;
}

/// Takes over the strings that NetCDF-C allocated.
std::vector<std::string> netcdf_strings(std::vector<char*>& texts) {
  std::vector<std::string> words;
  for (const char* text : texts) words.emplace_back(text == nullptr ? "" : text);
  nc_free_string(texts.size(), texts.data());
  return words;
}

/// A dimension's coordinates are the variable of its name, in the same group or one above.
void find_coordinates(std::vector<FileVariable>& variables) {
  std::set<std::string> names;
  for (const FileVariable& variable : variables) names.insert(variable.name);
  for (FileVariable& variable : variables) {
    for (FileVariable::Dimension& dimension : variable.dimensions) {
      for (Path group = variable.name; !group.empty() && dimension.coordinate.empty();) {
        group = group.parent_path();
        if (names.contains(group / dimension.name)) dimension.coordinate = group / dimension.name;
      }
    }
  }
}

}  // namespace

NetcdfFile::NetcdfFile(const Path& path, Mode mode, int format)
    : lock_(lock_libraries()), mode_(mode) {
  // NetCDF-C would fetch a name that reads as a URL, which a canonical path never does.
  const Path local = std::filesystem::canonical(path);
  int id = -1;
  check(mode == Mode::create ? nc_create(local.c_str(), creation_mode(format), &id)
                             : nc_open(local.c_str(), mode == Mode::read ? 0 : NC_WRITE, &id));
  id_ = id;
}

NetcdfFile::~NetcdfFile() {
  if (id_ >= 0) nc_close(id_);
}

void NetcdfFile::close() { check(nc_close(std::exchange(id_, -1))); }

void NetcdfFile::check(int status) const {
  if (status == NC_NOERR) return;
  if (mode_ == Mode::read) {
    throw InputError(
        fmt::format("it cannot be read, and may be damaged ({})", nc_strerror(status)));
  }
  throw std::runtime_error(
      fmt::format("the output could not be written ({})", nc_strerror(status)));
}

int NetcdfFile::format() const {
  int found = 0;
  check(nc_inq_format(id_, &found));
  return found;
}

bool NetcdfFile::classic() const {
  return format() != NC_FORMAT_NETCDF4 && format() != NC_FORMAT_NETCDF4_CLASSIC;
}

NetcdfFile::Place NetcdfFile::place(const std::string& name) const {
  const std::size_t slash = name.rfind('/');
  Place found{id_, name.substr(slash + 1)};
  if (slash != std::string::npos) {
    check(nc_inq_grp_full_ncid(id_, name.substr(0, slash).c_str(), &found.group));
  }
  return found;
}

int NetcdfFile::variable_id(const Place& place) const {
  int id = 0;
  check(nc_inq_varid(place.group, place.leaf.c_str(), &id));
  return id;
}

std::vector<int> NetcdfFile::dimension_ids(int group, int variable) const {
  int order = 0;
  check(nc_inq_varndims(group, variable, &order));
  std::vector<int> ids(order);
  check(nc_inq_vardimid(group, variable, ids.data()));
  return ids;
}

Attribute NetcdfFile::attribute(int group, int id, const char* name) const {
  nc_type type = NC_NAT;
  std::size_t count = 0;
  check(nc_inq_att(group, id, name, &type, &count));
  if (count == 0) return {};
  if (type == NC_STRING) {
    std::vector<char*> texts(count);
    check(nc_get_att_string(group, id, name, texts.data()));
    return {.text = fmt::format("{}", fmt::join(netcdf_strings(texts), " "))};
  }
  const Scalar scalar = type == NC_CHAR ? kUint8 : netcdf_type(type).scalar;
  if (!scalar.supported()) return {};
  std::string bytes(count * scalar.size, '\0');
  check(nc_get_att(group, id, name, bytes.data()));
  if (type == NC_CHAR) return {.text = bytes.substr(0, bytes.find('\0'))};
  return Attribute::of_numbers(scalar, bytes);
}

bool NetcdfFile::unlimited(int group, int dimension) const {
  for (int status = NC_NOERR; status == NC_NOERR; status = nc_inq_grp_parent(group, &group)) {
    int count = 0;
    check(nc_inq_unlimdims(group, &count, nullptr));
    std::vector<int> ids(count);
    check(nc_inq_unlimdims(group, &count, ids.data()));
    if (std::ranges::count(ids, dimension) > 0) return true;
  }
  return false;
}

/// The entries of a vector of strings, or the rows of a matrix of letters.
std::vector<std::string> NetcdfFile::words(int group, int id, const Shape& shape) const {
  if (shape.size() == 1) {
    std::vector<char*> texts(shape[0]);
    check(nc_get_var_string(group, id, texts.data()));
    return netcdf_strings(texts);
  }
  std::string letters(cell_count(shape), '\0');
  check(nc_get_var_text(group, id, letters.data()));
  std::vector<std::string> rows;
  for (std::size_t from = 0; from < letters.size(); from += shape[1]) {
    rows.emplace_back(table::trimmed(std::string_view(letters).substr(from, shape[1])));
  }
  return rows;
}

FileVariable NetcdfFile::variable(int group, int id, const std::string& prefix) const {
  constexpr std::size_t kMostLetters = 1 << 20;
  note_progress();
  NcName name{};
  nc_type type = NC_NAT;
  int attributes = 0;
  check(nc_inq_var(group, id, name.data(), &type, nullptr, nullptr, &attributes));
  const std::string leaf = name.data();
  FileVariable found{{prefix + leaf, {netcdf_type(type).scalar}}};
  found.unwritten = netcdf_type(type).unwritten;
  Shape& shape = found.array.shape;
  for (const int dimension : dimension_ids(group, id)) {
    check(nc_inq_dim(group, dimension, name.data(), &shape.emplace_back()));
    found.dimensions.push_back({.name = name.data(), .unlimited = unlimited(group, dimension)});
  }
  for (int at = 0; at < attributes; ++at) {
    check(nc_inq_attname(group, id, at, name.data()));
    found.attributes[name.data()] = attribute(group, id, name.data());
  }
  const bool texts =
      shape.size() == (type == NC_STRING ? 1 : 2) && (type == NC_STRING || type == NC_CHAR);
  if (texts && cell_count(shape) <= kMostLetters &&
      (found.dimensions[0].name == leaf || found.attributes.contains("cf_role"))) {
    found.words = words(group, id, shape);
  }
  return found;
}

void NetcdfFile::collect(int group, const std::string& prefix,
                         std::vector<FileVariable>& found) const {
  int count = 0;
  check(nc_inq_nvars(group, &count));
  for (int id = 0; id < count; ++id) found.push_back(variable(group, id, prefix));
  check(nc_inq_grps(group, &count, nullptr));
  std::vector<int> groups(count);
  check(nc_inq_grps(group, nullptr, groups.data()));
  for (const int inner : groups) {
    NcName name{};
    check(nc_inq_grpname(inner, name.data()));
    collect(inner, prefix + name.data() + '/', found);
  }
}

std::vector<FileVariable> NetcdfFile::variables() const {
  std::vector<FileVariable> found;
  collect(id_, "", found);
  find_coordinates(found);
  return found;
}

StoredArray NetcdfFile::read(const FileVariable& variable) const {
  const Place at = place(variable.name);
  StoredArray array = variable.array;
  Buffer<char> bytes(array.size(), 0);
  check(nc_get_var(at.group, variable_id(at), bytes.data()));
  array.bytes = Bytes::own(std::move(bytes));
  return array;
}

void NetcdfFile::overwrite(const std::string& name, const StoredArray& array) {
  const Place at = place(name);
  const Shape start(array.shape.size(), 0);
  check(nc_put_vara(at.group, variable_id(at), start.data(), array.shape.data(),
                    array.bytes.view.data()));
}

void NetcdfFile::define(const std::vector<Rewrite>& changes) {
  check(nc_redef(id_));
  for (const Rewrite& change : changes) {
    const Place at = place(change.name);
    if (!change.like.empty()) {
      const std::vector<int> dimensions = dimension_ids(at.group, variable_id(place(change.like)));
      int added = 0;
      check(nc_def_var(at.group, at.leaf.c_str(), netcdf_id(change.array.type),
                       static_cast<int>(dimensions.size()), dimensions.data(), &added));
      if (!classic()) check(nc_def_var_deflate(at.group, added, 0, 1, 1));
    }
    for (const auto& [name, value] : change.attributes) {
      const bool text = value.numbers.empty();
      check(nc_put_att(at.group, variable_id(at), name.c_str(),
                       text ? NC_CHAR : netcdf_id(value.type),
                       text ? value.text.size() : value.numbers.size(),
                       text ? value.text.data() : value.stored().bytes.view.data()));
    }
  }
  check(nc_enddef(id_));
}

}  // namespace tenfill::io
