// Advice, verdicts and findings go no further than their evidence.
#include <algorithm>

#include <warpsim/explain/launch_groups.hpp>
#include <warpsim/explain/libraries.hpp>

#include "explain/made_up_launches.hpp"
#include "support/catch.hpp"

using namespace warpsim;
using namespace warpsim::explain;
using namespace warpsim::validation;
using namespace warpsim::validation::metric;

namespace {

/// As a tracer records it: a shape and a duration, and no counter.
MeasuredLaunch traced(const std::string& name, uint32_t grid, uint32_t block, double us,
                      double registers = 32, double shared = 0) {
  return {.name = name,
          .gpu = "h100",
          .grid = Dim3{grid},
          .block = Dim3{block},
          .metrics = {{std::string(kDuration), us * 1e3},
                      {std::string(kRegisters), registers},
                      {std::string(kDynamicShared), shared}},
          .profiler = Profiler::NsightSystems};
}

std::string adviceOf(const Explanation& explanation) {
  std::string ids;
  for (const Advice& advice : explanation.advice) ids += (ids.empty() ? "" : " ") + advice.id;
  return ids;
}

}  // namespace

TEST_CASE("a library's kernel is told by its name, and a user's kernel that takes its types is not") {
  const std::vector<std::pair<const char*, const char*>> names = {
      {"ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevKernelArgsStorage<4096ul>)", "NCCL"},
      {"void ring::oneShotAllReduce<float, 8>(float*)", "a communication library"},
      {"nvjet_hsh_128x256_64x4_1x2_h_bz_coopA_NNT", "cuBLAS"},
      {"std::enable_if<true, void>::type internal::gemvx::kernel<int, float>(cublasGemvParams<float>)",
       "cuBLAS"},
      {"sm90_xmma_fprop_implicit_gemm_f16f16_f16f32_f32_nhwckrsc_nhwc", "cuDNN"},
      {"void cudnn::bn_bw_1C11_kernel_new<float, 512>(float)", "cuDNN"},
      {"void cutlass::Kernel2<cutlass_80_simt_sgemm_128x64_8x5_nn_align1>(Params)", "CUTLASS"},
      {"void at::native::(anonymous namespace)::fill<float>(float*)", "PyTorch"},
      {"void reduce_kernel<512, 1, ReduceOp<float, MeanOps<float>>>(T3)", "PyTorch"},
      {"triton_poi_fused_relu_3", "torch.compile"},
      {"void vector_fft<256u, EPT<16u>>(kernel_arguments_t<unsigned int>)", "cuFFT"},
      {"void cusparse::csrmv_v3_kernel<int, float>(int)", "cuSPARSE"},
      {"void cub::CUB_200700_900_NS::DeviceScanKernel<int>(int*)", "CUB"},
      {"bmm_Bf16_t128x64x64_sm100a", "a precompiled library"},
      {"ampere_sgemm_128x64_nn", "a precompiled library"},
      {"void scale<cutlass::half_t>(at::PackedTensorAccessor32<float, 2>, thrust::complex<float>*)", ""},
      {"block_all_reduce_sum(float*)", ""},
      {"warpAllReduce", ""},
      {"pascal_triangle", ""},
      {"matmul_kernel_ref(float*)", ""},
      {"sgemm_128x128_sm90(float*)", ""},
      {"flash_attention_forward(float*)", ""},
      {"", ""},
      {")>(<A", ""}};
  for (const auto& [name, expected] : names) {
    CAPTURE(name);
    const Library* library = libraryOf(name, 16);
    CHECK((library == nullptr ? "" : std::string(library->name)) == expected);
  }
  CHECK_FALSE(isNamedAsMatrixProduct("gamma_correct(float*)"));
  CHECK(explained(traced("_ZN5cudnn4fillEPf", 9000, 256, 50)).library == "cuDNN");
}

TEST_CASE("a collective uses few SMs by design, and gets no advice") {
  const Explanation collective = explained(traced("void shard_all_gather<float>(float*)", 16, 512, 80));
  CHECK(collective.verdict.matters == Matters::No);
  CHECK_THAT(collective.verdict.text, containsText("collective"));
  CHECK(collective.advice.empty());
  CHECK(explained(traced("void shard_sum<float>(float*)", 16, 512, 80)).verdict.matters == Matters::Yes);
}

