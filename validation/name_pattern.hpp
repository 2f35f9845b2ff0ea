#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace warpsim::validation {

/// Tells whether a regular expression matches anywhere in a name, in time that is linear in the name's
/// length. The syntax is RE2's, and lookaheads where they exclude or require names: "^(?!nccl)",
/// "^(?=.*a)(?!.*b)",
/// "^((?!copy).)*$". Throws an Error for anything else.
std::function<bool(std::string_view name)> compileNamePattern(const std::string& pattern);

}  // namespace warpsim::validation
