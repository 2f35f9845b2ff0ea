// No timing parameter is dead: each is moved, and some kernel has to answer.
#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include <warpsim/base/error.hpp>
#include <warpsim/base/text.hpp>

#include "sim/kernel.hpp"
#include "support/catch.hpp"

using namespace warpsim;

namespace {

struct Subject {
  traces::Trace trace;
  std::vector<std::string> settings;  ///< Under which the parameter has a part to play.
};

/// The lines in a loop, as Hopper's compiler would give them, with `operands` run after each.
traces::Trace compiled(const Shape& shape, const std::vector<Line>& lines, uint32_t rounds,
                       const std::function<void(Script&, uint32_t line, uint32_t round)>& operands = {}) {
  traces::Trace trace = kernelOf(shape, lines, [&](Script& warp) {
    for (uint32_t round = 0; round < rounds; ++round) {
      for (uint32_t line = 0; line < lines.size(); ++line) {
        warp.run(line);
        if (operands) operands(warp, line, round);
      }
    }
  });
  return compiledForHopper(trace);
}

/// A chain of one instruction with its stall count, for a lone warp and for many.
void addChains(std::vector<Subject>& subjects) {
  const std::vector<Line> chained = {{"FFMA R0, R0, R2, R4", {.stall = 4}},
                                     {"HFMA2 R0, R0, R2, R3", {.stall = 8}},
                                     {"DFMA R0, R0, R2, R4", {.stall = 8}},
                                     {"IADD3 R0, R0, R2, R3", {.stall = 4}},
                                     {"IMAD R0, R0, R2, R3", {.stall = 4}},
                                     {"UIADD3 UR4, UR4, UR5, UR6", {.stall = 8}},
                                     {"BRA 0x1000", {.stall = 5}},
                                     {"BSYNC B0", {.stall = 5}},
                                     {"TEX.B.LL R0, R2, R4, R6, 2D"},
                                     {"RET.REL.NODEC R2 0x1000", {.stall = 5}},
                                     {"MEMBAR.SC.GPU"}};
  for (const Line& line : chained) {
    for (const uint32_t threads : {32, 1024})
      subjects.push_back({compiled({.block = {threads}}, {line, line}, 40)});
  }
  for (const char* sass : {"MUFU.EX2 R0, R0", "I2F R0, R0", "S2R R0, SR_TID.X", "LDC R0, c[0x3][R0]",
                           "SHFL.BFLY PT, R0, R0, 0x1, 0x1f", "BAR.SYNC.DEFER_BLOCKING 0x0"}) {
    for (const uint32_t threads : {32, 1024})
      subjects.push_back({compiled({.block = {threads}}, {{sass, {.writeBarrier = 0, .waitMask = 1}}}, 40)});
  }
  subjects.push_back({compiled(
      {.block = {1024}},
      {{"FADD R0, R1, R2"}, {"FADD R4, R1, R2"}, {"IMAD R5, R1, R2, RZ"}, {"IMAD R6, R1, R2, RZ"}}, 40)});
}

void addProducts(std::vector<Subject>& subjects) {
  for (const std::string opcode :
       {"HMMA.16816.F32.BF16", "HMMA.1688.F32.TF32", "QMMA.16832.F32.E4M3.E4M3", "OMMA.16864.F32.E2M1.E2M1",
        "IMMA.8816.S8.S8", "IMMA.16864.S4.S4", "BMMA.168256.AND.POPC", "HMMA.SP.16832.F16", "DMMA.16x8x4"}) {
    const Line line{opcode + " R0, R4, R8, R0", {.stall = 15}};
    subjects.push_back({compiled({.block = {1024}}, {line, line}, 20)});
  }
  subjects.push_back({compiled(
      {.block = {128}},
      {{"HGMMA.64x128x16.F32 R24, R4, gdesc[UR4], R24, gsb0"}, {"WARPGROUP.DEPBAR.LE gsb0, 0x0"}}, 20)});
}

void addFetches(std::vector<Subject>& subjects) {
  std::vector<Line> lines;
  for (uint32_t i = 0; i < 5000; ++i) lines.push_back({"MOV R0, R1"});
  subjects.push_back({compiled({.block = {32}}, lines, 2)});
  lines.resize(32);
  for (const int bank : {0, 3}) {
    for (uint32_t i = 0; i < lines.size(); ++i)
      lines[i] = {fmt::format("MOV R0, c[{:#x}][{:#x}]", bank, 32 * i)};
    subjects.push_back({compiled({.block = {32}}, lines, 1)});
  }
  subjects.push_back({compiled(
      {.block = {32}}, {{"LDC R0, c[0x0][0x40]", {.writeBarrier = 0}}, {"MOV R1, R0", {.waitMask = 1}}}, 1)});
}

void addSynchronisation(std::vector<Subject>& subjects) {
  subjects.push_back(
      {compiled({.grid = {2}, .block = {32}, .cluster = {2}}, {{"UCGABAR_ARV"}, {"UCGABAR_WAIT"}}, 20)});
  const std::vector<Line> copy = {{"UBLKCP.S.G [UR8], [UR4], UR6"},
                                  {"SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [UR4], R0"}};
  subjects.push_back({compiled(
      {.block = {32}, .staticShared = 1024}, copy, 20, [](Script& warp, uint32_t line, uint32_t round) {
        line == 0 ? warp.global(0, 4, 1).value(128).signalling(8) : warp.shared(8, 0, 1).value(round + 1);
      })});
}

void addDescribed(std::vector<Subject>& subjects) {
  const std::vector<std::string> bodies = {
      "{grid: 1, block: 32, body: [int: 1]}",
      "{grid: 4000, block: 32, body: [int: 1]}",
      "{grid: 1000, block: 1024, body: [int: 1]}",
      R"({grid: 300, block: 704, body: [{exit: warp >= 20},
                                     {loop: '1 + random(20, block)', body: [special: 1]}]})",
      "{grid: 8, block: 1024, body: [{loop: 4, body: [{load: 'a[id * 32 + i]'}, fp32: 20]}]}",
      R"({grid: 1, block: 32, shared: 8K,
          body: [{loop: 20, body: [{load_shared: 's[lane * 2]', from: acc}, int: 1]}]})",
      "{grid: 1, block: 1024, shared: 8K, body: [{load_shared: 's[thread]', count: 32}]}",
      "{grid: 1, block: 32, body: [{loop: 40, body: [{load: 'a[i * 8]', from: acc}, int: 1]}]}",
      "{grid: 1, block: 32, body: [{loop: 40, body: [{load: 'a[(i % 10) * 1M]', from: acc}, int: 1]}]}",
      "{grid: 1, block: 1024, body: [{load: 'a[lane * 33]', count: 32}]}",
      "{grid: 1, block: 1024, body: [{load: 'a[lane]', count: 32}]}",
      R"({grid: 1, block: 1024,
          body: [{loop: 3, body: [{load: 'a[thread + n * 1024]', bytes: 16, count: 8}]}]})",
      "{grid: 1, block: 1024, body: [{load: 'a[(thread + n * 1024) * 32]', count: 4}]}",
      "{grid: 1, block: 1024, body: [{store: 'a[thread + n * 1024]', bytes: 16, count: 8}]}",
      "{grid: 1, block: 1024, body: [{store: 'a[(thread + n * 1024) * 32]', count: 4}]}",
      "{grid: 1, block: 256, body: [{store: 'a[thread * 4 + n]', count: 4}]}",
      "{grid: 264, block: 1024, body: [{load: 'a[id]', bytes: 16}, fp32: 1]}",
      "{grid: 132, block: 1024, body: [{load: 'a[thread + n * 1024]', bytes: 16, count: 2}, fp32: 1]}",
      "{grid: 264, block: 1024, body: [{store: 'a[id]', bytes: 16}]}",
      "{grid: 66, block: 1024, body: [{load: 'a[random(64M, id)]'}, fp32: 1]}",
      "{grid: 66, block: 1024, body: [{reduce: 'a[random(64K, id)]'}]}",
      "{grid: 66, block: 1024, body: [{reduce: 'a[0]'}]}"};
  for (const std::string& body : bodies) subjects.push_back({described(body)});
  subjects.push_back(
      {described("{grid: 1, block: 1024, body: [{fp32: 200, chains: 8}]}"), {"sm.policy=two_level"}});
  subjects.push_back(
      {described("{grid: 1, block: 1024, dynamic_shared: 200K, body: [{loop: 4, body: [{load: 'a[thread + n "
                 "* 1024]', bytes: 16, count: 8}, fp32: 1]}]}")});
  subjects.push_back(
      {described("{grid: 1, block: 1024, body: [{loop: 32, body: [{load: 'a[id * 32 + i]'}, fp32: 2]}]}"),
       {"lsu.queue_depth=1", "lsu.sm_load_depth=1", "l1.shares_carveout=false", "l1.bytes=48K",
        "sm.policy=gto"}});
  const std::string copy =
      "{grid: 528, block: 1024, body: [{load: 'a[id]', bytes: 16}, {store: 'b[id]', bytes: 16}]}";
  subjects.push_back({described(copy), {"l2.bytes=4M"}});
  subjects.push_back({described(bodies[18]), {"l2.bytes=1M"}});
  subjects.push_back({described("{grid: 66, block: 1024, body: [{store: 'a[id * 32]'}]}"), {"l2.bytes=16M"}});
  subjects.push_back({described("{grid: 528, block: 1024, body: [{store: 'a[id * 8]'}]}")});
  subjects.push_back(
      {described("{grid: 1, block: 32, body: [{loop: 6000, body: [{load: 'a[(i % 1500) * 32]', from: acc}, "
                 "int: 1]}]}")});
  subjects.push_back(
      {described("{grid: 66, block: 1024, body: [{reduce: 'a[0]'}, {load: 'b[id]'}, fp32: 1]}")});
  subjects.push_back(
      {described(
           "{grid: 132, block: 256, body: [{loop: 12, body: [{load: 'a[((block + i) % 132 + i % 2 * 132) "
           "* 256 + thread]', bytes: 16}, fp32: 1]}]}"),
       {"l2.bytes=1M"}});
  subjects.push_back(
      {compiled({.grid = {66}, .block = {256}}, {{"RED.E.ADD.F32.FTZ.RN.STRONG.GPU [R2.64], R0"}}, 1,
                [](Script& warp, uint32_t, uint32_t) { warp.global(0, 0); })});
  subjects.push_back({compiled({.grid = {66}, .block = {256}}, {{"RED.E.ADD.STRONG.GPU [R2.64], R0"}}, 1,
                               [](Script& warp, uint32_t, uint32_t) { warp.global(0, 0); })});
}

