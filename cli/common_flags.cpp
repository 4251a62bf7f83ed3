#include "cli/common_flags.hpp"

#include <fmt/format.h>

#include "cli/arguments.hpp"
#include "tenfill/inspect.hpp"

namespace tenfill::cli {
namespace {

Bounds bounds_from(const std::string& text) {
  const std::size_t from = text.rfind('=') + 1;
  const std::size_t middle = text.find_first_of(":,", from);
  if (middle == std::string::npos) {
    throw InputError(fmt::format("'{}' is not of the form LOW:HIGH or COLUMN=LOW:HIGH", text));
  }
  Bounds bounds{.column = from > 0 ? text.substr(0, from - 1) : ""};
  if (middle > from) bounds.least = number_from(text.substr(from, middle - from));
  if (middle + 1 < text.size()) bounds.most = number_from(text.substr(middle + 1));
  return bounds;
}

Take set_to(std::optional<bool>& target, bool value) {
  return [&target, value](const std::string& /*text*/) {
    if (target == !value) throw InputError("its opposite is given too");
    target = value;
  };
}

}  // namespace

std::vector<std::string> method_names() {
  std::vector<std::string> names;
  for (const Method& method : methods()) names.push_back(method.name);
  return names;
}

std::unique_ptr<Dataset> Reading::read(const std::filesystem::path& path, const std::string& method,
                                       Console& console) const {
  ReadOptions wanted = options;
  if (!method.empty() && find_method(method).non_negative) wanted.non_negative_for = method;
  if (!with_drivers && !wanted.variable.empty() && wanted.drivers.empty())
    wanted.drivers = {"none"};
  console.progress("reading", 0);
  auto dataset = read_dataset(path, wanted);
  for (const std::string& warning : dataset->warnings()) console.warn(warning);
  return dataset;
}

Observations Reading::observations(const Dataset& dataset) const {
  if (dataset.observations().count() == 0) {
    throw InputError(dataset.source.string() + ": nothing is observed: every cell is missing");
  }
  return with_ordered(dataset.observations(), ordered);
}

void warn_of_missing_code(const Observations& data, Console& console) {
  const auto code = find_missing_code(data);
  if (code && code->certain) console.warn(code->advice("--missing "));
}

FlagGroup cell_reading_flags(ReadOptions& options) {
  const std::vector<std::string> marks{"point", "comma"};
  return {
      "Reading",
      {{"--index", "A,B,C",
        "A long table's axis columns; a time column may be binned, as in timestamp:month",
        into_list(options.index)},
       {"--value", "A[,B]", "A long table's value column or columns", into(options.value)},
       {"--sheet", "NAME", "Which sheet of a workbook", into(options.sheet)},
       {"--encoding", "NAME", "The encoding of a text file that is not UTF-8, such as cp1252",
        into(options.encoding)},
       {"--decimal", "MARK", "The decimal mark, point or comma, where a table leaves it open",
        [&options, marks](const std::string& text) {
          options.decimal = ".,"[choice_from(text, marks)];
        },
        Times::optional, marks},
       {"--header", "", "A table's first row names its columns", set_to(options.header, true)},
       {"--no-header", "", "A table's first row is data", set_to(options.header, false)},
       {"--day-first", "", "Read 01/02/2024 as 1 February", set_to(options.day_first, true)},
       {"--month-first", "", "Read 01/02/2024 as 2 January", set_to(options.day_first, false)}}};
}

FlagGroup reading_flags(Reading& reading) {
  ReadOptions& options = reading.options;
  FlagGroup group = cell_reading_flags(options);
  group.flags.insert(
      group.flags.begin(),
      {{"--missing", "[COLUMN=]V",
        "A value that means missing, such as 0 or -999; NaN and empty cells do",
        [&](const std::string& text) { options.missing.push_back(text); }, Times::any},
       {"--mask", "FILE",
        "A file of the same shape in which anything but 0 (white, in an image) marks a gap",
        into(options.mask)},
       {"--variable", "A[,B]", "Which array or arrays, in a file with several",
        into(options.variable)},
       {"--columns", "A,B", "Use only these columns of a wide table", into_list(options.columns),
        Times::any},
       {"--skip-columns", "A,B", "Pass these columns of a wide table through untouched",
        into_list(options.skip_columns), Times::any},
       {"--kind", "COLUMN=KIND",
        "What a column is: number, count, ordinal, category, circular, cumulative, id or text",
        [&](const std::string& text) {
          const Pair given = pair_from(text, "COLUMN=KIND");
          options.kinds[given.key] = kind_named(given.value);
        },
        Times::any},
       {"--time", "A[,B,C]", "The column or columns that hold a table's time",
        into_list(options.time)},
       {"--time-format", "F", "How the time is spelled, as strptime takes it: %Y%m%d%H",
        into(options.time_format)},
       {"--drivers", "A,B", "Columns or variables that inform the others and are not filled",
        into_list(options.drivers), Times::any},
       {"--side", "AXIS=FILE",
        "A table of ids of an axis and what is known of them: coordinates, genres, ages",
        [&](const std::string& text) {
          const Pair given = pair_from(text, "AXIS=FILE");
          options.side[given.key] = given.value;
        },
        Times::any},
       {"--leave", "FILE", "A mask of the cells to leave alone, such as land", into(options.leave)},
       {"--ordered", "AXES",
        "The axes (names, numbers from 0, or none) along which neighbours are alike; otherwise "
        "taken from the file or found from the data",
        into_list(reading.ordered), Times::any}});
  return group;
}

FlagGroup fitting_flags(Request& request) {
  const auto set = [&request](const std::string& text) {
    const Pair setting = pair_from(text, "KEY=VALUE");
    request.settings[setting.key] = setting.value;
  };
  const std::vector<std::string> devices{"auto", "cpu", "cuda"};
  return {"Fitting",
          {{"--method", "NAME", "How to fit; the default is auto, and 'tenfill methods' lists all",
            into(request.method), Times::optional, method_names()},
           {"--set", "KEY=VALUE", "A setting of the method, used as given and never tuned", set,
            Times::any},
           effort_flag(request.effort),
           {"--validate", "", "Hold cells out for an expected error, whatever the method",
            set_to(request.validate, true)},
           {"--no-validate", "", "Hold no cells out: one fit, with no search and no expected error",
            set_to(request.validate, false)},
           {"--device", "WHERE", "Where to compute: auto (the default), cpu or cuda",
            [&request, devices](const std::string& text) {
              request.device = static_cast<Device>(choice_from(text, devices));
            },
            Times::optional, devices},
           seed_flag(request.seed),
           threads_flag(request.threads)}};
}

FlagGroup message_flags(Console& console) {
  return {"Messages",
          {{"--json", "", "Print the result as one JSON object on standard output",
            switch_on(console.json)},
           {"-q,--quiet", "", "Print no progress and no summary, only warnings and errors",
            switch_on(console.quiet)}}};
}

Flag effort_flag(Effort& effort) {
  const std::vector<std::string> words{"quick", "normal", "thorough"};
  return {"--effort",
          "LEVEL",
          "How hard to search: quick, normal (the default) or thorough",
          [&effort, words](const std::string& text) {
            effort = static_cast<Effort>(choice_from(text, words));
          },
          Times::optional,
          words};
}

Flag seed_flag(std::uint64_t& seed) {
  return {"--seed", "S", "The seed of all random choices; the default is 0",
          [&seed](const std::string& text) { seed = count_from(text); }};
}

Flag threads_flag(int& threads) {
  constexpr int kMostThreads = 1024;
  return {"--threads", "N", "How many cores to use; the default is all that are usable",
          [&threads](const std::string& text) {
            threads = static_cast<int>(count_from(text, 0, kMostThreads));
          }};
}

Flag bounds_flag(std::vector<Bounds>& bounds) {
  return {"--bounds", "[COLUMN=]LOW:HIGH",
          "Keep the fills, or one column's, within limits; either may be left out, as in 0:",
          [&bounds](const std::string& text) { bounds.push_back(bounds_from(text)); }, Times::any};
}

}  // namespace tenfill::cli
