#pragma once

#include "ops/backend.hpp"
#include "tenfill/complete.hpp"

namespace tenfill {

/// Null for the host. Throws InputError, naming what is lacking, where CUDA is asked for in vain.
[[nodiscard]] const Backend* open_device(Device wanted);

/// Throws InputError unless the fits to a grid of so many cells have room on the device.
void require_device_memory(const Backend& device, std::size_t cells);

}  // namespace tenfill
