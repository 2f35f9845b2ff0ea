#include <warpsim/traces/trace.hpp>

namespace warpsim::traces {
namespace {

template <class... Items>
uint64_t bytesOf(const std::vector<Items>&... lists) {
  return ((lists.size() * sizeof(Items)) + ...);
}

}  // namespace

Trace keepDecoded(const Trace& trace, uint64_t budgetBytes) {
  auto kept = std::make_shared<std::vector<std::shared_ptr<const Chunk>>>();
  for (uint64_t used = 0; used < budgetBytes && kept->size() < trace.chunkCount;) {
    const Chunk& chunk = *kept->emplace_back(trace.readChunk(kept->size()));
    used += bytesOf(chunk.warps, chunk.steps, chunk.series, chunk.runs, chunk.patterns, chunk.offsets);
  }
  Trace result = trace;
  // Letting go of the reader closes its file, and a workload may have more launches than a process has
  // descriptors.
  result.readChunk = [kept, read = kept->size() < trace.chunkCount ? trace.readChunk : nullptr](
                         size_t index) { return index < kept->size() ? (*kept)[index] : read(index); };
  return result;
}

}  // namespace warpsim::traces
