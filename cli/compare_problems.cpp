#include "cli/compare_problems.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/arguments.hpp"
#include "core/wording.hpp"

namespace tenfill::cli {
namespace {

void share_setting(std::vector<Contender>& contenders, const std::string& text) {
  const Pair setting = pair_from(text, "[METHOD.]KEY=VALUE");
  const std::size_t dot = setting.key.find('.');
  const std::string key = setting.key.substr(dot + 1);
  std::vector<std::string> known;
  bool used = false;
  for (Contender& contender : contenders) {
    if (dot != std::string::npos && contender.method != setting.key.substr(0, dot)) continue;
    for (const SettingSpec& spec : find_method(contender.method).settings) {
      if (std::ranges::count(known, spec.key) == 0) known.push_back(spec.key);
      if (spec.key != key) continue;
      contender.settings.emplace(key, setting.value);
      used = true;
    }
  }
  if (used) return;
  throw InputError(fmt::format("--set: no method compared has the setting '{}'; they have {}",
                               setting.key,
                               known.empty() ? "none" : first_few(known, known.size())));
}

void take_grid_as_test(Problem& problem, const Observations& truth, const Path& file) {
  if (truth.shape() != problem.data.shape()) {
    throw InputError(fmt::format("{}: its shape is {}, and that of {} is {}", file.string(),
                                 shape_text(truth.shape()), problem.input,
                                 shape_text(problem.data.shape())));
  }
  for (std::size_t n = 0; n < truth.order(); ++n) {
    const auto& theirs = truth.axes()[n].labels;
    const auto& ours = problem.data.axes()[n].labels;
    if (theirs.empty() || ours.empty() || theirs == ours) continue;
    throw InputError(fmt::format("{}: its labels along {} are not those of {}", file.string(),
                                 axis_name(truth.axes(), n), problem.input));
  }
  const Values given = problem.data.to(Storage::dense).values();
  std::vector<std::size_t> offsets;
  for (std::size_t at = 0; at < given.size(); ++at) {
    if (!std::isnan(given[at]) || std::isnan(truth.values()[at])) continue;
    offsets.push_back(at);
    problem.test_values.push_back(truth.values()[at]);
  }
  problem.test_cells = Cells::at_offsets(truth.shape(), offsets);
}

}  // namespace

NamedHiding hiding_from(const std::string& text) {
  const auto parts = list_from(text, ':');
  if (parts.size() < 2 || parts.size() > 3) {
    throw InputError(
        fmt::format("'{}' is not of the form PATTERN:FRACTION, as random:0.2 is", text));
  }
  const std::size_t pattern =
      choice_from(parts[0] == "fibers" ? "fibres" : parts[0], hiding_patterns());
  return {{static_cast<Hiding::Pattern>(pattern), share_from(parts[1])},
          parts.size() == 3 ? parts[2] : ""};
}

std::vector<Contender> contenders_from(const std::vector<std::string>& methods,
                                       const std::vector<std::string>& settings) {
  std::vector<Contender> contenders;
  for (const std::string& label : methods) {
    if (std::ranges::count(methods, label) > 1) {
      throw InputError(fmt::format("--methods: '{}' is given twice", label));
    }
    const auto parts = list_from(label, ':');
    Contender& contender = contenders.emplace_back(Contender{label, parts[0]});
    for (std::size_t k = 1; k < parts.size(); ++k) {
      const Pair setting = pair_from(parts[k], "KEY=VALUE");
      contender.settings[setting.key] = setting.value;
    }
  }
  // The more particular a setting is, the earlier it is given, and the first one holds.
  std::vector<std::string> ordered(settings.rbegin(), settings.rend());
  std::stable_partition(ordered.begin(), ordered.end(),
                        [](const auto& s) { return s.find('.') < s.find('='); });
  for (const std::string& text : ordered) share_setting(contenders, text);
  for (const Contender& contender : contenders) {
    check_request({.method = contender.method, .settings = contender.settings});
  }
  return contenders;
}

void read_test(Problem& problem, const Path& file, const Reading& reading, Console& console) {
  Reading unmasked = reading;
  unmasked.options.mask.clear();
  const Observations truth = unmasked.read(file, "", console)->observations();
  if (truth.storage() == Storage::dense) {
    take_grid_as_test(problem, truth, file);
  } else {
    problem.test_cells = read_cells(file, problem.data.axes(), reading.options)->cells();
    problem.test_values = truth.values().copy<double>();
    if (problem.test_cells.size() != truth.count()) {
      throw InputError(fmt::format("{}: a test file needs a value in every row, and {} lack one",
                                   file.string(), problem.test_cells.size() - truth.count()));
    }
  }
  if (problem.test_values.empty()) {
    throw InputError(
        fmt::format("{}: it has no value that {} lacks", file.string(), problem.input));
  }
}

}  // namespace tenfill::cli
