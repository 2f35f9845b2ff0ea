// The input is a capture's list of launches, beside the traces and counters of a real capture.
#include <filesystem>

#include <warpsim/base/error.hpp>
#include <warpsim/base/files.hpp>
#include <warpsim/validation/replayed.hpp>

using namespace warpsim;
namespace fs = std::filesystem;

namespace {

/// Fuzzers run in tests/fuzz.
const fs::path& captureFolder() {
  static const TemporaryFolder folder;
  if (fs::is_empty(folder.path())) {
    fs::copy("../traces/data/capture-2", folder.path(), fs::copy_options::recursive);
  }
  return folder.path();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  writeFile(captureFolder() / "capture.jsonl", {reinterpret_cast<const char*>(data), size});
  try {
    validation::measuredTotal(validation::openInput(captureFolder()));
    validation::openInput(captureFolder(), validation::Selection("", {1, 5}));
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
