// The library that the driver loads into a traced program: passes the Sanitizer's callbacks to a Tracer.
#include <algorithm>
#include <cstdlib>
#include <exception>
#include <span>

#include "tracer.hpp"

#include <generated_cuda_meta.h>

namespace warpsim::capture {
namespace {

#define API(name) SANITIZER_CBID_DRIVER_API_##name

constexpr Sanitizer_CallbackId kLoadCalls[] = {API(cuLibraryLoadData), API(cuModuleLoadData),
                                               API(cuModuleLoadDataEx), API(cuModuleLoadFatBinary)};
constexpr Sanitizer_CallbackId kFileCalls[] = {API(cuLibraryLoadFromFile), API(cuModuleLoad)};
constexpr Sanitizer_CallbackId kLaunchCalls[] = {API(cuLaunchKernel),
                                                 API(cuLaunchKernel_ptsz),
                                                 API(cuLaunchCooperativeKernel),
                                                 API(cuLaunchCooperativeKernel_ptsz),
                                                 API(cuLaunchKernelEx),
                                                 API(cuLaunchKernelEx_ptsz)};
constexpr Sanitizer_CallbackId kGraphCalls[] = {API(cuGraphLaunch), API(cuGraphLaunch_ptsz)};
constexpr Sanitizer_CallbackId kGraphChanges[] = {API(cuStreamBeginCapture_v2),
                                                  API(cuStreamBeginCapture_v2_ptsz),
                                                  API(cuGraphInstantiate),
                                                  API(cuGraphInstantiate_v2),
                                                  API(cuGraphInstantiateWithFlags),
                                                  API(cuGraphInstantiateWithParams),
                                                  API(cuGraphInstantiateWithParams_ptsz),
                                                  API(cuGraphExecUpdate),
                                                  API(cuGraphExecUpdate_v2),
                                                  API(cuGraphExecKernelNodeSetParams),
                                                  API(cuGraphExecKernelNodeSetParams_v2),
                                                  API(cuGraphExecChildGraphNodeSetParams),
                                                  API(cuGraphExecNodeSetParams),
                                                  API(cuGraphNodeSetEnabled)};
constexpr Sanitizer_CallbackId kProfilerCalls[] = {API(cuProfilerStart), API(cuProfilerStop)};

/// CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, which a program may use although the headers of CUDA
/// 12.4 lack it.
constexpr int kCarveoutAttribute = 14;

bool isOneOf(Sanitizer_CallbackId id, std::span<const Sanitizer_CallbackId> ids) {
  return std::find(ids.begin(), ids.end(), id) != ids.end();
}

template <class T>
const T& as(const void* data) {
  return *static_cast<const T*>(data);
}

LaunchCall configuredCall(const cuLaunchKernelEx_params& parameters) {
  if (parameters.config == nullptr) return {};
  const CUlaunchConfig& config = *parameters.config;
  LaunchCall call{{reinterpret_cast<uint64_t>(parameters.f),
                   {config.gridDimX, config.gridDimY, config.gridDimZ},
                   {config.blockDimX, config.blockDimY, config.blockDimZ},
                   config.sharedMemBytes},
                  config.hStream};
  for (const CUlaunchAttribute& attribute : std::span(config.attrs, config.numAttrs)) {
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) call.cooperative = attribute.value.cooperative != 0;
    if (attribute.id == kCarveoutAttribute) call.carveoutPercent = loadAt<int>(bytesOf(attribute.value), 0);
  }
  return call;
}

/// cuLaunchKernel's parameters start with the same ones.
LaunchCall plainCall(const cuLaunchCooperativeKernel_params& parameters) {
  const auto& [function, gridX, gridY, gridZ, blockX, blockY, blockZ, shared, stream, arguments] = parameters;
  return {{reinterpret_cast<uint64_t>(function), {gridX, gridY, gridZ}, {blockX, blockY, blockZ}, shared},
          stream};
}

LaunchCall launchCall(const Sanitizer_CallbackData& data) {
  const std::string_view function = data.functionName;
  const bool isConfigured = function.starts_with("cuLaunchKernelEx");
  LaunchCall call = isConfigured ? configuredCall(as<cuLaunchKernelEx_params>(data.functionParams))
                                 : plainCall(as<cuLaunchCooperativeKernel_params>(data.functionParams));
  call.cooperative |= function.starts_with("cuLaunchCooperative");
  if (call.stream == nullptr && function.ends_with("_ptsz")) call.stream = CU_STREAM_PER_THREAD;
  call.context = data.context;
  // The Sanitizer does not name the kernel of a configured launch.
  call.kernel =
      isConfigured || data.symbolName == nullptr ? kernelName(call.offer.function) : data.symbolName;
  return call;
}

JitOptions jitOptionsOf(Sanitizer_CallbackId id, const void* parameters) {
  if (id == API(cuModuleLoadDataEx)) {
    const auto& load = as<cuModuleLoadDataEx_params>(parameters);
    return {load.numOptions, load.options, load.optionValues};
  }
  if (id != API(cuLibraryLoadData) && id != API(cuLibraryLoadFromFile)) return {};
  const auto& load = as<cuLibraryLoadData_params>(parameters);
  return {load.numJitOptions, load.jitOptions, load.jitOptionsValues};
}

/// Every loading function has its image or file as its second parameter, and reads it after this callback.
void swapImage(Tracer& tracer, Sanitizer_CallbackId id, const void* parameters) {
  const JitOptions options = jitOptionsOf(id, parameters);
  const void*& image = const_cast<cuModuleLoadData_params&>(as<cuModuleLoadData_params>(parameters)).image;
  if (image == nullptr) return;
  try {
    image = isOneOf(id, kFileCalls) ? tracer.images().fileWithHooks(static_cast<const char*>(image), options)
                                    : tracer.images().withHooks(image, options);
  } catch (const Error&) {
    // The driver judges the image as it is. If it runs, its launches are marked as approximate.
  }
}

void onDriverCall(Tracer& tracer, Sanitizer_CallbackId id, const Sanitizer_CallbackData& call) {
  const bool enters = call.callbackSite == SANITIZER_API_ENTER;
  if (isOneOf(id, kLaunchCalls) || isOneOf(id, kGraphCalls)) {
    if (!enters) return tracer.leaveLaunchCall();
    return isOneOf(id, kGraphCalls)
               ? tracer.enterGraphLaunch(as<cuGraphLaunch_params>(call.functionParams).hGraph, call.context)
               : tracer.enterLaunchCall(launchCall(call));
  }
  if (!enters) return;
  if (isOneOf(id, kProfilerCalls)) return tracer.setProfiling(id == API(cuProfilerStart));
  devices();
  if (isOneOf(id, kGraphChanges)) return tracer.graphChanging();
  swapImage(tracer, id, call.functionParams);
}

void onResource(Tracer& tracer, Sanitizer_CallbackId id, const void* data) {
  switch (id) {
    case SANITIZER_CBID_RESOURCE_MODULE_LOADED:
      return tracer.moduleLoaded(as<Sanitizer_ResourceModuleData>(data));
    case SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING:
      return tracer.moduleUnloading(as<Sanitizer_ResourceModuleData>(data).module);
    case SANITIZER_CBID_RESOURCE_STREAM_DESTROY_STARTING:
      return tracer.streamEnding(as<Sanitizer_ResourceStreamData>(data).hStream);
    case SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING:
      return tracer.contextEnding(as<Sanitizer_ResourceContextData>(data).context);
    default:
      return;
  }
}

void onGraphNode(Tracer& tracer, const Sanitizer_GraphNodeLaunchData& node) {
  if (node.nodeType == CU_GRAPH_NODE_TYPE_KERNEL && node.isGraphUpload == 0)
    tracer.beginGraphKernel(node.launchData);
}

void onCallback(void* userData, Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id, const void* data) {
  Tracer& tracer = *static_cast<Tracer*>(userData);
  try {
    if (domain == SANITIZER_CB_DOMAIN_DRIVER_API) onDriverCall(tracer, id, as<Sanitizer_CallbackData>(data));
    if (domain == SANITIZER_CB_DOMAIN_RESOURCE) onResource(tracer, id, data);
    if (domain == SANITIZER_CB_DOMAIN_LAUNCH && id == SANITIZER_CBID_LAUNCH_BEGIN)
      tracer.beginKernel(as<Sanitizer_LaunchData>(data));
    if (domain == SANITIZER_CB_DOMAIN_GRAPHS) onGraphNode(tracer, as<Sanitizer_GraphNodeLaunchData>(data));
  } catch (const std::exception& error) {
    tracer.warn(error.what());
  }
}

void subscribe(Tracer* tracer) {
  Sanitizer_SubscriberHandle subscriber = nullptr;
  SANITIZER(sanitizerSubscribe, &subscriber, onCallback, tracer);
  SANITIZER(sanitizerEnableDomain, 1, subscriber, SANITIZER_CB_DOMAIN_RESOURCE);
  SANITIZER(sanitizerEnableCallback, 1, subscriber, SANITIZER_CB_DOMAIN_LAUNCH, SANITIZER_CBID_LAUNCH_BEGIN);
  SANITIZER(sanitizerEnableCallback, 1, subscriber, SANITIZER_CB_DOMAIN_GRAPHS,
            SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN);
  using Calls = std::span<const Sanitizer_CallbackId>;
  for (const Calls calls : std::initializer_list<Calls>{kLoadCalls, kFileCalls, kLaunchCalls, kGraphCalls,
                                                        kGraphChanges, kProfilerCalls}) {
    for (const Sanitizer_CallbackId id : calls) {
      SANITIZER(sanitizerEnableCallback, 1, subscriber, SANITIZER_CB_DOMAIN_DRIVER_API, id);
    }
  }
}

}  // namespace
}  // namespace warpsim::capture

extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  using namespace warpsim::capture;
  const char* socket = std::getenv(kSocketVariable);
  Tracer* tracer = nullptr;  // Never destroyed: callbacks come until the process's very end.
  try {
    if (socket != nullptr) subscribe(tracer = new Tracer(Channel::connect(socket)));
  } catch (const std::exception& error) {
    if (tracer != nullptr) tracer->warn(error.what());
  }
  return 1;
}
