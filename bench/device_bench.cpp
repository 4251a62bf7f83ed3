// An iteration on the host's cores and on the card, for bench/cuda.py. The arguments are rows such
// as halrtc:100 (the side of four axes) or als:16:100000000 (the rank and the cells).
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <sstream>

#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "run/device.hpp"

namespace tenfill {
namespace {

class Stopwatch : public Monitor {
 public:
  bool inspect(Step& /*step*/, const Predictor& /*current*/) override {
    ends_.push_back(std::chrono::steady_clock::now());
    return true;
  }

  /// The mean of the last iterations, which have no setting up in them.
  [[nodiscard]] double seconds(int count) const {
    return std::chrono::duration<double>(ends_.back() - ends_.rbegin()[count]).count() / count;
  }

 private:
  std::vector<std::chrono::steady_clock::time_point> ends_;
};

std::vector<float> normal_numbers(std::size_t count, std::uint64_t stream) {
  std::vector<float> numbers(count);
  Random(0, stream).normals(numbers);
  return numbers;
}

/// Of rank 2, with a fifth observed.
Observations tensor_of(std::size_t side) {
  const std::vector<float> factors = normal_numbers(8 * side, 0);
  Buffer<float> grid(side * side * side * side);
  run_blocks(grid.size(), kBlockCells, [&](std::size_t first, std::size_t end) {
    Random random(1, first);
    for (std::size_t at = first; at < end; ++at) {
      float terms[2] = {1, 1};
      for (std::size_t n = 0, rest = at; n < 4; ++n, rest /= side) {
        for (std::size_t r = 0; r < 2; ++r) terms[r] *= factors[2 * (n * side + rest % side) + r];
      }
      grid[at] = random.uniform() < 0.2 ? terms[0] + terms[1] : NAN;
    }
  });
  return Observations::dense(Shape(4, side), std::move(grid));
}

/// Noisy ratings of rank 8, in the Netflix Prize's shape, whose counts follow a power law.
Observations ratings_of(std::size_t count) {
  const Shape shape{480'189, 17'770};
  const std::vector<float> factors[2] = {normal_numbers(8 * shape[0], 1),
                                         normal_numbers(8 * shape[1], 2)};
  Cells::Columns columns(2, std::vector<Index>(count));
  Buffer<float> values(count);
  run_blocks(count, kBlockCells, [&](std::size_t first, std::size_t end) {
    Random random(2, first);
    for (std::size_t k = first; k < end; ++k) {
      for (std::size_t n = 0; n < 2; ++n) {
        const double place = std::pow(random.uniform(), 2) * static_cast<double>(shape[n]);
        columns[n][k] = static_cast<Index>(static_cast<std::size_t>(place) * 7919 % shape[n]);
      }
      values[k] = static_cast<float>(3.5 + 0.7 * random.normal());
      for (std::size_t r = 0; r < 8; ++r)
        values[k] += 0.2F * factors[0][std::size_t{8} * columns[0][k] + r] *
                     factors[1][std::size_t{8} * columns[1][k] + r];
    }
  });
  return Observations::list(shape, Cells(std::move(columns)), std::move(values));
}

void time_row(std::string row, Observations& ratings) {
  std::ranges::replace(row, ':', ' ');
  std::string method;
  std::int64_t size = 0;
  std::size_t count = 0;
  std::istringstream(row) >> method >> size >> count;
  if (count > 0 && ratings.values().size() != count) ratings = ratings_of(count);
  const Observations data = count > 0 ? ratings : tensor_of(size);
  const int timed = count > 0 ? 3 : 15;
  Settings settings{{"iterations", std::int64_t{count > 0 ? 5 : 20}}, {"tolerance", 0.0}};
  if (count > 0) settings["rank"] = size;
  fmt::print("{}", row);
  for (const Backend* device : {static_cast<const Backend*>(nullptr), &open_cuda()}) {
    Stopwatch watch;
    const auto model =
        find_method(method).fit(data, settings, {.monitor = watch, .device = device});
    const Step& last = model->summary.history.back();
    fmt::print(" {:.6f} {:.6g}", watch.seconds(timed), count > 0 ? last.train_rmse : last.change);
  }
  fmt::print("\n");
}

}  // namespace
}  // namespace tenfill

int main(int count, char** words) {
  tenfill::Observations ratings;
  for (int k = 1; k < count; ++k) tenfill::time_row(words[k], ratings);
}
