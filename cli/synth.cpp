#include "tenfill/synth.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/arguments.hpp"
#include "cli/common_flags.hpp"
#include "cli/destinations.hpp"
#include "cli/subcommands.hpp"
#include "core/parallel.hpp"
#include "core/wording.hpp"
#include "tenfill/inspect.hpp"

namespace tenfill::cli {
namespace {

/// Takes "50,50,50" or "50x50x50".
Take into_lengths(Shape& lengths) {
  return [&lengths](std::string text) {
    std::ranges::replace(text, 'x', ',');
    for (const std::string& word : list_from(text)) lengths.push_back(count_from(word, 1));
  };
}

class SynthJob {
 public:
  Subcommand describe();
  void run();

 private:
  Path output_;
  Path truth_;
  SynthOptions options_;
  int threads_ = 0;
  Console console_;
};

void SynthJob::run() {
  check_distinct({output_, truth_}, {}, console_);
  probe([&] {
    check_writable(output_);
    if (!truth_.empty()) check_writable(truth_);
  });
  const ThreadScope threads(threads_);
  const Synthetic made = synthesize(options_);
  write_together(console_, [&](Outputs& outputs) {
    write_observations(made.given, output_, outputs);
    if (!truth_.empty()) write_observations(made.truth, truth_, outputs);
  });
  if (console_.json) return console_.result(to_json(inspect(made.given)));
  console_.message(fmt::format("Wrote {}: {}, {} observed.\n", output_.string(),
                               shape_text(made.given.shape()), with_commas(made.given.count())));
}

Subcommand SynthJob::describe() {
  const FlagGroup files{
      "Files",
      {{"-o,--output", "OUT", "Where to write the data with its gaps", into(output_), Times::once},
       {"--truth", "FILE", "Also write the whole grid without noise; for ratings, further cells",
        into(truth_)}}};
  const FlagGroup data{
      "Data",
      {{"--kind", "KIND",
        fmt::format("One of {}; the default is {}", fmt::join(synth_kinds(), ", "), options_.kind),
        into(options_.kind), Times::optional, synth_kinds()},
       {"--shape", "I,J,K", "The length of each axis", into_lengths(options_.shape)},
       {"--rank", "R", "The rank, or for tucker one for each axis; the default is 3",
        into_lengths(options_.rank)},
       {"--observed", "SHARE", "The share of the cells that is observed, such as 0.3",
        [this](const std::string& text) { options_.observed = number_from(text); }},
       {"--gaps", "PATTERN",
        fmt::format("One of {}; the default is {}", fmt::join(synth_gaps(), ", "), options_.gaps),
        into(options_.gaps), Times::optional, synth_gaps()},
       {"--noise", "SHARE", "Normal noise, as a share of the standard deviation; the default is 0",
        [this](const std::string& text) { options_.noise = number_from(text); }},
       {"--float32", "", "Use single precision",
        [this](const std::string& /*text*/) { options_.precision = Precision::float32; }},
       seed_flag(options_.seed),
       threads_flag(threads_)}};
  return {"synth",
          "Make test data of known rank, with gaps",
          {files, data, message_flags(console_)},
          {"synth --shape 50,50,50 --rank 5 --observed 0.3 -o gaps.npy --truth all.npy",
           "synth --kind ratings -o train.tns --truth test.tns"}};
}

}  // namespace

Subcommand synth_subcommand() { return subcommand_of<SynthJob>(); }

}  // namespace tenfill::cli
