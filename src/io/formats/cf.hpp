#pragma once

#include <functional>
#include <map>
#include <optional>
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
  /// The numbers in their type.
  [[nodiscard]] StoredArray stored() const;
  /// The text, cut at its blanks.
  [[nodiscard]] std::vector<std::string> words() const;
};

using Attributes = std::map<std::string, Attribute, std::less<>>;

/// A NetCDF variable or an HDF5 dataset. Its name is its path, without the first "/".
struct FileVariable : Offer {
  struct Dimension {
    std::string name{};
    /// The name of the variable that holds its coordinates, if any.
    std::string coordinate{};
    /// Whether it can grow.
    bool unlimited = false;
  };

  std::vector<Dimension> dimensions{};
  Attributes attributes{};
  /// What the library reads from a cell that was never written, where that means missing.
  std::optional<long double> unwritten{};
  /// The entries of a vector of strings.
  std::vector<std::string> words{};
  /// Why writing it again would change its other cells, or empty.
  std::string lossy_because{};

  /// Empty where the attribute is absent.
  [[nodiscard]] const Attribute& operator[](std::string_view attribute) const;
  /// Whether it lies on this dimension alone.
  [[nodiscard]] bool lies_along(const Dimension& dimension) const;
};

/// A file of variables, as NetCDF and HDF5 both are.
struct VariableFile {
  /// "NetCDF file".
  std::string kind;
  std::vector<FileVariable> variables;
  /// The variable's array with its bytes.
  std::function<StoredArray(const FileVariable&)> read;

  /// Null where there is none.
  [[nodiscard]] const FileVariable* find(const std::string& name) const;
  /// The variable that a name in an attribute of `from` means: in its group or one above.
  [[nodiscard]] const FileVariable* find_near(const FileVariable& from,
                                              const std::string& name) const;
  /// Those of its attribute `coordinates` that hold numbers.
  [[nodiscard]] std::vector<const FileVariable*> coordinates_of(const FileVariable& data) const;

  /// A variable's stored numbers, with what its attributes say of them by the CF conventions.
  [[nodiscard]] Layer layer(const FileVariable& variable) const;
  [[nodiscard]] Values values(const FileVariable& variable) const;
};

}  // namespace tenfill::io
