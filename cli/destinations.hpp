#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "cli/console.hpp"
#include "cli/syntax.hpp"
#include "tenfill/complete.hpp"
#include "tenfill/files.hpp"

namespace tenfill::cli {

using Path = std::filesystem::path;

/// Throws InputError where two outputs are one file, or one would replace an input. Empty paths
/// are skipped, and standard output counts as taken by --json.
void check_distinct(std::vector<Path> outputs, const std::vector<Path>& inputs,
                    const Console& console);

/// Runs checks that make files to see whether they can be made, so that Ctrl-C leaves none behind.
void probe(const std::function<void()>& checks);

/// Lets `write` stage files, and puts them all in place unless the job was interrupted.
void write_together(Console& console, const std::function<void(Outputs&)>& write);

/// OUT, and the bounds and draws that go with it.
struct Answers {
  Path values;
  Path lower;
  Path upper;
  double level = 0.9;
  std::size_t draws = 0;
  static constexpr std::size_t kMostDraws = 1000;

  /// Beside OUT, numbered from 1 before its extensions.
  [[nodiscard]] Path draw_path(std::size_t number) const;
  [[nodiscard]] std::vector<Flag> interval_flags();
  /// The coverage, if either bound is wanted.
  [[nodiscard]] std::optional<double> wanted_level() const;
  /// The files that are wanted.
  [[nodiscard]] std::vector<Path> paths() const;
  void write(const Completion& result,
             const std::function<void(const Values&, const Path&)>& write_one) const;

  /// For listed cells: throws InputError unless the files can be written, and writes them.
  void check_for(const CellFile& asked) const;
  void write_for(const CellFile& asked, const Completion& result, Outputs& outputs) const;
};

}  // namespace tenfill::cli
