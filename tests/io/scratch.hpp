#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "io/bytes.hpp"

namespace tenfill {

/// Gives each test an empty folder.
class Scratch : public testing::Test {
 protected:
  Scratch() {
    std::string name = std::filesystem::temp_directory_path() / "tenfill-test-XXXXXX";
    folder = mkdtemp(name.data());
  }
  ~Scratch() override { std::filesystem::remove_all(folder); }

  [[nodiscard]] static std::string contents(const std::filesystem::path& path) {
    return std::string(io::read_file(path).view);
  }

  [[nodiscard]] std::size_t files() const {
    return std::distance(std::filesystem::recursive_directory_iterator(folder), {});
  }

  std::filesystem::path folder;
};

}  // namespace tenfill
