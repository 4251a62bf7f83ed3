#include "ops/transfer.hpp"

#include <cstring>

#include "core/parallel.hpp"

namespace tenfill {
namespace {

void for_staged_blocks(const Backend& device, std::size_t count, std::size_t bytes,
                       const StagedBlock& use) {
  const std::size_t block = Backend::kStagingBytes / bytes;
  if (count > block) device.wait();
  run_blocks(count, block,
             [&](std::size_t first, std::size_t end) { use(first, end, device.staging()); });
}

}  // namespace

void upload(const Backend& device, void* to, std::size_t count, std::size_t bytes,
            const StagedBlock& write) {
  for_staged_blocks(device, count, bytes, [&](std::size_t first, std::size_t end, void* items) {
    write(first, end, items);
    device.copy(static_cast<char*>(to) + first * bytes, items, (end - first) * bytes);
  });
}

void upload(const Backend& device, void* to, const void* from, std::size_t bytes) {
  upload(device, to, bytes, 1, [from](std::size_t first, std::size_t end, void* items) {
    std::memcpy(items, static_cast<const char*>(from) + first, end - first);
  });
}

void download(const Backend& device, void* to, const void* from, std::size_t bytes) {
  for_staged_blocks(device, bytes, 1, [&](std::size_t first, std::size_t end, void* items) {
    device.copy(items, static_cast<const char*>(from) + first, end - first);
    std::memcpy(static_cast<char*>(to) + first, items, end - first);
  });
}

}  // namespace tenfill
