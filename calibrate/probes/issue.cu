// Which scheduler a warp gets, which warp a scheduler picks, and what a branch costs.
#include "probe.cuh"

namespace warpsim::probes {
namespace {

/// What the warps do besides their arithmetic.
enum class Meeting { Never, AtStart, EveryRound, LoadEveryRound };
constexpr const char* kMeetingNames[] = {"never", "at_start", "every_round", "load_every_round"};

constexpr int kRoundInstructions = 64;
constexpr int kRaceRounds = 64;

/// The warps in `mask` do equal work. Gives each warp's SM, slot, start and end.
template <int kChains, Meeting kMeeting>
__global__ void __launch_bounds__(1024, 2) race(uint32_t mask, int rounds, const float* zeros, int4* out) {
  const uint32_t warp = threadIdx.x / 32;
  if (kMeeting == Meeting::AtStart) __syncthreads();
  const int start = now();
  float values[kChains];
  for (int i = 0; i < kChains; ++i) values[i] = warp + i;
#pragma unroll 1
  for (int round = mask >> warp & 1 ? rounds : 0; round > 0; --round) {
    if (kMeeting == Meeting::EveryRound) __syncthreads();
    if (kMeeting == Meeting::LoadEveryRound) values[0] += __ldcg(zeros + round * 32);
#pragma unroll
    for (int i = 0; i < kRoundInstructions; ++i)
      values[i % kChains] = fmaf(values[i % kChains], 0.5f, values[i % kChains]);
  }
  for (int i = 1; i < kChains; ++i) values[0] += values[i];
  if (values[0] == -1) return;
  const int end = now();
  out[blockIdx.x * (blockDim.x / 32) + warp] = make_int4(smId(), warpSlot(), start, end);
}

/// Notes the working warps of the first block's SM.
template <int kChains, Meeting kMeeting>
void runRace(const Device& device, const char* probe, Shape shape, uint32_t mask = ~0u) {
  for (int i = 0; i < 2; ++i)
    launch(race<kChains, kMeeting>, shape, mask, kRaceRounds, reinterpret_cast<float*>(device.zeros()),
           device.results<int4>());
  const uint32_t blockWarps = shape.block / 32;
  const std::vector<int4> warps = device.read<int4>(shape.grid * blockWarps);
  std::vector<int> slot, start, end;
  for (size_t i = 0; i < warps.size(); ++i) {
    if (warps[i].x != warps[0].x || !(mask >> i % blockWarps & 1)) continue;
    slot.push_back(warps[i].y);
    start.push_back(warps[i].z - warps[0].z);
    end.push_back(warps[i].w - warps[0].z);
  }
  Record record(probe);
  record.number("chains", kChains).text("meeting", kMeetingNames[static_cast<int>(kMeeting)]);
  record.number("block", shape.block).number("instructions", kRoundInstructions * kRaceRounds);
  record.list("slot", slot).list("start", start).list("end", end);
}

/// One block alone, and two waves of blocks that fill the SM.
template <int kChains, Meeting kMeeting>
void probePolicy(const Device& device) {
  runRace<kChains, kMeeting>(device, "policy_in_block", {1, 1024});
  for (const uint32_t block : {128, 256, 1024})
    runRace<kChains, kMeeting>(device, "policy", {2 * device.sms() * (device.maxThreads() / block), block});
}

/// Each step ends in a branch, of which one in kUnroll is taken.
template <int kUnroll>
__global__ void branchy(float stop, int* out) {
  uint32_t start = 0;
#pragma unroll 1
  for (int pass = 0; pass < 2; ++pass) {
    float x = threadIdx.x * 1e-30f;
    start = now();
#pragma unroll 1
    for (bool more = true; more;) {
#pragma unroll
      for (int i = 0; i < kUnroll && more; ++i) {
        asm volatile("add.f32 %0, %0, 0f3f800000;" : "+f"(x));
        more = x < stop;
      }
    }
    out[64] = x;
  }
  out[threadIdx.x / 32] = now() - start;
}

template <int kUnroll>
void measureBranches(const Device& device) {
  constexpr int kSteps = 4096;
  for (const uint32_t warps : {1, 32}) {
    launch(branchy<kUnroll>, {1, warps * 32}, kSteps, device.results());
    Record("branch")
        .number("unroll", kUnroll)
        .number("warps", warps)
        .number("cycles", 1.0 * device.slowest(warps) / kSteps);
  }
}

/// Lanes below `split` take one side of a branch and the rest the other, then all meet again.
__global__ void diverge(uint32_t split, int rounds, int inner, float x, int* out) {
  const uint32_t start = now();
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    if (threadIdx.x < split) {
#pragma unroll 1
      for (int i = 0; i < inner; ++i) x = fmaf(x, x, 0.5f);
    } else {
#pragma unroll 1
      for (int i = 0; i < inner; ++i) x = fmaf(x, 0.25f, x);
    }
    __syncwarp();
  }
  out[0] = now() - start;
  out[1] = x;
}

/// A branch on a special register, between two clock readings; without `kRead`, on an ordinary one.
template <bool kRead>
__global__ void readSpecial(int* out) {
  uint32_t start = 0, end = 0, value = threadIdx.x;
#pragma unroll 1
  for (int pass = 0; pass < 2; ++pass, ++value) {
    start = nowInLane();
    if ((kRead ? smId() : value) == 77777) return;
    end = nowInLane();
  }
  *out = end - start;
}

}  // namespace

void probeIssue(const Device& device) {
  for (uint32_t other = 1; other <= 8; ++other)
    runRace<8, Meeting::AtStart>(device, "scheduler_sharing", {1, 512}, 1u | 1u << other);
  probePolicy<1, Meeting::Never>(device);
  probePolicy<8, Meeting::Never>(device);
  probePolicy<1, Meeting::AtStart>(device);
  probePolicy<8, Meeting::EveryRound>(device);
  probePolicy<8, Meeting::LoadEveryRound>(device);
  for (const bool read : {false, true}) {
    launch(read ? readSpecial<true> : readSpecial<false>, {}, device.results());
    Record("special_register").number("read", read).number("cycles", device.slowest(1));
  }
  measureBranches<1>(device);
  measureBranches<64>(device);
  for (const uint32_t split : {32, 16})
    for (const int inner : {1, 9}) {
      launch(diverge, {1, 32}, split, 1024, inner, 0, device.results());
      Record("divergence")
          .number("split", split)
          .number("inner", inner)
          .number("cycles", device.slowest(1) / 1024.0);
    }
}

}  // namespace warpsim::probes
