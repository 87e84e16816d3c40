#pragma once

#include <cstddef>
#include <map>

namespace pten::emulator {

// The memory of one device. Each block has pages of its own, between guard pages, and nobody can
// touch it except between Open and Close. The sanitizer guards the rest of its last page.
class DeviceMemory {
 public:
  // An address, or null if the device is full. It is unusable until it is committed.
  std::byte* Reserve(size_t bytes);

  // These two happen in the order of a stream. New memory is poison.
  void Commit(std::byte* block);
  void Release(std::byte* block);

  // Whether [address, address + bytes) lies within one reserved block.
  bool Contains(const void* address, size_t bytes) const;

  // Opens every committed block, or the one that holds `address`.
  void Open();
  void Open(const void* address);
  void Close();

  size_t used_bytes() const { return used_bytes_; }
  size_t idle_bytes() const { return idle_bytes_; }
  void Trim();

 private:
  struct Block {
    size_t bytes = 0;
    bool is_committed = false;
    bool is_open = false;
  };
  using Blocks = std::map<std::byte*, Block, std::greater<>>;  // So lower_bound finds the holder.

  static void Protect(Blocks::value_type& block, bool open);

  Blocks blocks_;
  std::multimap<size_t, std::byte*> idle_;  // Mapping pages costs more than most kernels.
  size_t used_bytes_ = 0;
  size_t idle_bytes_ = 0;
};

}  // namespace pten::emulator
