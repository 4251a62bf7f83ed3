#include "cli/command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdio>

#include "cli/console.hpp"
#include "cli/help.hpp"
#include "cli/signals.hpp"
#include "cli/subcommands.hpp"
#include "tenfill/version.hpp"

namespace tenfill::cli {
namespace {

std::vector<Subcommand> all_subcommands() {
  return {fill_subcommand(),
          fit_subcommand(),
          predict_subcommand(),
          top_subcommand(),
          compare_subcommand(),
          inspect_subcommand(),
          synth_subcommand(),
          methods_subcommand(),
          {.name = "manual", .run = [](const auto&) { print(manual_page(all_subcommands())); }},
          {.name = "completion",
           .run = [](const auto&) { print(bash_completion(all_subcommands())); }}};
}

bool asks_for_help(const std::string& word) { return word == "--help" || word == "-h"; }

std::string as_typed(const std::vector<std::string>& words) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("+,-./:=@_").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  std::string call = "tenfill";
  for (const std::string& word : words) {
    const std::string_view quote = !word.empty() && std::ranges::all_of(word, plain) ? "" : "'";
    call.append(" ").append(quote);
    for (const char letter : word) call += letter == '\'' ? "'\\''" : std::string(1, letter);
    call += quote;
  }
  return call;
}

void dispatch(std::vector<std::string> words) {
  const std::vector<Subcommand> subcommands = all_subcommands();
  if (words.empty()) throw InputError("no command is given\n\n" + overview(subcommands));
  if (words[0] == "--version") {
    return print(fmt::format("tenfill {}\ninstruction set: {}\nBLAS: {}\n", version(),
                             instruction_set(), blas_kernel()));
  }
  if (words[0] == "help" || asks_for_help(words[0])) {
    if (words.size() == 1) return print(overview(subcommands));
    words = {words[1], "--help"};
  }
  const auto chosen = std::ranges::find(subcommands, words[0], &Subcommand::name);
  if (chosen == subcommands.end()) {
    std::vector<std::string> names;
    for (const Subcommand& each : subcommands) {
      if (!each.about.empty()) names.push_back(each.name);
    }
    throw InputError(
        fmt::format("there is no command '{}'; there are {}", words[0], fmt::join(names, ", ")));
  }
  if (std::ranges::any_of(words, asks_for_help)) return print(help(*chosen));
  parse(*chosen, {words.begin() + 1, words.end()});
  chosen->run(as_typed(words));
}

int fail(std::string_view message, int status) {
  // A signal ends a job by way of Interrupted, or of a write that it cut short.
  if (stop_signal() != 0) {
    message = "interrupted";
    status = 128 + stop_signal();
  }
  std::fputs(fmt::format("tenfill: {}{}", message, message.ends_with('\n') ? "" : "\n").c_str(),
             stderr);
  return status;
}

}  // namespace

int run_command(const std::vector<std::string>& words) {
  const SignalScope signals;
  try {
    dispatch(words);
    return 0;
  } catch (const InputError& error) {
    return fail(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", 1);
  } catch (const std::exception& error) {
    return fail(error.what(), 1);
  }
}

}  // namespace tenfill::cli
