#include <warpsim/traces/capture/code/code_store.hpp>

#include <algorithm>

#include <warpsim/base/error.hpp>
#include <warpsim/base/files.hpp>
#include <warpsim/base/hash.hpp>
#include <warpsim/traces/capture/code/fat_binary.hpp>

namespace warpsim::capture {
namespace {

/// What the driver's printf and assert need, as Nsight Compute reports it on an H100.
constexpr uint32_t kDriverRegisters = 32;

/// CALL.ABS, with a register or an immediate.
bool callsOutOfSection(Encoding instruction) { return instruction.get(kOperationField) == 0x143; }

}  // namespace

CodeStore::CodeStore(std::filesystem::path nvdisasm, std::filesystem::path scratchFolder)
    : nvdisasm_(std::move(nvdisasm)), folder_(std::move(scratchFolder)) {}

void CodeStore::addModule(uint64_t hash, std::string_view cubin) {
  try {
    writeFile(pathOf(hash), cubin);
  } catch (const Error& error) {
    const std::lock_guard lock(mutex_);
    whyNotStored_[hash] = error.what();
  }
}

const StoredKernel& CodeStore::kernel(uint64_t module, const std::string& name) {
  std::unique_lock lock(mutex_);
  if (const auto lost = whyNotStored_.find(module); lost != whyNotStored_.end())
    fail("its code could not be kept in the temporary folder (TMPDIR): {}", lost->second);
  std::shared_future<StoredKernel>& known = kernels_[{module, name}];
  if (!known.valid()) known = std::async(std::launch::deferred, [=, this] { return load(module, name); });
  const std::shared_future<StoredKernel> own = known;
  lock.unlock();
  return own.get();
}

std::filesystem::path CodeStore::pathOf(uint64_t module) const {
  return folder_ / (hashText(module) + ".cubin");
}

StoredKernel CodeStore::load(uint64_t module, const std::string& name) const {
  const std::string bytes = readFile(pathOf(module), kCubinSizeLimit);
  const Cubin cubin(bytes);
  const CodeSection& kernel = cubin.function(name);
  std::vector<CodeSection> sections{kernel};
  const bool callsOut = std::ranges::any_of(kernel.instructions(), callsOutOfSection);
  if (callsOut) {
    std::ranges::remove_copy_if(cubin.code(), std::back_inserter(sections), &CodeSection::isKernel);
  }
  std::vector<FunctionCode> functions;
  for (const CodeSection& section : sections)
    functions.push_back({std::string(section.name), section.instructions()});
  const Listing listing = cubin.hasSourceLines() ? disassembleCubin(nvdisasm_, pathOf(module), sections)
                                                 : disassembleCode(nvdisasm_, cubin.architecture(), sections);
  const bool callsDriver = callsOut && sections.size() == 1;
  const uint32_t registers = std::max(cubin.registers(kernel), callsDriver ? kDriverRegisters : 0);
  const uint32_t barriers = cubin.barriers(kernel);
  return {analyseKernel(functions, listing, cubin.architecture()), registers, barriers};
}

}  // namespace warpsim::capture
