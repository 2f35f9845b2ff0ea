// Instruction and constant caches: loops of every size, and code and constants on their first use.
#include "probe.cuh"

namespace warpsim::probes {
namespace {

constexpr int kInstructionBytes = 16;
constexpr int kStamps = 32;
/// Blocks run this many cycles apart, so that later ones find what earlier ones fetched.
constexpr uint32_t kStagger = 60000;

struct Work {
  float values[4];

  __device__ explicit Work(float x) : values{x, x + 1, x + 2, x + 3} {}
  template <int kInstructions>
  __device__ void run() {
#pragma unroll
    for (int i = 0; i < kInstructions; ++i)
      asm volatile("fma.rn.f32 %0, %0, %0, 0f3f000000;" : "+f"(values[i % 4]));
  }
  __device__ int result() const { return values[0] + values[1] + values[2] + values[3]; }
};

constexpr int kPiece = 256;

__global__ void longLoop(int pieces, int rounds, int* out) {
  Work work(threadIdx.x);
  uint32_t start = 0;
#pragma unroll 1
  for (int round = -1; round < rounds; ++round) {
    if (round == 0) start = now();
#pragma unroll
    for (int piece = 0; piece < 48; ++piece) {
      if (piece == pieces) break;
      work.run<kPiece - 2>();
    }
  }
  out[blockIdx.x] = now() - start;
  if (rounds == 0) out[0] = work.result();
}

/// Clock readings, kept in registers until the end.
struct Stamps {
  uint32_t times[kStamps + 1];

  __device__ void keep(int* out) const {
    out += blockIdx.x * (kStamps + 1);
    out[0] = smId();
#pragma unroll
    for (int i = 0; i < kStamps; ++i) out[i + 1] = times[i + 1] - times[i];
  }
};

/// Straight code with a reading every kSpacing instructions; `skip` jumps over all but the readings.
template <int kSpacing>
__global__ void straight(uint32_t stagger, uint32_t skip, int* out) {
  Work work(threadIdx.x);
  spinUntil(now() + blockIdx.x * stagger);
  Stamps stamps;
  stamps.times[0] = nowInLane();
#pragma unroll
  for (int i = 0; i < kStamps; ++i) {
    if (kSpacing < 128 || !(skip >> i & 1)) work.run<kSpacing - 2>();
    stamps.times[i + 1] = nowInLane();
  }
  stamps.keep(out);
  if (stagger == 1) out[0] = work.result();
}

struct Words {
  uint32_t at[kStamps * 16];
};
__constant__ Words constantWords;

/// Dependent loads, kStep words apart, from the kernel's parameters or from a constant array.
template <bool kParameters, int kStep>
__global__ void constants(uint32_t stagger, uint32_t rounds, int* out,
                          const __grid_constant__ Words parameters) {
  const Words& words = kParameters ? parameters : constantWords;
  __shared__ uint32_t times[kStamps + 1];
  uint32_t index = threadIdx.x / 32;
  spinUntil(now() + blockIdx.x * stagger);
#pragma unroll 1
  for (uint32_t i = 0; i <= rounds; ++i) {
    times[i] = now() + index % kStep;
    index += words.at[index % (kStamps * 16)] + kStep;
  }
  Stamps stamps;
  for (int i = 0; i <= kStamps; ++i) stamps.times[i] = times[i];
  stamps.keep(out);
}

void noteStamps(const Device& device, Record&& record, uint32_t grid, uint32_t stagger) {
  constexpr uint32_t kShown = 20;
  const std::vector<int> all = device.read(grid * (kStamps + 1));
  std::vector<int> sms, cycles;
  for (uint32_t block = 0; block < grid && block < (stagger ? kShown : 4); ++block) {
    const auto first = all.begin() + block * (kStamps + 1);
    sms.push_back(*first);
    cycles.insert(cycles.end(), first + 1, first + 1 + kStamps);
  }
  record.number("grid", grid)
      .number("stagger", stagger)
      .list("sm", sms)
      .list("cycles", cycles)
      .withCounters();
}

template <class Launch>
void aloneAndTogether(const Device& device, Launch run) {
  run(Shape{20, 32, device.sharedFor(2)}, kStagger);
  run(Shape{device.sms(), 32, device.sharedFor(2)}, 0);
}

template <int kSpacing>
void countStraight(const Device& device, uint32_t skip) {
  aloneAndTogether(device, [&](Shape shape, uint32_t stagger) {
    launch(straight<kSpacing>, shape, stagger, skip, device.results());
    noteStamps(
        device,
        std::move(
            Record("cold_code").number("spacing", kSpacing * kInstructionBytes).number("jumps", skip != 0)),
        shape.grid, stagger);
  });
}

template <bool kParameters, int kStep>
void countConstants(const Device& device) {
  aloneAndTogether(device, [&](Shape shape, uint32_t stagger) {
    launch(constants<kParameters, kStep>, shape, stagger, kStamps, device.results(), Words{});
    noteStamps(
        device,
        std::move(Record("cold_constants").number("parameters", kParameters).number("spacing", kStep * 4)),
        shape.grid, stagger);
  });
}

}  // namespace

void probeFetch(const Device& device) {
  constexpr int kRounds = 16;
  for (const int pieces : {1, 2, 4, 6, 8, 10, 16, 24, 30, 34, 40, 48})
    for (const Shape& shape : {Shape{1, 32}, Shape{device.sms(), 128}, Shape{device.sms(), 512}}) {
      launch(longLoop, shape, pieces, kRounds, device.results());
      Record("long_loop")
          .number("bytes", pieces * kPiece * kInstructionBytes)
          .number("grid", shape.grid)
          .number("block", shape.block)
          .number("cycles", 1.0 * device.slowest(shape.grid) / (kRounds * pieces * kPiece));
    }
}

void countFetch(const Device& device) {
  countStraight<8>(device, 0);
  countStraight<32>(device, 0);
  countStraight<256>(device, 0);
  countStraight<256>(device, ~0u);
  countConstants<true, 4>(device);
  countConstants<false, 16>(device);
}

}  // namespace warpsim::probes
