#pragma once

#include <chrono>
#include <string>

#include "tenfill/monitor.hpp"

namespace tenfill::cli {

/// All that the command tells its user: results on standard output, and progress and messages on
/// standard error.
class Console : public Monitor {
 public:
  ~Console() override { clear_bar(); }

  [[nodiscard]] bool cancelled() const override;
  /// Draws a bar, on a terminal only.
  void progress(std::string_view stage, double done) override;

  /// Prints on standard output. Throws where that cannot be written.
  void result(std::string_view text);
  /// Prints on standard error, unless quiet.
  void message(std::string_view text);
  /// Prints on standard error, even when quiet, and only once for the same text.
  void warn(const std::string& warning);
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warned_; }
  /// The summary with the warnings that were given before the fit.
  [[nodiscard]] Summary with_warnings(Summary summary) const;
  void summarise(Summary summary);

  bool json = false;
  bool quiet = false;

 private:
  void clear_bar();

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double drawn_at_ = -1;
  bool bar_shown_ = false;
  std::vector<std::string> warned_;
};

/// Prints on standard output. Throws where that cannot be written.
void print(std::string_view text);

}  // namespace tenfill::cli
