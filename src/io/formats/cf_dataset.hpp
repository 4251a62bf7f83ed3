#pragma once

#include <string>
#include <vector>

#include "io/formats/cf.hpp"

namespace tenfill::io {

/// A change to one variable of a file.
struct Rewrite {
  std::string name;
  StoredArray array{};
  /// To be added or replaced.
  Attributes attributes{};
  /// For a new variable, the one whose dimensions it has.
  std::string like{};
};

/// The variables that the options choose, as the CF conventions describe them.
[[nodiscard]] ArrayContent cf_content(const VariableFile& file, const ReadOptions& options);

/// Variables that are written back into their file, each with a flag variable beside it.
class CfDataset : public ArrayDataset {
 public:
  CfDataset(const VariableFile& file, const ReadOptions& options);

  void check_write() const override;

 protected:
  /// All that differs between the file and the filled one.
  [[nodiscard]] std::vector<Rewrite> rewrites(const Values& grid) const;

  /// The dimension that --horizon lengthens.
  [[nodiscard]] const FileVariable::Dimension& growing() const;

 private:
  struct Target {
    FileVariable variable;
    std::string flag_name;
    /// Those of a file that was filled before.
    StoredArray earlier_flags{};
  };

  void continue_coordinates(const VariableFile& file);
  void add_rewrites(std::size_t target, const Values& grid, std::vector<Rewrite>& changes) const;

  std::vector<Target> written_;
  /// What --horizon changes besides.
  std::vector<Rewrite> coordinates_;
};

}  // namespace tenfill::io