TEST_CASE("a library's kernel gets only what its caller can change") {
  CHECK(adviceOf(explained(traced("pool(float*)", 9000, 128, 300, 66))) == "registers");
  const Explanation pooling = explained(traced("cudnn::pool(float*)", 9000, 128, 300, 66));
  CHECK(adviceOf(pooling).empty());
  CHECK_THAT(findingsOf(pooling), containsText(" library_kernel ") && !containsText(" launch_bounds "));
  CHECK(adviceOf(explained(traced("cudnn::pool(float*)", 12, 128, 300))) == "batch library_tuning");
  CHECK(adviceOf(explained(traced("bmm_Bf16_t128x64x64_sm90a", 2640, 384, 90, 104, 120000))).empty());
}

TEST_CASE("no advice from a profile has a figure that only a replay could give") {
  size_t given = 0;
  for (const uint32_t grid : {3, 40, 264, 1057, 1584, 99000}) {
    for (const uint32_t block : {32, 256, 1024}) {
      for (const Advice& advice : explained(traced("k(int)", grid, block, 120, 34)).advice) {
        CHECK_FALSE(advice.timeChangePct);
        CHECK_FALSE(advice.achievedPct);
        CHECK(advice.shape.grid.count() * advice.shape.block.count() < uint64_t{grid} * block + 256);
        ++given;
      }
    }
  }
  CHECK(given >= 10);
}

TEST_CASE("more blocks are advised neither for a brief launch nor for a lone block") {
  CHECK(adviceOf(explained(launchOn("h100", 3, 256,
                                    {{kAchievedPct, 12},
                                     {kElapsedCycles, 14000},
                                     {kActiveCycles, 230},
                                     {kMemoryPct, 0.4},
                                     {kComputePct, 0.1}})))
            .empty());
  CHECK(adviceOf(explained(traced("walk(int)", 1, 32, 5000))).empty());
  const Explanation few = explained(traced("walk(int)", 20, 32, 5000));
  REQUIRE(adviceOf(few) == "grid");
  CHECK_THAT(few.advice[0].caveat, containsText("can be divided"));
}

TEST_CASE("a cut in registers that would surely spill is not advised") {
  CHECK(adviceOf(explained(traced("k(int)", 13200, 512, 900, 100))).empty());
}

TEST_CASE("no verdict rests on an inferred occupancy or on a guessed SM count") {
  const Explanation inferred = explained(traced("rows", 3960, 1024, 400));
  REQUIRE(inferred.achievedPct > 90);
  CHECK(inferred.verdict.matters == Matters::Unknown);

  const MeasuredLaunch few{.name = "k",
                           .grid = Dim3{40},
                           .block = Dim3{256},
                           .metrics = {{std::string(kAchievedPct), 16}, {std::string(kDuration), 1e5}},
                           .architecture = 86};
  const Explanation guessed = explained(few);
  CHECK(guessed.verdict.matters == Matters::Unknown);
  CHECK(guessed.advice.empty());
  CHECK_THAT(findingsOf(guessed), containsText(" guessed_sm_count ") && !containsText(" idle_sms "));
  CHECK(explained(few, {.settings = {{"chip.sms", "82"}}}).verdict.matters == Matters::Yes);
}

TEST_CASE("SMs that are hardly ever active are not said to need more warps") {
  const Explanation lone = explained({.name = "k",
                                      .metrics = {{std::string(kAchievedPct), 1.5625},
                                                  {std::string(kSmEfficiencyPct), 0.7},
                                                  {std::string(kIssuePct), 0.3},
                                                  {std::string(kDramPct), 10}}});
  CHECK(lone.verdict.matters == Matters::Unknown);
  CHECK_THAT(lone.verdict.text, containsText("0.7% of the cycles"));
}

