#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "cli/syntax.hpp"
#include "tenfill/error.hpp"

namespace tenfill::cli {
namespace {

void hand_over(const Flag& flag, const std::vector<std::string>& values) {
  if (values.size() > 1 && !flag.repeats() && !flag.value.empty()) {
    throw InputError(flag.name() + " is given more than once");
  }
  for (const std::string& value : values) {
    try {
      if (value.empty() && !flag.repeats()) throw InputError("its value is empty");
      flag.take(value);
    } catch (const InputError& error) {
      throw InputError(flag.name() + ": " + error.what());
    }
  }
}

CLI::Option* declare(CLI::App& app, const Flag& flag) {
  if (!flag.operand() && flag.value.empty()) {
    return app.add_flag(flag.names)->disable_flag_override();
  }
  CLI::Option* option = app.add_option(flag.names);
  if (!flag.operand()) return option->take_all();
  return flag.repeats() ? option->expected(1, -1)->allow_extra_args()->take_all() : option;
}

}  // namespace

void parse(const Subcommand& subcommand, std::vector<std::string> words) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  std::vector<std::pair<const Flag*, const CLI::Option*>> declared;
  for (const FlagGroup& group : subcommand.groups) {
    for (const Flag& flag : group.flags) declared.emplace_back(&flag, declare(app, flag));
  }
  const std::string see = "; see 'tenfill " + subcommand.name + " --help'";
  std::reverse(words.begin(), words.end());
  try {
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what() + see);
  }
  for (const std::string& extra : app.remaining()) {
    if (extra == "--") continue;
    const bool dashed = extra.size() > 1 && extra.front() == '-';
    throw InputError(subcommand.name + (dashed ? " has no flag '" : " did not expect '") + extra +
                     "'" + see);
  }
  for (const auto& [flag, option] : declared) {
    if (flag->required() && option->empty()) {
      const std::string value = flag->operand() ? "" : " " + flag->value;
      throw InputError(subcommand.name + " needs " + flag->names.substr(0, flag->names.find(',')) +
                       value + see);
    }
    hand_over(*flag, option->results());
  }
}

}  // namespace tenfill::cli
