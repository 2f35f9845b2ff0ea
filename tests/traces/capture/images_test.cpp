#include <lz4.h>

#include <array>

#include <warpsim/traces/capture/code/fat_binary.hpp>
#include <warpsim/traces/capture/code/hooks.hpp>
#include <warpsim/traces/capture/wire/bytes.hpp>
#include <warpsim/traces/capture/wire/record.hpp>
#include <warpsim/traces/format/file_layout.hpp>

#include "support/catch.hpp"
#include "traces/capture/fixtures.hpp"

using namespace warpsim::capture;

namespace {

// As ptxas encodes them for sm_90.
constexpr Encoding kGuardedBranch{0x0000000000308947, 0x000fea0003800000};  // @!P0 BRA, 12 on.
constexpr Encoding kEndlessLoop{0xfffffffc00fc7947, 0x000fc0000383ffff};
constexpr Encoding kBranchIfAny{0xfffffffd00e00947, 0x004fea000393ffff};  // @P0 BRA.U.ANY, 8 back.
constexpr Encoding kIndirectBranch{0xfffffffc02447949, 0x000fea000383ffff};
constexpr Encoding kTensorLoad{0x0000000c060025b4, 0x0045e40008008000};  // @UP2 UTMALDG.2D [UR12], [UR6]
constexpr Encoding kArrival{0x000100070000751d, 0x000fec0000002000};     // BAR.ARV R7, 0x40
constexpr Encoding kNop{0x7918, 0x000fc00000000000};
constexpr std::array<uint32_t, 1> kHopper{90};

int64_t targetOf(const HookedCode& hooked, int64_t index) {
  return index + 1 + hooked.code.at(index).jump(90);
}

std::string entry(uint16_t kind, uint32_t architecture, std::string payload, uint64_t flags = 0,
                  uint64_t plainSize = 0) {
  std::string header(64, '\0');
  storeAt(header, 0, kind);
  storeAt<uint32_t>(header, 4, header.size());
  storeAt<uint32_t>(header, 16, flags == 0 ? 0 : payload.size());
  payload.resize((payload.size() + 7) / 8 * 8);
  storeAt<uint64_t>(header, 8, payload.size());
  storeAt(header, 28, architecture);
  storeAt(header, 40, flags);
  storeAt(header, 56, plainSize);
  return header + payload;
}

std::string fatBinary(const std::string& entries) {
  return std::string(bytesOf(kFatBinaryMagic))
      .append("\1\0\x10\0", 4)
      .append(bytesOf(entries.size()))
      .append(entries);
}

std::string marked(std::string_view cubin) { return "edited: " + std::string(cubin); }

}  // namespace

TEST_CASE("Jumps are read and written in both encodings") {
  CHECK(kGuardedBranch.jump(90) == 12);
  CHECK(kEndlessLoop.jump(90) == -1);
  CHECK(Encoding{0xfffffff000007947, 0x000fc0000383ffff}.jump(80) == -1);
  for (const uint32_t architecture : {80, 90}) {
    for (const int64_t distance : {-70000, -64, 0, 63, 64, 70000}) {
      CHECK(kGuardedBranch.withJump(distance, architecture).jump(architecture) == distance);
    }
  }
}

TEST_CASE("Control bits come from the encoding") {
  CHECK(kTensorLoad.control() == warpsim::traces::ControlBits{2, false, 7, 2, 4});
}

TEST_CASE("Conditional, backward and indirect branches become calls in place") {
  const Encoding forward = kEndlessLoop.withJump(1, 90), backward = kEndlessLoop.withJump(-2, 90);
  const HookedCode hooked =
      addHooks(std::array{kGuardedBranch, kEndlessLoop, forward, backward, kIndirectBranch}, 90);
  CHECK(hooked.code == std::vector{Encoding{0x0000000000308944, 0x000fea0003c00000}, kEndlessLoop, forward,
                                   Encoding{0xfffffffc00f87944, 0x000fc00003c3ffff},
                                   Encoding{0xfffffffc02447344, 0x000fea0003c3ffff}});
  CHECK(hooked.stubs.empty());
}

TEST_CASE("A branch with a modifier or a second predicate reaches its target through a call in a stub") {
  const Encoding branch =
      GENERATE(Encoding(kBranchIfAny), kGuardedBranch.with(kConditionField, 1).withJump(-8, 90));
  std::vector<Encoding> code(16, kNop);
  code[10] = branch;
  const HookedCode hooked = addHooks(code, 90);
  CHECK(hooked.code[10] == branch.withJump(5, 90));
  CHECK(hooked.stubs == std::map<uint32_t, uint32_t>{{16, 10}});
  CHECK(targetOf(hooked, 16) == 3);
  CHECK(hooked.code.size() == 32);
}

TEST_CASE("A probe tells its kind by the length of its jump, runs the instruction, and goes back") {
  const auto [original, skipped] = GENERATE(std::pair{kTensorLoad, 3}, std::pair{kArrival, 1});
  const HookedCode hooked = addHooks(std::array{original, kNop}, 90);
  REQUIRE(hooked.stubs.size() == 1);
  const uint32_t call = hooked.stubs.begin()->first, moved = call + 1 + skipped;
  CHECK(targetOf(hooked, 0) == 2);
  CHECK(hooked.code[0].control().waitMask == original.control().waitMask);
  CHECK(targetOf(hooked, call) == moved);
  CHECK(hooked.code[moved] == original);
  CHECK(targetOf(hooked, moved + 1) == 1);
}

