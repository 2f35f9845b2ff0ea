#include <warpsim/traces/format/file_layout.hpp>

#include <zstd.h>

#include <array>
#include <bit>
#include <cstring>

#include <warpsim/base/hash.hpp>
#include <warpsim/traces/format/byte_stream.hpp>
#include <warpsim/traces/limits.hpp>

namespace warpsim::traces {
namespace {

static_assert(std::endian::native == std::endian::little);

void writeShape(ByteWriter& out, const Shape& shape) {
  for (const Dim3& size : {shape.grid, shape.block, shape.cluster}) {
    for (const uint32_t extent : {size.x, size.y, size.z}) out.number(extent);
  }
  for (const uint32_t amount : {shape.registers, shape.staticShared, shape.dynamicShared, shape.barriers})
    out.number(amount);
  out.number(shape.cooperative ? 1 : 0);
  out.number(shape.carveout ? 1 : 0);
  if (shape.carveout) out.number(*shape.carveout);
}

Shape readShape(ByteReader& in) {
  Shape shape;
  for (Dim3* size : {&shape.grid, &shape.block, &shape.cluster}) {
    *size = {in.word("an extent"), in.word("an extent"), in.word("an extent")};
  }
  for (uint32_t* amount : {&shape.registers, &shape.staticShared, &shape.dynamicShared, &shape.barriers})
    *amount = in.word("a resource");
  shape.cooperative = in.upTo<bool>(1, "a flag");
  if (in.upTo<bool>(1, "a flag")) shape.carveout = in.word("the carve-out");
  checkShape(shape);
  return shape;
}

void writeInfo(ByteWriter& out, const LaunchInfo& info) {
  out.text(info.name);
  out.text(info.mangledName);
  out.text(info.gpu);
  writeShape(out, info.shape);
  out.number(info.tensors.loadedBytes);
  out.number(info.tensors.footprintBytes);
  out.number(info.approximations.size());
  for (const std::string& sentence : info.approximations) out.text(sentence);
}

LaunchInfo readInfo(ByteReader& in) {
  constexpr uint32_t kMostApproximations = 1 << 16;
  LaunchInfo info{.name = in.text(),
                  .mangledName = in.text(),
                  .gpu = in.text(),
                  .shape = readShape(in),
                  .tensors = {in.number(), in.number()}};
  for (uint32_t left = in.upTo(kMostApproximations, "the number of approximations"); left > 0; --left) {
    info.approximations.push_back(in.text());
  }
  return info;
}

constexpr std::array kDeviceFields{&DeviceAttributes::architecture, &DeviceAttributes::sms,
                                   &DeviceAttributes::smMhz,        &DeviceAttributes::dramMhz,
                                   &DeviceAttributes::dramBusBits,  &DeviceAttributes::l2Bytes};

void writeDevice(ByteWriter& out, const DeviceAttributes& device) {
  for (const auto field : kDeviceFields) out.number(device.*field);
}

DeviceAttributes readDevice(ByteReader& in) {
  DeviceAttributes device;
  for (const auto field : kDeviceFields) device.*field = in.word("an attribute of the device");
  return device;
}

void writePart(ByteWriter& out, const Part& part) {
  out.number(part.bytes);
  out.number(part.checksum);
}

/// Parts follow each other, so each starts at the `offset` where the one before ended.
Part readPart(ByteReader& in, uint64_t& offset) {
  const Part part{offset, in.upTo(ZSTD_compressBound(kMaxPartBytes), "a part's size"), in.number()};
  offset += part.bytes;
  return part;
}

void checkExtents(const Dim3& size, uint64_t most, std::string_view what) {
  const double count = static_cast<double>(size.x) * size.y * size.z;
  if (count == 0 || count > static_cast<double>(most)) {
    fail("a {} of {} x {} x {} is not between 1 and the limit of {}", what, size.x, size.y, size.z, most);
  }
}

}  // namespace

void checkShape(const Shape& shape) {
  checkExtents(shape.grid, kMaxGridBlocks, "grid");
  checkExtents(shape.block, kMaxBlockThreads, "block");
  checkExtents(shape.cluster, shape.grid.count(), "cluster");
  if (shape.grid.count() % shape.cluster.count() != 0) fail("the grid is no whole number of clusters");
}

std::string encodeInfo(const LaunchInfo& info) {
  ByteWriter out;
  writeInfo(out, info);
  if (info.device) writeDevice(out, *info.device);
  return out.take();
}

std::string encodeIndex(const FileIndex& index) {
  ByteWriter out;
  writeInfo(out, index.info);
  out.number(index.programHash);
  out.number(index.programSize);
  out.number(index.chunks.size());
  for (const auto& [part, bounds] : index.chunks) {
    writePart(out, part);
    out.number(bounds.blocks);
    out.number(bounds.warpInstructions);
  }
  writePart(out, index.program);
  if (index.info.device) writeDevice(out, *index.info.device);
  return out.take();
}

FileIndex decodeIndex(std::string_view bytes) {
  ByteReader in(bytes);
  FileIndex index{.info = readInfo(in),
                  .programHash = in.number(),
                  .programSize = in.upTo(kMaxProgramSize, "the program's size")};
  const Shape& shape = index.info.shape;
  uint64_t offset = kHeaderBytes;
  uint64_t blocks = 0;
  uint64_t instructions = 0;
  for (uint32_t left = in.length("the number of chunks", 4); left > 0; --left) {
    const Part part = readPart(in, offset);
    const ChunkBounds bounds{
        blocks, in.word("a chunk's number of blocks"), shape.warpsPerBlock(), index.programSize,
        in.upTo<uint64_t>(kMaxWarpInstructions - instructions, "a chunk's number of instructions")};
    if (bounds.blocks == 0) fail("a chunk has no blocks");
    blocks += bounds.blocks;
    instructions += bounds.warpInstructions;
    index.chunks.push_back({part, bounds});
  }
  if (blocks != shape.grid.count()) fail("it holds {} blocks of a grid of {}", blocks, shape.grid.count());
  index.program = readPart(in, offset);
  if (!in.atEnd()) index.info.device = readDevice(in);
  in.expectEnd();
  return index;
}

std::string pack(std::string_view plain, int level) {
  if (plain.size() > kMaxPartBytes) {
    fail("one block's trace takes {} bytes, above the limit of {}: trace a shorter run of the kernel",
         plain.size(), kMaxPartBytes);
  }
  std::string packed(ZSTD_compressBound(plain.size()), '\0');
  const size_t size = ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), level);
  if (ZSTD_isError(size) != 0) fail("zstd: {}", ZSTD_getErrorName(size));
  packed.resize(size);
  return packed;
}

std::string unpack(std::string_view packed) {
  const auto size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > kMaxPartBytes) fail("it is no zstd frame of up to {} bytes", kMaxPartBytes);
  std::string plain(size, '\0');
  const size_t result = ZSTD_decompress(plain.data(), plain.size(), packed.data(), packed.size());
  if (ZSTD_isError(result) != 0) fail("zstd: {}", ZSTD_getErrorName(result));
  return plain;
}

std::string fixedNumber(uint64_t value) { return {reinterpret_cast<const char*>(&value), sizeof value}; }

uint64_t readFixedNumber(std::string_view bytes) {
  uint64_t value = 0;
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

std::filesystem::path programPath(const std::filesystem::path& traceFile, uint64_t programHash) {
  return traceFile.parent_path() / "programs" / (hashText(programHash) + ".wsp");
}

}  // namespace warpsim::traces
