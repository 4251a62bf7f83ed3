#pragma once

#include "cli/console.hpp"
#include "cli/syntax.hpp"
#include "tenfill/complete.hpp"
#include "tenfill/files.hpp"

// Flags that several subcommands have. Each keeps a reference to what it is given.
namespace tenfill::cli {

/// How to understand an input file.
struct Reading {
  ReadOptions options;
  /// Whether the other arrays of a file inform the one that is named. They add an axis, so they do
  /// not where cells are asked for by their indices.
  bool with_drivers = false;
  std::vector<std::string> ordered;

  /// Reads a file for this method, or for none, and passes its warnings on.
  [[nodiscard]] std::unique_ptr<Dataset> read(const std::filesystem::path& path,
                                              const std::string& method, Console& console) const;
  /// The dataset's cells, with --ordered applied. Throws InputError where there are none.
  [[nodiscard]] Observations observations(const Dataset& dataset) const;
};

/// Warns where a value such as −999 is about to be fitted as if it were a reading.
void warn_of_missing_code(const Observations& data, Console& console);

[[nodiscard]] FlagGroup reading_flags(Reading& reading);
/// The part of them that a list of cells needs.
[[nodiscard]] FlagGroup cell_reading_flags(ReadOptions& options);
[[nodiscard]] FlagGroup fitting_flags(Request& request);
[[nodiscard]] FlagGroup message_flags(Console& console);

[[nodiscard]] Flag effort_flag(Effort& effort);
[[nodiscard]] Flag seed_flag(std::uint64_t& seed);
[[nodiscard]] Flag threads_flag(int& threads);
[[nodiscard]] Flag bounds_flag(std::vector<Bounds>& bounds);

[[nodiscard]] std::vector<std::string> method_names();

}  // namespace tenfill::cli
