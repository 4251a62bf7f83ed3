#pragma once

#include <functional>
#include <string>
#include <vector>

// The command's grammar as plain data. The parser, the help, the manual page and the shell
// completion are all made from it.
namespace tenfill::cli {

enum class Times { optional, once, any, some };

struct Flag {
  /// "--name" or "-n,--name". A word without dashes is an operand.
  std::string names;
  /// What follows the name, such as "FILE". Empty for a switch or an operand.
  std::string value;
  std::string help;
  /// Called with each value given. Throws InputError, to which the parser adds the flag's name.
  std::function<void(const std::string&)> take;
  Times times = Times::optional;
  /// Words to offer for completion.
  std::vector<std::string> words{};

  [[nodiscard]] bool operand() const { return names.front() != '-'; }
  [[nodiscard]] bool required() const { return times == Times::once || times == Times::some; }
  [[nodiscard]] bool repeats() const { return times == Times::any || times == Times::some; }
  /// The long name.
  [[nodiscard]] std::string name() const { return names.substr(names.find(',') + 1); }
};

struct FlagGroup {
  std::string title;
  std::vector<Flag> flags;

  void add(const std::vector<Flag>& more) { flags.insert(flags.end(), more.begin(), more.end()); }
};

struct Subcommand {
  std::string name;
  /// One line. Empty hides the subcommand.
  std::string about;
  std::vector<FlagGroup> groups;
  std::vector<std::string> examples;
  /// Is given the whole call, as a shell would take it.
  std::function<void(const std::string&)> run;
};

/// Hands each flag of the subcommand its values from the words after the subcommand's name.
/// Throws InputError.
void parse(const Subcommand& subcommand, std::vector<std::string> words);

}  // namespace tenfill::cli
