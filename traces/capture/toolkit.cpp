#include <warpsim/traces/capture/toolkit.hpp>

#include <cstdlib>
#include <vector>

#include <warpsim/base/error.hpp>
#include <warpsim/base/process.hpp>
#include <warpsim/traces/capture/wire/protocol.hpp>

namespace warpsim::capture {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> toolkitRoots() {
  std::vector<fs::path> roots;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const char* root = std::getenv(variable)) roots.emplace_back(root);
  }
  for (const char* program : {"compute-sanitizer", "nvdisasm", "nvcc"}) {
    if (const auto path = findProgram(program))
      roots.push_back(fs::canonical(*path).parent_path().parent_path());
  }
  roots.insert(roots.end(), {"/usr/local/cuda", "/opt/cuda", "/usr/lib/nvidia-cuda-toolkit"});
  return roots;
}

}  // namespace

std::optional<fs::path> findCudaProgram(std::string_view name) {
  if (auto path = findProgram(name)) return path;
  for (const fs::path& root : toolkitRoots()) {
    if (auto path = findProgram((root / "bin" / name).string())) return path;
  }
  return std::nullopt;
}

fs::path findDisassembler() {
  if (auto path = findCudaProgram("nvdisasm")) return *path;
  fail("nvdisasm is not on PATH. It comes with the CUDA Toolkit, and from conda-forge as cuda-nvdisasm");
}

fs::path findSanitizerLibrary() {
  if (const char* named = std::getenv(kSanitizerVariable)) {
    if (!fs::exists(named)) fail("{} names {}, which does not exist", kSanitizerVariable, named);
    return fs::absolute(named);
  }
  for (const fs::path& root : toolkitRoots()) {
    const fs::path path = root / "compute-sanitizer" / "libsanitizer-public.so";
    if (std::error_code ignored; fs::exists(path, ignored)) return fs::absolute(path);
  }
  fail(
      "libsanitizer-public.so was not found. It comes with the CUDA Toolkit, and from conda-forge as "
      "cuda-sanitizer-api. Put the Toolkit's bin folder on PATH, or name the file in {}",
      kSanitizerVariable);
}

}  // namespace warpsim::capture
