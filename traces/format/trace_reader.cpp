#include <warpsim/traces/format/trace_reader.hpp>

#include <warpsim/base/error.hpp>
#include <warpsim/base/files.hpp>
#include <warpsim/base/hash.hpp>
#include <warpsim/traces/format/file_layout.hpp>
#include <warpsim/traces/format/program_codec.hpp>
#include <warpsim/traces/limits.hpp>

namespace warpsim::traces {
namespace {

/// A trace file's bytes, on disk or in memory.
struct Bytes {
  std::string name;
  uint64_t size = 0;
  std::function<std::string(uint64_t offset, uint64_t count)> read;
};

template <class Decode>
auto readPart(const Bytes& bytes, const Part& part, std::string_view what, Decode decode) {
  const std::string packed = bytes.read(part.offset, part.bytes);
  try {
    if (hashBytes(packed) != part.checksum) fail("its checksum does not match");
    return decode(unpack(packed));
  } catch (const Error& error) {
    fail("{}: corrupt {} at byte {}: {}", bytes.name, what, part.offset, error.what());
  }
}

Part findIndex(const Bytes& bytes) {
  const std::string header = bytes.read(0, std::min<uint64_t>(bytes.size, kHeaderBytes));
  if (!kTraceMagic.starts_with(header.substr(0, kTraceMagic.size())))
    fail("{}: not a warpsim trace", bytes.name);
  const std::string trailer =
      bytes.size < kHeaderBytes + kTrailerBytes ? "" : bytes.read(bytes.size - kTrailerBytes, kTrailerBytes);
  if (header.size() == kHeaderBytes) {
    if (const uint64_t version = readFixedNumber(header.substr(kTraceMagic.size()));
        version == 0 || version > kFormatVersion) {
      fail(
          "{}: trace format {} is unknown to this warpsim, which reads up to {}; it is corrupt or needs a "
          "newer one",
          bytes.name, version, kFormatVersion);
    }
  }
  if (!trailer.ends_with(kTraceMagic))
    fail("{}: truncated: it ends at byte {}, before its index", bytes.name, bytes.size);
  const uint64_t size = readFixedNumber(trailer);
  if (size > bytes.size - kHeaderBytes - kTrailerBytes || size > kMaxPartBytes) {
    fail("{}: corrupt trailer at byte {}: the index cannot take {} bytes", bytes.name,
         bytes.size - kTrailerBytes, size);
  }
  return {bytes.size - kTrailerBytes - size, size, readFixedNumber(trailer.substr(sizeof size))};
}

Program readProgram(const Bytes& bytes, const FileIndex& index) {
  const auto decode = [&](std::string_view plain) {
    if (hashBytes(plain) != index.programHash) fail("its checksum does not match");
    Program program = decodeProgram(plain);
    if (program.instructions.size() != index.programSize) fail("its size differs from the index's");
    return program;
  };
  if (index.program.bytes != 0) return readPart(bytes, index.program, "program", decode);
  const auto path = programPath(bytes.name, index.programHash);
  if (!std::filesystem::exists(path)) {
    fail(
        "{}: its program {} is missing; copy the whole capture folder, or use `warpsim convert` to take one "
        "launch out",
        bytes.name, path.string());
  }
  const std::string packed = readFile(path, kMaxPartBytes);
  try {
    return decode(unpack(packed));
  } catch (const Error& error) {
    fail("{}: corrupt program: {}", path.string(), error.what());
  }
}

Trace openTrace(const Bytes& bytes, const std::shared_ptr<const FileIndex>& index) {
  Trace trace{.shape = index->info.shape,
              .program = std::make_shared<Program>(readProgram(bytes, *index)),
              .tensors = index->info.tensors,
              .chunkCount = index->chunks.size()};
  for (const auto& entry : index->chunks) trace.warpInstructions += entry.bounds.warpInstructions;
  trace.readChunk = [bytes, index](size_t number) {
    const FileIndex::Entry& entry = index->chunks.at(number);
    return std::make_shared<const Chunk>(readPart(bytes, entry.part, "chunk", [&](std::string_view plain) {
      return decodeChunk(plain, entry.bounds);
    }));
  };
  return trace;
}

Launch openLaunch(const std::function<Bytes()>& openBytes) {
  const Bytes bytes = openBytes();
  const Part part = findIndex(bytes);
  auto index = std::make_shared<const FileIndex>(readPart(bytes, part, "index", decodeIndex));
  // The index holds every other part's checksum, so its own stands for the whole.
  return {.info = index->info, .source = bytes.name, .hash = part.checksum, .open = [openBytes, index] {
            return openTrace(openBytes(), index);
          }};
}

}  // namespace

Launch openTraceFile(const std::filesystem::path& path) {
  return openLaunch([path] {
    auto file = std::make_shared<InputFile>(path);
    return Bytes{path.string(), file->size(),
                 [file](uint64_t offset, uint64_t count) { return file->read(offset, count); }};
  });
}

Launch openTraceBytes(std::string bytes, const std::string& source) {
  auto held = std::make_shared<const std::string>(std::move(bytes));
  const auto read = [held, source](uint64_t offset, uint64_t count) {
    if (offset > held->size() || count > held->size() - offset)
      fail("{}: truncated at byte {}", source, held->size());
    return held->substr(offset, count);
  };
  return openLaunch([whole = Bytes{source, held->size(), read}] { return whole; });
}

}  // namespace warpsim::traces
