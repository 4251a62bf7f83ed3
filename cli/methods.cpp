#include <fmt/format.h>

#include "cli/arguments.hpp"
#include "cli/common_flags.hpp"
#include "cli/subcommands.hpp"
#include "tenfill/text.hpp"

namespace tenfill::cli {
namespace {

class MethodsJob {
 public:
  Subcommand describe();
  void run();

 private:
  std::string name_;
  bool markdown_ = false;
  Console console_;
};

void MethodsJob::run() {
  std::vector<const Method*> shown;
  if (!name_.empty()) shown.push_back(&find_method(name_));
  for (const Method& method : methods()) {
    if (name_.empty()) shown.push_back(&method);
  }
  if (console_.json) return console_.result(to_json(shown));
  std::vector<std::string> parts;
  for (const Method* method : shown) {
    parts.push_back(markdown_ ? to_markdown(*method) : to_text(*method));
  }
  console_.result(fmt::to_string(fmt::join(parts, "\n")));
}

Subcommand MethodsJob::describe() {
  FlagGroup messages = message_flags(console_);
  messages.add({{"--markdown", "", "Print Markdown, as the manual has it", switch_on(markdown_)}});
  return {
      "methods",
      "List the methods, with their settings and [defaults]",
      {{"Which", {{"NAME", "", "Only this method", into(name_), Times::optional, method_names()}}},
       messages},
      {"methods", "methods tnn"}};
}

}  // namespace

Subcommand methods_subcommand() { return subcommand_of<MethodsJob>(); }

}  // namespace tenfill::cli
