#include <warpsim/traces/description/description.hpp>

#include "support/catch.hpp"

using namespace warpsim::traces;

namespace {

/// The body starts on line 5.
void makeAll(const std::string& body, const std::string& key = "shared: 1024") {
  const Trace trace =
      parseDescription("grid: 4\nblock: 64\n" + key + "\nbody:\n" + body, "k.yaml").launches.at(0).open();
  for (size_t i = 0; i < trace.chunkCount; ++i) trace.readChunk(i);
}

}  // namespace

TEST_CASE("arithmetic that overflows is refused with its line") {
  const std::string step =
      GENERATE("{loop: 4G * 4G + 3, body: []}", "fp32: (1 << 62) + (1 << 62) + (1 << 62) + (1 << 62)",
               "exit: -(1 << 62) - (1 << 62) - lane", "exit: lane << 62", "exit: 4 << 31 + lane",
               "exit: block * 4G * 4G", "load: a[1 << 62]", "load: a[thread * (1 << 62)]",
               "load: a[lane * (1 << 59)]", "load: a[block * (1 << 60)]", "load: a[id * 4G * 4G % 7]",
               "{loop: 1025, body: [load: 'a[i * (1 << 52)]']}");
  CAPTURE(step);
  CHECK_THROWS_WITH(makeAll("- " + step),
                    containsText("k.yaml:5: ") && containsText("overflows a 64-bit integer"));
  CHECK_THROWS_WITH(makeAll("- barrier", "constants: {n: 4G * 4G}"),
                    containsText("k.yaml:3: n: 4294967296 * 4294967296"));
}

TEST_CASE("an index that would reach into another array is refused") {
  CHECK_THROWS_WITH(makeAll("- load: a[block * 16G]"),
                    containsText("k.yaml:5: load: the index into 'a' reaches"));
  CHECK_NOTHROW(makeAll("- load: a[block * 15G - 1M]"));
}

TEST_CASE("shared memory is used only as far as it is declared") {
  const auto [body, message] = GENERATE(table<std::string, std::string>({
      {"- store_shared: s[thread * 33]", "k.yaml:5: store_shared: the index into 's' reaches 2079"},
      {"- load_shared: s[thread + 193]", "at least 1028 bytes"},
      {"- {load_shared: 's[thread + 1]', bytes: 16}", "at least 1040 bytes"},
      {"- {load_shared: 's[64 * n]', count: 5}", "reaches 256"},
      {"- {loop: 257, body: [load_shared: 's[i]']}", "reaches 256"},
      {"- {loop: 999, body: [atomic_shared: 's[random(300, id, i)]']}", "reaches 299"},
      {"- load_shared: s[256 * (block == 2)]", "reaches 256"},
      {"- load_shared: s[thread - 1]", "reaches -1, before the start"},
      {"- load_shared: s[200]\n- load_shared: t[100]", "k.yaml:6: load_shared: the index into 't'"},
  }));
  CHECK_THROWS_WITH(makeAll(body), containsText(message));
  CHECK_THROWS_WITH(makeAll("- load_shared: s[0]", "registers: 8"), containsText("declare 0"));
}

TEST_CASE("only the shared accesses that happen count") {
  CHECK_NOTHROW(makeAll("- load_shared: s[thread + 192]\n- store_shared: s[255]"));
  CHECK_NOTHROW(makeAll("- load_shared: s[127]\n- store_shared: t[127]", "dynamic_shared: 1K"));
  CHECK_NOTHROW(makeAll("- {if: thread > 0 && thread < 9, body: [load_shared: 's[32 * thread - 1]']}"));
  CHECK_NOTHROW(makeAll("- {loop: 256, body: [load_shared: 's[255 - i]']}"));
}
