#include <warpsim/arch/gpu.hpp>
#include <warpsim/base/files.hpp>

#include "support/catch.hpp"

using namespace warpsim;
using namespace warpsim::arch;

namespace {

Gpu gpuFrom(const std::string& text) {
  const TemporaryFolder folder;
  writeFile(folder.path() / "mine.yaml", text);
  return loadGpu(folder.path() / "mine.yaml");
}

Gpu changed(const std::string& name, const std::string& key, const std::string& value) {
  Gpu gpu = loadGpu(name);
  setParameter(gpu, key, value);
  checkGpu(gpu);
  return gpu;
}

}  // namespace

TEST_CASE("a GPU is found by the names that people and drivers use") {
  const auto [given, name] = GENERATE(table<std::string, std::string>({{"NVIDIA H100 80GB HBM3", "h100"},
                                                                       {"NVIDIA H100 PCIe", "h100_pcie"},
                                                                       {"NVIDIA H200", "h200"},
                                                                       {"GeForce GTX 480", "gtx480"},
                                                                       {"GeForce GTX TITAN", "gtx_titan"},
                                                                       {"Tesla V100-SXM2-16GB", "v100"},
                                                                       {"NVIDIA GeForce RTX 4090", "rtx4090"},
                                                                       {"sm_90a", "sm_90"},
                                                                       {"8.6", "sm_86"},
                                                                       {"12.1", "sm_121"},
                                                                       {"1.0", "sm_10"}}));
  CHECK(loadGpu(given).name == name);
}

TEST_CASE("a card that is not shipped is never taken for a similar one") {
  CHECK_FALSE(findGpuName("NVIDIA GeForce RTX 3070 Ti"));
  CHECK_FALSE(findGpuName("GeForce GTX TITAN X"));
  CHECK_FALSE(findGpuName("NVIDIA H100 NVL"));
  CHECK_THROWS_WITH(loadGpu("gxt480"), containsText("did you mean 'gtx480'?"));
}

TEST_CASE("every shipped GPU has an origin for each parameter, and reads back from its printed file") {
  const std::vector<Gpu> gpus = shippedGpus();
  CHECK(gpus.size() >= 50);
  for (const Gpu& gpu : gpus) {
    CAPTURE(gpu.name);
    CHECK(gpu.provenance.size() == parametersOf(gpu).size());
    CHECK(std::ranges::none_of(gpu.provenance,
                               [](const auto& entry) { return entry.second.origin == Origin::Given; }));
    CHECK(gpuFileText(gpuFrom(gpuFileText(gpu))) == gpuFileText(gpu));
  }
}

TEST_CASE("every parameter can be set") {
  const Gpu from = loadGpu("h100");
  Gpu gpu = loadGpu("8800gtx");
  for (const auto& [parameter, value] : parametersOf(from)) setParameter(gpu, parameter.key, value);
  for (const auto& [parameter, value] : parametersOf(gpu)) CHECK(value == parameterText(from, parameter.key));
  CHECK(gpu.provenanceOf("chip.sms").origin == Origin::Given);
  CHECK(changed("h100", "l2.bytes", "1.5 MiB").timing.memory.l2Bytes == 1536 * 1024);
}

TEST_CASE("counter.definition sets a whole preset") {
  CHECK(changed("h100", "counter.definition", "ncu_smsp").counter == loadDefinition("ncu_smsp"));
}

TEST_CASE("with another number of SMs, TPCs are dealt to the GPCs in turn") {
  CHECK(changed("h100", "chip.sms", "3").chip.gpcOfEachSm() == std::vector<uint32_t>{0, 0, 1});
}

