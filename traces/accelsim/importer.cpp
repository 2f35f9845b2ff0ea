#include <warpsim/traces/accelsim/importer.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <warpsim/base/files.hpp>
#include <warpsim/base/hash.hpp>
#include <warpsim/base/text.hpp>
#include <warpsim/traces/accelsim/block_reader.hpp>
#include <warpsim/traces/accelsim/header.hpp>
#include <warpsim/traces/accelsim/losses.hpp>
#include <warpsim/traces/format/trace_writer.hpp>
#include <warpsim/traces/sass/demangle.hpp>

namespace warpsim::traces {
namespace {

namespace fs = std::filesystem;
using accelsim::endsIn;
using accelsim::LineReader;
using accelsim::PackedFile;

constexpr std::string_view kListName = "kernelslist.g";
constexpr uint64_t kMaxHashedBytes = 64 << 20;

bool namesKernelFile(std::string_view name) {
  if (endsIn(name, ".xz")) name.remove_suffix(3);
  return endsIn(name, ".traceg") || endsIn(name, ".tracez") || endsIn(name, ".trace");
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
  LaunchInfo info{.name = demangled(header.kernelName),
                  .mangledName = header.kernelName,
                  .gpu = fmt::format("sm_{}", header.architecture),
                  .shape = header.shape,
                  .approximations = header.notes};
  info.approximations.emplace_back(accelsim::kLossOfAnyText);
  return info;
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

/// The folder's lists, or without one its kernels' files. Grouped lists hide the tracer's raw ones.
std::vector<fs::path> inputsIn(const fs::path& folder) {
  if (fs::exists(folder / kListName)) return {folder / kListName};
  std::array<std::vector<fs::path>, 3> byRank;
  std::error_code unreadable;
  for (const fs::path& path : fs::directory_iterator(folder, unreadable)) {
    const std::string name = path.filename().string();
    if (name.starts_with("kernelslist")) byRank[endsIn(name, ".g") ? 0 : 1].push_back(path);
    if (namesKernelFile(name) && name.starts_with("kernel")) byRank[2].push_back(path);
  }
  const auto best = std::ranges::find_if(byRank, [](const auto& paths) { return !paths.empty(); });
  return best == byRank.end() ? std::vector<fs::path>() : *best;
}

fs::path onlyInputIn(const fs::path& folder) {
  const std::vector<fs::path> inputs = inputsIn(folder);
  if (inputs.empty()) fail("{}: this folder has no {}", folder.string(), kListName);
  const fs::path first = std::ranges::min(inputs);
  if (first.extension() == ".partial")
    fail("{}: the export to this folder was interrupted; remove it, and convert again", folder.string());
  if (inputs.size() > 1 || namesKernelFile(first.filename().string()))
    fail("{}: this folder has Accel-Sim's files but no {}; name one of them, such as {}", folder.string(),
         kListName, first.string());
  return first;
}

}  // namespace

bool isAccelSimInput(const fs::path& path) {
  if (fs::is_directory(path)) return !inputsIn(path).empty();
  const std::string name = path.filename().string();
  return name.starts_with("kernelslist") || endsIn(name, ".g") || namesKernelFile(name);
}

std::vector<Launch> openAccelSim(const fs::path& path) {
  if (fs::is_directory(path)) return openAccelSim(onlyInputIn(path));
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
