#pragma once

#include <functional>

#include "ops/backend.hpp"

namespace tenfill {

// Copies between the host and a device. All threads take blocks through their staging memory.

using StagedBlock = std::function<void(std::size_t first, std::size_t end, void* items)>;

/// Of `count` items that have `bytes` each, which `write` makes in the cache.
void upload(const Backend& device, void* to, std::size_t count, std::size_t bytes,
            const StagedBlock& write);

/// Of plain bytes.
void upload(const Backend& device, void* to, const void* from, std::size_t bytes);
void download(const Backend& device, void* to, const void* from, std::size_t bytes);

}  // namespace tenfill
