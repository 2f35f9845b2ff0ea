// Receives what a program's processes record, and writes the capture.
#pragma once

#include <filesystem>
#include <thread>

#include <warpsim/base/files.hpp>
#include <warpsim/traces/capture/code/code_store.hpp>
#include <warpsim/traces/capture/launch_register.hpp>
#include <warpsim/traces/capture/wire/protocol.hpp>

namespace warpsim::capture {

class Collector {
 public:
  /// Without a manifest, launches are only counted. `manifest` must outlive the collector.
  Collector(LaunchFilter filter, traces::ManifestWriter* manifest, const std::filesystem::path& nvdisasm);
  ~Collector();

  std::filesystem::path socketPath() const { return scratch_.path() / "socket"; }
  /// Takes what has arrived, finishes the launches that ended, and turns away processes that still run.
  CaptureSummary finish();

 private:
  void acceptProcesses();

  TemporaryFolder scratch_;
  Listener listener_;
  CodeStore store_;
  LaunchRegister launches_;
  std::thread acceptor_;
};

}  // namespace warpsim::capture
