#include <warpsim/traces/description/address_formula.hpp>

#include <warpsim/traces/description/bounds.hpp>

namespace warpsim::traces::description {

Access AddressFormula::compute(const Kernel& kernel, Access counted, LaneOffsets& offsets) const {
  const Address& address = kernel.addresses[visit.statement->address];
  const Expression& index = address.index;
  Values now = values;
  int64_t start = 0;
  auto execution = static_cast<uint32_t>(counted.base);
  for (uint32_t depth = visit.depth; depth-- > 0;) {
    const auto [first, count] = visit.loops[depth];
    now[kFirstLoop + depth] = first + execution % count;
    execution /= count;
    start = index.add(start, index.multiply(now[kFirstLoop + depth], address.strides[depth]));
  }
  start = index.add(start, address.sum(address.ofWarp, now));
  LanePlaces placed = places;
  if (pattern == 0) {
    ActiveLanes lanes;
    describeLanes(kernel.shape.block, now, visit.mask, lanes);
    placed = address.placeLanes(now, lanes, offsets);
  }
  checkExtent(kernel, address, address.shifted(placed.extent, start));
  return {address.base + static_cast<uint64_t>(start + placed.first),
          pattern != 0 ? pattern : counted.pattern};
}

}  // namespace warpsim::traces::description
