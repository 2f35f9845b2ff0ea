#include <warpsim/base/unpacking.hpp>

#include <lzma.h>

#include <algorithm>
#include <boost/iostreams/concepts.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filter/lzma.hpp>
#include <memory>
#include <utility>

#include <warpsim/base/error.hpp>

namespace warpsim {
namespace {

namespace io = boost::iostreams;

constexpr std::streamsize kPieceBytes = 64 << 10;
constexpr uint64_t kMaxXzMemoryBytes = 512 << 20;  // xz -9 needs 65 MiB.

/// A PieceSource in the form that Boost's filters read from.
struct PackedBytes : io::source {
  explicit PackedBytes(PieceSource source) : next(std::move(source)), piece(next()) {}

  std::streamsize read(char* to, std::streamsize most) {
    if (taken == piece.size()) piece = next(), taken = 0;
    const size_t count = piece.copy(to, most, taken);
    taken += count;
    return count > 0 ? static_cast<std::streamsize>(count) : -1;
  }

  PieceSource next;
  std::string piece;
  size_t taken = 0;
};

template <class Filter>
std::string nextPiece(Filter& filter, PackedBytes& packed) {
  std::string piece(kPieceBytes, '\0');
  piece.resize(std::max<std::streamsize>(filter.read(packed, piece.data(), kPieceBytes), 0));
  return piece;
}

/// Boost's filter has no limit on memory, so liblzma is asked what the first block's header demands.
void checkXzMemory(const std::string& start) {
  uint64_t limit = kMaxXzMemoryBytes;
  size_t read = 0, written = 0;
  uint8_t first = 0;
  if (lzma_stream_buffer_decode(&limit, 0, nullptr, reinterpret_cast<const uint8_t*>(start.data()), &read,
                                start.size(), &first, &written, 1) == LZMA_MEMLIMIT_ERROR)
    fail("the xz stream needs over {} MiB", kMaxXzMemoryBytes >> 20);
}

}  // namespace

PieceSource unpackGzip(PieceSource packed) {
  return
      [bytes = PackedBytes(std::move(packed)), filter = std::make_shared<io::gzip_decompressor>()]() mutable {
        try {
          return nextPiece(*filter, bytes);
        } catch (const io::gzip_error& error) {
          const bool inHeader = error.error() == io::gzip::bad_header;
          fail("its gzip data is truncated or damaged{}",
               inHeader ? ", or other bytes follow it; unpack it with gunzip" : "");
        }
      };
}

PieceSource unpackXz(PieceSource packed) {
  return
      [bytes = PackedBytes(std::move(packed)), filter = std::shared_ptr<io::lzma_decompressor>()]() mutable {
        try {
          if (!filter) {
            checkXzMemory(bytes.piece);
            filter = std::make_shared<io::lzma_decompressor>(kPieceBytes);
          }
          return nextPiece(*filter, bytes);
        } catch (const io::lzma_error& error) {
          if (error.error() == LZMA_FORMAT_ERROR) fail("this is not an xz file");
          fail("the xz stream is {}", error.error() == LZMA_BUF_ERROR ? "cut short" : "damaged");
        }
      };
}

}  // namespace warpsim
