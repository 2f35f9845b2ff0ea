#include <algorithm>

#include <warpsim/base/files.hpp>
#include <warpsim/validation/counter_run.hpp>
#include <warpsim/validation/pairing.hpp>

#include "support/catch.hpp"

using namespace warpsim;
using namespace warpsim::validation;
using Indices = std::vector<std::optional<size_t>>;

namespace {

constexpr auto kNone = std::nullopt;

traces::Launch traced(const std::string& name, uint32_t blocks = 1, uint64_t weight = 1) {
  return {.info = {.name = name, .shape = {.grid = {blocks}, .block = {32}, .registers = 10}},
          .weight = weight};
}

MeasuredLaunch measured(const std::string& name, Dim3 grid = {}, double registers = 16) {
  return {.name = name,
          .grid = grid,
          .block = Dim3{32},
          .metrics = {{"launch__registers_per_thread", registers}}};
}

Pairing pair(const std::vector<traces::Launch>& launches, const std::vector<MeasuredLaunch>& rows) {
  return pairLaunches(launches, rows);
}

}  // namespace

TEST_CASE("Launches are paired by name, shape and occurrence, in any order") {
  const Pairing pairing =
      pair({traced("a()"), traced("b()"), traced("a()", 2), traced("a()")},
           {measured("b()"), measured("a()", {2}), measured("a()"), measured("c()"), measured("a()")});
  CHECK(pairing.measuredIndex == Indices{2, 0, 1, 4});
  CHECK(pairing.message.empty());
}

TEST_CASE("A kernel that ran a different number of times is not paired, and the others are") {
  const Pairing pairing =
      pair({traced("a()"), traced("a()"), traced("b()")}, {measured("a()"), measured("b()")});
  CHECK(pairing.measuredIndex == Indices{kNone, kNone, 1});
  CHECK_THAT(pairing.message, containsText("2 of 3 launches") && containsText("autotuners"));
}

TEST_CASE("A weighted launch is paired with its first occurrence") {
  const std::vector rows(3, measured("a()"));
  CHECK(pair({traced("a()", 1, 3)}, rows).measuredIndex == Indices{0});
  CHECK(pair({traced("a()", 1, 3)}, rows).repeatIndexes.front() == std::vector<size_t>{1, 2});
}

TEST_CASE("Grids of equally many blocks are told apart where the profiler gives their dimensions") {
  traces::Launch square = traced("a()", 2, 2);
  square.info.shape.grid.y = 2;
  const MeasuredLaunch row = measured("a()", {2, 2}), flat = measured("a()", {4});
  CHECK(pair({square, traced("a()", 4)}, {row, flat, row}).measuredIndex == Indices{0, 1});
  CHECK(pair({square}, {flat, flat}).measuredIndex == Indices{0});
}

TEST_CASE("A profiler's own spelling of a name is paired, and another variant is not") {
  const auto launch = traced("void lib::detail::scan<128u, true>(float const*)");
  CHECK(pair({launch}, {measured("void detail::scan<128, 1>(const float *)")}).measuredIndex == Indices{0});
  CHECK(pair({launch}, {measured("scan")}).measuredIndex == Indices{0});
  CHECK(pair({launch}, {measured("void detail::scan<256, 1>(const float *)")}).measuredIndex ==
        Indices{kNone});
  CHECK(pair({launch}, {measured(launch.info.name, {}, 40)}).measuredIndex == Indices{kNone});
  CHECK(pair({traced("a()", 4)}, {measured("a()", {2, 2})}).measuredIndex == Indices{kNone});
}

TEST_CASE("A launch that the profiler failed on keeps its place") {
  std::vector rows(2, measured("a()"));
  rows[0].failure = "LaunchFailed";
  CHECK(pair({traced("a()"), traced("a()")}, rows).measuredIndex == Indices{kNone, 1});
}

TEST_CASE("A counter run's launches are counted as whole lines reach its log") {
  CounterRun run("ncu", {});
  const std::vector<std::string> words = run.command({"app"});
  const std::string log = *(std::ranges::find(words, "--log-file") + 1);
  const std::string line = "==PROF== Profiling \"k\": 0%....50%....100% - 1 pass\n";
  CHECK(run.launchesSoFar() == 0);
  writeFile(log, "==PROF== Connected\n" + line + line.substr(0, 9));
  CHECK(run.launchesSoFar() == 1);
  writeFile(log, "==PROF== Connected\n" + line + line);
  CHECK(run.launchesSoFar() == 2);
}

TEST_CASE("Stored counters say nothing of the machine") {
  const char* csv =
      "==PROF== Connected to /home/me/app\n"
      R"("ID","Process Name","Host Name","Kernel Name","device__attribute_pci_bus_id","device__attribute_display_name")"
      "\n"
      R"("0","app","node7","a","3","H100, ""SXM""")"
      "\n"
      R"("1","app","node7","b","3","H100")"
      "\n";
  CHECK(trimCounterTable(csv, {"b"}) == R"("ID","Kernel Name","device__attribute_display_name")"
                                        "\n"
                                        R"("0","a","H100, ""SXM""")"
                                        "\n");
}
