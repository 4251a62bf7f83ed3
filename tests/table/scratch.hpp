#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <string>
#include <vector>

#include "io/bytes.hpp"
#include "io/sink.hpp"
#include "tenfill/error.hpp"
#include "tenfill/files.hpp"

namespace tenfill {

inline const double kGap = std::nan("");

/// Reads and writes files given as text, in a folder of its own.
class TableFiles : public testing::Test {
 protected:
  TableFiles() { std::filesystem::create_directories(folder); }
  ~TableFiles() override { std::filesystem::remove_all(folder); }

  std::filesystem::path file(std::string_view text, const std::string& extension = ".csv") {
    const auto path = folder / (std::to_string(files_++) + extension);
    io::write_file(path, text);
    return path;
  }

  std::unique_ptr<Dataset> read(std::string_view text, const ReadOptions& options = {},
                                const std::string& extension = ".csv") {
    return read_dataset(file(text, extension), options);
  }

  /// The message with which a file is refused.
  std::string refusal(std::string_view text, const ReadOptions& options = {},
                      const std::string& extension = ".csv") {
    try {
      (void)read(text, options, extension);
    } catch (const InputError& error) {
      return error.what();
    }
    return "(not refused)";
  }

  /// The file with every gap set to `fill`.
  std::string filled(const Dataset& dataset, double fill, const std::string& extension = ".csv") {
    const auto path = file("", extension);
    dataset.write(std::vector<double>(cell_count(dataset.observations().shape()), fill), path);
    return text_of(path);
  }

  std::string answered(const CellFile& cells, std::vector<double> values,
                       const std::string& extension = ".csv") {
    const auto path = file("", extension);
    cells.write(std::move(values), path);
    return text_of(path);
  }

  static std::string text_of(const std::filesystem::path& path) {
    return std::string(io::read_unpacked(path).view);
  }

  const std::filesystem::path folder =
      std::filesystem::temp_directory_path() / ("tenfill-tables-" + std::to_string(getpid()));

 private:
  int files_ = 0;
};

inline std::vector<double> numbers_of(const Dataset& dataset) {
  return dataset.observations().values().copy<double>();
}

inline const std::vector<Variable>& variables_in(const Dataset& dataset) {
  return dataset.observations().schema().variables;
}

/// The first cells of a variable.
inline std::vector<double> column_in(const Dataset& dataset, std::size_t variable,
                                     std::size_t count) {
  const Observations& data = dataset.observations();
  std::vector<double> cells(count);
  for (std::size_t k = 0; k < count; ++k)
    cells[k] = data.values()[k * data.shape().back() + variable];
  return cells;
}

/// A header, and a line for each row.
template <class Line>
std::string table_of(std::string_view header, std::size_t rows, Line line) {
  std::string text = std::string(header) + '\n';
  for (std::size_t row = 0; row < rows; ++row) text += line(row) + '\n';
  return text;
}

inline auto AreNumbers(const std::vector<double>& expected) {
  return testing::Pointwise(testing::NanSensitiveDoubleEq(), expected);
}

}  // namespace tenfill
