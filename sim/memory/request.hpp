// What an SM asks of L2, and the answer.
#pragma once

#include <cstdint>
#include <vector>

#include <warpsim/sim/memory/cache_policy.hpp>
#include <warpsim/sim/memory/line.hpp>

namespace warpsim::sim {

enum class RequestKind : uint8_t { Read, Write, Atomic, FloatAtomic };

/// The masks have a bit for each sector of the line.
struct Sectors {
  uint8_t accessed = 0;
  uint8_t whole = 0;    ///< Those of which every byte is accessed.
  uint8_t carried = 0;  ///< Of a write: those that travel. The others have joined an earlier write.
  uint8_t turns = 0;    ///< Of an atomic operation: for each sector the most lanes at one word, summed.
};

/// What a write takes of the ports on its way: its sectors, and a mask of bytes unless it is of a whole line.
constexpr uint32_t bytesOnPorts(Sectors write, uint32_t maskBytes) {
  const bool masked = write.carried != 0 && write.whole != kAllSectors;
  return countOf(write.carried) * kSectorBytes + (masked ? maskBytes : 0);
}

/// Times are in cycles after the request was sent. They leave out the wait for the GPC's port.
struct Answer {
  uint32_t done = 0;        ///< The data is back at the SM; for a write, L2 has taken it.
  uint32_t taken = 0;       ///< An atomic operation has got to its unit.
  uint16_t beyondPort = 0;  ///< The least of `done` that comes after that wait.
  uint8_t readSectors = 0;  ///< 0 for a read that joined another SM's.
  uint8_t missedSectors = 0;
  uint8_t dramReadSectors = 0;  ///< With what it caused besides: completed sectors, prefetches, write-backs.
  uint8_t dramWriteSectors = 0;
};

/// It stays in its SM's port, where the thread of its channel reads it and writes the answer.
struct Request {
  Requester requester;
  Sectors sectors;
  Answer answer;
};

/// What a channel needs of a request to put it in order, and to have the host fetch its tags.
struct Posted {
  Request* request;
  uint64_t line : 46;  ///< Caches tell lines apart by no more bits.
  uint64_t sent : 10;  ///< In cycles after the window's start.
  uint64_t kind : 2;
  uint64_t partition : 6;  ///< Of L2: the SM's own.

  RequestKind requestKind() const { return static_cast<RequestKind>(kind); }
};

/// The requests that some SMs sent to one DRAM channel's slices in one window: SM by SM, and each SM's in
/// order. It has a line of the host's cache to itself, as threads fill their mailboxes side by side.
struct alignas(64) Mailbox {
  std::vector<Posted> requests;
};

}  // namespace warpsim::sim
