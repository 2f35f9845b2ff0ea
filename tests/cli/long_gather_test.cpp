#include <nlohmann/json.hpp>

#include <warpsim/traces/computed_chunk.hpp>
#include <warpsim/traces/description/description.hpp>

#include "cli/sandbox.hpp"
#include "support/catch.hpp"

using namespace warpsim::traces;

TEST_CASE("A loop of gathers takes no more memory for being long") {
  const Trace trace =
      parseDescription("grid: 1056\nblock: 256\nbody: [{loop: 2000, body: [load: 'a[random(1M, id, i)]']}]",
                       "k.yaml")
          .launches.at(0)
          .open();
  const auto chunk = trace.readChunk(0);
  CHECK(chunk->runs.size() == chunk->warps.size());
  CHECK(chunk->offsets.empty());
  CHECK(withStoredAddresses(chunk)->offsets.size() == chunk->warps.size() * 2000 * 32);
}

TEST_CASE("Computed addresses replay exactly as stored ones") {
  // Blocks past the second exit at once. They make the grid large enough for formulas, and the test no
  // longer.
  const std::string text = R"(
gpu: h100
grid: [64, 64]
block: [8, 9]
shared: 8K
body:
  - exit: block >= 2
  - loop: 20 + lane % 3
    body:
      - loop: 5
        body:
          - {load: 'a[random(64K, id, i, j, n) + threadIdx.y]', count: 2, bytes: 8}
          - store: b[32 * random(1K, block, warp, i) + lane + 3 * j]
          - load_shared: s[(threadIdx.x ^ j) * 32 + i]
          - load: c[id + i]
          - fp32: 1
)";
  REQUIRE(std::ranges::any_of(parseDescription(text, "k.yaml").launches.at(0).open().readChunk(0)->patterns,
                              isFormula));
  const Sandbox sandbox;
  sandbox.write("k.yaml", text);
  const auto simulatedBy = [&](const std::string& script) {
    return nlohmann::json::parse(sandbox.shell(script).out).at("kernels").at(0).at("simulated");
  };
  CHECK(simulatedBy("warpsim run k.yaml --json") ==
        simulatedBy("warpsim convert k.yaml -o k.wst >&2 && warpsim run k.wst --json"));
}
