#include "cli/help.hpp"

#include <fmt/format.h>

#include "core/wording.hpp"

namespace tenfill::cli {

std::string synopsis(const Subcommand& subcommand) {
  std::string line = subcommand.name;
  for (const FlagGroup& group : subcommand.groups) {
    for (const Flag& flag : group.flags) {
      if (flag.operand()) {
        const std::string word = flag.names + (flag.repeats() ? "..." : "");
        line += flag.required() ? " " + word : " [" + word + "]";
      } else if (flag.required()) {
        line += fmt::format(" {} {}", flag.names.substr(0, flag.names.find(',')), flag.value);
      }
    }
  }
  return line + " [FLAGS]";
}

std::string flag_heading(const Flag& flag) {
  std::string heading = flag.names;
  if (const std::size_t comma = heading.find(','); comma != std::string::npos) {
    heading.insert(comma + 1, 1, ' ');
  }
  return flag.value.empty() ? heading : heading + " " + flag.value;
}

std::string flag_help(const Flag& flag) {
  return flag.help + (flag.repeats() && !flag.operand() ? " (repeatable)" : "");
}

std::string overview(const std::vector<Subcommand>& subcommands) {
  std::string text = fmt::format(
      "{}\n"
      "Usage: tenfill COMMAND ...\n\n"
      "Start with:\n  tenfill fill data.csv -o filled.csv\n\nCommands:\n",
      hanging("", fmt::format("tenfill {}.", kPurpose), 0));
  for (const Subcommand& subcommand : subcommands) {
    if (!subcommand.about.empty()) text += hanging("  " + subcommand.name, subcommand.about, 12);
  }
  return text + "\n'tenfill COMMAND --help' lists a command's flags; 'tenfill --version' names " +
         "the\nversion and the kernels in use.\n\n" + hanging("Exit status:", kExitStatus, 14);
}

std::string help(const Subcommand& subcommand) {
  std::string text = fmt::format("Usage: tenfill {}\n\n{}", synopsis(subcommand),
                                 hanging("", subcommand.about, 0));
  for (const FlagGroup& group : subcommand.groups) {
    text += fmt::format("\n{}:\n", group.title);
    for (const Flag& flag : group.flags) {
      text += hanging("  " + flag_heading(flag), flag_help(flag), 23);
    }
  }
  if (!subcommand.examples.empty()) text += "\nExamples:\n";
  for (const std::string& example : subcommand.examples) text += "  tenfill " + example + '\n';
  return text;
}

}  // namespace tenfill::cli