TEST_CASE("a file inherits from a shipped GPU or from the file beside it") {
  const TemporaryFolder folder;
  writeFile(folder.path() / "wide.yaml",
            "\xEF\xBB\xBFinherits: a100\r\nsm.max_warps: 96\r\nmeasured:\r\n  source: a probe\r\n  chip.sms: "
            "7\r\n");
  writeFile(folder.path() / "wider.yaml", "inherits: wide.yaml\nsm:\n  registers: 128K\n");
  const Gpu gpu = loadGpu(folder.path() / "wider.yaml");
  CHECK(gpu.name == "wider");
  CHECK((gpu.sm.maxWarps == 96 && gpu.sm.registers == 131072 && gpu.chip.sms == 7 && gpu.architecture == 80));
  CHECK(gpu.provenanceOf("chip.sms") == Provenance{Origin::Measured, "a probe"});
  CHECK(gpuFrom("chip.sms: 2").timing.issue.schedulers == 4);
}

TEST_CASE("what was measured on one GPU is only assumed on another") {
  const Gpu gpu = loadGpu("v100");
  CHECK(gpu.timing.dispatch.latency == loadGpu("h100").timing.dispatch.latency);
  CHECK(gpu.provenanceOf("dispatch.latency") == Provenance{Origin::Assumed, "as measured on the h100"});
  CHECK(gpu.timing.dispatch.order.empty());
}

TEST_CASE("a faulty GPU file gets file, line and key") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"inherits: h100\nsm.max_warp: 9",
       "mine.yaml:2: sm.max_warp: unknown key; did you mean 'sm.max_warps'?"},
      {"assumed:\n  chip.sms: many",
       "mine.yaml:2: chip.sms: expected a whole number from 1 to 4096, not 'many'"},
      {"sm.policy: fifo", "mine.yaml:1: sm.policy: expected one of lrr"},
      {"inherit: h100", "mine.yaml:1: inherit: unknown key; did you mean 'inherits'?"},
      {"\ninherits: h1000", "mine.yaml:2: inherits: unknown GPU 'h1000'; did you mean 'h100'?"},
      {"inherits: mine.yaml", "inherit in a circle"},
      {"chip.sms: 1\nassumed:\n  chip.sms: 2", "mine.yaml:3: chip.sms: this key is given twice"},
      {"format: 2", "needs a newer warpsim"},
      {"l2.bytes: 50MB", "write bytes, KiB or MiB"},
      {"counter.definition: nvproof",
       "mine.yaml:1: counter.definition: unknown counter definition 'nvproof'; did you mean 'nvprof'?"},
      {"", "the file is empty"},
  }));
  CHECK_THROWS_WITH(gpuFrom(text), containsText(message));
}

TEST_CASE("a combination that makes no sense is refused with the reason") {
  const auto [key, value, reason] = GENERATE(table<std::string, std::string, std::string>({
      {"sm.max_warps", "2", "a scheduler would have no warp slot"},
      {"sm.shared_bytes", "512KiB", "is carved out of l1.bytes"},
      {"sm.shared_bytes", "512", "cannot hold one block's"},
      {"sm.register_unit", "32768", "sm.register_partitions"},
      {"dram.access_bytes", "48", "must be 32, 64 or 128"},
      {"dram.refresh_ns", "9000", "nothing but refresh"},
      {"chip.sms", "0", "from 1 to 4096"},
      {"max_warps", "1", "did you mean 'sm.max_warps'?"},
  }));
  CHECK_THROWS_WITH(changed("h100", key, value), containsText(reason));
}

TEST_CASE("a changed counter definition does not pass for its preset") {
  CHECK(gpuFrom("inherits: h100\ncounter.clamp: full").counter.name == "ncu (changed)");
  CHECK(changed("h100", "counter.clamp", "full").counter.name == "ncu (changed)");
  CHECK(gpuFrom("inherits: h100\ncounter.clamp: none").counter.name == "ncu");
}

TEST_CASE("borrowing nothing is refused") {
  CHECK_THROWS_WITH(gpuFrom("borrows: {from: a100}"), containsText("none of these keys was measured"));
  CHECK_THROWS_WITH(gpuFrom("borrows: {from: h100, keys: [dispach.]}"), containsText("mine.yaml:1: borrows"));
}

TEST_CASE("the list of GPUs has each as it loads alone") {
  for (const Gpu& gpu : shippedGpus()) CHECK(gpuFileText(gpu) == gpuFileText(loadGpu(gpu.name)));
}
