// The .tracez container: a header, a zstd dictionary, each warp's lines in zstd frames, and an index at the
// end.
#include <fmt/format.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <utility>

#include <warpsim/traces/accelsim/text_source.hpp>

namespace warpsim::traces::accelsim {
namespace {

constexpr uint64_t kMaxFrameBytes = 64 << 20;  // The usual 2,048 lines take 0.1 MiB.

/// Reads forward through the file, a piece ahead.
class FieldReader {
 public:
  explicit FieldReader(const PackedFile& file) : file_(file) {}

  void seek(uint64_t offset) { offset_ = offset; }
  uint64_t offset() const { return offset_; }

  std::string_view bytes(uint64_t count) {
    if (offset_ > file_.size || count > file_.size - offset_ || count > kMaxFrameBytes) {
      fail("the .tracez file is cut short or damaged: it has no {} bytes at offset {}", count, offset_);
    }
    if (offset_ < heldOffset_ || offset_ + count > heldOffset_ + held_.size()) {
      heldOffset_ = offset_;
      held_ = file_.read(offset_, std::min(std::max(count, kPieceBytes), file_.size - offset_));
    }
    offset_ += count;
    return std::string_view(held_).substr(offset_ - count - heldOffset_, count);
  }

  template <class T = uint32_t>
  T field() {
    T value;
    std::memcpy(&value, bytes(sizeof value).data(), sizeof value);
    return value;
  }

 private:
  const PackedFile& file_;
  uint64_t offset_ = 0;
  uint64_t heldOffset_ = 0;
  std::string held_;
};

class TracezDecoder {
 public:
  explicit TracezDecoder(PackedFile file) : file_(std::move(file)) {}

  std::string next() {
    if (!context_) return begin();
    if (framesLeft_ > 0) return nextFrame();
    if (warp_ < warps_) return beginWarp();
    if (std::exchange(inBlock_, false)) return "#END_TB\n";
    return blocksLeft_ > 0 ? beginBlock() : "";
  }

 private:
  std::string begin() {
    std::string header;
    while (const char letter = body_.field<char>()) {
      header += letter;
      if (header.size() > kMaxLineBytes) fail("this is not a .tracez file: its header does not end");
    }
    const auto dictionaryBytes = body_.field();
    body_.field();  // Lines per frame.
    const std::string_view dictionary = body_.bytes(dictionaryBytes);
    context_.reset(ZSTD_createDCtx());
    check(ZSTD_DCtx_loadDictionary(context_.get(), dictionary.data(), dictionary.size()));

    index_.seek(file_.size - sizeof(uint64_t));
    index_.seek(index_.field<uint64_t>());
    blocksLeft_ = index_.field();
    return header + "\n#\n";
  }

  std::string beginBlock() {
    const auto fields =
        index_.field<std::array<uint32_t, 11>>();  // Block, cluster, place in it, rank, warps.
    --blocksLeft_;
    inBlock_ = true;
    warp_ = 0;
    warps_ = fields[10];
    return fmt::format("#BEGIN_TB\nthread block = {},{},{}\ncluster cta = {},{},{}\n", fields[0], fields[1],
                       fields[2], fields[6], fields[7], fields[8]);
  }

  std::string beginWarp() {
    const auto instructions = index_.field();
    framesLeft_ = index_.field();
    const auto offset = index_.field<uint64_t>();
    index_.seek(index_.offset() + uint64_t{framesLeft_} * sizeof(uint32_t));  // Each frame's line count.
    if (framesLeft_ > 0) {
      body_.seek(offset);
      if (body_.field() != instructions || body_.field() != framesLeft_) {
        fail("the .tracez file is damaged: its index disagrees with the warp at offset {}", offset);
      }
    }
    return fmt::format("warp = {}\ninsts = {}\n", warp_++, instructions);
  }

  std::string nextFrame() {
    --framesLeft_;
    const std::string_view frame = body_.bytes(body_.field());
    const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
    if (size > kMaxFrameBytes) fail("a zstd frame is damaged, or holds over {} MiB", kMaxFrameBytes >> 20);
    std::string text(size + 1, '\n');
    check(ZSTD_decompressDCtx(context_.get(), text.data(), size, frame.data(), frame.size()));
    return text;
  }

  static void check(size_t status) {
    if (ZSTD_isError(status)) fail("the .tracez file is damaged: {}", ZSTD_getErrorName(status));
  }

  PackedFile file_;
  FieldReader body_{file_};
  FieldReader index_{file_};
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{nullptr, ZSTD_freeDCtx};
  uint32_t blocksLeft_ = 0;
  bool inBlock_ = false;
  uint32_t warps_ = 0;
  uint32_t warp_ = 0;
  uint32_t framesLeft_ = 0;
};

}  // namespace

PieceSource unpackTracez(const PackedFile& file) {
  return [decoder = std::make_shared<TracezDecoder>(file)] { return decoder->next(); };
}

}  // namespace warpsim::traces::accelsim
