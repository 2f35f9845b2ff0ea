// The fields of the 128-bit instructions of sm_70 and later.
#pragma once

#include <cstdint>

#include <warpsim/traces/program.hpp>

namespace warpsim::capture {

inline constexpr uint32_t kInstructionBytes = 16;

struct Field {
  uint32_t first;
  uint32_t bits;
};

inline constexpr Field kOpcodeField{0, 12};
inline constexpr Field kOperationField{0, 9};  ///< The opcode without the form of its operands.
inline constexpr Field kGuardField{12, 4};
inline constexpr Field kConditionField{87, 4};  ///< The second predicate of a branch.
inline constexpr Field kWaitMaskField{116, 6};
inline constexpr uint32_t kAlways = 7;          ///< The predicate PT.
inline constexpr uint64_t kCallOpcode = 0x944;  ///< CALL.REL with an immediate.

struct Encoding {
  uint64_t low = 0;
  uint64_t high = 0;

  /// A field may not span the two words.
  uint64_t get(Field field) const {
    return (field.first < 64 ? low : high) >> field.first % 64 & ((uint64_t{1} << field.bits) - 1);
  }

  Encoding with(Field field, uint64_t value) const {
    Encoding result = *this;
    uint64_t& word = field.first < 64 ? result.low : result.high;
    const uint64_t mask = ((uint64_t{1} << field.bits) - 1) << field.first % 64;
    word = (word & ~mask) | (value << field.first % 64 & mask);
    return result;
  }

  traces::ControlBits control() const {
    const auto byte = [this](Field field) { return static_cast<uint8_t>(get(field)); };
    return {byte({105, 4}), get({109, 1}) == 0, byte({110, 3}), byte({113, 3}), byte(kWaitMaskField)};
  }

  /// A branch's distance from the next instruction, in instructions.
  int64_t jump(uint32_t architecture) const {
    const int64_t upper = static_cast<int64_t>((get({64, 18}) << 30 | get({34, 30})) << 16) >> 16;
    return (architecture >= 90 ? upper * 256 + static_cast<int64_t>(get({16, 8})) : upper) / 4;
  }

  Encoding withJump(int64_t instructions, uint32_t architecture) const {
    const int64_t words = instructions * 4;
    const int64_t upper = architecture >= 90 ? words >> 8 : words;
    return (architecture >= 90 ? with({16, 8}, words) : *this)
        .with({34, 30}, upper)
        .with({64, 18}, upper >> 30);
  }

  bool operator==(const Encoding&) const = default;
};

}  // namespace warpsim::capture
