#include <cstddef>
#include <cstdint>

#include <warpsim/calibrate/calibration.hpp>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace warpsim::calibrate;
  try {
    calibrationFileText(
        calibrationOf(Measurements({reinterpret_cast<const char*>(data), size}, "input"), "sm_90"));
  } catch (const warpsim::Error&) {
  }
  return 0;
}
