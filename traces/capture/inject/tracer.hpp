#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "api.hpp"
#include "images.hpp"
#include "link.hpp"
#include "patcher.hpp"
#include "ring.hpp"

namespace warpsim::capture {

/// What the program passed to one of the driver's launch functions.
struct LaunchCall {
  LaunchOffer offer;
  CUstream stream = nullptr;
  CUcontext context = nullptr;
  std::string_view kernel;
  bool cooperative = false;
  std::optional<int> carveoutPercent;
  CUgraphExec graph = nullptr;
};

/// Follows one process's modules and launches. Launch calls take turns, and a traced one returns when its
/// kernels have ended. Patching, allocating and waiting happen on entering and leaving such a call: in the
/// callbacks between, the driver holds locks that they need.
class Tracer {
 public:
  explicit Tracer(Channel channel);

  Images& images() { return images_; }
  void warn(std::string_view sentence) { link_.send(MessageKind::Warning, {}, sentence); }
  void setProfiling(bool on) { profiling_ = on; }

  void moduleLoaded(const Sanitizer_ResourceModuleData& module);
  void moduleUnloading(CUmodule module) { patcher_.remove(module); }
  void streamEnding(Sanitizer_StreamHandle stream) { patcher_.forget(stream); }
  void contextEnding(CUcontext context);
  /// A graph is about to be recorded, instantiated or changed.
  void graphChanging();

  void enterLaunchCall(const LaunchCall& call);
  void enterGraphLaunch(CUgraphExec graph, CUcontext context);
  void beginKernel(const Sanitizer_LaunchData& launch);
  void beginGraphKernel(const Sanitizer_LaunchData& launch);
  void leaveLaunchCall();

 private:
  struct TracedKernel {
    uint32_t slot = 0;              ///< Only a graph needs more than one.
    CUfunction function = nullptr;  ///< Set once it has begun.
    CUdevice device = 0;
    Sanitizer_StreamHandle stream = nullptr;
    Ring* ring = nullptr;
    std::string error;
  };

  struct GraphNode {
    LaunchOffer offer;
    std::string kernel;
    CUmodule module = nullptr;
    bool traced = false;  ///< In the graph's launch that is under way.
  };

  void takeTurn(const LaunchCall& call);
  bool mayTrace() const;
  bool select(const LaunchOffer& offer, std::string_view kernel);

  Ring& ringOf(CUcontext context);
  void begin(TracedKernel& kernel, const Sanitizer_LaunchData& launch, Sanitizer_StreamHandle stream);
  void attachRing(TracedKernel& kernel, const Sanitizer_LaunchData& launch, const LoadedModule& module);
  void runUntraced(const Sanitizer_LaunchData& launch, Sanitizer_StreamHandle stream);
  void end(TracedKernel& kernel);

  Link link_;
  Images images_{link_};
  Patcher patcher_;
  std::atomic<bool> profiling_;
  std::mutex ringsMutex_;
  std::map<CUcontext, std::unique_ptr<Ring>> rings_;

  std::mutex turn_;  ///< Guards what follows.
  static thread_local bool hasTurn_;
  LaunchCall call_;
  std::vector<TracedKernel> kernels_;
  size_t begunKernels_ = 0;
  std::map<CUgraphExec, std::vector<GraphNode>> graphs_;  ///< As their first launches showed them.
  size_t begunNodes_ = 0;
  std::set<uint64_t> sentModules_;
  std::set<std::string, std::less<>> skippedKernels_;
  bool skipsAll_ = false;
  bool notedOtherThread_ = false;
};

}  // namespace warpsim::capture
