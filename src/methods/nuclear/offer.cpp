#include "methods/nuclear/offer.hpp"

#include <algorithm>

namespace tenfill {

Offer nuclear_offer(Offer offer, const Shape& shape, double iterations) {
  const std::size_t cells = cell_count(shape);
  std::vector<double> weights;
  for (const std::size_t length : shape) {
    const auto side = static_cast<double>(std::min(length, cells / length));
    weights.push_back(shape.size() > 2 && side > 520 ? 0 : 1);
    // Its cost for each cell grows with the side, and it then gets only what others leave.
    if (weights.back() > 0 && side > 400) offer.tier = Offer::Tier::third;
    offer.work += iterations * weights.back() *
                  (static_cast<double>(cells) * (1 + 0.011 * side) + 0.03 * side * side * side);
  }
  if (std::ranges::max(weights) > 0) offer.settings["weights"] = weights;
  return offer;
}

}  // namespace tenfill
