#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "io/array/choose.hpp"

namespace tenfill::io {

struct Attribute {
  Scalar type = kNotNumeric;
  std::vector<long double> numbers{};
  std::string text{};

  [[nodiscard]] static Attribute of_numbers(Scalar type, std::string_view bytes,
                                            bool swapped = false);
};

/// A NetCDF variable or an HDF5 dataset. Its name is its path, without the first "/".
struct Variable : Offer {
  struct Dimension {
    std::string name{};
    /// The name of the variable that holds its coordinates, if any.
    std::string coordinate{};
  };

  std::vector<Dimension> dimensions{};
  std::map<std::string, Attribute, std::less<>> attributes{};
  /// What the library reads from a cell that was never written, where that means missing.
  std::optional<long double> unwritten{};
  /// The entries of a vector of strings.
  std::vector<std::string> words{};

  /// Empty where the attribute is absent.
  [[nodiscard]] const Attribute& operator[](std::string_view attribute) const;
};

/// A file of variables, as NetCDF and HDF5 both are.
struct VariableFile {
  /// "NetCDF file".
  std::string kind;
  std::vector<Variable> variables;
  std::function<Bytes(const Variable&)> read;
};

/// The axis that a dimension and its coordinates describe. `coordinate` may be null.
[[nodiscard]] Axis cf_axis(const std::string& name, std::size_t size, const Variable* coordinate,
                           const Values& positions);

/// What the attributes say of stored numbers, by the CF conventions. `array` holds the variable's
/// bytes, and becomes unsigned where `_Unsigned` says so.
[[nodiscard]] Coding cf_coding(const Variable& variable, StoredArray& array);

/// A variable that is read by the CF conventions, and written with a flag variable beside it.
class CfDataset : public ArrayDataset {
 public:
  CfDataset(const VariableFile& file, const ReadOptions& options);

  static constexpr std::string_view kFlagMeanings = "not_filled filled";

 protected:
  /// The name of the flag variable, which is already there in a file that was filled before.
  [[nodiscard]] const std::string& flag_name() const { return flag_name_; }
  [[nodiscard]] bool has_flags() const { return !earlier_flags_.view.empty(); }
  [[nodiscard]] std::string flag_title() const;

  /// 1 for each cell that is filled now or was before, as int8.
  [[nodiscard]] StoredArray flags(const Values& grid) const;

 private:
  std::string flag_name_;
  Bytes earlier_flags_;
};

}  // namespace tenfill::io
