// Follows the ranges of NVTX's default domain, as its injected tool.
#include "nvtx.hpp"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <string_view>
#include <vector>

#include <warpsim/traces/capture/wire/protocol.hpp>

namespace warpsim::capture {
namespace {

/// Handles carry one bit: whether they name the selected range.
constexpr uintptr_t kOtherHandle = 2, kSelectedHandle = 3;

thread_local std::vector<bool> pushedRanges;
/// These count the selected ranges of all threads.
std::atomic<int> startedRanges = 0, pushedByAny = 0;

const char* selectedRange() {
  static const char* const name = std::getenv(kNvtxRangeVariable);
  return name;
}

bool isSelected(const char* name) {
  return name != nullptr && selectedRange() != nullptr && std::string_view(name) == selectedRange();
}

bool isSelected(const nvtxEventAttributes_t* event) {
  if (event == nullptr) return false;
  if (event->messageType == NVTX_MESSAGE_TYPE_ASCII) return isSelected(event->message.ascii);
  return event->messageType == NVTX_MESSAGE_TYPE_REGISTERED &&
         reinterpret_cast<uintptr_t>(event->message.registered) == kSelectedHandle;
}

int push(bool selected) {
  pushedRanges.push_back(selected);
  pushedByAny += selected;
  return static_cast<int>(pushedRanges.size()) - 1;
}

int pop() {
  if (pushedRanges.empty()) return -1;
  pushedByAny -= pushedRanges.back();
  pushedRanges.pop_back();
  return static_cast<int>(pushedRanges.size());
}

nvtxRangeId_t start(bool selected) {
  startedRanges += selected;
  return selected ? kSelectedHandle : kOtherHandle;
}

void end(nvtxRangeId_t range) { startedRanges -= range == kSelectedHandle; }

/// Gives a function that installs the callbacks of one of NVTX's modules.
auto installerFor(const NvtxExportTableCallbacks& exports, NvtxCallbackModule module) {
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  exports.GetModuleFunctionTable(module, &table, &size);
  return [table, size](unsigned id, auto callback) {
    if (id < size) *table[id] = reinterpret_cast<NvtxFunctionPointer>(reinterpret_cast<void*>(+callback));
  };
}

void installCallbacks(const NvtxExportTableCallbacks& exports) {
  using Domain = nvtxDomainHandle_t;
  using Event = const nvtxEventAttributes_t*;
  const auto core = installerFor(exports, NVTX_CB_MODULE_CORE);
  core(NVTX_CBID_CORE_RangePushA, [](const char* name) { return push(isSelected(name)); });
  core(NVTX_CBID_CORE_RangePushW, [](const wchar_t*) { return push(false); });
  core(NVTX_CBID_CORE_RangePushEx, [](Event event) { return push(isSelected(event)); });
  core(NVTX_CBID_CORE_RangePop, pop);
  core(NVTX_CBID_CORE_RangeStartA, [](const char* name) { return start(isSelected(name)); });
  core(NVTX_CBID_CORE_RangeStartEx, [](Event event) { return start(isSelected(event)); });
  core(NVTX_CBID_CORE_RangeEnd, end);
  const auto domains = installerFor(exports, NVTX_CB_MODULE_CORE2);
  domains(NVTX_CBID_CORE2_DomainCreateA, [](const char*) { return kOtherHandle; });
  domains(NVTX_CBID_CORE2_DomainCreateW, [](const wchar_t*) { return kOtherHandle; });
  domains(NVTX_CBID_CORE2_DomainRegisterStringA,
          [](Domain, const char* name) { return isSelected(name) ? kSelectedHandle : kOtherHandle; });
  domains(NVTX_CBID_CORE2_DomainRangePushEx,
          [](Domain domain, Event event) { return domain ? 0 : push(isSelected(event)); });
  domains(NVTX_CBID_CORE2_DomainRangePop, [](Domain domain) { return domain ? 0 : pop(); });
  domains(NVTX_CBID_CORE2_DomainRangeStartEx,
          [](Domain domain, Event event) { return start(!domain && isSelected(event)); });
  domains(NVTX_CBID_CORE2_DomainRangeEnd, [](Domain, nvtxRangeId_t range) { end(range); });
}

}  // namespace

bool insideSelectedRange() {
  return selectedRange() == nullptr || startedRanges > 0 ||
         std::find(pushedRanges.begin(), pushedRanges.end(), true) != pushedRanges.end();
}

bool selectedRangeIsPushed() { return pushedByAny > 0; }

}  // namespace warpsim::capture

extern "C" __attribute__((visibility("default"))) int InitializeInjectionNvtx2(
    NvtxGetExportTableFunc_t exportTable) {
  const auto* exports = static_cast<const NvtxExportTableCallbacks*>(exportTable(NVTX_ETID_CALLBACKS));
  if (exports == nullptr) return 0;
  warpsim::capture::installCallbacks(*exports);
  return 1;
}