/// The launch's duration, and the time that its warps spend on the SMs.
std::array<double, 2> timesOf(const arch::Gpu& gpu, const traces::Trace& trace) {
  const sim::Result result = sim::replay(gpu, trace);
  double warpCycles = 0;
  for (const arch::SmResidency& sm : result.sms)
    warpCycles = std::accumulate(sm.whole.warpCycles.begin(), sm.whole.warpCycles.end(), warpCycles);
  return {result.durationNs, warpCycles};
}

/// Collects other values for each parameter.
class Moves final : public arch::ParameterVisitor {
 public:
  std::vector<std::pair<std::string, std::vector<std::string>>> all;

  void count(const arch::Parameter& parameter, uint32_t& value) override { add(parameter, value, "{:.0f}"); }
  void real(const arch::Parameter& parameter, double& value) override { add(parameter, value, "{}"); }
  void flag(const arch::Parameter& parameter, bool& value) override {
    all.push_back({parameter.key, {value ? "false" : "true"}});
  }
  void list(const arch::Parameter& parameter, std::vector<uint32_t>&) override {
    all.push_back({parameter.key, {"[]"}});
  }
  void named(const arch::Parameter& parameter, size_t&, Names names) override {
    all.push_back({parameter.key, {names.begin(), names.end()}});
  }

