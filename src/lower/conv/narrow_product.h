// Multiplies pixels by filters that are too few to fill a tile's vectors, by giving each filter
// four lanes: one for each of four adjacent channels.
#pragma once

#include "lower/conv/block_product.h"

namespace swath::lower {

class NarrowProduct {
 public:
  static bool suits(const Target& target, const Filters& filters);

  // Packs the filters anew.
  NarrowProduct(const Target& target, const Filters& plain, PagePool& pool);

  Work work(int64_t pixels, Range outputs) const;

  // The depth offsets are those of every fourth channel, and the parts are not used.
  void run(const BlockProduct::Operands& operands, runtime::Lookahead& lookahead) const;

 private:
  const Target& target_;
  Filters filters_;  // With four times the filters, and a quarter of the channels.
};

}  // namespace swath::lower
