#pragma once

#include <string>
#include <vector>

namespace tenfill::cli {

/// Runs the command on the words after the program's name, and returns its exit status.
[[nodiscard]] int run_command(const std::vector<std::string>& words);

}  // namespace tenfill::cli
