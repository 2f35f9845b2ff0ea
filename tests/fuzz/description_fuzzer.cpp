#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include <warpsim/base/error.hpp>
#include <warpsim/traces/description/description.hpp>
#include <warpsim/traces/format/chunk_codec.hpp>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace warpsim::traces;
  try {
    const Description description =
        parseDescription({reinterpret_cast<const char*>(data), size}, "fuzz.yaml");
    const LaunchOrder& order = description.order;
    if (!order.empty() && order.size() != description.launches.size()) std::abort();
    for (size_t entry = 0; entry < order.size(); ++entry) {
      for (const size_t earlier : order[entry].after) {
        if (earlier >= entry) std::abort();
      }
    }
    const Launch& launch = description.launches.back();
    // A large launch rightly takes long.
    if (launch.info.shape.grid.count() * launch.info.shape.warpsPerBlock() > 256) return 0;
    const Trace trace = launch.open();
    if (trace.warpInstructions > 100'000) return 0;
    uint64_t instructions = 0;
    for (size_t i = 0; i < trace.chunkCount; ++i) instructions += countInstructions(*trace.readChunk(i));
    if (instructions != trace.warpInstructions) std::abort();
  } catch (const warpsim::Error&) {
  }
  return 0;
}
