#pragma once

#include <string_view>

#include "cli/syntax.hpp"

namespace tenfill::cli {

inline constexpr std::string_view kPurpose =
    "fills the missing cells of tables, sensor cubes, images and rating lists";
inline constexpr std::string_view kExitStatus =
    "0 done; 2 a wrong call or bad input; 1 any other failure; 130 interrupted. A run that fails "
    "writes nothing and leaves earlier files whole.";

/// "fill IN -o FILE [FLAGS]".
[[nodiscard]] std::string synopsis(const Subcommand& subcommand);
/// "-o, --output FILE".
[[nodiscard]] std::string flag_heading(const Flag& flag);
[[nodiscard]] std::string flag_help(const Flag& flag);

[[nodiscard]] std::string overview(const std::vector<Subcommand>& subcommands);
[[nodiscard]] std::string help(const Subcommand& subcommand);

/// In roff.
[[nodiscard]] std::string manual_page(const std::vector<Subcommand>& subcommands);
[[nodiscard]] std::string bash_completion(const std::vector<Subcommand>& subcommands);

}  // namespace tenfill::cli
