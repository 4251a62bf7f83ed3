#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "io/formats/cf_dataset.hpp"

namespace tenfill::io {

/// An open NetCDF file. Failures throw InputError in one opened to read, and runtime_error
/// otherwise.
class NetcdfFile {
 public:
  enum class Mode { read, update, create };

  /// Where a variable is, or would be.
  struct Place {
    int group = 0;
    std::string leaf;
  };

  /// A new file is NetCDF-4, or else of the `format` of another.
  NetcdfFile(const Path& path, Mode mode, int format = 0);
  ~NetcdfFile();
  NetcdfFile(const NetcdfFile&) = delete;
  NetcdfFile& operator=(const NetcdfFile&) = delete;

  [[nodiscard]] int id() const { return id_; }
  [[nodiscard]] int format() const;
  [[nodiscard]] bool classic() const;

  /// Throws unless a call of NetCDF-C went well.
  void check(int status) const;

  [[nodiscard]] Place place(const std::string& name) const;
  [[nodiscard]] int variable_id(const Place& place) const;
  [[nodiscard]] std::vector<int> dimension_ids(int group, int variable) const;
  [[nodiscard]] bool unlimited(int group, int dimension) const;

  /// Those of every group.
  [[nodiscard]] std::vector<FileVariable> variables() const;
  /// These two are not for the variables of a NetCDF-4 file that was opened again: NetCDF-C 4.9.0
  /// misplaces cells along an unlimited dimension, reverses big-endian ones and quantises anew.
  [[nodiscard]] StoredArray read(const FileVariable& variable) const;
  void overwrite(const std::string& name, const StoredArray& array);

  /// Adds the new variables and sets the attributes.
  void define(const std::vector<Rewrite>& changes);

  /// Must be called after a change: the last bytes are written, and may fail, only here.
  void close();

 private:
  void collect(int group, const std::string& prefix, std::vector<FileVariable>& found) const;
  [[nodiscard]] FileVariable variable(int group, int id, const std::string& prefix) const;
  [[nodiscard]] std::vector<std::string> words(int group, int id, const Shape& shape) const;
  [[nodiscard]] Attribute attribute(int group, int id, const char* name) const;

  std::unique_lock<std::recursive_mutex> lock_;
  Mode mode_;
  int id_ = -1;
};

}  // namespace tenfill::io
