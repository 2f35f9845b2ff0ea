#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include <warpsim/traces/capture/wire/record.hpp>

#include "api.hpp"
#include "link.hpp"

namespace warpsim::capture {

/// The buffer in host memory that one context's kernels write records to, and the thread that forwards them
/// while the kernels run. Its memory goes with the context.
class Ring {
 public:
  Ring(CUcontext context, Link& link);
  ~Ring();

  /// Starts draining for a launch, and gives the user data for its hooks.
  const void* open(DeviceLaunch launch, Sanitizer_StreamHandle stream);
  /// Waits for the launch to end and for its last record to be sent. An Error if the kernel failed.
  void close(uint32_t slot, Sanitizer_StreamHandle stream);
  /// The user data for the nodes of a graph.
  const void* table() const;

 private:
  void drain();
  bool forwardSome();
  bool take(uint64_t position, uint32_t words);

  Link& link_;
  uint64_t* words_ = nullptr;  ///< kRingWords, and then the position up to which they are drained.
  RingCursors* cursors_ = nullptr;
  DeviceLaunch* deviceLaunches_ = nullptr;
  std::vector<DeviceLaunch> hostLaunches_;  ///< The copies to the device read these later.
  std::vector<uint64_t> batch_;
  bool cleared_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t sent_ = 0;
  uint32_t openLaunches_ = 0;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace warpsim::capture