 private:
  void add(const arch::Parameter& parameter, double value, const char* format) {
    std::vector<std::string> values;
    for (const double moved : {value == 0 ? 32 : 4 * value, value / 4, value / 64})
      values.push_back(fmt::format(fmt::runtime(format), std::clamp(moved, parameter.least, parameter.most)));
    all.emplace_back(parameter.key, std::move(values));
  }
};

}  // namespace

TEST_CASE("Every timing parameter changes some kernel's time by at least 1%") {
  std::vector<Subject> subjects;
  for (const auto add : {addChains, addProducts, addFetches, addSynchronisation, addDescribed}) add(subjects);
  std::vector<arch::Gpu> gpus;
  std::vector<std::array<double, 2>> usual;
  for (const Subject& subject : subjects)
    usual.push_back(timesOf(gpus.emplace_back(gpuWith(subject.settings)), subject.trace));

  const auto answers = [&](size_t subject, const std::string& key, const std::string& value) {
    arch::Gpu gpu = gpus[subject];
    try {
      arch::setParameter(gpu, key, value);
      arch::checkGpu(gpu);
    } catch (const Error&) {
      return false;  // Not every value goes with the other parameters.
    }
    const std::array<double, 2> times = timesOf(gpu, subjects[subject].trace);
    return std::abs(times[0] / usual[subject][0] - 1) >= 0.01 ||
           std::abs(times[1] / usual[subject][1] - 1) >= 0.01;
  };
  Moves moves;
  gpuWith().timing.visit(moves);
  REQUIRE(moves.all.size() >= 150);
  for (const auto& move : moves.all) {
    bool answered = false;
    for (const std::string& value : move.second) {
      for (size_t subject = 0; subject < subjects.size() && !answered; ++subject)
        answered = answers(subject, move.first, value);
    }
    INFO(move.first);
    CHECK(answered);
  }
}
