#include <fmt/format.h>

#include <cctype>

#include "core/wording.hpp"
#include "tenfill/text.hpp"

namespace tenfill {
namespace {

std::string method_traits(const Method& method) {
  std::string text = method.name == "auto"              ? "Works on grids and on lists."
                     : method.storage == Storage::dense ? "Works on the whole grid."
                                                        : "Works on the observed cells alone.";
  if (method.non_negative) text += " Takes no negative value.";
  if (method.stops_early) text += " Held-out cells choose when it stops.";
  if (method.scales_out) text += " Runs under MPI and keeps checkpoints.";
  return text;
}

std::string setting_help(const SettingSpec& setting) {
  std::string help = setting.help;
  if (!help.empty()) help[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(help[0])));
  if (!help.ends_with('.')) help += '.';
  if (setting.choices.empty()) return help;
  return fmt::format("{} One of {}.", help, fmt::join(setting.choices, ", "));
}

std::string markdown_cell(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '|' || letter == '*') escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

}  // namespace

std::string default_text(const SettingSpec& setting) {
  if (setting.searched) return "chosen on held-out cells";
  const std::string value = setting.fallback ? to_text(*setting.fallback) : "";
  return value.empty() ? "from the data" : value;
}

std::string to_text(const Method& method) {
  std::string text =
      hanging(method.name, method.about, 10) + hanging("", method_traits(method), 10);
  if (!method.source.empty()) text += hanging("", method.source, 10);
  for (const SettingSpec& setting : method.settings) {
    text += hanging("    " + setting.key,
                    fmt::format("{} [{}]", setting_help(setting), default_text(setting)), 20);
  }
  return text;
}

std::string to_markdown(const Method& method) {
  std::string text = fmt::format("### `{}`\n\n{} {}\n", method.name, markdown_cell(method.about),
                                 method_traits(method));
  if (!method.source.empty()) text += fmt::format("\nSource: {}\n", markdown_cell(method.source));
  if (!method.settings.empty()) text += "\n| setting | default | meaning |\n|---|---|---|\n";
  for (const SettingSpec& setting : method.settings) {
    text += fmt::format("| `{}` | {} | {} |\n", setting.key, default_text(setting),
                        markdown_cell(setting_help(setting)));
  }
  return text;
}

}  // namespace tenfill
