#include "support/catch.hpp"
#include "traces/capture/fixtures.hpp"

using namespace warpsim::capture;
using fixtures::analyse;

TEST_CASE("A launch is marked for the bulk copies that it issued and no hook reported") {
  const fixtures::Sass sass{"UBLKCP.S.G [UR4], [UR8], UR6", "@P0 EXIT", "UBLKCP.G.S [UR8], [UR4], UR6",
                            "EXIT"};
  const auto load = fixtures::Records().add(0, Event::Global, 1, 4096).add(0, Event::Bulk, 1, 1ULL << 32);
  const auto notesOf = [&](const fixtures::Records& records) {
    return fixtures::build(sass, records).info.approximations;
  };
  CHECK(notesOf(fixtures::Records(load).exit(1)).empty());
  CHECK_THAT(notesOf(fixtures::Records(load).exit(3)).at(0), containsText("its UBLKCP.G.S, whose"));
  CHECK_THAT(notesOf(fixtures::Records().exit(3)).at(0), containsText("its UBLKCP.S.G, UBLKCP.G.S, whose"));
}

TEST_CASE("A kernel whose threads run again under one launch is refused") {
  CHECK_THROWS_WITH(fixtures::build({"EXIT"}, fixtures::Records().exit(0).exit(0)),
                    containsText("more than once"));
}

TEST_CASE("A poll of shared memory is marked, and a search through it is not") {
  const auto notesWith = [](const char* step) {
    return analyse({"LDS R0, [R2]", step, "ISETP.NE.AND P0, PT, R0, RZ, PT", "@P0 BRA 0", "EXIT"})
        .approximations;
  };
  CHECK_THAT(notesWith("NOP").at(0), containsText("polls shared memory"));
  CHECK(notesWith("IADD3 R2, R2, 0x4, RZ").empty());
}

TEST_CASE("A reduction into another block's shared memory is marked") {
  CHECK_THAT(analyse({"REDAS.ADD [R2.64], R4", "EXIT"}).approximations.at(0), containsText("red.async"));
}
