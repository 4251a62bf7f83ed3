#include "methods/nuclear/offer.hpp"

#include <algorithm>

namespace tenfill {

Offer nuclear_offer(Offer offer, const Shape& shape, double iterations) {
  const std::size_t cells = cell_count(shape);
  std::vector<double> weights;
  for (const std::size_t length : shape) {
    const auto side = static_cast<double>(std::min(length, cells / length));
    weights.push_back(shape.size() > 2 && side > 520 ? 0 : 1);
    offer.work += iterations * weights.back() *
                  (static_cast<double>(cells) * (0.7 + 0.008 * side) + 0.025 * side * side * side);
  }
  if (std::ranges::max(weights) > 0) offer.settings["weights"] = weights;
  return offer;
}

}  // namespace tenfill
