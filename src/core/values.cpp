#include "tenfill/values.hpp"

namespace tenfill {

Values Values::to(Precision wanted) const {
  if (wanted == precision()) return *this;
  return wanted == Precision::float32 ? Values(copy<float>()) : Values(copy<double>());
}

}  // namespace tenfill
