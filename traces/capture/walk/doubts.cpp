#include <warpsim/traces/capture/walk/doubts.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <warpsim/base/bits.hpp>
#include <warpsim/traces/capture/code/late_hooks.hpp>

namespace warpsim::capture {

void Doubts::add(const Doubts& other) {
  unsettledWarps += other.unsettledWarps;
  callsUnknownCode |= other.callsUnknownCode;
  lateHooksNeeded |= other.lateHooksNeeded;
  lateHooksHeard |= other.lateHooksHeard;
}

std::vector<std::string> Doubts::approximations() const {
  std::vector<std::string> sentences;
  if (unsettledWarps > 0)
    sentences.push_back(fmt::format("The paths of {} warps could not be settled.", unsettledWarps));
  if (callsUnknownCode)
    sentences.emplace_back("It calls the driver's code, such as printf, which is left out.");
  std::vector<std::string_view> silent;
  forEachBit(lateHooksNeeded & ~lateHooksHeard,
             [&](uint32_t hook) { silent.push_back(kLateHooks[hook].opcode); });
  if (!silent.empty()) {
    sentences.push_back(
        fmt::format("No hook reported its {}, whose data and signals are left out. CUDA 13 has hooks that "
                    "older Toolkits lack.",
                    fmt::join(silent, ", ")));
  }
  return sentences;
}

}  // namespace warpsim::capture
