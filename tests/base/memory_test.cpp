#include "base/memory.h"

#include <cstdint>
#include <cstring>
#include <limits>
#include <vector>

#include "base/throws.h"

namespace swath {
namespace {

// These cross from the heap to huge pages, and from one block of a pool to the next.
constexpr std::size_t kSizes[] = {0, 1, 65, 200'000, 100'000, 3, 3'000'000, 64};

template <typename Allocate>
void expect_aligned_and_apart(const Allocate& allocate_one) {
  std::vector<std::shared_ptr<std::byte>> pieces;
  for (const std::size_t size : kSizes) {
    pieces.push_back(allocate_one(size));
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(pieces.back().get()) % kAlignment, 0U);
    std::memset(pieces.back().get(), static_cast<int>(pieces.size()), size);
  }
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    EXPECT_EQ(pieces[i].get()[0], static_cast<std::byte>(i + 1));
    EXPECT_EQ(pieces[i].get()[kSizes[i] - 1], static_cast<std::byte>(i + 1));
  }
}

TEST(Memory, IsAlignedAndNeverShared) {
  PagePool pool;
  expect_aligned_and_apart(allocate);
  expect_aligned_and_apart(allocate_pages);
  expect_aligned_and_apart([&](std::size_t size) { return pool.allocate(size); });
}

TEST(Memory, RefusesASizeThatPaddingWouldWrapAround) {
  constexpr std::size_t kHuge = std::numeric_limits<std::size_t>::max() - 1;
  const auto runs_out = testing::throws(Error::Kind::kLimit, "out of memory");
  EXPECT_THAT([] { allocate(kHuge); }, runs_out);
  EXPECT_THAT([] { allocate_pages(kHuge); }, runs_out);
  EXPECT_THAT([] { PagePool().allocate(kHuge); }, runs_out);
}

TEST(PagePool, PacksSmallPiecesThatOutliveIt) {
  auto pool = std::make_unique<PagePool>();
  const std::shared_ptr<std::byte> first = pool->allocate(1);
  EXPECT_EQ(pool->allocate(1).get(), first.get() + kAlignment);
  *first = std::byte{7};
  pool.reset();
  EXPECT_EQ(*first, std::byte{7});
}

}  // namespace
}  // namespace swath
