// A trace file's checksums stop almost any change, so the input is also taken as what they cover: an index, a
// program and a chunk, unpacked. What decodes is replayed.
#include <warpsim/base/error.hpp>
#include <warpsim/sim/replay.hpp>
#include <warpsim/traces/format/byte_stream.hpp>
#include <warpsim/traces/format/file_layout.hpp>
#include <warpsim/traces/format/program_codec.hpp>
#include <warpsim/traces/format/trace_reader.hpp>

using namespace warpsim;

namespace {

void replayIfShort(const traces::Trace& trace) {
  static const arch::Gpu gpu = [] {
    arch::Gpu small = arch::loadGpu("h100");
    arch::setParameter(small, "chip.sms", "16");
    arch::setParameter(small, "l2.bytes", "65536");
    return small;
  }();
  if (trace.warpInstructions < 20000 && trace.shape.grid.count() < 1000) sim::replay(gpu, trace);
}

void readParts(std::string_view bytes) {
  traces::ByteReader in(bytes);
  const traces::FileIndex index = traces::decodeIndex(in.text());
  const auto program = std::make_shared<const traces::Program>(traces::decodeProgram(in.text()));
  traces::ChunkBounds bounds = index.chunks.front().bounds;
  bounds.programSize = static_cast<uint32_t>(program->instructions.size());
  const auto chunk = std::make_shared<const traces::Chunk>(traces::decodeChunk(in.text(), bounds));
  replayIfShort({index.info.shape, program, index.info.tensors, bounds.warpInstructions, 1,
                 [&](size_t) { return chunk; }});
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  try {
    if (bytes.starts_with(traces::kTraceMagic)) {
      replayIfShort(traces::openTraceBytes(bytes, "fuzz.wst").open());
    } else {
      readParts(bytes);
    }
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
