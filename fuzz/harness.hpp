#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "io/bytes.hpp"
#include "tenfill/error.hpp"
#include "tenfill/files.hpp"

namespace tenfill::fuzz {

/// Each target defines this. InputError is the one way in which it may fail.
void test(std::string_view input);

/// A copy with nothing after it, so that the sanitizer sees a read past the end.
inline io::Bytes file_of(std::string_view input) {
  return io::Bytes::own(std::vector<char>(input.begin(), input.end()));
}

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// Options chosen by the input's length, so that seeds stay ordinary files.
ReadOptions options_for(std::string_view input);

/// Asks for all that the command does, and writes the dataset filled.
void use(const Dataset& dataset, const char* output);
void use(const CellFile& cells, const char* output);

}  // namespace tenfill::fuzz
