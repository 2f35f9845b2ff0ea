#include <warpsim/traces/accelsim/block_reader.hpp>

#include <algorithm>
#include <bitset>
#include <unordered_map>
#include <vector>

#include <warpsim/traces/accelsim/warp_reader.hpp>
#include <warpsim/traces/limits.hpp>

namespace warpsim::traces::accelsim {
namespace {

constexpr uint64_t kMaxOmittedWarps = 1 << 22;
constexpr uint64_t kMaxBlockBytes = 4 * kMaxPartBytes;
constexpr uint64_t kLinesBetweenChecks = 1 << 16;
constexpr size_t kBlocksPerSet = 256;

class BlockReader {
 public:
  BlockReader(const Header& header, LineReader& lines, TraceWriter& writer)
      : header_(header),
        lines_(lines),
        writer_(writer),
        warpReader_(header),
        warps_(header.shape.warpsPerBlock()) {}

  Body read() {
    if (header_.blockBegun) readBlock();
    while (const auto line = lines_.next()) {
      if (*line == "#BEGIN_TB") {
        readBlock();
      } else if (!line->starts_with('#')) {
        fail("expected #BEGIN_TB, found {}", quotedInput(*line));
      }
    }
    addOmittedBlocks();
    const Dim3& grid = header_.shape.grid;
    if (grid.x % cluster_.x != 0 || grid.y % cluster_.y != 0 || grid.z % cluster_.z != 0) {
      fail("clusters of {},{},{} blocks do not divide the grid", cluster_.x, cluster_.y, cluster_.z);
    }
    return {warpReader_.finish(), cluster_};
  }

 private:
  std::string_view lineInBlock() {
    const auto line = lines_.next();
    if (!line) fail("the file is cut short within a block");
    return *line;
  }

  void readBlock() {
    if (++blocks_ > header_.shape.grid.count()) fail("there are more blocks than the grid's {}", blocks_ - 1);
    uint64_t nextWarp = 0;
    for (std::string_view line = lineInBlock(); line != "#END_TB"; line = lineInBlock()) {
      const auto [key, value] = splitAssignment(line);
      if (key == "warp") {
        const uint64_t warp =
            Tokens(value).decimal("the number of one of the block's warps", warps_.size() - 1);
        if (warp < nextWarp) fail("warp {} comes after warp {}", warp, nextWarp - 1);
        readWarp(warps_[warp]);
        nextWarp = warp + 1;
      } else if (key == "thread block") {
        noteBlock(value);
      } else if (key == "cluster cta") {
        const Dim3 place = placeInGrid(value);
        cluster_ = {std::max(cluster_.x, place.x + 1), std::max(cluster_.y, place.y + 1),
                    std::max(cluster_.z, place.z + 1)};
      } else if (!key.starts_with("cluster")) {
        fail("expected a warp or #END_TB, found {}", quotedInput(line));
      }
    }
    writer_.addBlock(warps_);
  }

  Dim3 placeInGrid(std::string_view text) const {
    const Dim3 place = parseTriple(text);
    const Dim3& grid = header_.shape.grid;
    if (place.x >= grid.x || place.y >= grid.y || place.z >= grid.z)
      fail("block {} is outside the grid", text);
    return place;
  }

  /// A block that came twice would stand in for one that is missing.
  void noteBlock(std::string_view text) {
    const Dim3 place = placeInGrid(text);
    const Dim3& grid = header_.shape.grid;
    const uint64_t number = (uint64_t{place.z} * grid.y + place.y) * grid.x + place.x;
    auto seen = seenBlocks_[number / kBlocksPerSet][number % kBlocksPerSet];
    if (seen) fail("block {} comes a second time", text);
    seen = true;
    sawLastBlock_ |= number + 1 == grid.count();
  }

  void readWarp(WarpRecorder& warp) {
    const auto [key, value] = splitAssignment(lineInBlock());
    if (key != "insts") fail("expected \"insts = N\" after the warp's number");
    const uint64_t count = Tokens(value).decimal("the number of instructions");
    for (uint64_t done = 0; done < count; ++done) {
      const std::string_view line = lineInBlock();
      if (line.starts_with('#') || line.starts_with('w')) {
        fail("the warp ends after {} of the {} instructions that it announced", done, count);
      }
      warpReader_.readLine(line, warp);
      if (++instructionLines_ % kLinesBetweenChecks == 0) checkBlockSize();
    }
    warpReader_.endWarp(warp);
  }

  /// A block is held whole, and a small packed file can hold one of any size.
  void checkBlockSize() const {
    uint64_t bytes = 0;
    for (const WarpRecorder& warp : warps_) bytes += warp.heldBytes();
    if (bytes > kMaxBlockBytes)
      fail("one block's irregular paths and addresses take more than the limit of {} MiB",
           kMaxBlockBytes >> 20);
  }

  /// The tracer leaves out a block that recorded nothing. At the end, that cannot be told from a cut.
  void addOmittedBlocks() {
    const uint64_t expected = header_.shape.grid.count();
    if (blocks_ < expected && (!sawLastBlock_ || (expected - blocks_) * warps_.size() > kMaxOmittedWarps)) {
      fail("the file is cut short: it has {} of the grid's {} blocks", blocks_, expected);
    }
    for (; blocks_ < expected; ++blocks_) writer_.addBlock(warps_);
  }

  const Header& header_;
  LineReader& lines_;
  TraceWriter& writer_;
  WarpReader warpReader_;
  std::vector<WarpRecorder> warps_;
  uint64_t blocks_ = 0;
  uint64_t instructionLines_ = 0;
  std::unordered_map<uint64_t, std::bitset<kBlocksPerSet>> seenBlocks_;
  bool sawLastBlock_ = false;
  Dim3 cluster_;
};

}  // namespace

Body readBlocks(const Header& header, LineReader& lines, TraceWriter& writer) {
  return BlockReader(header, lines, writer).read();
}

}  // namespace warpsim::traces::accelsim
