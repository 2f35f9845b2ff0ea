// Explains a profile's first launch. That runs the model, so profile_fuzzer.cpp takes the readers alone.
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include <warpsim/base/error.hpp>
#include <warpsim/explain/explain.hpp>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace warpsim::explain;
  using namespace warpsim::validation;
  try {
    const Profile profile = parseProfile({reinterpret_cast<const char*>(data), size}, "fuzz");
    for (const Explanation& explanation :
         explainProfile(profile, {.selection = Selection("", {0}), .jobs = 1})) {
      for (const Cause& cause : explanation.causes) {
        if (!std::isfinite(cause.points)) std::abort();
      }
    }
  } catch (const warpsim::Error&) {
  }
  return 0;
}
