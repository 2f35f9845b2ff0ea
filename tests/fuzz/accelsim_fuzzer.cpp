// Accel-Sim's text and .tracez files. Only the second kind has a zero byte.
#include <cstddef>
#include <cstdint>
#include <string>

#include <warpsim/base/error.hpp>
#include <warpsim/traces/accelsim/importer.hpp>
#include <warpsim/traces/accelsim/losses.hpp>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  const char* name = bytes.find('\0') == std::string::npos ? "kernel.traceg" : "kernel.tracez";
  try {
    const auto launch = warpsim::traces::importAccelSimBytes(bytes, name);
    warpsim::traces::accelsim::GapWatch watch(launch.info, launch.open());
    std::vector<std::string> notes = warpsim::traces::accelsim::lossesOfExport(watch.trace(), true);
    watch.report(notes);
  } catch (const warpsim::Error&) {
  }
  return 0;
}
