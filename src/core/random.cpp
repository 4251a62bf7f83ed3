#include "core/random.hpp"

#include <Random123/philox.h>

#include <boost/random/gamma_distribution.hpp>
#include <boost/random/normal_distribution.hpp>

namespace tenfill {

void Random::refill() {
  const auto block = r123::Philox4x64()({{counter_[0], counter_[1], counter_[2], counter_[3]}},
                                        {{key_[0], key_[1]}});
  block_ = {block[0], block[1], block[2], block[3]};
  left_ = block_.size();
  ++counter_[0];
}

double Random::normal() { return boost::random::normal_distribution<double>()(*this); }

void Random::normals(std::span<float> out) {
  boost::random::normal_distribution<double> standard;
  for (float& value : out) value = static_cast<float>(standard(*this));
}

double Random::gamma(double shape) {
  return boost::random::gamma_distribution<double>(shape)(*this);
}

}  // namespace tenfill
