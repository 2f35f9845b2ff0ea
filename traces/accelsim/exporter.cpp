#include <warpsim/traces/accelsim/exporter.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include <warpsim/base/files.hpp>
#include <warpsim/traces/accelsim/header.hpp>
#include <warpsim/traces/accelsim/losses.hpp>
#include <warpsim/traces/accelsim/warp_writer.hpp>
#include <warpsim/traces/block_order.hpp>
#include <warpsim/traces/computed_chunk.hpp>

namespace warpsim::traces {
namespace {

constexpr uint32_t kArchitectureOfDescriptions = 80;  // They name none, and it has all of their steps.

std::string tripleText(const Dim3& triple) { return fmt::format("{},{},{}", triple.x, triple.y, triple.z); }

bool hasOlderOpcodes(const AccelSimExport& options) {
  return options.architecture.value_or(UINT32_MAX) <= kNewestOfAccelSim1;
}

uint32_t architectureOf(const Trace& trace, const AccelSimExport& options) {
  const uint32_t own = trace.program->architecture;
  return options.architecture.value_or(own != 0 ? own : kArchitectureOfDescriptions);
}

std::string onOneLine(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' '; }, ' ');
  return text;
}

std::vector<std::string> lossesOf(const Launch& launch, const Trace& trace, const AccelSimExport& options) {
  std::vector<std::string> losses = accelsim::lossesOfExport(trace, hasOlderOpcodes(options));
  if (launch.weight > 1)
    losses.push_back(
        fmt::format("The text has no weights: it counts once, and stood for {} launches.", launch.weight));
  const std::string generation = fmt::format("sm_{}", architectureOf(trace, options));
  if (!options.gpu.empty() && options.gpu != generation)
    losses.push_back(fmt::format("It was meant for {}, but the text names only a generation, {}.",
                                 options.gpu, generation));
  losses.emplace_back(accelsim::kLossOfAnyText);
  return losses;
}

/// The reader adds what holds for any text.
std::string noteLines(const LaunchInfo& info, const std::vector<std::string>& losses) {
  std::set<std::string> notes(losses.begin(), losses.end());
  notes.insert(info.approximations.begin(), info.approximations.end());
  notes.erase(std::string(accelsim::kLossOfAnyText));
  std::string text;
  for (const std::string& note : notes)
    text += fmt::format("-{} = {}\n", accelsim::kNoteKey, onOneLine(note));
  return text;
}

std::string headerText(const LaunchInfo& info, const Trace& trace, const AccelSimExport& options,
                       bool lineNumbers, const std::string& notes) {
  const std::string name = onOneLine(info.mangledName.empty() ? info.name : info.mangledName);
  return fmt::format(
      "-kernel name = {}\n-kernel id = {}\n-grid dim = ({})\n-block dim = ({})\n-shmem = {}\n-nregs = {}\n"
      "-binary version = {}\n-cuda stream id = 0\n"
      "-shmem base_addr = {:#018x}\n-local mem base_addr = {:#018x}\n"
      "-nvbit version = none\n-accelsim tracer version = 5\n-enable lineinfo = {:d}\n{}\n"
      "#traces format = [line] PC mask count [destination] opcode count [sources] "
      "width [mode addresses] immediate\n",
      name, options.id, tripleText(trace.shape.grid), tripleText(trace.shape.block),
      trace.shape.sharedBytes(), trace.shape.registers, architectureOf(trace, options),
      accelsim::kSharedWindow, accelsim::kLocalWindow, lineNumbers, notes);
}

void writeBlocks(const Chunk& chunk, const Shape& shape, accelsim::WarpWriter& writer) {
  const uint32_t warps = shape.warpsPerBlock();
  for (uint64_t block = 0; block < chunk.blocks; ++block) {
    writer.writeText(fmt::format("\n#BEGIN_TB\n\nthread block = {}\n",
                                 tripleText(blockAt(chunk.firstBlock + block, shape))));
    for (uint32_t warp = 0; warp < warps; ++warp) {
      writer.writeText(fmt::format("\nwarp = {}\n", warp));
      writer.writeWarp(chunk, chunk.warps[block * warps + warp]);
    }
    writer.writeText("\n#END_TB\n");
  }
}

}  // namespace

std::string accelSimFileName(uint64_t id) { return fmt::format("kernel-{}.traceg", id); }

ExportedKernel exportAccelSimKernel(const Launch& launch, const std::filesystem::path& folder,
                                    const AccelSimExport& options) {
  const Trace trace = launch.open();
  AtomicFile file(folder / accelSimFileName(options.id));
  accelsim::WarpWriter writer(*trace.program, hasOlderOpcodes(options), file);
  std::vector<std::string> losses = lossesOf(launch, trace, options);
  writer.writeText(
      headerText(launch.info, trace, options, writer.hasLineNumbers(), noteLines(launch.info, losses)));
  for (size_t index = 0; index < trace.chunkCount; ++index) {
    writeBlocks(*withStoredAddresses(trace.readChunk(index)), trace.shape, writer);
    writer.flush();
  }
  file.commit();
  return {architectureOf(trace, options), std::move(losses)};
}

void writeAccelSimList(const std::filesystem::path& folder, const std::vector<uint64_t>& ids) {
  std::string text;
  for (const uint64_t id : ids) text += accelSimFileName(id) + "\n";
  writeFile(folder / "kernelslist.g", text);
}

}  // namespace warpsim::traces
