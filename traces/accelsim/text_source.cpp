#include <warpsim/traces/accelsim/text_source.hpp>

#include <lzma.h>
#include <strings.h>

#include <algorithm>
#include <memory>

#include <warpsim/base/unicode.hpp>
#include <warpsim/traces/accelsim/tokens.hpp>

namespace warpsim::traces::accelsim {
namespace {

constexpr uint64_t kMaxXzMemoryBytes = 512 << 20;  // xz -9 needs 65 MiB.

TextSource readPieces(const PackedFile& file) {
  return [file, offset = uint64_t{0}]() mutable {
    std::string piece = file.read(offset, std::min(kPieceBytes, file.size - offset));
    offset += piece.size();
    return piece;
  };
}

class XzDecoder {
 public:
  explicit XzDecoder(TextSource packed) : packed_(std::move(packed)) {
    if (lzma_stream_decoder(&stream_, kMaxXzMemoryBytes, LZMA_CONCATENATED) != LZMA_OK)
      throw std::bad_alloc();
  }
  XzDecoder(const XzDecoder&) = delete;
  XzDecoder& operator=(const XzDecoder&) = delete;
  ~XzDecoder() { lzma_end(&stream_); }

  std::string next() {
    std::string text(kPieceBytes, '\0');
    stream_.next_out = reinterpret_cast<uint8_t*>(text.data());
    stream_.avail_out = text.size();
    while (stream_.avail_out > 0 && !ended_) decodeSome();
    text.resize(text.size() - stream_.avail_out);
    return text;
  }

 private:
  void decodeSome() {
    if (stream_.avail_in == 0) {
      input_ = packed_();
      stream_.next_in = reinterpret_cast<const uint8_t*>(input_.data());
      stream_.avail_in = input_.size();
    }
    const lzma_ret status = lzma_code(&stream_, input_.empty() ? LZMA_FINISH : LZMA_RUN);
    ended_ = status == LZMA_STREAM_END;
    if (status == LZMA_FORMAT_ERROR) fail("this is not an xz file");
    if (status == LZMA_BUF_ERROR) fail("the xz stream is cut short");
    if (status == LZMA_MEMLIMIT_ERROR) fail("the xz stream needs over {} MiB", kMaxXzMemoryBytes >> 20);
    if (status != LZMA_OK && !ended_) fail("the xz stream is damaged");
  }

  TextSource packed_;
  std::string input_;
  lzma_stream stream_ = LZMA_STREAM_INIT;
  bool ended_ = false;
};

TextSource unpack(const PackedFile& file) {
  if (endsIn(file.name, ".tracez")) return unpackTracez(file);
  if (!endsIn(file.name, ".xz")) return readPieces(file);
  return [decoder = std::make_shared<XzDecoder>(readPieces(file))] { return decoder->next(); };
}

/// The first line shows how the file was saved.
std::string_view checkedFirstLine(std::string_view line) {
  if (line.find('\0') != std::string_view::npos)
    fail("this is not ASCII text: a packed trace's name must end in .xz or .tracez, and UTF-16 is not read");
  if (trimmed(line).find('\r') != std::string_view::npos)
    fail("lines must end in LF or CRLF, not in CR alone");
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  return line;
}

}  // namespace

bool endsIn(std::string_view name, std::string_view ending) {
  return name.size() >= ending.size() &&
         strncasecmp(name.data() + name.size() - ending.size(), ending.data(), ending.size()) == 0;
}

LineReader::LineReader(const PackedFile& file) : name_(file.name), source_(unpack(file)) {}

std::optional<std::string_view> LineReader::next() {
  while (auto line = nextRaw()) {
    if (++number_ == 1) line = checkedFirstLine(*line);
    if (const std::string_view content = trimmed(*line); !content.empty()) return content;
  }
  return std::nullopt;
}

std::optional<std::string_view> LineReader::nextRaw() {
  joined_.clear();
  for (;;) {
    const std::string_view rest = std::string_view(piece_).substr(position_);
    if (const size_t end = rest.find('\n'); end != std::string_view::npos) {
      position_ += end + 1;
      if (joined_.empty()) return rest.substr(0, end);
      return joined_.append(rest.substr(0, end));
    }
    joined_.append(rest);
    if (joined_.size() > kMaxLineBytes) fail("the next line is longer than {} bytes", kMaxLineBytes);
    piece_ = source_();
    position_ = 0;
    if (piece_.empty()) return joined_.empty() ? std::nullopt : std::optional<std::string_view>(joined_);
  }
}

Error LineReader::locate(const Error& error) const {
  if (number_ == 0) return Error(fmt::format("{}: {}", name_, error.what()));
  return Error(fmt::format("{}:{}: {}", name_, number_, error.what()));
}

}  // namespace warpsim::traces::accelsim
