// Every form of profiler's file but the reports, which only NVIDIA's tools open.
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include <warpsim/base/error.hpp>
#include <warpsim/validation/profiles/profile.hpp>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace warpsim::validation;
  try {
    const Profile profile = parseProfile({reinterpret_cast<const char*>(data), size}, "fuzz");
    for (const MeasuredLaunch& launch : profile.launches) {
      for (const auto& [key, value] : launch.metrics) {
        if (!std::isfinite(value) || value < 0) std::abort();
      }
    }
  } catch (const warpsim::Error&) {
  }
  return 0;
}