TEST_CASE("A cubin whose code grows keeps all else") {
  const std::string original = fixtures::cubinOf({kTensorLoad, kNop}), rewritten = addHooksToCubin(original);
  const Cubin cubin(rewritten);
  const CodeSection& kernel = cubin.function(fixtures::kKernel);
  CHECK(kernel.instructions() == addHooks(std::array{kTensorLoad, kNop}, 90).code);
  CHECK(kernel.isKernel);
  CHECK(cubin.registers(kernel) == 24);
  CHECK(cubin.barriers(kernel) == 3);
  CHECK(cubin.function("helper").bytes == "a helper's code.");
  CHECK(Cubin::sizeAt(rewritten.data()) == rewritten.size());
  CHECK((rewritten.size() - original.size()) % 1024 == 0);
  for (size_t size = 0; size < original.size(); size += 7)
    CHECK_THROWS_AS(addHooksToCubin(original.substr(0, size)), warpsim::Error);
}

TEST_CASE("A kernel that is never traced keeps its code") {
  const std::string original = fixtures::cubinOf({kGuardedBranch, kTensorLoad, kNop});
  CHECK(addHooksToCubin(original, {fixtures::kKernel}) == original);
}

TEST_CASE("The hooks' marks become uniform registers") {
  const Encoding marked{0x5eed00040a0a7812, 0x000fe200078e3cff}, other = marked.with({32, 32}, 0x12345678);
  const std::string bound = bindMarks(fixtures::cubinOf({marked, other}));
  CHECK(Cubin(bound).code().front().instructions() ==
        std::vector{Encoding{0x000000040a0a7c12, 0x000fe2000f8e3cff}, other});
}

TEST_CASE("The hooks' marks become the saving and restoring of predicates, and other sleeps stay") {
  const Encoding mark{0x5eed010008027812, 0x000fe200078e3cff}, sleep{0x000000020000735d, 0x000fea0003800000};
  const std::string bound = bindMarks(fixtures::cubinOf({mark, sleep, sleep}));
  CHECK(Cubin(bound).code().front().instructions() ==
        std::vector{Encoding{0x0000007fff027803, 0x000fe20000000000},
                    Encoding{0x0000007f02007804, 0x000fde0000000000}, sleep});
}

TEST_CASE("A fat binary keeps its PTX, and the cubins that the GPU can run are unpacked and edited") {
  const std::string plain(64, 'x'), ptx = entry(1, 80, "some PTX");
  std::string lz4(100, '\0');
  lz4.resize(LZ4_compress_default(plain.data(), lz4.data(), 64, 100));
  const std::string packed = GENERATE_REF(entry(2, 90, plain), entry(2, 90, lz4, 0x2000, 64),
                                          entry(2, 90, warpsim::traces::pack(plain), 0x8000, 64));
  CHECK(editFatBinary(fatBinary(entry(2, 80, plain) + packed + ptx), kHopper, marked) ==
        fatBinary(entry(2, 90, marked(plain)) + ptx));
  CHECK_FALSE(editFatBinary(fatBinary(entry(2, 100, plain) + ptx), kHopper, marked));
}

TEST_CASE("A damaged fat binary is refused") {
  const auto edit = [](const std::string& image) { return editFatBinary(image, kHopper, marked); };
  CHECK_THROWS_WITH(edit(fatBinary(entry(2, 90, "not zstd", 0x8000, 64))), containsText("damaged"));
  CHECK_THROWS_WITH(edit(fatBinary(entry(2, 90, "tiny", 0x8000, uint64_t{1} << 40))), containsText("limit"));
  CHECK_THROWS_WITH(edit(fatBinary(std::string(64, '\0'))), containsText("too short"));
  CHECK_THROWS_WITH(edit(fatBinary(entry(2, 90, "a cubin.")).substr(0, 80)), containsText("outside"));
}

TEST_CASE("A listing gives lines, files without their folders, and offsets for labels") {
  const Listing listing = parseListing(R"(
	.section	.text.k,"ax",@progbits
.text.k:
	//## File "/somewhere/k.cu", line 7
.L_x_0:
        /*0000*/                   BRX R2 -0x10 (*"BRANCH_TARGETS .L_x_0,.L_x_1"*);
        /*0010*/              @!P0 BRA `(.L_x_1) ;
.L_x_1:
        /*0020*/                   CALL.REL.NOINC `($k$helper) ;
)");
  const auto& instructions = listing.functions.at("k");
  CHECK(listing.files == std::vector<std::string>{"k.cu"});
  CHECK(instructions.at(0).operands == "R2 -0x10");
  CHECK(instructions.at(1).operands == "0x20");
  CHECK(instructions.at(2).operands == "`($k$helper)");
  CHECK(instructions.at(2).line == 7);
}
