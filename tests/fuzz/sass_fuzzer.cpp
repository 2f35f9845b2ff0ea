// A line of SASS, and nvdisasm's listings.
#include <cstddef>
#include <cstdint>

#include <warpsim/base/error.hpp>
#include <warpsim/traces/capture/code/listing.hpp>
#include <warpsim/traces/sass/sass.hpp>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  try {
    warpsim::capture::parseListing(text);
    warpsim::traces::Instruction instruction = warpsim::traces::parseSass(text);
    warpsim::traces::widenRegisters(instruction);
  } catch (const warpsim::Error&) {
  }
  return 0;
}
