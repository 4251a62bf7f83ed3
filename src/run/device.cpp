#include "run/device.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <numeric>

#include "core/plugin.hpp"
#include "problem/profile.hpp"

namespace tenfill {

const Backend& open_cuda() {
  const auto refusal = [](std::string_view why) {
    return InputError(fmt::format("the device cuda cannot be used: {}", why));
  };
  // Before the plug-in, whose libraries take long to load.
  if (dlopen("libcuda.so.1", RTLD_LAZY) == nullptr) throw refusal("no NVIDIA driver is installed");
  static const pid_t opener = getpid();
  if (getpid() != opener)
    throw refusal("this process was forked from one that used the card; start it by 'spawn'");
  void* open = plugin_function("libtenfill_cuda.so", "tenfill_open_cuda", RTLD_NOW,
                               "the device cuda needs NVIDIA's libraries, which the CUDA toolkit "
                               "and `pip install 'tenfill[cuda]'` provide");
  const char* why = "this tenfill lacks its CUDA plug-in, which is built where nvcc is found";
  const Backend* cuda =
      open != nullptr ? reinterpret_cast<decltype(&tenfill_open_cuda)>(open)(&why) : nullptr;
  if (cuda == nullptr) throw refusal(why);
  return *cuda;
}

std::string lack_of_room(const Backend& device, const Observations& data) {
  // Of a grid, `smooth` holds the most, and large fits run one at a time. A list is sorted along
  // each axis, and a row has five copies of up to 128 columns.
  const auto cells = static_cast<double>(data.values().size());
  const auto rows = static_cast<double>(std::reduce(data.shape().begin(), data.shape().end()));
  const bool dense = data.storage() == Storage::dense;
  const double bytes =
      sizeof(float) * (dense ? 16 * cells : std::pow(data.order(), 2) * cells + 5 * 128 * rows);
  if (dense && cells >= 0x1p31) return "a grid on the card has under 2,147,483,648 cells";
  const double free = device.free_bytes();
  return bytes <= free ? ""
                       : fmt::format("this job needs {:.3g} GB on the card, and {:.3g} GB is free",
                                     bytes / 1e9, free / 1e9);
}

bool gains_from_device(const Method& method, const Observations& data) {
  constexpr std::size_t kLeastCells = 4'000'000;
  if (!method.composite) return method.uses_device && data.values().size() >= 4 * kLeastCells;
  if (data.values().size() < kLeastCells) return false;
  // The methods for tables of records keep to the host.
  return !is_unordered_matrix(data);
}

const Backend* device_for(const Request& request, const Observations& data) {
  const Method& method = find_method(request.method);
  const bool demanded = request.device == Device::cuda;
  // The processes of a cluster would all take the same card.
  const bool offered = request.device == Device::any && request.cluster->size() == 1;
  if (demanded ? !method.composite && !method.uses_device
               : !offered || !gains_from_device(method, data))
    return nullptr;
  try {
    const Backend& cuda = open_cuda();
    if (const std::string lack = lack_of_room(cuda, data); !lack.empty())
      throw InputError(lack + "; the device cpu has no such limit");
    return &cuda;
  } catch (const std::exception&) {
    if (demanded) throw;
    return nullptr;
  }
}

}  // namespace tenfill
