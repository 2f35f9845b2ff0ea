// What L2 and DRAM sustain, by operation, access pattern and number of SMs.
#include <algorithm>
#include <bit>

#include "probe.cuh"

namespace warpsim::probes {
namespace {

enum class Op { Read, ReadPastL1, Write, Copy, Sum, AddInteger, AddFloat, FetchAdd };
constexpr const char* kOpNames[] = {"read", "read_past_l1", "write",     "copy",
                                    "sum",  "add_integer",  "add_float", "fetch_add"};

/// Neighbouring threads cover a piece; the pieces lie `stride` bytes apart, and repeat after `span`.
struct Pattern {
  uint64_t span;  ///< a power of two
  uint32_t piece;
  uint32_t stride;
  bool random = false;
  uint32_t lanes = 32;
};

struct Addressing {
  uint32_t pieceShift, placeMask, stride, lanes, rounds;
  uint64_t copyOffset;
};

template <Op kOp, class Word>
__device__ Word access(char* address) {
  auto* word = reinterpret_cast<Word*>(address);
  if constexpr (kOp == Op::Read || kOp == Op::Copy || kOp == Op::Sum) return *word;
  if constexpr (kOp == Op::ReadPastL1) return __ldcg(word);
  if constexpr (kOp == Op::Write) *word = {};
  if constexpr (kOp == Op::AddInteger) asm volatile("red.global.add.u32 [%0], 0;" ::"l"(word) : "memory");
  if constexpr (kOp == Op::AddFloat)
    asm volatile("red.global.add.f32 [%0], 0f00000000;" ::"l"(word) : "memory");
  if constexpr (kOp == Op::FetchAdd) return atomicAdd(word, 0);
  return {};
}

__device__ int fold(int word) { return word; }
__device__ int fold(int4 word) { return word.x | word.y | word.z | word.w; }

/// Every thread makes `rounds` rounds of kDepth accesses at once.
template <Op kOp, class Word, int kDepth, bool kRandom>
__global__ void __launch_bounds__(1024) stream(char* zeros, Addressing a, int* out) {
  if (threadIdx.x % 32 >= a.lanes) return;
  const uint32_t pieces = gridDim.x * blockDim.x >> a.pieceShift;
  uint32_t piece = (blockIdx.x * blockDim.x + threadIdx.x) >> a.pieceShift;
  zeros += (threadIdx.x & ((1u << a.pieceShift) - 1)) * sizeof(Word);
  asm("" : "+l"(zeros));  // Keeps that sum out of the loop.
  __builtin_assume(__isGlobal(zeros));
#pragma unroll 1
  for (uint32_t round = 0; round < a.rounds; ++round) {
    char* addresses[kDepth];
    Word words[kDepth];
#pragma unroll
    for (int i = 0; i < kDepth; ++i, piece += pieces) {
      const uint32_t place = kRandom ? __umulhi(scramble(piece), a.placeMask + 1) : piece & a.placeMask;
      addresses[i] = zeros + uint64_t{place} * a.stride;
      words[i] = access<kOp, Word>(addresses[i]);
      if constexpr (kOp == Op::Sum) words[i].x |= fold(access<kOp, Word>(addresses[i] + a.copyOffset / 2));
    }
#pragma unroll
    for (int i = 0; i < kDepth; ++i) {
      if (kOp == Op::Copy || kOp == Op::Sum)
        *reinterpret_cast<Word*>(addresses[i] + a.copyOffset) = words[i];
      else
        piece += fold(words[i]);
    }
  }
  if (a.rounds == 0) *out = piece;
}

template <Op kOp, class Word = int4, int kDepth = 4>
class Stream {
 public:
  Stream(const Device& device, const Shape& shape, const Pattern& pattern)
      : device_(device), shape_(shape), pattern_(pattern) {}

  /// The sustained rate: the difference of two lengths leaves out the launch and the first misses.
  void time(const char* probe, uint64_t bytes) const {
    const uint32_t rounds = roundsFor(bytes);
    run(rounds);
    const double shorter = std::min(run(rounds), run(rounds));
    const double longer = std::min(run(3 * rounds), run(3 * rounds));
    describe(Record(probe), 2 * rounds).number("ns", static_cast<int64_t>(longer - shorter));
  }

  /// The same for a kernel of one round, which is made longer by its grid.
  void timeByGrid(const char* probe) const {
    const Stream tripled(device_, {3 * shape_.grid, shape_.block}, pattern_);
    run(1);
    const double shorter = std::min(run(1), run(1));
    const double longer = std::min(tripled.run(1), tripled.run(1));
    describe(Record(probe), 2).number("ns", static_cast<int64_t>(longer - shorter));
  }

  void count(const char* probe, uint64_t bytes) const {
    run(roundsFor(bytes));
    describe(Record(probe), roundsFor(bytes)).withCounters();
  }

