#include "cli/destinations.hpp"

#include "cli/arguments.hpp"
#include "cli/signals.hpp"
#include "io/format.hpp"

namespace tenfill::cli {
namespace {

bool same_file(const Path& a, const Path& b) {
  std::error_code ignored;
  if (a.empty() || b.empty() || std::filesystem::is_other(a, ignored)) return false;
  const auto whole = [&](const Path& path) {
    const Path found = std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored);
    return found.empty() ? path : found;
  };
  return whole(a) == whole(b);
}

}  // namespace

void check_distinct(std::vector<Path> outputs, const std::vector<Path>& inputs,
                    const Console& console) {
  while (!outputs.empty()) {
    const Path output = outputs.back();
    outputs.pop_back();
    if (output == "-" && console.json) {
      throw InputError("--json and the output '-' both need standard output");
    }
    for (const Path& other : outputs) {
      if (same_file(output, other))
        throw InputError(output.string() + ": two outputs have this name");
    }
    for (const Path& input : inputs) {
      if (output != "-" && same_file(output, input)) {
        throw InputError(output.string() + ": writing it would destroy an input");
      }
    }
  }
}

void probe(const std::function<void()>& checks) {
  {
    const HeldSignals held;
    checks();
  }
  if (stop_signal() != 0) throw Interrupted();
}

void write_together(Console& console, const std::function<void(Outputs&)>& write) {
  console.message("");  // takes the progress bar away, since the terminal may be an output
  const HeldSignals held;
  Outputs outputs;
  write(outputs);
  console.poll();
  outputs.commit();
}

std::vector<Flag> Answers::interval_flags() {
  const auto set_level = [this](const std::string& text) { level = share_from(text); };
  return {
      {"--lower", "FILE", "Also write each fill's lower bound, in a file like OUT", into(lower)},
      {"--upper", "FILE", "Also write each fill's upper bound, in a file like OUT", into(upper)},
      {"--level", "P", "The share of true values between the bounds; the default is 0.9",
       set_level}};
}

std::optional<double> Answers::wanted_level() const {
  return lower.empty() && upper.empty() ? std::nullopt : std::optional(level);
}

std::vector<Path> Answers::paths() const {
  std::vector<Path> wanted{values, lower, upper};
  std::erase(wanted, Path());
  return wanted;
}

void Answers::write(const Completion& result,
                    const std::function<void(const Values&, const Path&)>& write_one) const {
  write_one(result.filled, values);
  if (!lower.empty()) write_one(result.lower, lower);
  if (!upper.empty()) write_one(result.upper, upper);
  if (draws > 0 && !result.draw && result.summary.filled > 0)
    throw InputError("there are too few observed cells to hold any out, which --draws needs");
  for (std::size_t number = 0; number < draws; ++number)
    write_one(result.draw ? result.draw(number) : result.filled, draw_path(number));
}

Path Answers::draw_path(std::size_t number) const {
  if (values == "-" || !values.has_filename())
    throw InputError("--draws writes files beside OUT, which must be a file");
  Path stem = values.stem();
  std::string extensions = values.extension().string();
  if (io::names_gzip(values)) {
    extensions.insert(0, stem.extension().string());
    stem = stem.stem();
  }
  return values.parent_path() / (stem.string() + "." + std::to_string(number + 1) + extensions);
}

void Answers::check_for(const CellFile& asked) const {
  probe([&] {
    for (const Path& path : paths()) {
      check_writable(path);
      if (!holds_whole_grid(path)) continue;
      // Whether an array format takes a vector shows in a trial that is never committed.
      Outputs trial;
      write_cells(asked, std::vector<double>(asked.cells().size(), 0), path, trial);
    }
  });
}

void Answers::write_for(const CellFile& asked, const Completion& result, Outputs& outputs) const {
  write(result,
        [&](const Values& each, const Path& path) { write_cells(asked, each, path, outputs); });
}

}  // namespace tenfill::cli
