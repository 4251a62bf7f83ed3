#include "methods/factor/options.hpp"

#include <algorithm>

namespace tenfill::factor {

std::size_t useful_rank(const Shape& shape) { return cell_count(shape) / std::ranges::max(shape); }

SearchRange rank_range(const Observations& data, int first) {
  SearchRange range{.key = "rank"};
  for (const std::int64_t rank : {1, 2, 3, 5, 7, 10, 15, 20, 30, 45, 60, 90}) {
    if (rank <= first) range.first = range.values.size();
    range.values.emplace_back(rank);
    if (static_cast<std::size_t>(rank) >= useful_rank(data.shape())) break;
  }
  return range;
}

std::vector<SettingValue> multiples(double unit, std::initializer_list<double> values) {
  std::vector<SettingValue> scaled;
  for (const double value : values) scaled.emplace_back(unit * value);
  return scaled;
}

}  // namespace tenfill::factor
