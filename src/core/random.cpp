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

void Random::signs(std::span<float> out) {
  std::uint64_t bits = 0;
  for (std::size_t k = 0; k < out.size(); ++k, bits >>= 1) {
    if (k % 64 == 0) bits = (*this)();
    out[k] = static_cast<float>(2 * static_cast<int>(bits & 1) - 1);
  }
}

double Random::gamma(double shape) {
  return boost::random::gamma_distribution<double>(shape)(*this);
}

}  // namespace tenfill
