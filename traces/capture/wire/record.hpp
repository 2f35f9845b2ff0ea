// What the device writes at each hook. Host and device code both include this file.
#pragma once

#include <cstdint>

namespace warpsim::capture {

/// What a hook saw, and so what its lanes' values are.
enum class Event : uint8_t {
  Exit,    ///< The launch's dynamic shared memory.
  Jump,    ///< The target of a call or a taken branch.
  Return,  ///< No value.
  Global,  ///< Addresses, as are the next two.
  Shared,
  Local,
  Barrier,   ///< Index + kNamedBarriers x threads.
  Mbarrier,  ///< Its address in the cluster's shared memory. A wait is reported once it has succeeded.
  Bulk,      ///< The mbarrier, and above bit 32 the 16-byte units (16 bits) and the multicast mask.
  Register,  ///< The register that a stub passed on.
  Tensor,    ///< Has the form Raw.
  Remote,    ///< Addresses in the cluster's shared memory.
};

/// How the lanes' values are stored. All forms but Raw have the first lane's value in word 3.
enum class Form : uint8_t {
  Strided,  ///< Each lane is one stride past the one before.
  Packed,   ///< A full warp, as offsets from the first lane, three to a word.
  Listed,   ///< A word for each lane.
  Raw,      ///< The uniform registers, then the start of a tensor map, 32 bits to a word.
};

inline constexpr uint32_t kHeaderWords = 3;
inline constexpr uint32_t kPackedBits = 21;
inline constexpr uint32_t kPackedWords = 11;
inline constexpr uint32_t kUniformRegisters = 63;
inline constexpr uint32_t kTensorMapWords = 16;
inline constexpr uint32_t kNamedBarriers = 16;
inline constexpr uint32_t kLaunchSlots = 1 << 16;

/// The top bit of every word in the ring flips with each lap, so the host sees which words have arrived.
inline constexpr uint64_t kLapBit = uint64_t{1} << 63;
inline constexpr uint32_t kRingWordsLog2 = 22;
inline constexpr uint64_t kRingWords = uint64_t{1} << kRingWordsLog2;
constexpr uint64_t lapBitAt(uint64_t position) { return ~(position >> kRingWordsLog2) << 63; }

/// The uniform register in which a stub passes a register or a guard to its hook. Compilers leave it unused.
inline constexpr uint32_t kSpareUniformRegister = 3;
/// In the patches, `x ^ (kUniformMark + n)` is turned into `x ^ URn`, which PTX cannot say.
inline constexpr uint32_t kUniformMark = 0x5eed0000;

/// Likewise, `x ^ kSavePredicatesMark` is turned into a reading of all predicates, and the next sleep for
/// a register's time into their restoring.
inline constexpr uint32_t kSavePredicatesMark = 0x5eed0100;

constexpr uint32_t recordWords(Form form, uint32_t lanes) {
  switch (form) {
    case Form::Strided:
      return kHeaderWords + 1;
    case Form::Packed:
      return kHeaderWords + 1 + kPackedWords;
    case Form::Listed:
      return kHeaderWords + lanes;
    default:
      return kHeaderWords + kUniformRegisters + kTensorMapWords;
  }
}

struct RecordHeader {
  uint64_t pc = 0;
  Event event = Event::Exit;
  Form form = Form::Strided;
  uint32_t bytes = 0;  ///< Per lane.
  uint32_t warp = 0;
  uint32_t mask = 0;
  int32_t stride = 0;  ///< 31 bits.
  uint64_t block = 0;  ///< In linear order, x fastest.
  uint32_t slot = 0;   ///< Which of the running launches.

  constexpr uint64_t word(uint32_t index) const {
    if (index == 0)
      return pc >> 4 << 17 | uint64_t{warp} << 12 | bytes << 6 | uint32_t(form) << 4 | uint32_t(event);
    return index == 1 ? uint64_t(stride & 0x7fffffff) << 32 | mask : block << 16 | slot;
  }

  /// `words` are without their lap bits.
  static constexpr RecordHeader read(const uint64_t* words) {
    return {words[0] >> 17 << 4,
            Event(words[0] & 15),
            Form(words[0] >> 4 & 3),
            uint32_t(words[0] >> 6 & 63),
            uint32_t(words[0] >> 12 & 31),
            uint32_t(words[1]),
            int32_t(uint32_t(words[1] >> 32) << 1) >> 1,
            words[2] >> 16,
            uint32_t(words[2] & 0xffff)};
  }
};

/// The nodes of a graph cannot each have their own user data. Theirs is the table of all slots with this bit
/// set, and a node's slot is the low bits of its grid's number.
inline constexpr uintptr_t kTableBit = 1;

/// Positions count words since the ring was made.
struct RingCursors {
  uint64_t reserved;
  uint64_t drained;  ///< The device's last reading of the host's position.
};

/// What the hooks of one launch get as their user data.
struct DeviceLaunch {
  uint64_t* ring;  ///< In host memory, as is the next. Null while the slot is unused.
  const uint64_t* drained;
  RingCursors* cursors;
  uint64_t code;       ///< The kernel's address.
  uint32_t firstStub;  ///< Offsets from there.
  uint32_t endOfStubs;
  uint32_t slot;
  uint32_t zero;  ///< Unknown to the compiler, which would otherwise reason about kUniformMark.
};

}  // namespace warpsim::capture