 private:
  uint64_t roundBytes() const {
    return uint64_t{shape_.grid} * shape_.block / 32 * pattern_.lanes * kDepth * sizeof(Word);
  }
  uint32_t roundsFor(uint64_t bytes) const { return std::max<uint64_t>(1, bytes / roundBytes()); }

  double run(uint32_t rounds) const {
    const Addressing addressing{static_cast<uint32_t>(std::countr_zero(pattern_.piece / sizeof(Word))),
                                static_cast<uint32_t>(std::bit_floor(pattern_.span / pattern_.stride) - 1),
                                pattern_.stride,
                                pattern_.lanes,
                                rounds,
                                device_.zeroBytes() / 2};
    const auto kernel = pattern_.random ? stream<kOp, Word, kDepth, true> : stream<kOp, Word, kDepth, false>;
    return launch(kernel, shape_, device_.zeros(), addressing, device_.results());
  }

  Record& describe(Record&& record, uint32_t rounds) const {
    record.text("op", kOpNames[static_cast<int>(kOp)]).number("word", sizeof(Word)).number("depth", kDepth);
    record.number("grid", shape_.grid).number("block", shape_.block).number("shared", shape_.sharedBytes);
    record.number("span", pattern_.span).number("piece", pattern_.piece).number("stride", pattern_.stride);
    return record.number("random", pattern_.random)
        .number("lanes", pattern_.lanes)
        .number("bytes", rounds * roundBytes());
  }

