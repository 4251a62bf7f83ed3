#pragma once

#include <functional>

#include "ops/backend.hpp"

namespace tenfill {

// Copies between the host and a device, of `count` items that have `bytes` each. All threads take
// blocks of them through their staging memory, where a callback writes or reads them in the cache.

using StagedBlock = std::function<void(std::size_t first, std::size_t end, void* items)>;

void upload(const Backend& device, void* to, std::size_t count, std::size_t bytes,
            const StagedBlock& write);
void download(const Backend& device, const void* from, std::size_t count, std::size_t bytes,
              const StagedBlock& read);

/// Of plain bytes.
void upload(const Backend& device, void* to, const void* from, std::size_t bytes);
void download(const Backend& device, void* to, const void* from, std::size_t bytes);

}  // namespace tenfill
