#include <warpsim/base/quantities.hpp>

#include "support/catch.hpp"

using namespace warpsim;

TEST_CASE("a grouped number has its sign unless it rounds to zero") {
  CHECK(grouped(-1234567) == "-1,234,567");
  CHECK(grouped(-0.6) == "-1");
  CHECK(grouped(-0.4) == "0");
}

TEST_CASE("a duration has three digits") {
  CHECK(durationText(999.4) == "999 ns");
  CHECK(durationText(999.5) == "1.00 us");
  CHECK(durationText(12'345'678) == "12.3 ms");
}
