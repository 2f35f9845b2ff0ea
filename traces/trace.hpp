#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <warpsim/base/shape.hpp>
#include <warpsim/traces/chunk.hpp>
#include <warpsim/traces/program.hpp>

namespace warpsim::traces {

/// Tensor copies hide their coordinates, so their reuse of cached data follows from these totals.
struct TensorTraffic {
  uint64_t loadedBytes = 0;     ///< By all tensor loads of the launch.
  uint64_t footprintBytes = 0;  ///< Of the tensors that they read; 0 when unknown.
};

/// The work of one launch: no time, no counter and no name. Cheap to copy, and safe to share between threads.
struct Trace {
  Shape shape;
  std::shared_ptr<const Program> program;
  TensorTraffic tensors;
  uint64_t warpInstructions = 0;
  /// Blocks come in linear order (x fastest), or in a launch with clusters, cluster by cluster in rank order.
  size_t chunkCount = 0;
  std::function<std::shared_ptr<const Chunk>(size_t index)> readChunk;
};

/// The same trace with its chunks decoded once and kept, as far as `budgetBytes` goes, for many replays.
Trace keepDecoded(const Trace& trace, uint64_t budgetBytes);

/// What the driver reported of the GPU that a launch ran on, or under MIG, of its instance. 0 is unknown.
struct DeviceAttributes {
  uint32_t architecture = 0;  ///< 90 for compute capability 9.0.
  uint32_t sms = 0;
  uint32_t smMhz = 0;    ///< The peak clock; the launch may have run at a lower one.
  uint32_t dramMhz = 0;  ///< The peak clock. Each of the bus's bits moves twice in a cycle.
  uint32_t dramBusBits = 0;
  uint32_t l2Bytes = 0;

  bool operator==(const DeviceAttributes&) const = default;
};

/// What is known of a launch besides its work.
struct LaunchInfo {
  std::string name;  ///< Demangled.
  std::string mangledName;
  std::string gpu;  ///< As the driver names it ("NVIDIA H100 80GB HBM3"), or as --gpu does; may be empty.
  Shape shape;
  TensorTraffic tensors;
  std::vector<std::string> approximations;  ///< Why the trace is not exact, a sentence each.
  std::optional<DeviceAttributes> device;   ///< Only a capture records it.
};

/// A launch of an input. Its program and its work are read only by `open`, which throws an Error on damage.
struct Launch {
  LaunchInfo info;
  std::string source;   ///< The file that it came from.
  uint64_t hash = 0;    ///< Of its content.
  uint64_t weight = 1;  ///< The launches that it stands for.
  std::function<Trace()> open;
  /// Its place among the launches that the program made, or the input lists. Those of a capture have gaps
  /// where it was interrupted, where a launch repeats an earlier one, and in a copy of some launches.
  uint64_t number = 0;
  /// The numbers of the `weight - 1` later launches that it stands for. Empty in a capture by warpsim 0.1,
  /// which numbered only the launches that it kept.
  std::vector<uint64_t> repeats;

  bool repeatsAreNumbered() const { return repeats.size() + 1 == weight; }
};

}  // namespace warpsim::traces