  const Device& device_;
  Shape shape_;
  Pattern pattern_;
};

Shape wholeChip(const Device& device) { return {device.sms() * (device.maxThreads() / 512), 512}; }
uint64_t withinL2(const Device& device) {
  return std::bit_floor<uint64_t>(device.properties().l2CacheSize / 4);
}
uint64_t beyondL2(const Device& device) { return device.zeroBytes() / 2; }

template <Op kOp>
void probeL2(const Device& device) {
  const uint64_t span = withinL2(device);
  for (const Shape& shape : {Shape{1, 1024}, wholeChip(device)}) {
    const char* probe = shape.grid == 1 ? "sm_bandwidth" : "l2_bandwidth";
    const uint64_t bytes = shape.grid == 1 ? 8 * kMiB : 512 * kMiB;
    Stream<kOp>(device, shape, {span, 512, 512}).time(probe, bytes);
    Stream<kOp, int, 8>(device, shape, {span, 128, 128}).time(probe, bytes);
    for (const uint32_t piece : {32, 64, 128})
      Stream<kOp>(device, shape, {span, piece, piece, true}).time(probe, bytes / 2);
    for (const uint32_t stride : {32, 128})
      Stream<kOp, int>(device, shape, {span, 4, stride}).time(probe, bytes / 16);
    Stream<kOp, int>(device, shape, {span, 4, 32, true}).time(probe, bytes / 16);
  }
  for (const uint32_t sms : {2u, 8u, 16u, 32u, 64u, 96u})
    Stream<kOp>(device, {std::min(sms, device.sms()), 1024, device.sharedFor(2) + 1024}, {span, 512, 512})
        .time("l2_scaling", sms * 8 * kMiB);
  for (const uint32_t hot : {128, 4096, 65536})
    Stream<kOp, int>(device, wholeChip(device), {hot, 128, 128}).time("l2_hot_lines", 128 * kMiB);
}

template <Op kOp>
void probeDram(const Device& device) {
  const uint64_t span = beyondL2(device);
  const Shape chip = wholeChip(device);
  Stream<kOp>(device, chip, {span, 512, 512}).time("dram_bandwidth", span / 4);
  for (const uint32_t piece : {32, 64, 128, 256, 512})
    Stream<kOp>(device, chip, {span, piece, piece, true}).time("dram_bandwidth", span / 8);
  for (const uint32_t stride : {8, 32, 64, 128, 256, 1024, 4096})
    Stream<kOp, int>(device, chip, {span, 4, stride}).time("dram_bandwidth", span / std::min(stride, 128u));
  for (uint64_t within = 16 * kMiB; within <= device.zeroBytes(); within *= 2)
    Stream<kOp, int>(device, chip, {within, 4, 32, true}).time("random_access", 32 * kMiB);
}

/// Bandwidth against bytes in flight, which gives the loaded latency by Little's law.
void probeLoad(const Device& device) {
  const Pattern lines{beyondL2(device), 512, 512};
  for (const uint32_t warps : {1, 4, 8, 16, 24, 32, 48, 64}) {
    const Shape shape{device.sms() * (warps > 32 ? 2 : 1), warps > 32 ? warps * 16 : warps * 32};
    Stream<Op::Read, int4, 1>(device, shape, lines).time("dram_load", 256 * kMiB);
    Stream<Op::Read, int, 1>(device, shape, {lines.span, 128, 128}).time("dram_load", 128 * kMiB);
    Stream<Op::ReadPastL1, int4, 1>(device, shape, {withinL2(device), 512, 512}).time("l2_load", 256 * kMiB);
  }
  for (const uint32_t shared : {0u, device.sharedFor(1)}) {
    Stream<Op::Read, int4, 8>(device, {1, 1024, shared}, lines).time("sm_in_flight", 64 * kMiB);
    Stream<Op::Read, int, 8>(device, {1, 1024, shared}, {lines.span, 4, 32, true})
        .time("sm_in_flight", 8 * kMiB);
  }
}

template <Op kOp>
void probeAtomics(const Device& device) {
  using Atomics = Stream<kOp, int>;
  const Shape chip{device.sms(), 256};
  const uint64_t span = withinL2(device);
  Atomics(device, chip, {4, 4, 4, false, 1}).time("atomics", 256 * kKiB);
  Atomics(device, chip, {4, 4, 4}).time("atomics", kMiB);
  Atomics(device, chip, {32, 32, 32, false, 8}).time("atomics", 2 * kMiB);
  Atomics(device, chip, {128, 128, 128}).time("atomics", 4 * kMiB);
  for (const uint32_t bins : {1024, 16384})
    Atomics(device, chip, {bins, 4, 4, true}).time("atomics", 4 * kMiB);
  for (const Shape& shape : {Shape{1, 1024}, wholeChip(device)}) {
    const uint64_t bytes = shape.grid == 1 ? kMiB : 32 * kMiB;
    Atomics(device, shape, {span, 128, 128}).time("atomics", bytes * 4);
    Atomics(device, shape, {span, 4, 4, true}).time("atomics", bytes);
  }
}

/// One word for each thread, as element-wise kernels have it.
template <Op kOp>
Stream<kOp, int4, 1> elementwise(const Device& device, uint64_t bytes) {
  return {
      device, {static_cast<uint32_t>(bytes / (256 * sizeof(int4))), 256}, {beyondL2(device) / 2, 512, 512}};
}

template <Op... kOps>
void probeElementwise(const Device& device) {
  (elementwise<kOps>(device, beyondL2(device) / 8).timeByGrid("dram_bandwidth"), ...);
}

template <Op kOp>
void countElementwise(const Device& device) {
  for (const uint32_t mebibytes : {1, 4, 8, 16, 24, 32, 48, 64, 256})
    elementwise<kOp>(device, mebibytes * kMiB).count("cold_stream", 0);
}

}  // namespace

void probeBandwidth(const Device& device) {
  probeL2<Op::ReadPastL1>(device);
  probeL2<Op::Write>(device);
  probeDram<Op::Read>(device);
  probeDram<Op::Write>(device);
  Stream<Op::Copy>(device, wholeChip(device), {beyondL2(device), 512, 512})
      .time("dram_bandwidth", beyondL2(device) / 4);
  probeElementwise<Op::Read, Op::Write, Op::Copy, Op::Sum>(device);
  probeLoad(device);
  probeAtomics<Op::AddInteger>(device);
  probeAtomics<Op::AddFloat>(device);
  probeAtomics<Op::FetchAdd>(device);
}

void countTraffic(const Device& device) {
  countElementwise<Op::Read>(device);
  countElementwise<Op::Write>(device);
  countElementwise<Op::Copy>(device);
  countElementwise<Op::Sum>(device);
  const Shape chip = wholeChip(device);
  const uint64_t span = beyondL2(device);
  for (const uint32_t stride : {32, 64, 128, 256}) {
    Stream<Op::Read, int>(device, chip, {span, 4, stride}).count("cold_strided", span / stride * 2);
    Stream<Op::Write, int>(device, chip, {span, 4, stride}).count("cold_strided", span / stride * 2);
  }
  Stream<Op::Write, int>(device, chip, {span, 4, 32}).count("cold_strided", kMiB);
  Stream<Op::Write>(device, chip, {span, 32, 128}).count("cold_strided", span / 8);
  Stream<Op::AddFloat, int>(device, chip, {span, 128, 128}).count("cold_strided", span / 8);
  for (const uint64_t within : {16 * kMiB, 32 * kMiB, 64 * kMiB, 128 * kMiB, span})
    Stream<Op::Read, int>(device, chip, {within, 4, 32, true}).count("cold_random", 128 * kMiB);
  // The same SM reads a line each time, or any SM does.
  for (const uint64_t within : {16 * kMiB, 32 * kMiB, 64 * kMiB})
    for (const bool random : {false, true})
      Stream<Op::Read>(device, chip, {within, 512, 512, random}).count("cold_reuse", 16 * within);
}

}  // namespace warpsim::probes
