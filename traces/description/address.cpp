#include <warpsim/traces/description/address.hpp>

#include <algorithm>
#include <bit>
#include <utility>

namespace warpsim::traces::description {

Address::Address(Expression formula, std::string name, uint64_t start, uint32_t width, Space where)
    : index(std::move(formula)), array(std::move(name)), base(start), bytes(width), space(where) {
  for (Expression::Term term : index.terms()) {
    term.factor = index.multiply(term.factor, bytes);
    if (term.variable >= kFirstLoop) {
      int64_t& stride = strides[*term.variable - kFirstLoop];
      stride = index.add(stride, term.factor);
      continue;
    }
    irregularLoops = std::max(irregularLoops, static_cast<uint32_t>(std::bit_width(term.uses >> kFirstLoop)));
    ((term.uses & kOfLane) != 0 ? ofLane : ofWarp).push_back(term);
  }
}

int64_t Address::sum(const std::vector<Expression::Term>& terms, const Values& values) const {
  int64_t total = 0;
  for (const Expression::Term& term : terms) {
    const int64_t value = term.variable ? values[*term.variable] : index.evaluate(term.node, values);
    total = index.add(total, index.multiply(term.factor, value));
  }
  return total;
}

LanePlaces Address::placeLanes(const Values& values, const ActiveLanes& lanes, LaneValues& offsets) const {
  LaneValues places{};
  for (const Expression::Term& term : ofLane) {
    index.evaluate(term.node, values, lanes, offsets);
    for (size_t i = 0; i < lanes.count; ++i)
      places[i] = index.add(places[i], index.multiply(term.factor, offsets[i]));
  }
  Extent extent;
  for (size_t i = 0; i < lanes.count; ++i) {
    extent.cover({places[i], places[i]});
    offsets[i] = static_cast<int64_t>(static_cast<uint64_t>(places[i]) - static_cast<uint64_t>(places[0]));
  }
  return {places[0], extent};
}

}  // namespace warpsim::traces::description
