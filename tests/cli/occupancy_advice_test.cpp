#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include <warpsim/report/format/distinct_names.hpp>

#include "cli/sandbox.hpp"
#include "support/catch.hpp"

using nlohmann::json;

namespace {

json kernelOf(const std::string& options, const std::string& log = "") {
  const Sandbox sandbox;
  sandbox.write("log", log);
  const Outcome outcome = sandbox.shell("warpsim occupancy --json " + options);
  INFO(outcome.err);
  const json kernels = json::parse(outcome.out).at("kernels");
  REQUIRE(kernels.size() == 1);
  return kernels[0];
}

std::string opening(const std::string& name) {
  return fmt::format("ptxas info    : Compiling entry function '{}' for 'sm_90'\n", name);
}

std::string assembled(const std::string& name, int registers, int spills) {
  return opening(name) + fmt::format(
                             "ptxas info    : Function properties for {0}\n"
                             "    {2} bytes stack frame, {2} bytes spill stores, {2} bytes spill loads\n"
                             "ptxas info    : Used {1} registers, used 1 barriers\n",
                             name, registers, spills);
}

}  // namespace

TEST_CASE("a kernel that spills is not told to use fewer registers") {
  CHECK(kernelOf("log --block 256", assembled("k", 42, 0)).at("gains").at(0).at("change") ==
        "2 fewer registers");
  const json kernel = kernelOf("log --block 256", assembled("k", 42, 24));
  CHECK(kernel.at("spill_store_bytes") == 24);
  CHECK(kernel.at("gains").empty());
  CHECK(kernelOf("log --gpu h100 --block 256", "Function k:\nREG:42 STACK:24 SHARED:0 CONSTANT[0]:360\n")
            .at("gains")
            .empty());
}

TEST_CASE("no gain asks for another kernel") {
  CHECK(kernelOf("--gpu h100 --block 384 --regs 168").at("gains").empty());
  // Twice the threads would need twice the tile.
  CHECK(kernelOf("--gpu h100 --block 128 --regs 32 --smem 200K").at("gains").empty());
  CHECK(kernelOf("--gpu h100 --block 1024 --regs 128").at("gains").at(0).at("change") ==
        "64 fewer registers");
}

TEST_CASE("a grid of less than a wave binds, and nothing is to be gained") {
  const std::string registers = GENERATE("", " --regs 40");
  const std::string options = "--gpu rtx4090 --block 32 --grid 96" + registers;
  const json kernel = kernelOf(options);
  CHECK(kernel.at("grid_limit").at("idle_sms") == 32);
  CHECK(kernel.at("grid_limit").at("occupancy_pct") == 100.0 / 48);
  CHECK(kernel.at("gains").empty());
  CHECK_THAT(Sandbox().shell("warpsim occupancy " + options).out, containsText("32 of 128 SMs stay idle"));
  CHECK_FALSE(kernelOf("--gpu rtx4090 --block 32 --grid 9600" + registers).at("gains").empty());
}

TEST_CASE("without registers, the answer says for how many it holds") {
  const json kernel = kernelOf("--gpu rtx4090 --block 32");
  CHECK(kernel.at("blocks_per_sm") == 24);
  CHECK(kernel.at("holds_up_to_registers") == 80);
  CHECK(kernel.at("gains").at(0).at("change") == "blocks of 64 threads and at most 40 registers");
}

TEST_CASE("the linker's figures replace the assembler's") {
  const json kernel =
      kernelOf("log --block 256", assembled("k", 24, 8) +
                                      "nvlink info : Function properties for 'k': (target: sm_90)\n"
                                      "nvlink info : used 40 registers, 8 stack, 5120 bytes smem\n");
  CHECK(kernel.at("registers") == 40);
  CHECK(kernel.at("shared_bytes") == 4096);
  CHECK(kernel.at("spill_store_bytes") == 8);
}

TEST_CASE("a log that cannot be trusted is refused") {
  const Sandbox sandbox;
  const std::string used = "ptxas info    : Used 8 registers";
  sandbox.write("mixed", opening("a") + opening("b") + used + "\n" + used + "\n");
  sandbox.write("cut", opening("a") + used + ", 81");
  CHECK_THAT(sandbox.shell("warpsim occupancy mixed --block 32").err, containsText("mixed:4: these figures"));
  CHECK_THAT(sandbox.shell("warpsim occupancy cut --block 32").err,
             containsText("cut:2: the line is cut short"));
}

TEST_CASE("a table shows spills, and tells instances of a template apart") {
  const Sandbox sandbox;
  sandbox.write("log",
                assembled("_ZN4demo5entryINS_28ForwardAttentionMainloopTileILi128ELb0EEEEEvT_", 168, 160) +
                    assembled("_ZN4demo5entryINS_28BackwardAttentionEpilogueRowILi128ELb1EEEEEvT_", 48, 0));
  CHECK_THAT(sandbox.shell("warpsim occupancy log --block 384").out, containsText("160 B out") &&
                                                                         containsText("ForwardAttention") &&
                                                                         containsText("BackwardAttention"));
}

TEST_CASE("different names are never shortened alike") {
  std::vector<std::string> names = {"plain", "plain"};
  const std::string padding(90, 'x');
  for (const char* type : {"float", "half"}) {
    for (const char* sizes : {"64, 128", "128, 64", "128, 6"})
      names.push_back(fmt::format("void gemm<{0}, {1}, {0}, {2}, {0}>(float*)", padding, type, sizes));
  }
  const auto shown = warpsim::report::distinctShortNames(names, 20);
  CHECK(shown.at(1) == "plain");
  CHECK(std::set(shown.begin(), shown.end()).size() == names.size() - 1);
}