TEST_CASE(
    "a profiler's reading far above its bound is put down to its passes, and one near it is no finding") {
  const Explanation far = explained(launchOn("h100", 9000, 256, {{kAchievedPct, 131}}));
  CHECK(far.findings.at(0).id == "replay_skew");
  CHECK(far.causes.at(0).id == CauseId::ReplaySkew);
  CHECK(far.advice.empty());
  for (const Metrics& near :
       {Metrics{{kAchievedPct, 100.9}}, {{kSmEfficiencyPct, 101.1}}, {{kL2HitPct, 101.5}}}) {
    CHECK(std::ranges::count(explained(launchOn("h100", 9000, 256, near)).findings, Severity::Impossible,
                             &Finding::severity) == 0);
  }
  CHECK_THAT(findingsOf(explained(launchOn("h100", 1, 32, {{kAchievedPct, 1.58}}))),
             !containsText("replay_skew"));
}

TEST_CASE("shares of a few samples are left out, and others come with their count and no invented reason") {
  const auto sampled = [](uint64_t samples) {
    MeasuredLaunch launch = launchOn("h100", 4, 256, {{kAchievedPct, 12}});
    launch.instructions = {{.address = 0x00, .text = "MOV R1, RZ", .executed = 32, .samples = samples},
                           {.address = 0x10, .text = "EXIT", .executed = 32, .samples = samples}};
    return explained(launch);
  };
  CHECK(sampled(3).waits.empty());
  CHECK_THAT(findingsOf(sampled(3)), containsText(" few_samples "));
  CHECK(sampled(300).samples == 600);
  CHECK(sampled(300).waits.at(0).stall.empty());
}

TEST_CASE("a group of calls is shown by its median, which counts each launch by its weight") {
  std::vector<Explanation> calls;
  for (const double ns : {900, 31, 30, 33, 32}) calls.push_back({.name = "k", .durationNs = ns});
  const LaunchGroup group = groupsByTime(calls).at(0);
  CHECK(group.typical == 4);
  CHECK(group.totalNs == 1026);
  CHECK(group.longestNs == 900);
  calls[2].weight = 10;
  CHECK(groupsByTime(calls).at(0).typical == 2);
}

TEST_CASE("two bare figures say where the loss is not, and which causes remain") {
  const auto bare = [](double theoretical, double achieved, double blocks) {
    return explained({.metrics = {{std::string(kTheoreticalPct), theoretical},
                                  {std::string(kAchievedPct), achieved},
                                  {std::string(kLimitRegisters), blocks},
                                  {std::string(kLimitWarps), 8}}});
  };
  const Explanation below = bare(100, 60, 10);
  CHECK(below.blocksPerSm == 8);
  CHECK(findingsOf(below) == " ceiling_is_full below_the_ceiling ");
  CHECK_THAT(below.findings[1].text, containsText("4.8 of its 8 blocks"));
  CHECK(below.undecided->causes.size() == 4);
  CHECK(bare(12.5, 7, 1).undecided->causes == std::vector{CauseId::WarpImbalance, CauseId::Turnover});
  CHECK(findingsOf(bare(50, 48, 4)) == " at_the_ceiling ");
}

TEST_CASE("a profile is bound by the unit that its counters show saturated, if they name one") {
  const auto boundBy = [](const Metrics& metrics) {
    return explained(launchOn("h100", 9000, 256, metrics)).verdict.boundBy;
  };
  CHECK(boundBy({{kMemoryPct, 91}, {kDramPct, 91}}) == "dram");
  CHECK(boundBy({{kMemoryPct, 88}, {kL2Pct, 88}, {kDramPct, 30}}) == "l2");
  CHECK(boundBy({{kMemoryPct, 96}, {kComputePct, 96}}) == "load_store");
  CHECK(boundBy({{kComputePct, 90}, {kIssuePct, 90.3}}) == "issue");
  CHECK(boundBy({{kComputePct, 90}, {kTensorPct, 90}}) == "tensor");
  CHECK(boundBy({{kComputePct, 90}, {kTensorPct, 0}, {kIssuePct, 30}}) == "arithmetic");
  CHECK(boundBy({{kComputePct, 90}}).empty());
  CHECK(boundBy({{kDramPct, 50}}).empty());
}

TEST_CASE("SMs that are full while active, and idle for long, are not said to have no room") {
  const Metrics idling = {{kAchievedPct, 90}, {kActiveCycles, 550'000}};
  CHECK(explained(launchOn("h100", 1057, 256, idling)).verdict.matters == Matters::Yes);
  CHECK(explained(launchOn("h100", 1056, 256, {{kAchievedPct, 90}})).verdict.matters == Matters::No);
}
