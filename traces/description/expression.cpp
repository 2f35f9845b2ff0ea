#include <warpsim/traces/description/expression.hpp>

#include <algorithm>
#include <functional>

#include <warpsim/base/error.hpp>
#include <warpsim/base/hash.hpp>

namespace warpsim::traces::description {

void Expression::overflow(int64_t a, const char* symbol, int64_t b) const {
  fail("{}: {} {} {} overflows a 64-bit integer", place_, a, symbol, b);
}

inline int64_t Expression::subtract(int64_t a, int64_t b) const {
  int64_t difference = 0;
  if (__builtin_sub_overflow(a, b, &difference)) overflow(a, "-", b);
  return difference;
}

inline int64_t Expression::positive(int64_t value, const char* what) const {
  if (value <= 0) fail("{}: {} must be positive, and this one is {}", place_, what, value);
  return value;
}

inline int64_t Expression::shiftCount(int64_t value) const {
  if (value < 0 || value > 63) fail("{}: a shift is by 0 to 63 bits, and this one is by {}", place_, value);
  return value;
}

inline int64_t Expression::shiftLeft(int64_t a, int64_t b) const {
  const int64_t shifted = a << shiftCount(b);
  if (shifted >> b != a) overflow(a, "<<", b);
  return shifted;
}

template <class Use>
void Expression::withFunction(Operator op, Use use) const {
  switch (op) {
    case Operator::Add:
      return use([this](int64_t a, int64_t b) { return add(a, b); });
    case Operator::Subtract:
      return use([this](int64_t a, int64_t b) { return subtract(a, b); });
    case Operator::Multiply:
      return use([this](int64_t a, int64_t b) { return multiply(a, b); });
    case Operator::Divide:
      return use([this](int64_t a, int64_t b) { return a / positive(b, "a divisor"); });
    case Operator::Remainder:
      return use([this](int64_t a, int64_t b) { return a % positive(b, "a divisor"); });
    case Operator::ShiftLeft:
      return use([this](int64_t a, int64_t b) { return shiftLeft(a, b); });
    case Operator::ShiftRight:
      return use([this](int64_t a, int64_t b) { return a >> shiftCount(b); });
    case Operator::BitAnd:
      return use(std::bit_and());
    case Operator::BitOr:
      return use(std::bit_or());
    case Operator::BitXor:
      return use(std::bit_xor());
    case Operator::Less:
      return use(std::less());
    case Operator::LessOrEqual:
      return use(std::less_equal());
    case Operator::Equal:
      return use(std::equal_to());
    case Operator::Unequal:
      return use(std::not_equal_to());
    case Operator::And:
      return use(std::logical_and());
    case Operator::Or:
      return use(std::logical_or());
    case Operator::Min:
      return use([](int64_t a, int64_t b) { return std::min(a, b); });
    case Operator::Max:
      return use([](int64_t a, int64_t b) { return std::max(a, b); });
    case Operator::Mix:
      return use([](uint64_t a, uint64_t b) { return scramble(a) + b; });
    case Operator::Draw:
      return use([this](int64_t bound, uint64_t seed) {
        return scramble(seed) % static_cast<uint64_t>(positive(bound, "the bound of random"));
      });
    case Operator::Constant:
    case Operator::Read:
      return;
  }
}

int64_t Expression::apply(Operator op, int64_t left, int64_t right) const {
  int64_t result = 0;
  withFunction(op, [&](auto function) { result = static_cast<int64_t>(function(left, right)); });
  return result;
}

int64_t Expression::evaluate(uint32_t node, const Values& values) const {
  const Node& at = nodes_[node];
  if (at.op == Operator::Constant) return at.value;
  if (at.op == Operator::Read) return values[static_cast<size_t>(at.value)];
  return apply(at.op, evaluate(at.left, values), evaluate(at.right, values));
}

void Expression::evaluate(uint32_t node, const Values& values, const ActiveLanes& lanes,
                          LaneValues& results) const {
  const Node& at = nodes_[node];
  if ((at.uses & kOfLane) == 0) return results.fill(evaluate(node, values));
  if (at.op == Operator::Read) {
    results = lanes.variables[static_cast<size_t>(at.value)];
    return;
  }
  LaneValues right;
  evaluate(at.left, values, lanes, results);
  evaluate(at.right, values, lanes, right);
  withFunction(at.op, [&](auto function) {
    for (uint32_t i = 0; i < lanes.count; ++i)
      results[i] = static_cast<int64_t>(function(results[i], right[i]));
  });
}

void Expression::collectTerms(uint32_t node, int64_t factor, std::vector<Term>& terms) const {
  const Node& at = nodes_[node];
  if (at.op == Operator::Add || at.op == Operator::Subtract) {
    collectTerms(at.left, factor, terms);
    collectTerms(at.right, at.op == Operator::Add ? factor : subtract(0, factor), terms);
  } else if (at.op == Operator::Multiply && nodes_[at.left].uses == 0) {
    collectTerms(at.right, multiply(factor, nodes_[at.left].value), terms);
  } else if (at.op == Operator::Multiply && nodes_[at.right].uses == 0) {
    collectTerms(at.left, multiply(factor, nodes_[at.right].value), terms);
  } else {
    terms.push_back({factor, node, at.uses});
    if (at.op == Operator::Read) terms.back().variable = static_cast<Variable>(at.value);
  }
}

std::vector<Expression::Term> Expression::terms() const {
  std::vector<Term> terms;
  collectTerms(root(), 1, terms);
  return terms;
}

}  // namespace warpsim::traces::description
