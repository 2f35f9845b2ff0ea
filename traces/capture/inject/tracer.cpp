#include "tracer.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include <warpsim/traces/capture/code/cubin.hpp>

#include "nvtx.hpp"

namespace warpsim::capture {
namespace {

constexpr std::string_view kOtherThreadNote =
    "while the NVTX range was pushed, another thread launched kernels, as PyTorch does in a backward pass. "
    "They are left out: a started range (torch.cuda.nvtx.range_start) holds for all threads";

/// A launch into a stream that is being captured only adds a node to a graph.
bool isCapturing(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  const CUresult result = TRY_DRIVER(cuStreamIsCapturing, stream, &status);
  return result != CUDA_SUCCESS || status != CU_STREAM_CAPTURE_STATUS_NONE;
}

}  // namespace

thread_local bool Tracer::hasTurn_ = false;

Tracer::Tracer(Channel channel)
    : link_(std::move(channel)), profiling_(std::getenv(kAwaitProfilerVariable) == nullptr) {}

void Tracer::moduleLoaded(const Sanitizer_ResourceModuleData& module) {
  patcher_.add(module.module, module.context, images_.originalOf({module.pCubin, module.cubinSize}));
  // Modules are loaded lazily, inside the launch call of their first kernel.
  if (hasTurn_ && !kernels_.empty()) patcher_.patch(*patcher_.find(module.module));
}

void Tracer::contextEnding(CUcontext context) {
  patcher_.forget(context);
  const std::lock_guard lock(ringsMutex_);
  rings_.erase(context);
}

void Tracer::graphChanging() {
  const std::lock_guard lock(turn_);
  graphs_.clear();
  if (!skipsAll_) patcher_.patchForGraphs();
}

void Tracer::takeTurn(const LaunchCall& call) {
  turn_.lock();
  hasTurn_ = true;
  call_ = call;
  begunKernels_ = begunNodes_ = 0;
}

void Tracer::enterLaunchCall(const LaunchCall& call) {
  if (call.kernel.empty() || isCapturing(call.stream)) return;
  takeTurn(call);
  if (!select(call.offer, call.kernel))
    return patcher_.restore(call.kernel, call.offer.function, call.context);
  try {
    ringOf(call.context);
    patcher_.prepare(call.kernel, call.context);
  } catch (const Error& error) {
    kernels_.back().error = error.what();
  }
}

void Tracer::enterGraphLaunch(CUgraphExec graph, CUcontext context) {
  takeTurn({.graph = graph});
  std::vector<GraphNode>& nodes = graphs_[graph];
  std::map<CUmodule, std::optional<bool>> traced;
  for (GraphNode& node : nodes) {
    node.traced = select(node.offer, node.kernel);
    traced[node.module] = node.traced || traced[node.module].value_or(false);
  }
  if (mayTrace() && patcher_.anyFitForGraphs()) ringOf(context);
  patcher_.prepareGraph([&](CUmodule module) { return nodes.empty() ? mayTrace() : traced[module]; });
}

bool Tracer::mayTrace() const { return !skipsAll_ && profiling_ && insideSelectedRange(); }

/// A launch that is selected joins `kernels_`.
bool Tracer::select(const LaunchOffer& offer, std::string_view kernel) {
  if (skipsAll_ || !profiling_ || skippedKernels_.contains(kernel)) return false;
  if (!insideSelectedRange()) {
    if (selectedRangeIsPushed() && !std::exchange(notedOtherThread_, true))
      link_.send(MessageKind::Note, {}, kOtherThreadNote);
    return false;
  }
  const Verdict verdict = link_.offer(offer, kernel);
  if (verdict == Verdict::SkipKernel) skippedKernels_.emplace(kernel);
  skipsAll_ = verdict == Verdict::SkipAll;
  if (verdict == Verdict::Trace) kernels_.emplace_back();
  return verdict == Verdict::Trace;
}

Ring& Tracer::ringOf(CUcontext context) {
  std::unique_lock lock(ringsMutex_);
  if (const auto found = rings_.find(context); found != rings_.end()) return *found->second;
  lock.unlock();
  auto ring = std::make_unique<Ring>(context, link_);
  lock.lock();
  return *(rings_[context] = std::move(ring));
}

void Tracer::beginKernel(const Sanitizer_LaunchData& launch) {
  // The driver may run kernels of its own within the call.
  const bool selected = hasTurn_ && begunKernels_ < kernels_.size() && call_.kernel == launch.functionName;
  selected ? begin(kernels_[begunKernels_++], launch, launch.hStream) : runUntraced(launch, launch.hStream);
}

void Tracer::beginGraphKernel(const Sanitizer_LaunchData& launch) {
  if (!hasTurn_ || !patcher_.find(launch.module)) return runUntraced(launch, launch.hApiStream);
  const auto function = reinterpret_cast<uint64_t>(launch.function);
  std::vector<GraphNode>& nodes = graphs_[call_.graph];
  if (begunNodes_ == nodes.size()) {
    const LaunchOffer offer{function,
                            {launch.gridDim_x, launch.gridDim_y, launch.gridDim_z},
                            {launch.blockDim_x, launch.blockDim_y, launch.blockDim_z}};
    nodes.push_back({offer, launch.functionName, launch.module, select(offer, launch.functionName)});
  }
  const GraphNode& node = nodes[begunNodes_++];
  if (!node.traced) return runUntraced(launch, launch.hApiStream);
  TracedKernel& kernel = kernels_[begunKernels_++];
  kernel.slot = launch.gridId % kLaunchSlots;
  if (node.offer.function != function) kernel.error = "its graph changed unnoticed";
  begin(kernel, launch, launch.hApiStream);
}

void Tracer::runUntraced(const Sanitizer_LaunchData& launch, Sanitizer_StreamHandle stream) {
  patcher_.markBusy(stream);
  const std::shared_ptr<LoadedModule> module = patcher_.find(launch.module);
  if (module && module->patched) {
    // A node must not take the table away from the traced nodes before it.
    const bool sharesTable = hasTurn_ && call_.graph != nullptr && !kernels_.empty();
    SANITIZER(sanitizerSetLaunchCallbackData, launch.hLaunch, launch.function, launch.hStream,
              sharesTable ? ringOf(launch.context).table() : nullptr);
  }
}

void Tracer::begin(TracedKernel& kernel, const Sanitizer_LaunchData& launch, Sanitizer_StreamHandle stream) {
  kernel.function = launch.function;
  kernel.device = launch.device;
  kernel.stream = stream;
  const Device& device = devices().at(launch.device);
  LaunchBegin begin{.slot = kernel.slot, .cooperative = call_.cooperative, .device = device.attributes};
  begin.cluster = {std::max(launch.clusterDim_x, 1u), std::max(launch.clusterDim_y, 1u),
                   std::max(launch.clusterDim_z, 1u)};
  try {
    const std::shared_ptr<LoadedModule> module = patcher_.find(launch.module);
    if (!module || !module->patched) fail("the hooks could not be put into its module");
    begin.module = module->cubin->hash;
    begin.hooked = module->cubin->hooked;
    if (sentModules_.insert(begin.module).second)
      link_.send(MessageKind::Module, bytesOf(begin.module), module->cubin->bytes);
    attachRing(kernel, launch, *module);
  } catch (const Error& error) {
    if (kernel.error.empty()) kernel.error = error.what();
  }
  link_.send(MessageKind::Begin, bytesOf(begin), device.name);
}

void Tracer::attachRing(TracedKernel& kernel, const Sanitizer_LaunchData& launch,
                        const LoadedModule& module) {
  const Cubin cubin(module.cubin->bytes);
  uint64_t address = 0, size = 0;
  for (const CodeSection& function : cubin.code()) {
    if (function.isKernel) continue;
    const std::string name(function.name);
    if (TRY_SANITIZER(sanitizerGetFunctionPcAndSize, launch.module, name.c_str(), &address, &size) ==
        SANITIZER_SUCCESS) {
      link_.send(MessageKind::Function, bytesOf(address), name);
    }
  }
  SANITIZER(sanitizerGetFunctionPcAndSize, launch.module, launch.functionName, &address, &size);
  link_.send(MessageKind::Function, bytesOf(address), launch.functionName);

  const auto firstStub = static_cast<uint32_t>(cubin.function(launch.functionName).bytes.size());
  Ring& ring = ringOf(launch.context);
  const void* data = ring.open({.code = address,
                                .firstStub = firstStub,
                                .endOfStubs = static_cast<uint32_t>(size),
                                .slot = kernel.slot},
                               kernel.stream);
  kernel.ring = &ring;
  SANITIZER(sanitizerSetLaunchCallbackData, launch.hLaunch, launch.function, launch.hStream,
            call_.graph != nullptr ? ring.table() : data);
}

void Tracer::leaveLaunchCall() {
  if (!std::exchange(hasTurn_, false)) return;
  const std::lock_guard lock(turn_, std::adopt_lock);
  for (TracedKernel& kernel : std::exchange(kernels_, {})) end(kernel);
}

void Tracer::end(TracedKernel& kernel) {
  LaunchEnd end{.slot = kernel.slot};
  try {
    if (kernel.function == nullptr) {
      link_.send(MessageKind::Begin, bytesOf(LaunchBegin{.slot = kernel.slot}), devices().at(0).name);
      fail("the driver refused the launch");
    }
    if (kernel.ring != nullptr) kernel.ring->close(kernel.slot, kernel.stream);
    const auto attribute = [&kernel](CUfunction_attribute which) {
      int value = 0;
      DRIVER(cuFuncGetAttribute, &value, which, kernel.function);
      return value;
    };
    end.staticShared = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    const int percent =
        call_.carveoutPercent.value_or(attribute(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT));
    if (percent >= 0) end.carveout = percent * devices().at(kernel.device).sharedBytesPerSm / 100;
  } catch (const Error& error) {
    if (kernel.error.empty()) kernel.error = error.what();
  }
  link_.send(MessageKind::End, bytesOf(end), kernel.error);
}

}  // namespace warpsim::capture
