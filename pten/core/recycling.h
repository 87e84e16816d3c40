// make_shared for the small objects that every call creates and the next one frees. Each thread
// keeps a few of their blocks, because malloc and free would be a fifth of the time of a call.
#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <utility>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size)
#define ASAN_UNPOISON_MEMORY_REGION(address, size)
#endif

namespace pten {

template <size_t kBytes>
class SpareBlocks {
 public:
  static void* Take() {
    Stack& stack = Mine();
    if (stack.top == nullptr) return Allocate();
    ASAN_UNPOISON_MEMORY_REGION(stack.top, kBytes);
    ++stack.room;
    return std::exchange(stack.top, stack.top->next);
  }

  static void Put(void* block) {
    Stack& stack = Mine();
    if (stack.room == 0) return ::operator delete(block);
    --stack.room;
    stack.top = new (block) Link{stack.top};
    ASAN_POISON_MEMORY_REGION(stack.top + 1, kBytes - sizeof(Link));
  }

 private:
  struct Link {
    Link* next;
  };

  // It has no destructor, so it can still be used while the thread ends. By then it has no room.
  struct Stack {
    Link* top = nullptr;
    int room = 0;
  };

  struct Lifetime {
    Lifetime() { Mine().room = 8; }
    ~Lifetime() {
      while (Mine().top != nullptr) ::operator delete(Take());
      Mine().room = 0;
    }
  };

  static Stack& Mine() {
    // Not initial-exec, which is faster: dlopen would then fail for want of room for the 8 KB of
    // thread-locals in CUDA's runtime.
    static constinit thread_local Stack stack;
    return stack;
  }

  [[gnu::noinline]] static void* Allocate() {
    static thread_local const Lifetime lifetime;
    return ::operator new(kBytes);
  }
};

template <class T>
struct RecyclingAllocator {
  using value_type = T;

  RecyclingAllocator() = default;
  template <class U>
  explicit RecyclingAllocator(RecyclingAllocator<U> /*other*/) {}

  // allocate_shared asks for one object at a time.
  T* allocate(size_t /*count*/) { return static_cast<T*>(SpareBlocks<sizeof(T)>::Take()); }
  void deallocate(T* block, size_t /*count*/) { SpareBlocks<sizeof(T)>::Put(block); }

  bool operator==(const RecyclingAllocator&) const = default;
};

template <class T, class... Args>
[[gnu::always_inline, gnu::flatten]] inline std::shared_ptr<T> MakeRecycled(Args&&... args) {
  return std::allocate_shared<T>(RecyclingAllocator<T>(), std::forward<Args>(args)...);
}

}  // namespace pten
