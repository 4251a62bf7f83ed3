#include <fmt/format.h>

#include "cli/help.hpp"
#include "tenfill/version.hpp"

namespace tenfill::cli {
namespace {

std::string roff(std::string_view text) {
  std::string escaped = text.find_first_of(".'") == 0 ? "\\&" : "";
  for (const char letter : text) {
    escaped += letter == '-' ? "\\-" : letter == '\\' ? "\\e" : std::string(1, letter);
  }
  return escaped;
}

std::string manual_section(const Subcommand& subcommand) {
  std::string text =
      fmt::format(".SS tenfill {}\n{}.\n", roff(synopsis(subcommand)), roff(subcommand.about));
  for (const FlagGroup& group : subcommand.groups) {
    for (const Flag& flag : group.flags) {
      text += fmt::format(".TP\n.B {}\n{}.\n", roff(flag_heading(flag)), roff(flag_help(flag)));
    }
  }
  text += ".PP\n.EX\n";
  for (const std::string& example : subcommand.examples) text += "tenfill " + roff(example) + '\n';
  return text + ".EE\n";
}

}  // namespace

std::string manual_page(const std::vector<Subcommand>& subcommands) {
  std::string synopses;
  std::string sections;
  for (const Subcommand& subcommand : subcommands) {
    if (subcommand.about.empty()) continue;
    synopses += fmt::format(".B tenfill\n{}\n.br\n", roff(synopsis(subcommand)));
    sections += manual_section(subcommand);
  }
  return fmt::format(
      ".TH TENFILL 1 \"\" \"tenfill {}\" \"User Commands\"\n"
      ".SH NAME\ntenfill \\- {}\n"
      ".SH SYNOPSIS\n{}.B tenfill\n\\-\\-version\n"
      ".SH DESCRIPTION\n"
      "A file's format follows its extension. Observed cells come back unchanged. Results go to\n"
      "files or standard output, progress and messages to standard error.\n"
      ".SH COMMANDS\n{}"
      ".SH EXIT STATUS\n{}\n",
      version(), kPurpose, synopses, sections, kExitStatus);
}

}  // namespace tenfill::cli
