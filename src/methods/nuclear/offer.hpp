#pragma once

#include "methods/common/offer.hpp"

namespace tenfill {

/// Gives an offer of a nuclear-norm method its work for this many iterations. Of three axes or
/// more, one with a large Gram matrix is left out: it would cost most of the time.
[[nodiscard]] Offer nuclear_offer(Offer offer, const Shape& shape, double iterations);

}  // namespace tenfill
