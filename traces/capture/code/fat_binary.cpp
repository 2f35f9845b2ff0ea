#include <warpsim/traces/capture/code/fat_binary.hpp>

#include <lz4.h>
#include <zstd.h>

#include <algorithm>

#include <warpsim/base/shape.hpp>
#include <warpsim/traces/capture/wire/bytes.hpp>

namespace warpsim::capture {
namespace {

struct FileHeader {
  uint32_t magic;
  uint16_t version;
  uint16_t headerSize;
  uint64_t payloadSize;
};

struct EntryHeader {
  uint16_t kind;
  uint16_t version;
  uint32_t headerSize;
  uint64_t paddedSize;
  uint32_t compressedSize;
  uint32_t unused[2];
  uint32_t architecture;
  uint64_t name;
  uint64_t flags;
  uint64_t reserved;
  uint64_t plainSize;
};

constexpr uint16_t kCubinKind = 2;
constexpr uint64_t kLz4Flag = 0x2000;
constexpr uint64_t kZstdFlag = 0x8000;

std::string plainContent(const EntryHeader& entry, std::string_view payload, uint64_t sizeLimit) {
  if ((entry.flags & (kLz4Flag | kZstdFlag)) == 0) return std::string(payload);
  if (entry.plainSize > sizeLimit)
    fail("a cubin of {} bytes is over the limit of {}", entry.plainSize, sizeLimit);
  const std::string_view packed = slice(payload, 0, entry.compressedSize);
  std::string plain(entry.plainSize, '\0');
  const uint64_t size =
      (entry.flags & kZstdFlag) != 0
          ? ZSTD_decompress(plain.data(), plain.size(), packed.data(), packed.size())
          : LZ4_decompress_safe(packed.data(), plain.data(), static_cast<int>(packed.size()),
                                static_cast<int>(plain.size()));
  if (size != plain.size()) fail("a compressed cubin of the fat binary is damaged");
  return plain;
}

void appendPlain(std::string& file, EntryHeader entry, std::string_view header, std::string content) {
  content.resize(roundUp<size_t>(content.size(), 8));
  entry.paddedSize = content.size();
  entry.compressedSize = 0;
  entry.plainSize = 0;
  entry.flags &= ~(kLz4Flag | kZstdFlag);
  file.append(bytesOf(entry)).append(header.substr(sizeof entry)).append(content);
}

/// A cubin runs on the later GPUs of its generation too.
bool runsOnAny(uint32_t built, std::span<const uint32_t> architectures) {
  return std::ranges::any_of(architectures,
                             [built](uint32_t gpu) { return built / 10 == gpu / 10 && built <= gpu; });
}

}  // namespace

uint64_t fatBinarySizeAt(const char* start) {
  const auto header = loadAt<FileHeader>({start, sizeof(FileHeader)}, 0);
  return header.headerSize + header.payloadSize;
}

std::optional<std::string> editFatBinary(std::string_view image, std::span<const uint32_t> architectures,
                                         const CubinEdit& edit, uint64_t sizeLimit) {
  auto header = loadAt<FileHeader>(image, 0);
  if (header.magic != kFatBinaryMagic || header.headerSize < sizeof header)
    fail("the image is not a fat binary");
  std::string_view entries = slice(image, header.headerSize, header.payloadSize);
  std::string file(image.substr(0, header.headerSize));
  bool edited = false;
  while (!entries.empty()) {
    const auto entry = loadAt<EntryHeader>(entries, 0);
    if (entry.headerSize < sizeof entry) fail("an entry of the fat binary has a header that is too short");
    const std::string_view payload = slice(entries, entry.headerSize, entry.paddedSize);
    const std::string_view whole = entries.substr(0, entry.headerSize + entry.paddedSize);
    entries.remove_prefix(whole.size());
    if (entry.kind != kCubinKind) {
      file.append(whole);
    } else if (runsOnAny(entry.architecture, architectures)) {
      const uint64_t room = sizeLimit - std::min<uint64_t>(sizeLimit, file.size());
      appendPlain(file, entry, whole.substr(0, entry.headerSize), edit(plainContent(entry, payload, room)));
      edited = true;
    }
  }
  if (!edited) return std::nullopt;
  header.payloadSize = file.size() - header.headerSize;
  storeAt(file, 0, header);
  return file;
}

}  // namespace warpsim::capture
