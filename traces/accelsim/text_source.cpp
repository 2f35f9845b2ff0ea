#include <warpsim/traces/accelsim/text_source.hpp>

#include <strings.h>

#include <algorithm>

#include <warpsim/base/unicode.hpp>
#include <warpsim/traces/accelsim/tokens.hpp>

namespace warpsim::traces::accelsim {
namespace {

PieceSource readPieces(const PackedFile& file) {
  return [file, offset = uint64_t{0}]() mutable {
    std::string piece = file.read(offset, std::min(kPieceBytes, file.size - offset));
    offset += piece.size();
    return piece;
  };
}

PieceSource unpack(const PackedFile& file) {
  if (endsIn(file.name, ".tracez")) return unpackTracez(file);
  return endsIn(file.name, ".xz") ? unpackXz(readPieces(file)) : readPieces(file);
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
