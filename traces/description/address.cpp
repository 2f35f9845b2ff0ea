#include <warpsim/traces/description/address.hpp>

#include <algorithm>
#include <bit>
#include <utility>

namespace warpsim::traces::description {

Address::Address(Expression formula, uint64_t start, uint32_t width, Space where)
    : index(std::move(formula)), base(start), bytes(width), space(where) {
  for (Expression::Term term : index.terms()) {
    term.factor *= bytes;
    if (term.variable >= kFirstLoop) {
      strides[*term.variable - kFirstLoop] += term.factor;
      continue;
    }
    irregularLoops = std::max(irregularLoops, static_cast<uint32_t>(std::bit_width(term.uses >> kFirstLoop)));
    ((term.uses & kOfLane) != 0 ? ofLane : ofWarp).push_back(term);
  }
}

uint64_t Address::sum(const std::vector<Expression::Term>& terms, const Values& values) const {
  uint64_t total = 0;
  for (const Expression::Term& term : terms)
    total += term.factor * static_cast<uint64_t>(term.variable ? values[*term.variable]
                                                               : index.evaluate(term.node, values));
  return total;
}

}  // namespace warpsim::traces::description
