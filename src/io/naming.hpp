#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "tenfill/error.hpp"

namespace tenfill::io {

/// Runs `job`, and puts the file's name in front of an InputError that does not start with it.
template <class Job>
decltype(auto) naming_file(const std::filesystem::path& path, Job&& job) {
  try {
    return job();
  } catch (const InputError& error) {
    const std::string name = path == "-" ? "standard input" : path.string();
    if (std::string_view(error.what()).starts_with(name)) throw;
    throw InputError(name + ": " + error.what());
  }
}

}  // namespace tenfill::io
