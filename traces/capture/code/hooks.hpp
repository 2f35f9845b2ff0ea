// Makes instructions that the Sanitizer API cannot hook visible to its hook for calls.
//
// CALL.REL.NOINC is a plain jump with the operands of BRA, so a branch becomes one in place. What does not
// fit in place goes to a stub behind the function's code:
//  - a branch with a modifier or a second predicate jumps to a call of its target;
//  - a tensor copy, BAR.ARV or BRXU moves behind a probe: a call that skips N instructions. N is half the
//    number of the uniform register that points to the tensor map, or 1 to report kSpareUniformRegister.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/traces/capture/code/encoding.hpp>

namespace warpsim::capture {

inline constexpr uint32_t kFirstWithProbes = 90;

struct HookedCode {
  std::vector<Encoding> code;
  /// For each call in a stub, the original instruction that it reports. Both are indices.
  std::map<uint32_t, uint32_t> stubs;
};

HookedCode addHooks(std::span<const Encoding> code, uint32_t architecture);

/// The same for all code of a cubin, but for the kernels that are named.
std::string addHooksToCubin(std::string_view cubin, const std::set<std::string_view>& spared = {});

/// Turns the marks in the cubin of the device's hooks (see record.hpp) into the instructions that they stand
/// for.
std::string bindMarks(std::string_view cubin);

}  // namespace warpsim::capture
