#include <warpsim/validation/name_pattern.hpp>

#include <re2/re2.h>

#include <algorithm>
#include <memory>
#include <vector>

#include <warpsim/base/error.hpp>

namespace warpsim::validation {
namespace {

/// An expression that a name must match, or must not.
struct Condition {
  std::shared_ptr<const RE2> expression;
  bool wanted = true;
};

std::shared_ptr<const RE2> compile(const std::string& expression) {
  return std::make_shared<RE2>(expression, RE2::Quiet);
}

/// RE2 has no lookahead, but one at a name's start is just a further condition on the name. Takes it off
/// `rest`, if that starts with one. It ends at the first ')' before which it is a whole expression.
bool takeLookahead(std::string& rest, std::vector<Condition>& conditions) {
  if (!rest.starts_with("(?!") && !rest.starts_with("(?=")) return false;
  for (size_t end = 3; (end = rest.find(')', end)) != std::string::npos; ++end) {
    const std::string inside = rest.substr(3, end - 3);
    if (!compile(inside)->ok()) continue;
    conditions.push_back({compile("^(?:" + inside + ")"), rest[2] == '='});
    rest.erase(0, end + 1);
    return true;
  }
  return false;
}

/// Whether the expression is alternatives, as "a|b" is and "(a|b)" is not.
bool hasAlternatives(const std::string& expression) {
  for (size_t bar = 0; (bar = expression.find('|', bar)) != std::string::npos; ++bar) {
    if (compile(expression.substr(0, bar))->ok()) return true;
  }
  return false;
}

std::vector<Condition> conditionsOf(const std::string& pattern) {
  static const RE2 kNowhere(R"(\^\((?:\?:)?\(\?!(.*)\)\.\)\*\$)");  // The idiom ^((?!X).)*$
  if (std::string excluded; RE2::FullMatch(pattern, kNowhere, &excluded)) return {{compile(excluded), false}};
  std::vector<Condition> conditions;
  std::string rest = pattern.substr(pattern.starts_with('^') ? 1 : pattern.size());
  while (takeLookahead(rest, conditions)) {
  }
  if (conditions.empty() || hasAlternatives(rest)) return {{compile(pattern)}};
  conditions.push_back({compile('^' + rest)});
  return conditions;
}

}  // namespace

std::function<bool(std::string_view)> compileNamePattern(const std::string& pattern) {
  const std::vector<Condition> conditions = conditionsOf(pattern);
  for (const Condition& condition : conditions) {
    if (condition.expression->ok()) continue;
    const bool looksAhead = condition.expression->error_code() == RE2::ErrorBadPerlOp;
    fail("kernels are selected by a regular expression such as 'gemm|soft.*x', not '{}': {}{}", pattern,
         condition.expression->error(),
         looksAhead ? "; a lookahead may only follow a leading ^, as in '^(?!.*copy)'" : "");
  }
  return [conditions](std::string_view name) {
    return std::ranges::all_of(conditions, [&](const Condition& condition) {
      return RE2::PartialMatch({name.data(), name.size()}, *condition.expression) == condition.wanted;
    });
  };
}

}  // namespace warpsim::validation
