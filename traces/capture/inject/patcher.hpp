#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "api.hpp"
#include "images.hpp"

namespace warpsim::capture {

struct LoadedModule {
  CUmodule handle = nullptr;
  CUcontext context = nullptr;
  std::shared_ptr<const OriginalCubin> cubin;
  bool patched = false;
  bool everPatched = false;
  std::set<uint64_t> loadedKernels;  ///< Untraced kernels that were loaded since it was first patched.
  bool fitForGraphs = false;         ///< It was patched when graphs were last made.
};

/// Puts the hooks into a module only while its kernels are traced, so that other launches keep their speed.
/// Only one thread at a time may patch. The others may add and forget, with the driver's locks held.
class Patcher {
 public:
  void add(CUmodule handle, CUcontext context, std::shared_ptr<const OriginalCubin> cubin);
  void remove(CUmodule handle);
  std::shared_ptr<LoadedModule> find(CUmodule handle);

  /// These patch and restore the modules that have a kernel of this name.
  void prepare(std::string_view kernel, CUcontext context);
  void restore(std::string_view kernel, uint64_t handle, CUcontext context);
  void patch(LoadedModule& module);
  /// A graph fixes its kernels' resources when it is made, so those that may be traced later are patched
  /// then.
  void patchForGraphs();
  bool anyFitForGraphs();
  /// Patches or restores each module that is fit for graphs, or leaves it if `traced` gives nothing.
  void prepareGraph(const std::function<std::optional<bool>(CUmodule)>& traced);

  /// Code is not changed while this stream's untraced kernels may run.
  void markBusy(Sanitizer_StreamHandle stream);
  void forget(Sanitizer_StreamHandle stream);
  void forget(CUcontext context);

 private:
  std::vector<std::shared_ptr<LoadedModule>> modulesWith(std::string_view kernel, CUcontext context);
  std::map<CUmodule, std::shared_ptr<LoadedModule>> allModules();
  void setPatched(LoadedModule& module, bool patched);
  void awaitBusyStreams();

  std::mutex mutex_;  ///< Never held during a call to the Sanitizer.
  std::map<CUmodule, std::shared_ptr<LoadedModule>> modules_;
  std::unordered_multimap<std::string_view, std::shared_ptr<LoadedModule>> byKernel_;
  std::set<CUcontext> contextsWithHooks_;
  std::set<Sanitizer_StreamHandle> busyStreams_;
};

}  // namespace warpsim::capture
