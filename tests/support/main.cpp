#define CATCH_CONFIG_RUNNER
#include "support/catch.hpp"
#include "support/prerequisites.hpp"

int main(int argc, char** argv) {
  // Catch2 2 returns the number of failures, which must not be taken for the status of a skipped test.
  if (Catch::Session().run(argc, argv) != 0) return 1;
  return anySkipped() ? WARPSIM_SKIPPED_STATUS : 0;
}
