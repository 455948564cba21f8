// Large, aligned blocks of memory for tensors, packed weights and arenas.
#pragma once

#include <cstddef>
#include <memory>

namespace swath {

// A cache line, and the widest vector.
inline constexpr std::size_t kAlignment = 64;

// Unset bytes aligned to kAlignment. Throws an Error of kind kLimit when memory runs out.
std::shared_ptr<std::byte> allocate(std::size_t bytes);

// The same for memory that is swept on every run: it asks for huge pages, which spare the TLB.
std::shared_ptr<std::byte> allocate_pages(std::size_t bytes);

// Deals out pieces of shared blocks of huge pages, so that small pieces get such pages too.
// A block lives as long as any piece of it. Not safe for concurrent use.
class PagePool {
 public:
  std::shared_ptr<std::byte> allocate(std::size_t bytes);

 private:
  std::shared_ptr<std::byte> block_;
  std::size_t used_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace swath
