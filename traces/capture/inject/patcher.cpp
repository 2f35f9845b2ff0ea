#include "patcher.hpp"

#include <algorithm>
#include <utility>

#include <warpsim/base/error.hpp>
#include <warpsim/traces/capture/code/cubin.hpp>
#include <warpsim/traces/capture/code/fat_binary.hpp>
#include <warpsim/traces/capture/code/hooks.hpp>
#include <warpsim/traces/capture/code/late_hooks.hpp>

asm(".section .rodata\n.balign 16\nkPatches: .incbin \"" WARPSIM_PATCHES "\"\n.previous");
extern "C" __attribute__((visibility("hidden"))) const char kPatches[];

namespace warpsim::capture {
namespace {

struct Hook {
  Sanitizer_InstructionId instruction;
  const char* function;
};

constexpr Hook kHooks[] = {
    {SANITIZER_INSTRUCTION_BLOCK_EXIT, "onExit"},
    {SANITIZER_INSTRUCTION_CALL, "onCall"},
    {SANITIZER_INSTRUCTION_RET, "onReturn"},
    {SANITIZER_INSTRUCTION_GLOBAL_MEMORY_ACCESS, "onGlobal"},
    {SANITIZER_INSTRUCTION_SHARED_MEMORY_ACCESS, "onShared"},
    {SANITIZER_INSTRUCTION_REMOTE_SHARED_MEMORY_ACCESS, "onRemote"},
    {SANITIZER_INSTRUCTION_LOCAL_MEMORY_ACCESS, "onLocal"},
    {SANITIZER_INSTRUCTION_MATRIX_MEMORY_ACCESS, "onMatrix"},
    {SANITIZER_INSTRUCTION_BARRIER, "onBarrier"},
    {SANITIZER_INSTRUCTION_CUDA_BARRIER, "onMbarrier"},
    {SANITIZER_INSTRUCTION_MEMCPY_ASYNC, "onAsyncCopy"},
    {SANITIZER_INSTRUCTION_ASYNC_STORE, "onAsyncStore"},
};

const std::string& patchImage() {
  static const auto* image = [] {
    const auto bound = editFatBinary({kPatches, fatBinarySizeAt(kPatches)}, deviceArchitectures(), bindMarks);
    if (!bound) fail("this build of warpsim cannot trace an {}", devices().at(0).name);
    return new std::string(*bound);
  }();
  return *image;
}

}  // namespace

void Patcher::add(CUmodule handle, CUcontext context, std::shared_ptr<const OriginalCubin> cubin) {
  const auto module = std::make_shared<LoadedModule>(LoadedModule{handle, context, std::move(cubin)});
  const Cubin view(module->cubin->bytes);
  const std::lock_guard lock(mutex_);
  modules_[handle] = module;
  for (const CodeSection& section : view.code()) byKernel_.emplace(section.name, module);
}

void Patcher::remove(CUmodule handle) {
  const std::lock_guard lock(mutex_);
  modules_.erase(handle);
  std::erase_if(byKernel_, [handle](const auto& entry) { return entry.second->handle == handle; });
}

std::shared_ptr<LoadedModule> Patcher::find(CUmodule handle) {
  const std::lock_guard lock(mutex_);
  const auto found = modules_.find(handle);
  return found == modules_.end() ? nullptr : found->second;
}

std::vector<std::shared_ptr<LoadedModule>> Patcher::modulesWith(std::string_view kernel, CUcontext context) {
  std::vector<std::shared_ptr<LoadedModule>> modules;
  const std::lock_guard lock(mutex_);
  for (auto [entry, end] = byKernel_.equal_range(kernel); entry != end; ++entry) {
    if (entry->second->context == context) modules.push_back(entry->second);
  }
  return modules;
}

std::map<CUmodule, std::shared_ptr<LoadedModule>> Patcher::allModules() {
  const std::lock_guard lock(mutex_);
  return modules_;
}

void Patcher::prepare(std::string_view kernel, CUcontext context) {
  for (const std::shared_ptr<LoadedModule>& module : modulesWith(kernel, context)) setPatched(*module, true);
}

void Patcher::restore(std::string_view kernel, uint64_t handle, CUcontext context) {
  for (const std::shared_ptr<LoadedModule>& module : modulesWith(kernel, context)) {
    // A kernel that is loaded lazily gets its module's hooks even after their removal, so load it now.
    if (module->everPatched && module->loadedKernels.insert(handle).second) {
      setPatched(*module, true);
      loadKernel(handle);
    }
    setPatched(*module, false);
  }
}

void Patcher::setPatched(LoadedModule& module, bool patched) {
  if (module.patched == patched) return;
  awaitBusyStreams();
  if (patched) return patch(module);
  SANITIZER(sanitizerUnpatchModule, module.handle);
  module.patched = false;
}

void Patcher::patch(LoadedModule& module) {
  if (module.patched) return;
  std::unique_lock lock(mutex_);
  const bool isFirst = contextsWithHooks_.insert(module.context).second;
  lock.unlock();
  if (isFirst) SANITIZER(sanitizerAddPatches, patchImage().data(), module.context);
  for (const Hook& hook : kHooks) {
    checkSanitizer(TRY_SANITIZER(sanitizerPatchInstructions, hook.instruction, module.handle, hook.function),
                   hook.function);
  }
  // A library that lacks one of these reports no error. The walk notices that the instruction stays silent.
  for (const LateHook& hook : kLateHooks) {
    TRY_SANITIZER(sanitizerPatchInstructions, static_cast<Sanitizer_InstructionId>(hook.instruction),
                  module.handle, hook.function);
  }
  SANITIZER(sanitizerPatchModule, module.handle);
  module.patched = module.everPatched = true;
}

void Patcher::patchForGraphs() {
  for (const auto& [handle, module] : allModules()) {
    if (!module->cubin->mayBeTraced) continue;
    setPatched(*module, true);
    module->fitForGraphs = true;
  }
}

bool Patcher::anyFitForGraphs() {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(modules_, [](const auto& entry) { return entry.second->fitForGraphs; });
}

void Patcher::prepareGraph(const std::function<std::optional<bool>(CUmodule)>& traced) {
  for (const auto& [handle, module] : allModules()) {
    if (const std::optional<bool> wanted = traced(handle))
      setPatched(*module, *wanted && module->fitForGraphs);
  }
}

void Patcher::markBusy(Sanitizer_StreamHandle stream) {
  const std::lock_guard lock(mutex_);
  busyStreams_.insert(stream);
}

void Patcher::awaitBusyStreams() {
  std::unique_lock lock(mutex_);
  const auto streams = std::exchange(busyStreams_, {});
  lock.unlock();
  for (Sanitizer_StreamHandle stream : streams) TRY_SANITIZER(sanitizerStreamSynchronize, stream);
}

void Patcher::forget(Sanitizer_StreamHandle stream) {
  const std::lock_guard lock(mutex_);
  busyStreams_.erase(stream);
}

void Patcher::forget(CUcontext context) {
  const std::lock_guard lock(mutex_);
  contextsWithHooks_.erase(context);
  busyStreams_.clear();
  const auto inContext = [context](const auto& entry) { return entry.second->context == context; };
  std::erase_if(modules_, inContext);
  std::erase_if(byKernel_, inContext);
}

}  // namespace warpsim::capture
