// Fat binaries, and the cubins in them or on their own.
#include <array>
#include <cstddef>
#include <cstdint>

#include <warpsim/base/error.hpp>
#include <warpsim/traces/capture/code/cubin.hpp>
#include <warpsim/traces/capture/code/fat_binary.hpp>
#include <warpsim/traces/capture/code/hooks.hpp>

namespace {

using namespace warpsim::capture;

constexpr uint64_t kSizeLimit = 1 << 22;

std::string readAndRewrite(std::string_view bytes) {
  const Cubin cubin(bytes);
  for (const CodeSection& section : cubin.code()) {
    cubin.registers(section);
    cubin.barriers(section);
  }
  cubin.codeHash();
  return addHooksToCubin(bytes);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  try {
    if (Cubin::startsAt(bytes)) {
      readAndRewrite(bytes);
    } else {
      editFatBinary(bytes, std::array<uint32_t, 2>{89, 90}, readAndRewrite, kSizeLimit);
    }
  } catch (const warpsim::Error&) {
  }
  return 0;
}
