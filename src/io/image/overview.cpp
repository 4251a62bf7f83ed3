#include "io/image/overview.hpp"

#include <algorithm>
#include <string>
#include <type_traits>

#include "io/array/cell_coder.hpp"

namespace tenfill::io {

FilledPixels::FilledPixels(const Raster& before, Raster after, std::optional<long double> no_data)
    : after_(std::move(after)), changed_(before.rows * before.columns) {
  if (no_data) coding_.codes = {*no_data};
  const std::size_t size = before.pixel_size();
  for (std::size_t at = 0; at < changed_.size(); ++at) {
    const bool same =
        before.samples.view.substr(at * size, size) == after_.samples.view.substr(at * size, size);
    changed_[at] = same && before.hides(at) == after_.hides(at) ? 0 : 1;
  }
}

bool FilledPixels::any() const { return std::ranges::count(changed_, 1) > 0; }

template <class Use>
void FilledPixels::for_each_stale(const Raster& small, Use use) const {
  const auto span = [](std::size_t at, std::size_t few, std::size_t many) {
    return std::pair(at * many / few, ((at + 1) * many + few - 1) / few);
  };
  std::vector<std::size_t> covered;
  for (std::size_t pixel = 0; pixel < small.rows * small.columns; ++pixel) {
    const auto [top, bottom] = span(pixel / small.columns, small.rows, after_.rows);
    const auto [left, right] = span(pixel % small.columns, small.columns, after_.columns);
    covered.clear();
    for (std::size_t row = top; row < bottom; ++row) {
      for (std::size_t at = left; at < right; ++at) covered.push_back(row * after_.columns + at);
    }
    if (std::ranges::none_of(covered, [&](std::size_t at) { return changed_[at] != 0; })) continue;
    // The middle one comes first.
    std::swap(covered.front(), covered[(bottom - top) / 2 * (right - left) + (right - left) / 2]);
    use(pixel, covered);
  }
}

Raster FilledPixels::refreshed(const Raster& overview) const {
  std::string samples(overview.samples.view);
  const std::size_t size = after_.pixel_size();
  visit_scalar(after_.type, [&]<class T>(T) {
    const CellCoder<T> coder(after_.type, coding_);
    for_each_stale(overview, [&](std::size_t pixel, const std::vector<std::size_t>& covered) {
      for (std::size_t band = 0; band < size; band += sizeof(T)) {
        char* into = &samples[pixel * size + band];
        double sum = 0;
        double count = 0;
        for (const std::size_t at : covered) {
          const T sample = load<T>(&after_.samples.view[at * size + band]);
          if (coder.missing(sample) || after_.hides(at)) continue;
          store(sample, into);
          if (std::is_integral_v<T>) break;
          sum += coder.value(sample);
          count += 1;
        }
        if (count > 0) store(coder.nearest(sum / count), into);
      }
    });
  });
  Raster result = overview;
  result.samples = Bytes::own(std::move(samples));
  return result;
}

Raster FilledPixels::unmasked(const Raster& mask) const {
  std::string samples(mask.samples.view);
  for_each_stale(mask, [&](std::size_t pixel, const std::vector<std::size_t>& /*covered*/) {
    if (samples[pixel] == 0) samples[pixel] = static_cast<char>(mask.highest());
  });
  Raster result = mask;
  result.samples = Bytes::own(std::move(samples));
  return result;
}

}  // namespace tenfill::io
