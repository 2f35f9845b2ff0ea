#include <cmath>

#include <warpsim/report/format/chart.hpp>
#include <warpsim/report/format/html.hpp>
#include <warpsim/report/format/json.hpp>
#include <warpsim/report/format/table.hpp>
#include <warpsim/report/format/text.hpp>

#include "support/catch.hpp"

using namespace warpsim;
using namespace warpsim::report;

TEST_CASE("Control characters and stray bytes never reach a terminal") {
  CHECK(printable("a\x1b[2Jb\n") == "a\\x1b[2Jb\\x0a");
  CHECK(printable("größe \xff\xc2\x9b") == "größe \\xff\\xc2\\x9b");
  CHECK(printable("cut \xe2\x82") == "cut \\xe2\\x82");
  CHECK(printableLines("a\nb\r") == "a\nb\\x0d");
}

TEST_CASE("A long name loses its parameters, its template arguments, its namespaces, and then its end") {
  const std::string name = "void at::native::fill<4, at::Half>(int, float (*)[3])";
  CHECK(shortName(name, 80) == name);
  CHECK(shortName(name, 30) == "at::native::fill<4, at::Half>");
  CHECK(shortName(name, 22) == "at::native::fill<...>");
  CHECK(shortName(name, 12) == "fill<...>");
  CHECK(shortName("ääääää", 5) == "ää...");
}

TEST_CASE("Numbers are grouped and scaled") {
  CHECK(grouped(999) == "999");
  CHECK(grouped(-1234567) == "-1,234,567");
  CHECK(counted(1, "block") == "1 block");
  CHECK(durationText(999.7) == "1.00 us");
  CHECK(durationText(12'340'000) == "12.3 ms");
  CHECK(bytesText(49152) == "48.0 KiB");
}

TEST_CASE("A table lines up its columns") {
  const Table table{{"<name", "count"}, {{"größe", "7"}, {"b"}}};
  CHECK(table.text() == "name   count\ngröße      7\nb\n");
}

TEST_CASE("CSV keeps text as text and numbers as numbers") {
  const Table table{{"<a", "b"}, {{"=cmd()", "-1.5"}, {"f<1, \"2\">", "+3"}, {" @x", "-2+3"}}};
  CHECK(table.csv() == "a,b\n'=cmd(),-1.5\n\"f<1, \"\"2\"\">\",+3\n' @x,'-2+3\n");
}

TEST_CASE("JSON keeps its order, leaves out what is unset, and survives bad UTF-8") {
  const Json json =
      Json{}.set("z", "a\xff").set("a", std::vector{1, 2}).set("none", std::optional<int>()).set("ok", true);
  CHECK(json.text(-1) == "{\"z\":\"a\xef\xbf\xbd\",\"a\":[1,2],\"ok\":true}\n");
}

TEST_CASE("Charts keep users' text as text, and draw any data") {
  const std::string hostile = "<b onload='x'>&";
  const std::vector<std::vector<Point>> data = {{}, {{0, 0, hostile}}, {{5, 5}, {5, NAN}, {1e15, -3}}};
  for (const auto& points : data) {
    for (const bool logarithmic : {false, true}) {
      const Axis axis{.title = hostile, .logarithmic = logarithmic};
      const std::string svg = lineChart(axis, axis, {{hostile, points}}) +
                              scatterChart(axis, axis, {{hostile, points}}) +
                              barChart(axis, {{hostile, 0, 0, hostile}}) + barChart(axis, {}) +
                              heatMapChart({hostile, hostile, {hostile}, {hostile}, {{1, hostile, hostile}}});
      CHECK_THAT(svg, !containsText("<b ") && !containsText("nan") && !containsText("inf"));
      CHECK_THAT(svg, containsText(escapeMarkup(hostile)));
    }
  }
}
