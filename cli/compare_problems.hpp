#pragma once

#include "cli/common_flags.hpp"
#include "cli/destinations.hpp"
#include "tenfill/compare.hpp"

// From the words of `compare` to what the library compares.
namespace tenfill::cli {

/// A value of --hide. Its axis can only be found once a file is read.
struct NamedHiding {
  Hiding hiding;
  std::string axis{};
};

/// Reads "PATTERN:FRACTION[:AXIS]".
[[nodiscard]] NamedHiding hiding_from(const std::string& text);

/// Reads each "NAME[:KEY=VALUE...]", and gives each "[NAME.]KEY=VALUE" to the methods it is for.
[[nodiscard]] std::vector<Contender> contenders_from(const std::vector<std::string>& methods,
                                                     const std::vector<std::string>& settings);

/// Has the values in `file` judge the problem: all the rows of a list, or the cells of a grid that
/// the problem's data lacks.
void read_test(Problem& problem, const Path& file, const Reading& reading, Console& console);

}  // namespace tenfill::cli
