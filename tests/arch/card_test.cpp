#include <warpsim/arch/card.hpp>
#include <warpsim/base/files.hpp>

#include "support/catch.hpp"

using namespace warpsim;

TEST_CASE("A card without a file is its generation, with the driver's figures") {
  const arch::Gpu l4 = arch::gpuOfCard({"NVIDIA L4", 89, 58, 2040, 6251, 192, 48 << 20});
  CHECK(l4.name == "NVIDIA L4");
  CHECK(l4.architecture == 89);
  CHECK(l4.sm.maxWarps == 48);
  CHECK(l4.chip.sms == 58);
  CHECK(l4.chip.gpcs == 5);
  CHECK(l4.timing.clocks.smMhz == 2040);
  CHECK(l4.timing.memory.l2Bytes == 48 << 20);
  CHECK(l4.timing.clocks.dramMhz * l4.timing.memory.dramBytesPerCycle == Approx(300e3).epsilon(0.01));
  CHECK(l4.timing.tensor.fp32Accumulate == 1);
  CHECK_FALSE(l4.isMeasured());
  CHECK_NOTHROW(arch::checkGpu(l4));
  CHECK(arch::gpuOfCard({"NVIDIA GeForce RTX 3090", 86, 82}).timing.tensor.fp32Accumulate == 0.5);
}

TEST_CASE("A shipped card keeps its file, but for what the driver reports otherwise") {
  const arch::Gpu whole = arch::gpuOfCard({"NVIDIA H100 80GB HBM3", 90, 132, 1980, 2619, 5120, 50 << 20});
  CHECK(arch::gpuFileText(whole) == arch::gpuFileText(arch::loadGpu("h100")));
  CHECK(arch::gpuOfCard({"NVIDIA H100 80GB HBM3", 90, 60}).chip.sms == 60);
  CHECK_THROWS_WITH(arch::gpuOfCard({"NVIDIA Z1", 990}), containsText("sm_990"));
}

TEST_CASE("An unknown card is never taken for a slip of another generation's") {
  CHECK(arch::loadGpu("l40s").chip.sms == 142);
  for (const char* card : {"a40", "l4", "a10", "rtx3080", "rtx480", "gtx titan x"})
    CHECK_THROWS_WITH(arch::loadGpu(card), !containsText("did you mean"));
  CHECK_THROWS_WITH(arch::loadGpu("gxt480"), containsText("did you mean 'gtx480'"));
}

TEST_CASE("A file with a shipped GPU's name and other values does not pass for that GPU") {
  const TemporaryFolder folder;
  const auto nameOf = [&](const std::string& text) {
    writeFile(folder.path() / "gpu.yaml", "name: h100\ninherits: h100\n" + text);
    return arch::loadGpu(folder.path() / "gpu.yaml").name;
  };
  CHECK(nameOf("") == "h100");
  CHECK(nameOf("chip.sms: 16") == "h100 (changed)");
  CHECK(nameOf("measured: {l2.latency: 210}") == "h100");
}
