#pragma once

#include "ops/backend.hpp"
#include "tenfill/complete.hpp"
#include "tenfill/method.hpp"

namespace tenfill {

/// Throws InputError, naming what is lacking, where there is no card to use.
[[nodiscard]] const Backend& open_cuda();

/// What keeps the fits to this data off a device, or nothing.
[[nodiscard]] std::string lack_of_room(const Backend& device, const Observations& data);

/// Whether a fit of this method to this data is long enough on the host to repay opening a card.
[[nodiscard]] bool gains_from_device(const Method& method, const Observations& data);

/// Null for the host. Throws InputError where CUDA is asked for in vain.
[[nodiscard]] const Backend* device_for(const Request& request, const Observations& data);

}  // namespace tenfill
