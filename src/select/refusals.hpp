#pragma once

#include "tenfill/error.hpp"

// Bad input that a caller may answer by asking for less.
namespace tenfill {

/// Intervals were asked of data that has too few cells to hold any out.
class TooFewCells : public InputError {
 public:
  using InputError::InputError;
};

/// None of the candidates that were named suits the data.
class NoSuchCandidate : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace tenfill
