#include "io/side.hpp"

#include "tenfill/error.hpp"

namespace tenfill::io {

Observations with_side(Observations data, const ReadOptions& options) {
  if (!options.side.empty()) throw InputError("--side is not supported yet");
  return data;
}

}  // namespace tenfill::io
