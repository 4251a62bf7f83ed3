#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tenfill/files.hpp"
#include "tenfill/model.hpp"

namespace tenfill {

/// All that a model file holds. docs/formats.md gives the layout.
struct SavedModel {
  /// Those of the fitted data, with their ids and bins.
  std::vector<Axis> axes;
  ModelState state;
  /// `fit_seconds`, `unseen` and `held_out` are not saved: the same fit gives the same bytes.
  Summary summary;
  /// How a long table was read, as in ReadOptions; empty for other data.
  std::vector<std::string> index{};
  std::string value{};
  /// The observed cells, for leaving out what a user has already seen. May be empty.
  Cells observed{};

  /// The model, with its summary. Throws InputError where the state is not one that it gave.
  [[nodiscard]] std::unique_ptr<Model> restore() const;
};

[[nodiscard]] std::string model_to_bytes(const SavedModel& model);

/// Throws InputError for bytes that are damaged, from a newer version or no model at all.
[[nodiscard]] SavedModel model_from_bytes(std::string_view bytes);

void write_model(const SavedModel& model, const std::filesystem::path& path, Outputs& outputs);

/// As model_from_bytes, naming the file in its errors.
[[nodiscard]] SavedModel read_model(const std::filesystem::path& path);

}  // namespace tenfill
