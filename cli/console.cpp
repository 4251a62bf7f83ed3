#include "cli/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <system_error>

#include "cli/signals.hpp"
#include "tenfill/text.hpp"

namespace tenfill::cli {
namespace {

void print_error(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) < text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

bool Console::cancelled() const { return stop_signal() != 0; }

void Console::progress(std::string_view stage, double done) {
  constexpr double kSecondsBetweenDraws = 0.1;
  constexpr int kBarLength = 24;
  const double now =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  if (quiet || now < drawn_at_ + kSecondsBetweenDraws) return;
  drawn_at_ = now;
  if (isatty(STDERR_FILENO) == 0) return;
  const double share = done > 0 ? std::min(done, 1.0) : 0;
  const std::string bar(static_cast<std::size_t>(share * kBarLength), '#');
  const std::string line =
      fmt::format("[{:-<{}}] {:3.0f}%  {:.0f} s  {}", bar, kBarLength, 100 * share, now, stage);
  print_error(fmt::format("\r{:.{}}\033[K", line, terminal_width() - 1));
  bar_shown_ = true;
}

void Console::clear_bar() {
  if (std::exchange(bar_shown_, false)) print_error("\r\033[K");
}

void Console::result(std::string_view text) {
  clear_bar();
  print(text);
}

void Console::message(std::string_view text) {
  clear_bar();
  if (!quiet) print_error(text);
}

void Console::warn(const std::string& warning) {
  if (std::ranges::count(warned_, warning) > 0) return;
  clear_bar();
  print_error(fmt::format("Warning: {}\n", warning));
  warned_.push_back(warning);
}

Summary Console::with_warnings(Summary summary) const {
  for (const std::string& warning : warned_) {
    if (std::ranges::count(summary.warnings, warning) == 0) summary.warnings.push_back(warning);
  }
  return summary;
}

void Console::summarise(Summary summary) {
  summary = with_warnings(std::move(summary));
  if (json) result(to_json(summary));
  const std::vector<std::string> warnings = std::exchange(summary.warnings, {});
  if (!json) message(to_text(summary));
  for (const std::string& warning : warnings) warn(warning);
}

}  // namespace tenfill::cli
