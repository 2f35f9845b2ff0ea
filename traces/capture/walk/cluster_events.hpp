// Sorts a cluster's records by warp, and works out from their order what each mbarrier wait waited for.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <unordered_map>
#include <vector>

#include <warpsim/base/shape.hpp>
#include <warpsim/traces/capture/code/code_map.hpp>
#include <warpsim/traces/capture/walk/warp_event.hpp>

namespace warpsim::capture {

/// A launch without clusters has clusters of one block.
struct BlockPlace {
  uint64_t cluster = 0;
  uint32_t rank = 0;

  static BlockPlace of(uint64_t block, const Shape& shape);
};

struct TensorLoads {
  uint64_t bytes = 0;
  std::map<uint64_t, uint64_t> bytesOfTensor;
};

class ClusterEvents {
 public:
  ClusterEvents(const KernelCode& code, const CodeMap& map, const Shape& shape);

  /// Replaces the events by those of `records`, which must outlive them.
  void read(std::span<const uint64_t> records);
  /// Block by block. A successful wait is followed by a Register event with the signals that it awaited.
  std::span<const std::vector<WarpEvent>> warps() const { return warps_; }
  /// Of all clusters so far.
  const TensorLoads& tensorLoads() const { return tensorLoads_; }

 private:
  struct Wait {
    uint32_t mbarrier;
    uint32_t warp;
    size_t countEvent;
  };

  void add(const RecordHeader& header, const WarpEvent& event, uint32_t warp);
  void addJumps(uint64_t pc, const WarpEvent& event, uint32_t warp);
  void addRegister(WarpEvent event, uint32_t warp);
  void addMbarrier(const WarpEvent& event, uint32_t warp);
  void addTensorCopy(const WarpEvent& event, uint32_t warp);
  void addBulkCopy(const WarpEvent& event, uint32_t warp);
  void alignMutualWaits();

  const KernelCode& code_;
  const CodeMap& map_;
  const Shape& shape_;
  std::vector<std::vector<WarpEvent>> warps_;
  std::unordered_map<uint32_t, uint64_t> signals_;
  std::set<std::pair<uint32_t, uint32_t>> arrivals_;  ///< Mbarriers, with the warps that arrive at them.
  std::vector<Wait> waits_;
  TensorLoads tensorLoads_;
};

}  // namespace warpsim::capture
