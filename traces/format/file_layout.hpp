// The frame of a trace file: header, packed parts, index and trailer. docs/formats.md describes it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/traces/format/chunk_codec.hpp>
#include <warpsim/traces/trace.hpp>

namespace warpsim::traces {

/// Version 2 adds the device to the end of the index, where a launch has one.
inline constexpr uint64_t kFormatVersion = 2;
inline constexpr std::string_view kTraceMagic = "WSTRACE\n";
inline constexpr size_t kHeaderBytes = 16;   ///< Magic, version.
inline constexpr size_t kTrailerBytes = 24;  ///< The index's size and checksum, magic.

/// A zstd frame in the file.
struct Part {
  uint64_t offset = 0;
  uint64_t bytes = 0;
  uint64_t checksum = 0;
};

struct FileIndex {
  struct Entry {
    Part part;
    ChunkBounds bounds;
  };

  LaunchInfo info;
  std::vector<Entry> chunks;
  Part program;  ///< Without bytes if the program is in a file of its own.
  uint64_t programHash = 0;
  uint32_t programSize = 0;
};

/// For comparing launches: equal exactly if all that is known of them is.
std::string encodeInfo(const LaunchInfo& info);
std::string encodeIndex(const FileIndex& index);
FileIndex decodeIndex(std::string_view bytes);

/// Refuses a shape that is empty or past the limits of a trace.
void checkShape(const Shape& shape);

/// `level` is zstd's.
std::string pack(std::string_view plain, int level = 5);
std::string unpack(std::string_view packed);

/// Eight bytes, least significant first.
std::string fixedNumber(uint64_t value);
uint64_t readFixedNumber(std::string_view bytes);

std::filesystem::path programPath(const std::filesystem::path& traceFile, uint64_t programHash);

}  // namespace warpsim::traces
