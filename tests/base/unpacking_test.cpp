#include <utility>

#include <warpsim/base/process.hpp>
#include <warpsim/base/unpacking.hpp>

#include "support/catch.hpp"

using namespace warpsim;

namespace {

std::string unpacked(const std::string& packer, std::string bytes) {
  const PieceSource next = (packer == "xz" ? unpackXz : unpackGzip)([&] { return std::exchange(bytes, {}); });
  std::string text;
  for (std::string piece; !(piece = next()).empty();) text += piece;
  return text;
}

}  // namespace

TEST_CASE("A packed stream is read whole, also after another, and refused if it is cut or damaged") {
  const std::string packer = GENERATE("gzip", "xz");
  CAPTURE(packer);
  std::string text;
  for (int line = 0; line < 40'000; ++line) text += std::to_string(line * 7919) + '\n';
  const std::string packed = runProgram({packer, "-1"}, text).output;
  CHECK((unpacked(packer, packed) == text));
  CHECK((unpacked(packer, packed + packed) == text + text));
  for (const size_t kept : {size_t{5}, size_t{20}, packed.size() / 2, packed.size() - 9, packed.size() - 1})
    CHECK_THROWS_WITH(unpacked(packer, packed.substr(0, kept)),
                      containsText(packer == "xz" ? "cut short" : "truncated"));
  for (const size_t place : {packed.size() / 2, packed.size() - 6}) {
    std::string damaged = packed;
    damaged[place] ^= 0x10;
    CHECK_THROWS_WITH(unpacked(packer, damaged), containsText("damaged"));
  }
}

TEST_CASE("Plain text is no xz file, and one with a huge dictionary is refused") {
  CHECK_THROWS_WITH(unpacked("xz", "-kernel name = copy\n"), containsText("not an xz file"));
  const std::string packed = runProgram({"xz", "-T1", "--lzma2=dict=600MiB,mf=hc3"}, "text").output;
  CHECK_THROWS_WITH(unpacked("xz", packed), containsText("needs over 512 MiB"));
}
