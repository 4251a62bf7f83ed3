#pragma once

#include <stdexcept>

namespace tenfill {

/// A wrong call or bad input. The message names the place and the cause. Exit status 2.
class InputError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// A fit that gave no usable answer. Exit status 1.
class FitError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The monitor asked for the job to end. Exit status 130.
class Interrupted : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
};

}  // namespace tenfill
