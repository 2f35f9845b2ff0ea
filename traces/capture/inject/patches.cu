// The hooks that the Sanitizer API calls from a traced kernel. Each writes one or two records to the ring.
#include <sanitizer_patching.h>

#include <utility>

#include "../wire/record.hpp"

namespace {

using namespace warpsim::capture;

constexpr uint32_t kAllLanes = ~0u;
constexpr uint32_t kFullRingSleepNs = 400'000;

#define READ_SPECIAL(name)                         \
  [] {                                             \
    uint32_t value;                                \
    asm("mov.u32 %0, %%" #name ";" : "=r"(value)); \
    return value;                                  \
  }()

template <uint32_t Number>
__device__ uint32_t uniformRegister(uint32_t zero) {
  uint32_t value;
  asm volatile("xor.b32 %0, %1, %2;" : "=r"(value) : "r"(zero), "n"(kUniformMark + Number));
  return value;
}

/// Null if the launch is not traced.
__device__ const DeviceLaunch* launchOf(const void* data) {
  const auto address = reinterpret_cast<uintptr_t>(data);
  if ((address & kTableBit) == 0) return static_cast<const DeviceLaunch*>(data);
  uint64_t grid;
  asm("mov.u64 %0, %%gridid;" : "=l"(grid));
  const DeviceLaunch* launch =
      reinterpret_cast<const DeviceLaunch*>(address - kTableBit) + grid % kLaunchSlots;
  return launch->ring != nullptr ? launch : nullptr;
}

/// Waits for the host if the ring is full, so that no record is lost.
__device__ uint64_t reserve(const DeviceLaunch& launch, uint32_t words) {
  auto* reserved = reinterpret_cast<unsigned long long*>(&launch.cursors->reserved);
  auto* seen = reinterpret_cast<unsigned long long*>(&launch.cursors->drained);
  const uint64_t position = atomicAdd(reserved, words);
  while (position + words > *static_cast<volatile unsigned long long*>(seen) + kRingWords) {
    const uint64_t drained = *static_cast<const volatile uint64_t*>(launch.drained);
    atomicMax(seen, drained);
    if (position + words > drained + kRingWords) __nanosleep(kFullRingSleepNs);
  }
  return position;
}

__device__ void put(const DeviceLaunch& launch, uint64_t position, uint64_t word) {
  static_cast<volatile uint64_t*>(launch.ring)[position % kRingWords] =
      (word & ~kLapBit) | lapBitAt(position);
}

__device__ RecordHeader headerOf(const DeviceLaunch& launch, uint64_t pc, Event event, uint32_t mask) {
  RecordHeader header;
  header.pc = pc;
  header.event = event;
  header.mask = mask;
  header.warp = (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) / 32;
  header.block = blockIdx.x + gridDim.x * (blockIdx.y + uint64_t{gridDim.y} * blockIdx.z);
  header.slot = launch.slot;
  return header;
}

/// The offsets of lanes 3 x index and the two after it.
__device__ uint64_t packedWord(uint32_t offset, uint32_t index) {
  uint64_t word = 0;
  for (uint32_t part = 0; part < 3; ++part) {
    const uint64_t field = __shfl_sync(kAllLanes, offset, 3 * index + part) & ((1u << kPackedBits) - 1);
    word |= field << part * kPackedBits;
  }
  return word;
}

/// The active lanes write one record together, a word each, so that it crosses the bus in one piece.
__device__ __noinline__ SanitizerPatchResult record(void* data, uint64_t pc, Event event, uint64_t value,
                                                    uint32_t bytes = 0) {
  if (launchOf(data) == nullptr) return SANITIZER_PATCH_SUCCESS;
  const DeviceLaunch& launch = *launchOf(data);
  const uint32_t mask = __activemask();
  const uint32_t lanes = __popc(mask), leader = __ffs(mask) - 1;
  const uint32_t rank = __popc(mask & READ_SPECIAL(lanemask_lt));
  const uint64_t base = __shfl_sync(mask, value, leader);
  const int64_t offset = value - base;
  const int32_t stride =
      __shfl_sync(mask, int32_t(offset), lanes > 1 ? __ffs(mask & (mask - 1)) - 1 : leader);

  RecordHeader header = headerOf(launch, pc, event, mask);
  header.bytes = bytes;
  header.stride = stride << 1 >> 1;
  uint64_t payload = base;
  if (!__all_sync(mask, offset == int64_t{header.stride} * rank)) {
    const bool near = uint64_t(offset + (1 << (kPackedBits - 1))) < (1 << kPackedBits);
    header.form = mask == kAllLanes && __all_sync(mask, near) ? Form::Packed : Form::Listed;
  }
  if (header.form == Form::Packed) {
    const uint64_t word = packedWord(offset, rank - kHeaderWords - 1);
    if (rank > kHeaderWords) payload = word;
  }

  const uint32_t words = recordWords(header.form, lanes);
  const uint64_t position = __shfl_sync(mask, rank == 0 ? reserve(launch, words) : 0, leader);
  for (uint32_t i = rank; i < (header.form == Form::Listed ? kHeaderWords : words); i += lanes) {
    put(launch, position + i, i < kHeaderWords ? header.word(i) : payload);
  }
  if (header.form == Form::Listed) put(launch, position + kHeaderWords + rank, value);
  __syncwarp(mask);
  return SANITIZER_PATCH_SUCCESS;
}

template <uint32_t... Numbers>
__device__ void readUniformRegisters(uint32_t* values, uint32_t zero,
                                     std::integer_sequence<uint32_t, Numbers...>) {
  ((values[Numbers] = uniformRegister<Numbers>(zero)), ...);
}

/// A tensor copy has its operands in uniform registers, of which two point to its tensor map.
__device__ __noinline__ void recordTensorCopy(const DeviceLaunch& launch, uint64_t pc, uint32_t mapRegister) {
  const uint32_t mask = __activemask();
  if ((mask & READ_SPECIAL(lanemask_lt)) == 0) {
    volatile uint32_t values[kUniformRegisters];
    readUniformRegisters(const_cast<uint32_t*>(values), launch.zero,
                         std::make_integer_sequence<uint32_t, kUniformRegisters>());
    const auto* map = reinterpret_cast<const volatile uint32_t*>(uint64_t{values[mapRegister + 1]} << 32 |
                                                                 values[mapRegister]);
    RecordHeader header = headerOf(launch, pc, Event::Tensor, mask);
    header.form = Form::Raw;
    uint64_t position = reserve(launch, recordWords(Form::Raw, 1));
    for (uint32_t i = 0; i < kHeaderWords; ++i) put(launch, position++, header.word(i));
#pragma unroll 1
    for (uint32_t i = 0; i < kUniformRegisters; ++i) put(launch, position++, values[i]);
#pragma unroll 1
    for (uint32_t i = 0; i < kTensorMapWords; ++i) put(launch, position++, map[i]);
  }
  __syncwarp(mask);
}

/// The library of CUDA 13.0 keeps a generic access's space in predicates that it does not save.
__device__ SanitizerPatchResult recordAccess(void* data, uint64_t pc, Event event, uint64_t address,
                                             uint32_t bytes) {
  uint32_t predicates;
  asm volatile("xor.b32 %0, %1, %2;" : "=r"(predicates) : "r"(bytes), "n"(kSavePredicatesMark));
  record(data, pc, event, address, bytes);
  __nanosleep(predicates);
  return SANITIZER_PATCH_SUCCESS;
}

__device__ uint64_t numberOf(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

}  // namespace

#define HOOK extern "C" __device__ __noinline__ SanitizerPatchResult

HOOK onExit(void* data, uint64_t pc) {
  return record(data, pc, Event::Exit, READ_SPECIAL(dynamic_smem_size));
}

HOOK onCall(void* data, uint64_t pc, uint64_t target, uint32_t) {
  if (launchOf(data) == nullptr) return SANITIZER_PATCH_SUCCESS;
  const DeviceLaunch& launch = *launchOf(data);
  const uint64_t offset = pc - launch.code;  // A relative call's target is such an offset too.
  if (offset < launch.firstStub || offset >= launch.endOfStubs || target <= offset) {
    return record(data, pc, Event::Jump, target);
  }
  // A stub that jumps forward is a probe, and the length of its jump says what it wants: see hooks.hpp.
  const uint32_t skipped = (target - offset) / 16 - 1;
  const uint32_t passed = uniformRegister<kUniformRegisters>(launch.zero);
  if (skipped == 1) return record(data, pc, Event::Register, passed);
  if (passed != 0) recordTensorCopy(launch, pc, 2 * skipped);
  return SANITIZER_PATCH_SUCCESS;
}

HOOK onReturn(void* data, uint64_t pc) { return record(data, pc, Event::Return, 0); }

HOOK onGlobal(void* data, uint64_t pc, void* address, uint32_t bytes, uint32_t, const void*) {
  return recordAccess(data, pc, Event::Global, numberOf(address), bytes);
}

HOOK onShared(void* data, uint64_t pc, void* address, uint32_t bytes, uint32_t, const void*) {
  return recordAccess(data, pc, Event::Shared, numberOf(address), bytes);
}

HOOK onRemote(void* data, uint64_t pc, void* address, uint32_t bytes, uint32_t, const void*) {
  return recordAccess(data, pc, Event::Remote, numberOf(address), bytes);
}

HOOK onLocal(void* data, uint64_t pc, void* address, uint32_t bytes, uint32_t, const void*) {
  return recordAccess(data, pc, Event::Local, numberOf(address), bytes);
}

HOOK onMatrix(void* data, uint64_t pc, uint32_t address, uint32_t bytes, uint32_t, uint32_t, const void*) {
  return record(data, pc, Event::Shared, address, bytes);
}

HOOK onBarrier(void* data, uint64_t pc, uint32_t index, uint32_t threads, uint32_t) {
  return record(data, pc, Event::Barrier, index + kNamedBarriers * threads);
}

HOOK onMbarrier(void* data, uint64_t pc, void* barrier, uint32_t, uint32_t) {
  return record(data, pc, Event::Mbarrier, uint32_t(numberOf(barrier)));
}

HOOK onCopyBarrier(void* data, uint64_t pc, uint32_t barrier) {
  return record(data, pc, Event::Mbarrier, barrier);
}

HOOK onAsyncCopy(void* data, uint64_t pc, void* source, uint32_t destination, uint32_t bytes) {
  record(data, pc, Event::Global, numberOf(source), bytes);
  return record(data, pc, Event::Shared, destination, bytes);
}

HOOK onAsyncStore(void* data, uint64_t pc, uint32_t address, uint32_t, void*, uint32_t bytes) {
  return record(data, pc, Event::Remote, address, bytes);
}

HOOK onBulkLoad(void* data, uint64_t pc, uint64_t source, uint32_t, uint32_t barrier, uint32_t size,
                uint32_t multicast) {
  record(data, pc, Event::Global, source);
  return record(data, pc, Event::Bulk, barrier | uint64_t{multicast ? size : size & 0xffff} << 32);
}

HOOK onBulkStore(void* data, uint64_t pc, uint64_t destination, uint32_t, uint32_t units) {
  record(data, pc, Event::Global, destination);
  return record(data, pc, Event::Bulk, uint64_t{units & 0xffff} << 32);
}

HOOK onBulkMove(void* data, uint64_t pc, uint32_t, uint32_t, uint32_t barrier, uint32_t units) {
  return record(data, pc, Event::Bulk, barrier | uint64_t{units & 0xffff} << 32);
}
