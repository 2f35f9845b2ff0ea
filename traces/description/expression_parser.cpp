// Reads a formula.
#include <algorithm>
#include <cctype>
#include <utility>

#include <warpsim/base/error.hpp>
#include <warpsim/base/text.hpp>
#include <warpsim/base/unicode.hpp>
#include <warpsim/traces/description/expression.hpp>

namespace warpsim::traces::description {

/// Precedence climbing. Each function leaves its result as the last node.
class ExpressionParser {
 public:
  ExpressionParser(std::string_view text, const Scope& scope, Expression& result)
      : text_(text), rest_(text), scope_(scope), result_(result), nodes_(result.nodes_) {}

  void parse() {
    if (text_.size() > kLongestText)
      refuse(fmt::format("longer than the limit of {} characters", kLongestText));
    if (text_.find(kNoBreakSpace) != std::string_view::npos)
      refuse("it has a no-break space; type a plain one");
    binary(0);
    if (!trimBlanks(rest_).empty()) refuse("expected an operator before " + quotedInput(trimBlanks(rest_)));
  }

 private:
  using Operator = Expression::Operator;
  static constexpr size_t kLongestText = 1024;
  static constexpr size_t kDeepest = 64;

  struct Infix {
    std::string_view symbol;
    int level;
    Operator op;
    bool swapped;
  };
  /// With C's precedence. A symbol comes before those that it starts with.
  static constexpr auto kInfixes = std::to_array<Infix>({
      {"||", 0, Operator::Or, false},
      {"&&", 1, Operator::And, false},
      {"|", 2, Operator::BitOr, false},
      {"^", 3, Operator::BitXor, false},
      {"&", 4, Operator::BitAnd, false},
      {"==", 5, Operator::Equal, false},
      {"!=", 5, Operator::Unequal, false},
      {"<<", 7, Operator::ShiftLeft, false},
      {">>", 7, Operator::ShiftRight, false},
      {"<=", 6, Operator::LessOrEqual, false},
      {">=", 6, Operator::LessOrEqual, true},
      {"<", 6, Operator::Less, false},
      {">", 6, Operator::Less, true},
      {"+", 8, Operator::Add, false},
      {"-", 8, Operator::Subtract, false},
      {"*", 9, Operator::Multiply, false},
      {"/", 9, Operator::Divide, false},
      {"%", 9, Operator::Remainder, false},
  });

  [[noreturn]] void refuse(std::string_view reason) const {
    fail("{}: in {}: {}", result_.place_, quotedInput(text_), reason);
  }

  bool take(std::string_view symbol) {
    rest_ = trimBlanks(rest_);
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(symbol.size());
    return true;
  }

  void need(std::string_view symbol) {
    if (!take(symbol)) refuse(fmt::format("expected '{}'", symbol));
  }

  uint32_t push(const Expression::Node& node) {
    nodes_.push_back(node);
    return static_cast<uint32_t>(nodes_.size() - 1);
  }
  uint32_t constant(int64_t value) { return push({.value = value}); }
  uint32_t read(Variable variable) {
    return push({.op = Operator::Read, .uses = 1u << variable, .value = variable});
  }

  uint32_t combine(Operator op, uint32_t left, uint32_t right) {
    const VariableSet uses = nodes_[left].uses | nodes_[right].uses;
    if (uses == 0) return constant(result_.apply(op, nodes_[left].value, nodes_[right].value));
    // As a product, it can become a loop's stride.
    if (op == Operator::ShiftLeft && nodes_[right].uses == 0)
      return combine(Operator::Multiply, left, constant(result_.apply(op, 1, nodes_[right].value)));
    return push({op, uses, left, right});
  }

  /// Operands joined by operators of at least this level.
  uint32_t binary(int level) {
    uint32_t left = operand();
    while (true) {
      const auto infix = std::ranges::find_if(
          kInfixes, [&](const Infix& known) { return trimBlanks(rest_).starts_with(known.symbol); });
      if (infix == kInfixes.end() || infix->level < level) return left;
      need(infix->symbol);
      const uint32_t right = binary(infix->level + 1);
      left = infix->swapped ? combine(infix->op, right, left) : combine(infix->op, left, right);
    }
  }

  uint32_t operand() {
    if (++depth_ > kDeepest) refuse(fmt::format("nested deeper than the limit of {} levels", kDeepest));
    uint32_t node = 0;
    if (take("(")) {
      node = binary(0);
      need(")");
    } else if (take("-")) {
      const uint32_t zero = constant(0);
      node = combine(Operator::Subtract, zero, operand());
    } else {
      node = word();
    }
    --depth_;
    return node;
  }

  uint32_t word() {
    const auto end = std::ranges::find_if(rest_, [](unsigned char letter) {
      return std::isalnum(letter) == 0 && letter != '_' && letter != '.';
    });
    const std::string_view name(rest_.begin(), end);
    if (name.empty())
      refuse("expected a number or a name " + (rest_.empty() ? "at the end" : "at " + quotedInput(rest_)));
    rest_.remove_prefix(name.size());
    if (std::isdigit(static_cast<unsigned char>(name.front())) != 0) {
      const auto number = parseCount(name);
      if (!number || *number > INT64_MAX)
        refuse(quotedInput(name) + " is not a whole number, or is too large");
      return constant(static_cast<int64_t>(*number));
    }
    return take("(") ? call(name) : named(name);
  }

  uint32_t named(std::string_view name) {
    if (const auto found = scope_.variables.find(name); found != scope_.variables.end())
      return read(found->second);
    if (const auto found = scope_.constants.find(name); found != scope_.constants.end())
      return constant(found->second);
    if (name == "id" && scope_.variables.contains("thread")) {
      const uint32_t block = read(kBlock);
      const uint32_t first = combine(Operator::Multiply, block, named("threads"));
      return combine(Operator::Add, first, read(kThread));
    }
    std::vector<std::string_view> known;
    for (const auto& entry : scope_.variables) known.emplace_back(entry.first);
    for (const auto& entry : scope_.constants) known.emplace_back(entry.first);
    if (scope_.variables.contains("thread")) known.emplace_back("id");
    refuse("unknown name " + quotedInput(name) + suggestNearest(name, known));
  }

  uint32_t call(std::string_view name) {
    const bool random = name == "random";
    if (!random && name != "min" && name != "max")
      refuse(quotedInput(name) + " is none of min, max and random");
    const uint32_t first = binary(0);
    if (!take(","))
      refuse(random ? "random needs a bound and what it varies with, as in random(100, block)"
                    : "expected ','");
    const Operator op = random ? Operator::Mix : name == "min" ? Operator::Min : Operator::Max;
    uint32_t others = binary(0);
    while (take(",")) others = combine(op, others, binary(0));
    need(")");
    return combine(random ? Operator::Draw : op, first, others);
  }

  std::string_view text_;
  std::string_view rest_;
  const Scope& scope_;
  Expression& result_;
  std::vector<Expression::Node>& nodes_;
  size_t depth_ = 0;
};

Expression::Expression(std::string_view text, const Scope& scope, std::string place)
    : place_(std::move(place)) {
  ExpressionParser(text, scope, *this).parse();
}

}  // namespace warpsim::traces::description
