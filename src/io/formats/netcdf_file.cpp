#include "io/formats/netcdf_file.hpp"

#include <fmt/format.h>
#include <netcdf.h>

#include <set>
#include <stdexcept>
#include <utility>

#include "core/memory.hpp"
#include "io/formats/h5_file.hpp"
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

NcType netcdf_type(nc_type id) {
  static constexpr std::array<NcType, 10> kTypes{{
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
  const auto found = std::ranges::find(kTypes, id, &NcType::id);
  return found == kTypes.end() ? NcType{id, kNotNumeric, std::nullopt} : *found;
}

/// Takes over the strings that NetCDF-C allocated.
std::vector<std::string> netcdf_strings(std::vector<char*>& texts) {
  std::vector<std::string> words;
  for (const char* text : texts) words.emplace_back(text == nullptr ? "" : text);
  nc_free_string(texts.size(), texts.data());
  return words;
}

/// A dimension's coordinates are the variable of its name, in the same group or one above.
void find_coordinates(std::vector<Variable>& variables) {
  std::set<std::string> names;
  for (const Variable& variable : variables) names.insert(variable.name);
  for (Variable& variable : variables) {
    for (Variable::Dimension& dimension : variable.dimensions) {
      for (Path group = variable.name; !group.empty() && dimension.coordinate.empty();) {
        group = group.parent_path();
        if (names.contains(group / dimension.name)) dimension.coordinate = group / dimension.name;
      }
    }
  }
}

}  // namespace

NetcdfFile::NetcdfFile(const Path& path, Mode mode) : lock_(lock_libraries()), mode_(mode) {
  // NetCDF-C would fetch a name that reads as a URL, which a canonical path never does.
  const Path local = std::filesystem::canonical(path);
  int id = -1;
  check(mode == Mode::create ? nc_create(local.c_str(), NC_NETCDF4, &id)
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

bool NetcdfFile::classic() const {
  int format = 0;
  check(nc_inq_format(id_, &format));
  return format != NC_FORMAT_NETCDF4 && format != NC_FORMAT_NETCDF4_CLASSIC;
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

Variable NetcdfFile::variable(int group, int id, const std::string& prefix) const {
  constexpr std::size_t kMostLabels = 1 << 20;
  NcName name{};
  nc_type type = NC_NAT;
  int attributes = 0;
  check(nc_inq_var(group, id, name.data(), &type, nullptr, nullptr, &attributes));
  const std::string leaf = name.data();
  Variable found{{prefix + leaf, {netcdf_type(type).scalar}}};
  found.unwritten = netcdf_type(type).unwritten;
  Shape& shape = found.array.shape;
  for (const int dimension : dimension_ids(group, id)) {
    check(nc_inq_dim(group, dimension, name.data(), &shape.emplace_back()));
    found.dimensions.push_back({name.data()});
  }
  for (int at = 0; at < attributes; ++at) {
    check(nc_inq_attname(group, id, at, name.data()));
    found.attributes[name.data()] = attribute(group, id, name.data());
  }
  if (type == NC_STRING && shape.size() == 1 && found.dimensions[0].name == leaf &&
      shape[0] <= kMostLabels) {
    std::vector<char*> texts(shape[0]);
    check(nc_get_var_string(group, id, texts.data()));
    found.words = netcdf_strings(texts);
  }
  return found;
}

void NetcdfFile::collect(int group, const std::string& prefix, std::vector<Variable>& found) const {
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

std::vector<Variable> NetcdfFile::variables() const {
  std::vector<Variable> found;
  collect(id_, "", found);
  find_coordinates(found);
  return found;
}

Bytes NetcdfFile::read(const Variable& variable) const {
  const Place at = place(variable.name);
  Buffer<char> bytes(variable.array.size(), 0);
  check(nc_get_var(at.group, variable_id(at), bytes.data()));
  return Bytes::own(std::move(bytes));
}

void NetcdfFile::overwrite(const std::string& name, const StoredArray& array) {
  const Place at = place(name);
  const int id = variable_id(at);
  const Shape start(array.shape.size(), 0);
  check(nc_put_vara(at.group, id, start.data(), array.shape.data(), array.bytes.view.data()));
  int order = NC_ENDIAN_NATIVE;
  if (!classic()) check(nc_inq_var_endian(at.group, id, &order));
  if (order != NC_ENDIAN_BIG) return;

  // In a file that it opened again, NetCDF-C 4.9.0 stores big-endian variables with their bytes
  // reversed. Writing what is then read back undoes that, and changes nothing where it is mended.
  const Bytes back = read({{name, array}});
  check(nc_put_vara(at.group, id, start.data(), array.shape.data(), back.view.data()));
}

}  // namespace tenfill::io
