#include "tenfill/top.hpp"

#include "cli/arguments.hpp"
#include "cli/common_flags.hpp"
#include "cli/destinations.hpp"
#include "cli/subcommands.hpp"
#include "core/parallel.hpp"
#include "tenfill/model_file.hpp"

namespace tenfill::cli {
namespace {

class TopJob {
 public:
  Subcommand describe();
  void run();

 private:
  Path model_;
  TopQuery query_;
  int threads_ = 0;
  Console console_;
};

void TopJob::run() {
  const ThreadScope threads(threads_);
  const SavedModel saved = read_model(model_);
  const Ranking ranking = top(*saved.restore(), saved.axes, saved.observed, query_);
  console_.result(console_.json ? to_json(ranking)
                                : to_csv(ranking, saved.value.empty() ? "value" : saved.value));
  for (const std::string& warning : ranking.warnings) console_.warn(warning);
}

Subcommand TopJob::describe() {
  const auto add_id = [this](const std::string& text) {
    const Pair given = pair_from(text, "AXIS=ID");
    query_.ids.emplace_back(given.key, given.value);
  };
  const FlagGroup query{
      "What to rank",
      {{"MODEL", "", "A model file from fit", into(model_), Times::once},
       {"--for", "AXIS=ID", "Whom to rank for; time is its latest step unless given", add_id,
        Times::some},
       {"-n,--count", "N", "How many items to list; the default is 10",
        [this](const std::string& text) { query_.count = count_from(text, 1); }},
       {"--items", "AXIS", "The axis to rank; the default is the first other one that is not time",
        into(query_.items)},
       {"--include-seen", "", "Also rank the items that were observed for them",
        switch_on(query_.include_seen)},
       threads_flag(threads_)}};
  return {"top",
          "List the best items that someone has not seen, from a saved model",
          {query, message_flags(console_)},
          {"top model --for userId=7 -n 10"}};
}

}  // namespace

Subcommand top_subcommand() { return subcommand_of<TopJob>(); }

}  // namespace tenfill::cli
