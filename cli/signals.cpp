#include "cli/signals.hpp"

#include <unistd.h>

#include <atomic>
#include <string_view>

namespace tenfill::cli {
namespace {

std::atomic<int> caught_signal = 0;
std::atomic<int> signal_holds = 0;

void on_stop_signal(int signal) {
  caught_signal = signal;
  if (signal_holds > 0) return;
  constexpr std::string_view kClearLine = "\r\033[K";
  std::string_view message = "\r\033[Ktenfill: interrupted\n";
  if (isatty(STDERR_FILENO) == 0) message.remove_prefix(kClearLine.size());
  [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
  _exit(128 + signal);
}

}  // namespace

SignalScope::SignalScope() {
  caught_signal = 0;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGXFSZ}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    before_.emplace_back(signal, action);
    if (signal == SIGHUP && action.sa_handler == SIG_IGN) continue;  // under nohup
    action = {};
    // Ignored, a file size limit becomes an ordinary failure to write.
    action.sa_handler = signal == SIGXFSZ ? SIG_IGN : on_stop_signal;
    sigaction(signal, &action, nullptr);
  }
}

SignalScope::~SignalScope() {
  for (const auto& [signal, action] : before_) sigaction(signal, &action, nullptr);
}

HeldSignals::HeldSignals() { ++signal_holds; }

HeldSignals::~HeldSignals() { --signal_holds; }

int stop_signal() { return caught_signal; }

}  // namespace tenfill::cli
