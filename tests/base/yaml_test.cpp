#include <fmt/format.h>

#include <warpsim/base/text.hpp>
#include <warpsim/base/yaml.hpp>

#include "support/catch.hpp"

using namespace warpsim;

namespace {

YamlNode parse(const std::string& text) { return YamlNode::parse(text, "f.yaml"); }

}  // namespace

TEST_CASE("counts are read as people write them") {
  CHECK(parseCount("48K") == 49152);
  CHECK(parseCount(" 1.5 MiB ") == 1572864);
  CHECK(parseCount("1e6") == 1000000);
  CHECK(parseCount("0x1_00") == 256);
  for (const char* text : {"", "-1", "1.5", "48KB", "1,000", "nan", "1e30", "0x"})
    CHECK_FALSE(parseCount(text));
}

TEST_CASE("aliases and merges are expanded") {
  const YamlNode root = parse("a: &x {p: 1, q: [2, 3]}\nb: {<<: *x, p: 4}\n");
  CHECK(root.at("b").at("p").count(0, 9) == 4);
  CHECK(root.at("b").at("q").flatText() == "[2, 3]");
}

TEST_CASE("text reads back from its scalar") {
  for (const std::string text : {"a: b", "# c", "null", "two\nlines", "'", ""})
    CHECK(parse("k: " + yamlScalar(text)).at("k").text() == text);
}

TEST_CASE("faulty YAML gets file and line") {
  CHECK_THROWS_WITH(parse("a: 1\nb: [2\nc: 3"), containsText("f.yaml:3: not valid YAML"));
  CHECK_THROWS_WITH(parse("a:\n\tb: 1"), containsText("in 'b: 1'; indent with spaces"));
  CHECK_THROWS_WITH(parse("a: 1\na: 2"), containsText("f.yaml:2: a: this key is given twice"));
  CHECK_THROWS_WITH(parse("a: 1\n---\nb: 2"), containsText("starts a second"));
  CHECK_THROWS_WITH(parse("a: [1]").at("a").text(),
                    containsText("f.yaml:1: a: expected a single value, found a list"));
  CHECK_THROWS_WITH(parse(","), containsText("f.yaml:1: not valid YAML"));
}

TEST_CASE("nesting and aliases have limits") {
  CHECK_THROWS_WITH(parse(std::string(5000, '[')), containsText("nested deeper"));
  CHECK_THROWS_WITH(parse("a: &a [*a]"), containsText("inside its own anchor"));
  std::string laughs = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 40; ++i) laughs += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  CHECK_THROWS_WITH(parse(laughs), containsText("with aliases expanded"));
}

TEST_CASE("brackets are counted before the parser spends memory on them") {
  CHECK_THROWS_WITH(parse(std::string(YamlNode::kMaxBytes, '[')),
                    containsText("commas and opening brackets"));
}

TEST_CASE("a comment does not swallow lines that end in CR alone") {
  CHECK_THROWS_WITH(parse("a: 1 # one\rb: 2\r"), containsText("must end in LF or CRLF"));
}

TEST_CASE("a no-break space is named as the cause") {
  const std::string text =
      GENERATE("a: 1\nb:\u00a02\nc: 3", "a:\n\u00a0\u00a0b: 2", "#\na:\u00a01 # one\nb: 2");
  CHECK_THROWS_WITH(parse(text), containsText("line 2 has a no-break space"));
}

TEST_CASE("a negation is not dropped as a tag") {
  CHECK_THROWS_WITH(parse("\uFEFFa: 1\nif: ! (x < 1)"),
                    containsText("f.yaml:2: if: YAML takes '!' for a tag"));
  CHECK(parse("a: '!x'").at("a").text() == "!x");
}
