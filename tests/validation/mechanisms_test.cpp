// Each mechanism against an H100's counters, on the launches of validation/mechanisms that isolate it.
#include <cmath>

#include <warpsim/validation/score.hpp>

#include "support/catch.hpp"

using namespace warpsim::validation;

namespace {

void checkWithin(double points, double percent, std::vector<uint64_t> launches) {
  const Comparison comparison =
      compareWithCounters({"validation/mechanisms/capture"}, {.selection = Selection("", launches)});
  REQUIRE(comparison.launches.size() == launches.size());
  for (const ComparedLaunch& launch : comparison.launches) {
    INFO("launch " << launches[launch.position] << ": " << launch.function);
    const Errors errors = errorsOf(launch);
    CHECK(std::abs(errors.occupancyPoints.value()) <= points);
    CHECK(std::abs(errors.activeCyclesPct.value()) <= percent);
    CHECK(std::abs(errors.elapsedCyclesPct.value()) <= percent);
  }
}

}  // namespace

TEST_CASE("Short blocks near the launch rate keep SMs as active and as empty as an H100's") {
  checkWithin(5, 6, {20, 21, 23, 35, 36, 38, 39, 42, 58, 59});
}

TEST_CASE("A long fill in blocks of 128 threads has an H100's low occupancy") { checkWithin(8, 10, {8, 9}); }

TEST_CASE("Stores to the fields of wide structures take as long as on an H100") {
  checkWithin(6, 10, {85, 88, 90});
}

TEST_CASE("The warps of a stream's blocks end as unevenly as on an H100") { checkWithin(2.5, 6, {70, 71}); }

TEST_CASE("A row for each thread takes as long as on an H100, in blocks of any size") {
  checkWithin(1, 10, {103, 104, 105});
}
