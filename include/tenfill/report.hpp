#pragma once

#include <optional>
#include <string>

#include "tenfill/compare.hpp"
#include "tenfill/complete.hpp"
#include "tenfill/files.hpp"

// One self-contained HTML page that works offline. It stays under 5 MB, by showing a sample of
// whatever is larger.
namespace tenfill {

/// What the page of a fill or a fit is made from.
struct FitReport {
  /// Names the data.
  std::string input;
  /// The command that reproduces the run, as a shell takes it.
  std::string command;
  Observations data;
  Summary summary;
  /// Gives the fills and their band; null where no fit was needed.
  const Model* model = nullptr;
  /// The whole grid from complete(), where there is one. Otherwise the model's fills are shown.
  Values filled{};
  /// Of these, the bounds and the level apply. Without a level the band is that of 90 %.
  FillRules rules{};
  std::optional<Picture> picture{};
};

[[nodiscard]] std::string to_html(const FitReport& report);

[[nodiscard]] std::string to_html(const Comparison& comparison, const std::string& command);

}  // namespace tenfill
