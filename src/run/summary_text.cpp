#include <fmt/format.h>

#include <algorithm>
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
  if (summary.device != "cpu") line += ", on " + summary.device;
  if (summary.fit_seconds > 0) line += fmt::format(", {:.2f} s", summary.fit_seconds);
  return line + ".\n";
}

std::string error_line(const Summary& summary) {
  const auto errors = [](const Errors& each) {
    return fmt::format("RMSE {:.4g}, MAE {:.4g}", each.rmse, each.mae);
  };
  if (!summary.expected) return "Expected error: no estimate, as no cells were held out.\n";
  std::string line = "Expected error: " + errors(*summary.expected);
  if (summary.baseline)
    line += fmt::format(" (the best plain fill: {})", errors(*summary.baseline));
  return line + ".\n";
}

std::string column_error(const std::optional<Errors>& errors) {
  if (!errors) return "";
  return errors->wrong >= 0 ? percent(errors->wrong) + " wrong"
                            : fmt::format("{:.3g}", errors->rmse);
}

/// The columns that had gaps; of many, those with the most.
std::string column_table(const Summary& summary) {
  constexpr std::size_t kMostRows = 20;
  std::vector<ColumnSummary> shown = summary.columns;
  std::erase_if(shown, [](const ColumnSummary& each) {
    return each.filled + each.left_missing == 0 && !each.expected;
  });
  const std::size_t all = shown.size();
  if (all > kMostRows) std::ranges::stable_sort(shown, std::greater(), &ColumnSummary::filled);
  shown.resize(std::min(all, kMostRows));
  std::vector<std::vector<std::string>> rows{
      {"  column", "kind", "filled", "left", "expected RMSE", "best plain fill"}};
  for (const ColumnSummary& column : shown) {
    rows.push_back({"  " + column.name, std::string(to_text(column.kind)),
                    with_commas(column.filled), with_commas(column.left_missing),
                    column_error(column.expected), column_error(column.baseline)});
  }
  return "Expected error by column:\n" + aligned(rows, 2) +
         (all > kMostRows ? fmt::format("  and {} more; --json has all\n", all - kMostRows) : "");
}

}  // namespace

std::string to_text(const Summary& summary) {
  std::string text = headline(summary);
  if (summary.fit_seconds > 0 || summary.filled > 0)
    text += method_line(summary) + (summary.columns.empty() || !summary.expected
                                        ? error_line(summary)
                                        : column_table(summary));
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
