#include "run/device.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "core/plugin.hpp"

namespace tenfill {

const Backend* open_device(Device wanted) {
  // The back end has not been measured on a card, so nothing says where it would gain.
  if (wanted != Device::cuda) return nullptr;
  void* open = plugin_function("libtenfill_cuda.so", "tenfill_open_cuda", RTLD_NOW,
                               "the device cuda needs NVIDIA's libraries, which the CUDA toolkit "
                               "and `pip install 'tenfill[cuda]'` provide");
  const char* why = "this tenfill lacks its CUDA plug-in, which is built where nvcc is found";
  const Backend* cuda =
      open != nullptr ? reinterpret_cast<decltype(&tenfill_open_cuda)>(open)(&why) : nullptr;
  if (cuda == nullptr) throw InputError(fmt::format("the device cuda cannot be used: {}", why));
  return cuda;
}

void require_device_memory(const Backend& device, std::size_t cells) {
  // `smooth` holds the most, and large fits run one at a time.
  constexpr double kCopies = 16;
  const double bytes = kCopies * sizeof(float) * static_cast<double>(cells);
  if (const double free = device.free_bytes(); bytes > free) {
    throw InputError(
        fmt::format("this job needs {:.3g} GB on the card, and {:.3g} GB is free; "
                    "the device cpu has no such limit",
                    bytes / 1e9, free / 1e9));
  }
}

}  // namespace tenfill
