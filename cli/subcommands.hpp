#pragma once

#include <memory>

#include "cli/syntax.hpp"

namespace tenfill::cli {

/// The subcommand that a new Job describes. Its flags fill that job in, and its `run` runs it.
/// A job with a member `call` is told how it was called.
template <class Job>
[[nodiscard]] Subcommand subcommand_of() {
  auto job = std::make_shared<Job>();
  Subcommand subcommand = job->describe();
  subcommand.run = [job]([[maybe_unused]] const std::string& call) {
    if constexpr (requires { job->call; }) job->call = call;
    job->run();
  };
  return subcommand;
}

[[nodiscard]] Subcommand fill_subcommand();
[[nodiscard]] Subcommand fit_subcommand();
[[nodiscard]] Subcommand predict_subcommand();
[[nodiscard]] Subcommand top_subcommand();
[[nodiscard]] Subcommand compare_subcommand();
[[nodiscard]] Subcommand inspect_subcommand();
[[nodiscard]] Subcommand synth_subcommand();
[[nodiscard]] Subcommand methods_subcommand();

}  // namespace tenfill::cli
