#include <fmt/format.h>

#include "cli/help.hpp"

namespace tenfill::cli {
namespace {

/// The lines of a `case` on "subcommand previous-word" that say what may come next.
std::string completion_cases(const Subcommand& subcommand) {
  std::string cases;
  std::vector<std::string> names{"--help"};
  std::vector<std::string> operands;
  for (const FlagGroup& group : subcommand.groups) {
    for (const Flag& flag : group.flags) {
      if (flag.operand()) {
        operands.insert(operands.end(), flag.words.begin(), flag.words.end());
        continue;
      }
      names.push_back(flag.name());
      if (flag.words.empty()) continue;
      cases += fmt::format("    '{} {}') words='{}' ;;\n", subcommand.name, flag.name(),
                           fmt::join(flag.words, " "));
    }
  }
  return cases + fmt::format("    '{} '*) [[ $2 == -* ]] && words='{}' || words='{}' ;;\n",
                             subcommand.name, fmt::join(names, " "), fmt::join(operands, " "));
}

}  // namespace

std::string bash_completion(const std::vector<Subcommand>& subcommands) {
  std::string names;
  std::string cases;
  for (const Subcommand& subcommand : subcommands) {
    if (subcommand.about.empty()) continue;
    names += subcommand.name + " ";
    cases += completion_cases(subcommand);
  }
  return fmt::format(R"(# bash completion for tenfill
_tenfill() {{
  local words
  case "${{COMP_WORDS[1]}} $3" in
{}  esac
  ((COMP_CWORD == 1)) && words='{}--help --version'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _tenfill tenfill
)",
                     cases, names);
}

}  // namespace tenfill::cli
