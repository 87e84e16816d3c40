#include "pten/backends/cpu/cpu_allocator.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <utility>
#include <vector>

#include "pten/core/fork_safe_mutex.h"
#include "pten/core/recycling.h"

namespace pten {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;

struct Block {
  void* address;
  size_t size;
};

// Four sizes per doubling: similar requests share blocks, and at most a fifth of one is unused.
size_t SizeClassOf(size_t bytes) {
  const size_t step = std::max(std::bit_floor(bytes) / 4, kCpuAlignment);
  return (bytes + step - 1) / step * step;
}

void* AllocateFromSystem(size_t size) {
  const bool is_huge = size >= kHugePage;
  void* address = nullptr;
  if (posix_memalign(&address, is_huge ? kHugePage : kCpuAlignment, size) != 0) return nullptr;
  if (is_huge) madvise(address, size, MADV_HUGEPAGE);
  return address;
}

class BlockCache {
 public:
  static BlockCache& Instance() {
    static auto* const cache = new BlockCache;  // Never destroyed: tensors may outlive main.
    return *cache;
  }

  // The most recently freed block of this size, which is the likeliest to be in the CPU's cache.
  void* Take(size_t size) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::find_if(blocks_.rbegin(), blocks_.rend(),
                                    [&](const Block& block) { return block.size == size; });
    if (found == blocks_.rend()) return nullptr;
    void* address = found->address;
    blocks_.erase(std::next(found).base());
    bytes_ -= size;
    return address;
  }

  void Put(Block block) {
    const std::scoped_lock lock(mutex_);
    if (block.size > limit_) return std::free(block.address);
    Shrink(limit_ - block.size, kMaxBlocks - 1);
    blocks_.push_back(block);
    bytes_ += block.size;
  }

  size_t SetLimit(size_t limit) {
    const std::scoped_lock lock(mutex_);
    Shrink(limit, kMaxBlocks);
    return std::exchange(limit_, limit);
  }

  void Clear() {
    const std::scoped_lock lock(mutex_);
    Shrink(0, 0);
  }

  size_t bytes() const {
    const std::scoped_lock lock(mutex_);
    return bytes_;
  }

 private:
  static constexpr size_t kMaxBlocks = 256;  // Keeps the search short.

  BlockCache() { blocks_.reserve(kMaxBlocks); }  // Put runs in destructors, so it cannot allocate.

  void Shrink(size_t max_bytes, size_t max_blocks) {
    while (bytes_ > max_bytes || blocks_.size() > max_blocks) {
      std::free(blocks_.front().address);
      bytes_ -= blocks_.front().size;
      blocks_.erase(blocks_.begin());
    }
  }

  std::mutex& mutex_ = ForkSafeMutex<BlockCache>();
  std::vector<Block> blocks_;  // Oldest first.
  size_t bytes_ = 0;
  size_t limit_ = size_t{512} << 20;
};

// AddressSanitizer is told which bytes are in use, so that reuse hides no overrun from it.
class CachedAllocation final : public Allocation {
 public:
  CachedAllocation(void* address, size_t bytes) : Allocation(address, bytes, CPUPlace()) {
    ASAN_POISON_MEMORY_REGION(address, SizeClassOf(bytes));
    ASAN_UNPOISON_MEMORY_REGION(address, bytes);
  }
  ~CachedAllocation() override {
    ASAN_POISON_MEMORY_REGION(ptr(), size());
    BlockCache::Instance().Put({ptr(), SizeClassOf(size())});
  }
};

// A small tensor's bytes live beside its reference count: one malloc, and no lock.
class InlineAllocation final : public Allocation {
 public:
  static constexpr size_t kCapacity = 256;

  explicit InlineAllocation(size_t bytes) : Allocation(Align(storage_), bytes, CPUPlace()) {
    ASAN_POISON_MEMORY_REGION(storage_, sizeof(storage_));
    ASAN_UNPOISON_MEMORY_REGION(ptr(), bytes);
  }

 private:
  static std::byte* Align(std::byte* address) {
    return address + (-reinterpret_cast<uintptr_t>(address) & (kCpuAlignment - 1));
  }

  std::byte storage_[kCapacity + kCpuAlignment];
};

class CpuAllocator final : public Allocator {
 public:
  std::shared_ptr<Allocation> Allocate(size_t bytes) override {
    if (bytes <= InlineAllocation::kCapacity) return MakeRecycled<InlineAllocation>(bytes);
    if (bytes > size_t{PTRDIFF_MAX}) return nullptr;

    const size_t size = SizeClassOf(bytes);
    void* address = BlockCache::Instance().Take(size);
    if (address == nullptr) address = AllocateFromSystem(size);
    if (address == nullptr) {
      BlockCache::Instance().Clear();
      address = AllocateFromSystem(size);
    }
    std::unique_ptr<void, decltype(&std::free)> until_owned(address, std::free);
    if (address == nullptr) return nullptr;
    auto allocation = std::make_shared<CachedAllocation>(address, bytes);
    std::ignore = until_owned.release();
    return allocation;
  }
};

}  // namespace

Allocator* default_cpu_allocator() {
  static auto* const allocator = new CpuAllocator;
  return allocator;
}

size_t set_cpu_cache_limit(size_t bytes) { return BlockCache::Instance().SetLimit(bytes); }

size_t cpu_cached_bytes() { return BlockCache::Instance().bytes(); }

void release_cpu_cache() { BlockCache::Instance().Clear(); }

}  // namespace pten
