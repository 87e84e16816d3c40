#include "pten/tests/emulator/device_memory.h"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "pten/tests/emulator/fault.h"

namespace pten::emulator {
namespace {

constexpr size_t kCapacity = size_t{8} << 30;
constexpr size_t kMostIdleBytes = 256 << 20;

const auto kPageSize = static_cast<size_t>(sysconf(_SC_PAGESIZE));

size_t WholePages(size_t bytes) { return (bytes + kPageSize - 1) / kPageSize * kPageSize; }

}  // namespace

std::byte* DeviceMemory::Reserve(size_t bytes) {
  if (bytes > kCapacity - used_bytes_) return nullptr;
  const size_t size = WholePages(bytes);
  std::byte* block = nullptr;
  if (const auto node = idle_.extract(size)) {
    idle_bytes_ -= size;
    block = node.mapped();
  } else {
    void* pages =
        mmap(nullptr, size + 2 * kPageSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) return nullptr;
    block = static_cast<std::byte*>(pages) + kPageSize;
    madvise(block, size, MADV_HUGEPAGE);
  }
  used_bytes_ += size;
  blocks_[block] = {.bytes = bytes};
  return block;
}

void DeviceMemory::Commit(std::byte* block) {
  Blocks::value_type& entry = *blocks_.find(block);
  const size_t bytes = entry.second.bytes;
  entry.second.is_committed = true;
  Protect(entry, /*open=*/true);
  std::memset(block, kPoison, bytes);
  __asan_poison_memory_region(block + bytes, WholePages(bytes) - bytes);
}

void DeviceMemory::Release(std::byte* block) {
  const auto entry = blocks_.find(block);
  if (entry == blocks_.end() || !entry->second.is_committed) {
    Fault("memory is freed before it is allocated, or twice");
  }
  const size_t size = WholePages(entry->second.bytes);
  Protect(*entry, /*open=*/false);
  __asan_unpoison_memory_region(block + size - kPageSize, kPageSize);
  blocks_.erase(entry);
  if (idle_bytes_ > kMostIdleBytes) Trim();
  used_bytes_ -= size;
  idle_bytes_ += size;
  idle_.emplace(size, block);
}

bool DeviceMemory::Contains(const void* address, size_t bytes) const {
  const auto* first = static_cast<const std::byte*>(address);
  const auto entry = blocks_.lower_bound(first);
  return entry != blocks_.end() &&
         static_cast<size_t>(first - entry->first) + bytes <= entry->second.bytes;
}

void DeviceMemory::Open() {
  for (Blocks::value_type& entry : blocks_) Protect(entry, entry.second.is_committed);
}

void DeviceMemory::Open(const void* address) {
  const auto entry = blocks_.lower_bound(static_cast<const std::byte*>(address));
  if (!Contains(address, 1) || !entry->second.is_committed) {
    Fault("a copy uses device memory that is freed, or not yet allocated");
  }
  Protect(*entry, /*open=*/true);
}

void DeviceMemory::Close() {
  for (Blocks::value_type& entry : blocks_) Protect(entry, /*open=*/false);
}

void DeviceMemory::Trim() {
  for (const auto& [size, block] : idle_) munmap(block - kPageSize, size + 2 * kPageSize);
  idle_.clear();
  idle_bytes_ = 0;
}

void DeviceMemory::Protect(Blocks::value_type& block, bool open) {
  if (block.second.is_open == open) return;
  block.second.is_open = open;
  const int access = open ? PROT_READ | PROT_WRITE : PROT_NONE;
  if (mprotect(block.first, WholePages(block.second.bytes), access) != 0) Fault("mprotect failed");
}

}  // namespace pten::emulator
