// The integer formulas of a description: indices, loop counts and conditions.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/base/shape.hpp>
#include <warpsim/traces/chunk.hpp>

namespace warpsim::traces::description {

enum Variable : uint8_t {
  kThread,
  kThreadX,
  kThreadY,
  kThreadZ,
  kLane,
  kWarp,
  kBlock,
  kBlockX,
  kBlockY,
  kBlockZ,
  kCopy,       ///< Which of a memory step's `count` instructions.
  kFirstLoop,  ///< The outermost loop's counter; the others follow.
};
using Values = std::array<int64_t, kFirstLoop + Step::kMaxLoopDepth>;

/// A set of variables, with bit n for variable n.
using VariableSet = uint32_t;
inline constexpr VariableSet kOfLane = (1 << kWarp) - 1;
inline constexpr VariableSet kOfBlock = 15 << kBlock;

using LaneValues = std::array<int64_t, kWarpSize>;

/// The variables of some lanes of a warp, lowest lane first.
struct ActiveLanes {
  uint32_t count = 0;
  std::array<LaneValues, kWarp> variables;
};

/// What the names in a formula stand for.
struct Scope {
  std::map<std::string, int64_t, std::less<>> constants;
  std::map<std::string, Variable, std::less<>> variables;
};

/// Arithmetic is in signed 64-bit integers, and an overflow is an Error.
class Expression {
 public:
  /// A part of a sum: `factor` times a node's value.
  struct Term {
    int64_t factor = 1;
    uint32_t node = 0;
    VariableSet uses = 0;
    std::optional<Variable> variable;  ///< If the node is just that.
  };

  Expression() = default;
  /// `place` starts every message about it, also those of `evaluate`.
  Expression(std::string_view text, const Scope& scope, std::string place);

  VariableSet uses() const { return nodes_.back().uses; }
  const std::string& place() const { return place_; }
  int64_t evaluate(const Values& values) const { return evaluate(root(), values); }
  int64_t evaluate(uint32_t node, const Values& values) const;
  /// The same for each of the lanes, with what they have in common evaluated once.
  void evaluate(uint32_t node, const Values& values, const ActiveLanes& lanes, LaneValues& results) const;
  uint32_t root() const { return static_cast<uint32_t>(nodes_.size() - 1); }
  /// The formula as a sum, with constant factors multiplied out.
  std::vector<Term> terms() const;

  // For this formula, and for what is worked out from its terms.
  int64_t add(int64_t a, int64_t b) const {
    int64_t sum = 0;
    if (__builtin_add_overflow(a, b, &sum)) overflow(a, "+", b);
    return sum;
  }
  int64_t multiply(int64_t a, int64_t b) const {
    int64_t product = 0;
    if (__builtin_mul_overflow(a, b, &product)) overflow(a, "*", b);
    return product;
  }

 private:
  friend class ExpressionParser;
  enum class Operator : uint8_t {
    Constant,
    Read,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Less,
    LessOrEqual,
    Equal,
    Unequal,
    And,
    Or,
    Min,
    Max,
    Mix,
    Draw
  };
  struct Node {
    Operator op = Operator::Constant;
    VariableSet uses = 0;
    uint32_t left = 0;
    uint32_t right = 0;
    int64_t value = 0;  ///< A constant, or the Variable that is read.
  };

  /// Gives `use` the operator as a function, so that a loop over lanes chooses it once.
  template <class Use>
  void withFunction(Operator op, Use use) const;
  int64_t apply(Operator op, int64_t left, int64_t right) const;
  [[noreturn]] void overflow(int64_t a, const char* symbol, int64_t b) const;
  int64_t subtract(int64_t a, int64_t b) const;
  int64_t shiftLeft(int64_t a, int64_t b) const;
  int64_t positive(int64_t value, const char* what) const;
  int64_t shiftCount(int64_t value) const;
  void collectTerms(uint32_t node, int64_t factor, std::vector<Term>& terms) const;

  std::vector<Node> nodes_{1};  ///< The last is the root.
  std::string place_;
};

}  // namespace warpsim::traces::description
