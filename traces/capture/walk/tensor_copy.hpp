// What a tensor copy moves, from its uniform registers and its tensor map.
#pragma once

#include <cstdint>
#include <span>

#include <warpsim/traces/capture/walk/warp_event.hpp>
#include <warpsim/traces/program.hpp>

namespace warpsim::capture {

struct TensorCopy {
  BulkCopy copy;
  /// As if the tensor were stored tile by tile, so that copies overlap exactly where their tiles are the
  /// same.
  uint64_t address = 0;
  uint64_t tensor = 0;
  uint64_t tensorBytes = 0;
};

/// `payload` is that of a record in the form Raw.
TensorCopy decodeTensorCopy(const traces::Instruction& instruction, std::span<const uint64_t> payload);

}  // namespace warpsim::capture
