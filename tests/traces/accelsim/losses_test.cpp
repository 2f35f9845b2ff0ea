#include <warpsim/traces/accelsim/losses.hpp>

#include <fmt/ranges.h>

#include <warpsim/base/files.hpp>
#include <warpsim/traces/accelsim/exporter.hpp>
#include <warpsim/traces/accelsim/importer.hpp>
#include <warpsim/traces/format/trace_writer.hpp>
#include <warpsim/traces/sass/sass.hpp>

#include "support/accelsim_text.hpp"
#include "support/catch.hpp"

using namespace warpsim;
using namespace warpsim::traces;

namespace {

constexpr const char* kExit = "0010 ffffffff 0 EXIT 0 0 0\n";

std::string joined(const std::vector<std::string>& sentences) {
  return fmt::to_string(fmt::join(sentences, "\n"));
}

/// Reads every chunk twice, as a replay with a warm L2 does.
std::string gapsOf(const std::string& text) {
  const Launch launch = importAccelSimBytes(text, "k.traceg");
  accelsim::GapWatch watch(launch.info, launch.open());
  for (size_t i = 0; i < 2 * watch.trace().chunkCount; ++i)
    watch.trace().readChunk(i % watch.trace().chunkCount);
  std::vector<std::string> notes;
  watch.report(notes);
  return joined(notes);
}

/// One warp that executes the first of the instructions, passes over the second, and exits.
Launch launchOf(const std::string& executed, const std::string& skipped = "NOP") {
  Program program{.architecture = 90,
                  .instructions = {parseSass(executed), parseSass(skipped), parseSass("EXIT")}};
  for (uint32_t i = 0; i < 3; ++i) program.instructions[i].pc = 16 * i;
  WarpRecorder warp;
  warp.execute(0, 1, UINT32_MAX);
  warp.execute(2, 1, UINT32_MAX);
  TraceWriter writer;
  writer.addBlock({&warp, 1});
  return writer.finish({.name = "k", .shape = {.block = {32}}, .approximations = {"Its own doubt."}},
                       std::make_shared<const Program>(program));
}

}  // namespace

TEST_CASE("Accel-Sim: missing blocks, missing warps and warps that stop early are counted") {
  const AccelSimText kernel{.blocks = 5, .warps = 2};
  CHECK(gapsOf(kernel.copyKernel()).empty());
  std::string text = kernel.with([](uint32_t warp) {
    return warp == 4 || warp == 5 || warp == 7 ? "" : warp == 8 ? "0000 ffffffff 0 NOP 0 0 0\n" : kExit;
  });
  const size_t first = text.find("#BEGIN_TB");
  text.erase(first, text.find("#BEGIN_TB", first + 1) - first);
  CHECK_THAT(gapsOf(text), containsText("no instructions for 2 of its 5 blocks") &&
                               containsText("no instructions for 1 of its 10 warps") &&
                               containsText("before the EXIT of 1 of its 10 warps"));
}

TEST_CASE("Accel-Sim: a block that comes twice does not stand in for another") {
  std::string text = AccelSimText{.blocks = 3}.copyKernel();
  text.replace(text.find("block = 1"), 9, "block = 0");
  CHECK_THROWS_WITH(gapsOf(text), containsText("block 0,0,0 comes a second time"));
}

TEST_CASE("Accel-Sim: a tracer's waits that carry no dependence are marked") {
  const auto [opcode, gap] =
      GENERATE(table<std::string, std::string>({{"SYNCS.PHASECHK.TRANS64", "mbarrier waits"},
                                                {"BAR.ARV", "named barriers"},
                                                {"LDG.E.STRONG.GPU", "spin wait"},
                                                {"UCGABAR_WAIT", "no clusters"},
                                                {"UTMALDG.2D", "bulk copies"},
                                                {"WARPGROUP.DEPBAR.LE", "wgmma groups"},
                                                {"NANOSLEEP", "sleep"}}));
  CHECK_THAT(gapsOf(AccelSimText{}.with("0000 ffffffff 0 " + opcode + " 0 0 0\n" + kExit)),
             containsText(gap));
}

TEST_CASE("Accel-Sim export: only what was executed counts as lost") {
  CHECK(accelsim::lossesOfExport(launchOf("BAR.SYNC 0x0", "BAR.SYNC 0x1, 0x40").open(), false).empty());
  CHECK_THAT(joined(accelsim::lossesOfExport(launchOf("BAR.SYNC 0x1, 0x40").open(), false)),
             containsText("named barriers"));
  CHECK_THAT(joined(accelsim::lossesOfExport(launchOf("UCGABAR_ARV").open(), true)),
             containsText("became NOP: UCGABAR_ARV"));
}

TEST_CASE("Accel-Sim export: losses and approximations are read back from the header") {
  Launch launch = launchOf("BAR.SYNC 0x1, 0x40");
  launch.weight = 15;
  const TemporaryFolder folder;
  exportAccelSimKernel(launch, folder.path(), {});
  CHECK_THAT(joined(openAccelSim(folder.path() / accelSimFileName(1)).at(0).info.approximations),
             containsText("Its own doubt.") && containsText("stood for 15 launches") &&
                 containsText("named barriers"));
}

TEST_CASE("Accel-Sim: the tracer's raw output is refused at once, with what to do") {
  std::string header = AccelSimText{}.header();
  if (GENERATE(false, true)) header.erase(header.find('#'));
  const TemporaryFolder folder;
  writeFile(folder.path() / "kernel-1.trace", header + "0 0 0 0 " + kExit);
  writeFile(folder.path() / "kernelslist", "kernel-1.trace\n");
  const std::filesystem::path input = folder.path() / GENERATE("", "kernelslist", "kernel-1.trace");
  REQUIRE(isAccelSimInput(input));
  CHECK_THROWS_WITH(openAccelSim(input),
                    containsText("raw output") && containsText("post-traces-processing"));
}
