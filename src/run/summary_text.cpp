#include <fmt/format.h>

#include <cmath>

#include "core/wording.hpp"
#include "tenfill/text.hpp"

namespace tenfill {
namespace {

std::string headline(const Summary& summary) {
  const std::string data =
      fmt::format("{}, {} observed", shape_text(summary.shape), with_commas(summary.observed));
  std::string line = summary.filled + summary.left_missing > 0
                         ? fmt::format("Filled {} ({})", counted(summary.filled, "cell"), data)
                         : fmt::format("Data: {}", data);
  if (summary.left_missing > 0) {
    line += fmt::format("; left {} missing", with_commas(summary.left_missing));
  }
  return line + ".\n";
}

std::string method_line(const Summary& summary) {
  std::vector<std::string> settings;
  for (const auto& [key, value] : summary.settings) {
    const auto* number = std::get_if<double>(&value);
    settings.push_back(number != nullptr ? fmt::format("{}={:.4g}", key, *number)
                                         : fmt::format("{}={}", key, to_text(value)));
  }
  std::string line = "Method: " + summary.method;
  if (!settings.empty()) line += fmt::format(" ({})", fmt::join(settings, ", "));
  if (summary.iterations > 0) line += ", " + counted(summary.iterations, "iteration");
  if (summary.fit_seconds > 0) line += fmt::format(", {:.2f} s", summary.fit_seconds);
  return line + ".\n";
}

std::string error_line(const Summary& summary) {
  const auto errors = [](const Errors& each) {
    return fmt::format("RMSE {:.4g}, MAE {:.4g}", each.rmse, each.mae);
  };
  if (!summary.expected) return "Expected error: no estimate, as no cells were held out.\n";
  std::string line = "Expected error: " + errors(*summary.expected);
  if (summary.baseline) line += fmt::format(" (the plain baseline: {})", errors(*summary.baseline));
  return line + ".\n";
}

}  // namespace

std::string to_text(const Summary& summary) {
  std::string text = headline(summary);
  if (summary.fit_seconds > 0 || summary.filled > 0)
    text += method_line(summary) + error_line(summary);
  for (const std::string& note : summary.notes) text += fmt::format("  {}\n", note);
  for (const std::string& warning : summary.warnings) text += fmt::format("Warning: {}\n", warning);
  return text;
}

std::string history_csv(const Summary& summary) {
  std::string text = "iteration,cost,train_rmse,validation_rmse,change\n";
  for (const Step& step : summary.history) {
    text += fmt::format("{},{},{},{},{}\n", step.iteration, csv_number(step.cost),
                        csv_number(step.train_rmse), csv_number(step.validation_rmse),
                        csv_number(step.change));
  }
  return text;
}

}  // namespace tenfill
