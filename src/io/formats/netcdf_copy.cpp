#include "io/formats/netcdf_copy.hpp"

#include <netcdf.h>
#include <netcdf_filter.h>

#include <algorithm>
#include <array>
#include <map>
#include <vector>

namespace tenfill::io {
namespace {

using NetcdfName = std::array<char, NC_MAX_NAME + 1>;

void copy_attributes(const NetcdfFile& from, int variable, const NetcdfFile& to) {
  int count = 0;
  from.check(nc_inq_varnatts(from.id(), variable, &count));
  for (int at = 0; at < count; ++at) {
    NetcdfName name{};
    from.check(nc_inq_attname(from.id(), variable, at, name.data()));
    to.check(nc_copy_att(from.id(), variable, name.data(), to.id(), variable));
  }
}

/// Chunks and byte order are kept. Any filter becomes deflate.
void copy_storage(const NetcdfFile& from, int variable, const NetcdfFile& to) {
  std::array<std::size_t, NC_MAX_VAR_DIMS> chunk{};
  int storage = 0;
  int order = 0;
  int shuffle = 0;
  int level = 0;
  std::size_t filters = 0;
  from.check(nc_inq_var_chunking(from.id(), variable, &storage, chunk.data()));
  from.check(nc_inq_var_endian(from.id(), variable, &order));
  from.check(nc_inq_var_deflate(from.id(), variable, &shuffle, nullptr, &level));
  from.check(nc_inq_var_filter_ids(from.id(), variable, &filters, nullptr));
  if (order == NC_ENDIAN_BIG) to.check(nc_def_var_endian(to.id(), variable, order));
  if (storage == NC_CHUNKED)
    to.check(nc_def_var_chunking(to.id(), variable, storage, chunk.data()));
  if (filters > 0) to.check(nc_def_var_deflate(to.id(), variable, shuffle, 1, std::max(level, 1)));
}

void copy_cells(const NetcdfFile& from, int variable, const Shape& shape, const NetcdfFile& to) {
  nc_type type = NC_NAT;
  std::size_t size = 0;
  from.check(nc_inq_vartype(from.id(), variable, &type));
  from.check(nc_inq_type(from.id(), type, nullptr, &size));
  const std::size_t count = cell_count(shape);
  if (count == 0) return;
  // Strings come as pointers.
  std::vector<char*> cells(count * size / sizeof(char*) + 1);
  const Shape start(shape.size(), 0);
  from.check(nc_get_var(from.id(), variable, cells.data()));
  to.check(nc_put_vara(to.id(), variable, start.data(), shape.data(), cells.data()));
  if (type == NC_STRING) nc_free_string(count, cells.data());
}

}  // namespace

bool can_copy(const NetcdfFile& file) {
  int groups = 0;
  int types = 0;
  file.check(nc_inq_grps(file.id(), &groups, nullptr));
  file.check(nc_inq_typeids(file.id(), &types, nullptr));
  for (const FileVariable& variable : file.variables()) {
    for (std::size_t n = 1; n < variable.dimensions.size(); ++n) {
      if (variable.dimensions[n].unlimited) return false;
    }
  }
  return groups == 0 && types == 0;
}

void copy_lengthened(const NetcdfFile& file, const std::string& dimension, std::size_t steps,
                     const Path& path) {
  NetcdfFile copy(path, NetcdfFile::Mode::create, file.format());
  int count = 0;
  file.check(nc_inq_ndims(file.id(), &count));
  std::vector<int> ids(count);
  file.check(nc_inq_dimids(file.id(), &count, ids.data(), 0));
  std::map<int, int> new_ids;
  for (const int id : ids) {
    NetcdfName name{};
    std::size_t size = 0;
    file.check(nc_inq_dim(file.id(), id, name.data(), &size));
    if (name.data() == dimension) size += steps;
    copy.check(nc_def_dim(copy.id(), name.data(),
                          file.unlimited(file.id(), id) ? NC_UNLIMITED : size, &new_ids[id]));
  }
  copy_attributes(file, NC_GLOBAL, copy);
  // Variables are numbered in their order, so alike in both files.
  const std::vector<FileVariable> variables = file.variables();
  for (int id = 0; id < std::ssize(variables); ++id) {
    std::vector<int> dimensions = file.dimension_ids(file.id(), id);
    for (int& own : dimensions) own = new_ids.at(own);
    nc_type type = NC_NAT;
    file.check(nc_inq_vartype(file.id(), id, &type));
    copy.check(nc_def_var(copy.id(), variables[id].name.c_str(), type,
                          static_cast<int>(dimensions.size()), dimensions.data(), nullptr));
    if (!file.classic()) copy_storage(file, id, copy);
    copy_attributes(file, id, copy);
  }
  copy.check(nc_enddef(copy.id()));
  for (int id = 0; id < std::ssize(variables); ++id) {
    copy_cells(file, id, variables[id].array.shape, copy);
  }
  copy.close();
}

}  // namespace tenfill::io
