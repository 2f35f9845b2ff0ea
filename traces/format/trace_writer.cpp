#include <warpsim/traces/format/trace_writer.hpp>

#include <optional>

#include <warpsim/base/error.hpp>
#include <warpsim/base/files.hpp>
#include <warpsim/base/hash.hpp>
#include <warpsim/traces/computed_chunk.hpp>
#include <warpsim/traces/format/chunk_builder.hpp>
#include <warpsim/traces/format/file_layout.hpp>
#include <warpsim/traces/format/program_codec.hpp>
#include <warpsim/traces/format/trace_reader.hpp>

namespace warpsim::traces {
namespace {

/// Lays out a trace file, on disk or, without a path, in memory.
class FileWriter {
 public:
  FileWriter(std::filesystem::path path, ProgramPlace place) : path_(std::move(path)), place_(place) {
    if (!path_.empty()) file_.emplace(path_);
    write(kTraceMagic);
    write(fixedNumber(kFormatVersion));
  }

  void addChunk(const Chunk& chunk) {
    index_.chunks.push_back({writePart(encodeChunk(chunk)),
                             {.blocks = chunk.blocks, .warpInstructions = countInstructions(chunk)}});
    blocks_ += chunk.blocks;
    warps_ += chunk.warps.size();
  }

  Launch finish(const LaunchInfo& info, const Program& program) {
    checkShape(info.shape);
    if (blocks_ != info.shape.grid.count() || warps_ != blocks_ * info.shape.warpsPerBlock()) {
      fail("{}: {} blocks with {} warps in all were recorded, of a grid of {} blocks of {} warps", info.name,
           blocks_, warps_, info.shape.grid.count(), info.shape.warpsPerBlock());
    }
    index_.info = info;
    writeProgram(program);
    const Part index = writePart(encodeIndex(index_));
    write(fixedNumber(index.bytes) + fixedNumber(index.checksum) + std::string(kTraceMagic));
    if (!file_) return openTraceBytes(std::move(memory_), info.name);
    file_->commit();
    return openTraceFile(path_);
  }

 private:
  void write(std::string_view bytes) {
    if (file_) return file_->write(bytes);
    memory_ += bytes;
  }

  Part writePart(std::string_view plain) {
    const std::string packed = pack(plain);
    write(packed);
    return {.bytes = packed.size(), .checksum = hashBytes(packed)};
  }

  void writeProgram(const Program& program) {
    const std::string plain = encodeProgram(program);
    index_.programHash = hashBytes(plain);
    index_.programSize = static_cast<uint32_t>(program.instructions.size());
    if (place_ == ProgramPlace::Embedded) {
      index_.program = writePart(plain);
    } else if (const auto path = programPath(path_, index_.programHash); !std::filesystem::exists(path)) {
      createFolder(path.parent_path());
      writeFile(path, pack(plain));
    }
  }

  std::filesystem::path path_;
  ProgramPlace place_;
  std::optional<AtomicFile> file_;
  std::string memory_;
  FileIndex index_;
  uint64_t blocks_ = 0;
  uint64_t warps_ = 0;
};

}  // namespace

struct TraceWriter::State {
  State(const std::filesystem::path& path, ProgramPlace place) : file(path, place) {}

  FileWriter file;
  ChunkBuilder builder;
};

TraceWriter::TraceWriter() : TraceWriter(std::filesystem::path()) {}

TraceWriter::TraceWriter(const std::filesystem::path& path, ProgramPlace place)
    : state_(std::make_unique<State>(path, place)) {}

TraceWriter::~TraceWriter() = default;

void TraceWriter::addBlock(std::span<WarpRecorder> warps) {
  state_->builder.addBlock(warps);
  if (state_->builder.full()) state_->file.addChunk(state_->builder.take());
}

Launch TraceWriter::finish(const LaunchInfo& info, const std::shared_ptr<const Program>& program) {
  if (!state_->builder.empty()) state_->file.addChunk(state_->builder.take());
  return state_->file.finish(info, *program);
}

void saveTrace(const Launch& launch, const std::filesystem::path& path, ProgramPlace place) {
  const Trace trace = launch.open();
  FileWriter file(path, place);
  for (size_t i = 0; i < trace.chunkCount; ++i) file.addChunk(*withStoredAddresses(trace.readChunk(i)));
  file.finish(launch.info, *trace.program);
}

}  // namespace warpsim::traces
