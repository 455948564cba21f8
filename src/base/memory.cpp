#include "base/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "base/errors.h"

namespace swath {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20;

// A model with fewer weights than this does not fill enough of a huge page to deserve one.
constexpr std::size_t kFirstBlock = std::size_t{256} << 10;

// Pages are backed only once touched, so the unused end of a block costs addresses alone.
constexpr std::size_t kLaterBlock = std::size_t{64} << 20;

constexpr std::size_t align(std::size_t bytes, std::size_t alignment) {
  return (bytes + alignment - 1) / alignment * alignment;
}

Error out_of_memory(std::size_t bytes) {
  return past_limit("out of memory: {} bytes could not be allocated", bytes);
}

// No object is larger than this, and padding such a size could wrap it around to a small one.
void expect_possible(std::size_t bytes) {
  if (bytes > PTRDIFF_MAX) throw out_of_memory(bytes);
}

}  // namespace

std::shared_ptr<std::byte> allocate(std::size_t bytes) {
  expect_possible(bytes);
  // From this size on malloc maps fresh pages each time, and huge ones take far fewer faults.
  constexpr std::size_t kAlwaysFresh = 32 << 20;
  if (bytes >= kAlwaysFresh) return allocate_pages(bytes);
  // Aligning by hand lets malloc hand the same block back next time; aligned_alloc splits it.
  std::size_t space = bytes + kAlignment;
  void* const block = std::malloc(space);
  if (block == nullptr) throw out_of_memory(bytes);
  void* start = block;
  std::align(kAlignment, bytes, start, space);
  return {static_cast<std::byte*>(start), [block](std::byte*) { std::free(block); }};
}

std::shared_ptr<std::byte> allocate_pages(std::size_t bytes) {
  expect_possible(bytes);
  if (bytes <= kFirstBlock) return allocate(bytes);
  const std::size_t used = align(bytes, kHugePage);
  const std::size_t mapped = used + kHugePage;
  void* const block =
      mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) throw out_of_memory(bytes);
  void* start = block;
  std::size_t space = mapped;
  std::align(kHugePage, used, start, space);
  madvise(start, used, MADV_HUGEPAGE);  // Only advice: ordinary pages work too.
  return {static_cast<std::byte*>(start), [block, mapped](std::byte*) { munmap(block, mapped); }};
}

std::shared_ptr<std::byte> PagePool::allocate(std::size_t bytes) {
  expect_possible(bytes);
  bytes = align(bytes, kAlignment);
  if (!block_ || bytes > capacity_ - used_) {
    const std::size_t capacity = std::max(bytes, block_ ? kLaterBlock : kFirstBlock);
    block_ = allocate_pages(capacity);
    capacity_ = capacity;
    used_ = 0;
  }
  std::shared_ptr<std::byte> piece(block_, block_.get() + used_);
  used_ += bytes;
  return piece;
}

}  // namespace swath
