#include <warpsim/traces/accelsim/importer.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <warpsim/base/files.hpp>
#include <warpsim/base/hash.hpp>
#include <warpsim/base/text.hpp>
#include <warpsim/traces/accelsim/block_reader.hpp>
#include <warpsim/traces/accelsim/header.hpp>
#include <warpsim/traces/demangle.hpp>
#include <warpsim/traces/trace_writer.hpp>

namespace warpsim::traces {
namespace {

namespace fs = std::filesystem;
using accelsim::LineReader;
using accelsim::PackedFile;

constexpr std::string_view kListName = "kernelslist.g";
constexpr uint64_t kMaxHashedBytes = 64 << 20;

bool namesKernelFile(std::string_view name) {
  if (name.ends_with(".xz")) name.remove_suffix(3);
  return name.ends_with(".traceg") || name.ends_with(".tracez") || name.ends_with(".trace");
}

PackedFile openFile(const fs::path& path) {
  const auto file = std::make_shared<InputFile>(path);
  return {path.string(), file->size(),
          [file](uint64_t offset, uint64_t bytes) { return file->read(offset, bytes); }};
}

template <class Read>
auto readLines(const PackedFile& file, Read read) {
  LineReader lines(file);
  try {
    return read(lines);
  } catch (const Error& error) {
    throw lines.locate(error);
  }
}

/// Traces run to terabytes, and one launch may be all that is wanted: a file of a `large` input is known by
/// its start, its size and its time of writing.
uint64_t hashOf(const PackedFile& file, bool large) {
  const uint64_t end = large ? std::min(accelsim::kPieceBytes, file.size) : file.size;
  uint64_t hash = file.size;
  if (large)
    hash ^= scramble(static_cast<uint64_t>(fs::last_write_time(file.name).time_since_epoch().count()));
  for (uint64_t offset = 0; offset < end; offset += accelsim::kPieceBytes) {
    hash = hashBytes(file.read(offset, std::min(accelsim::kPieceBytes, end - offset)), hash);
  }
  return hash;
}

LaunchInfo infoOf(const accelsim::Header& header) {
  return {
      .name = demangled(header.kernelName),
      .mangledName = header.kernelName,
      .gpu = fmt::format("sm_{}", header.architecture),
      .shape = header.shape,
      .approximations = {"An Accel-Sim trace has no control bits or barrier numbers: dependences come from "
                         "its registers, and every barrier is block-wide."}};
}

Launch importFile(const PackedFile& file, TraceWriter& writer) {
  return readLines(file, [&](LineReader& lines) {
    accelsim::Header header = accelsim::readHeader(lines);
    const auto body = accelsim::readBlocks(header, lines, writer);
    header.shape.cluster = body.cluster;
    return writer.finish(infoOf(header), body.program);
  });
}

Launch openKernel(const fs::path& path, bool ofLargeInput) {
  const PackedFile file = openFile(path);
  return {.info = infoOf(readLines(file, accelsim::readHeader)),
          .source = path.string(),
          .hash = hashOf(file, ofLargeInput),
          .open = [path] {
            TraceWriter writer;
            return importAccelSimKernel(path, writer).open();
          }};
}

std::vector<fs::path> listedKernels(const fs::path& list) {
  return readLines(openFile(list), [&](LineReader& lines) {
    std::vector<fs::path> kernels;
    while (const auto line = lines.next()) {
      const bool isHostCommand = !line->starts_with("kernel") && !namesKernelFile(*line);
      if (isHostCommand) continue;
      fs::path path = list.parent_path() / *line;
      std::error_code unreadable;
      if (!fs::exists(path, unreadable)) path += ".xz";  // Packed after the list was written.
      if (!fs::exists(path, unreadable))
        fail("{} is listed, but no such file is beside the list", quotedInput(*line));
      kernels.push_back(path);
    }
    if (kernels.empty()) fail("the list names no kernel file (such as kernel-1.traceg)");
    return kernels;
  });
}

}  // namespace

bool isAccelSimInput(const fs::path& path) {
  if (fs::is_directory(path)) return fs::exists(path / kListName);
  const std::string name = path.filename().string();
  return name.starts_with("kernelslist") || name.ends_with(".g") || namesKernelFile(name);
}

std::vector<Launch> openAccelSim(const fs::path& path) {
  if (fs::is_directory(path)) return openAccelSim(path / kListName);
  const std::vector<fs::path> kernels =
      namesKernelFile(path.string()) ? std::vector{path} : listedKernels(path);
  uint64_t bytes = 0;
  for (const fs::path& kernel : kernels) bytes += InputFile(kernel).size();
  std::vector<Launch> launches;
  for (const fs::path& kernel : kernels) launches.push_back(openKernel(kernel, bytes > kMaxHashedBytes));
  return launches;
}

Launch importAccelSimKernel(const fs::path& path, TraceWriter& writer) {
  return importFile(openFile(path), writer);
}

Launch importAccelSimBytes(const std::string& bytes, const std::string& name) {
  TraceWriter writer;
  return importFile(
      {name, bytes.size(), [&](uint64_t offset, uint64_t count) { return bytes.substr(offset, count); }},
      writer);
}

}  // namespace warpsim::traces
