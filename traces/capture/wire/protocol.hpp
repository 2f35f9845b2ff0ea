// How a traced process talks to `warpsim capture`, over a Unix socket. The process only hooks its kernels and
// forwards their records, so what is finished survives its crash.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include <warpsim/base/descriptor.hpp>
#include <warpsim/base/shape.hpp>
#include <warpsim/traces/trace.hpp>

namespace warpsim::capture {

/// The traced process's environment.
inline constexpr const char* kSocketVariable = "WARPSIM_CAPTURE_SOCKET";
inline constexpr const char* kSanitizerVariable = "WARPSIM_SANITIZER_LIBRARY";
inline constexpr const char* kNvtxRangeVariable = "WARPSIM_CAPTURE_NVTX_RANGE";
inline constexpr const char* kAwaitProfilerVariable = "WARPSIM_CAPTURE_AWAIT_PROFILER";

/// A message is a fixed part, of the type named here, and a tail of any length.
enum class MessageKind : uint32_t {
  Offer,    ///< LaunchOffer, and the kernel's mangled name. A Verdict answers it.
  Kernels,  ///< A module's kernels' mangled names, each ended by a 0. A byte each answers: 1 if it may be
            ///< traced.
  Answer,
  Module,    ///< The module's hash, and its original cubin.
  Function,  ///< The address of a function that the next launch may run, and its name.
  Begin,     ///< LaunchBegin, and the GPU's name.
  Records,   ///< Whole records, without their lap bits.
  End,       ///< LaunchEnd, and what went wrong.
  Warning,   ///< A sentence on what failed.
  Note,      ///< A sentence on what may surprise the user.
};

struct LaunchOffer {
  uint64_t function = 0;  ///< The process's handle for it.
  Dim3 grid;
  Dim3 block;
  uint64_t dynamicShared = 0;  ///< 0 in a graph, where only the device knows it.
};

enum class Verdict : uint32_t { Trace, Skip, SkipKernel, SkipAll };

/// One for each offer that was accepted, in their order.
struct LaunchBegin {
  uint64_t module = 0;
  uint32_t slot = 0;
  Dim3 cluster;
  uint32_t cooperative = 0;
  uint32_t hooked = 1;  ///< Whether the module was rewritten by addHooks.
  traces::DeviceAttributes device;
};

struct LaunchEnd {
  uint32_t slot = 0;
  uint32_t staticShared = 0;
  int32_t carveout = -1;  ///< Bytes, if the program asked for any.
};

struct Message {
  MessageKind kind = MessageKind::Warning;
  std::string content;
};

/// One end of a connection. Failures are Errors.
class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}
  static Channel connect(const std::filesystem::path& path);

  void send(MessageKind kind, std::string_view fixed, std::string_view tail = {}) const;
  /// False once the other end is gone. A message that it did not finish is dropped.
  bool receive(Message& message) const;
  /// `receive` gives what has arrived, and then false.
  void stopReceiving() const;
  /// The other end sees the connection end.
  void close() const;

 private:
  Descriptor socket_;
};

class Listener {
 public:
  explicit Listener(const std::filesystem::path& path);

  /// Waits for a process. Nothing after `stop`.
  std::optional<Channel> accept() const;
  void stop() const;

 private:
  Descriptor socket_;
};

}  // namespace warpsim::capture
