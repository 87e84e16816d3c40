// Memory that shows when vector code strays past its ends. A guard page faults on any access, and
// poison gives away a write, or an element that was never written.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "pten/core/allocator.h"

namespace pten::test {

// Repeated, it is a large finite number in every float type.
inline constexpr std::byte kPoison{0xf7};

bool IsPoison(std::span<const std::byte> bytes);

// Which end of a block touches a guard page. Only one can, unless it is whole pages.
enum class Guard : uint8_t { kAfter, kBefore };

// Poisoned bytes, between poisoned margins, between guard pages.
class GuardedBlock {
 public:
  GuardedBlock(size_t size, size_t alignment, Guard guard);
  GuardedBlock(const GuardedBlock&) = delete;
  GuardedBlock& operator=(const GuardedBlock&) = delete;
  ~GuardedBlock();

  std::span<std::byte> bytes() const { return bytes_; }
  bool MarginsAreIntact() const;

 private:
  std::span<std::byte> pages_;
  std::span<std::byte> bytes_;
};

// Gives kernels GuardedBlocks, with the least alignment that an Allocator may. It must outlive
// them.
class GuardedAllocator final : public Allocator {
 public:
  explicit GuardedAllocator(Guard guard = Guard::kAfter) : guard_(guard) {}

  std::shared_ptr<Allocation> Allocate(size_t bytes) override;

  int allocations() const { return allocations_; }

  // Whether a block had been written outside its bounds when it was released.
  bool saw_overrun() const { return saw_overrun_; }

 private:
  const Guard guard_;
  std::atomic<int> allocations_ = 0;
  std::atomic<bool> saw_overrun_ = false;
};

}  // namespace pten::test
