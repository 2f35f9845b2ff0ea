#include <fmt/format.h>
#include <fmt/ranges.h>

#include <warpsim/traces/description/description.hpp>

#include "support/catch.hpp"

using namespace warpsim::traces;

namespace {

/// The first launch is on line 5.
LaunchOrder orderOf(const std::vector<std::string>& launches) {
  const std::string text = fmt::format("grid: 1\nblock: 32\nbody: [fp32: 1]\nlaunches:\n  - {{{}}}\n",
                                       fmt::join(launches, "}\n  - {"));
  return parseDescription(text, "k.yaml").order;
}

/// "0 2<0 1<0,2": each launch's number, and those that it waits for.
std::string textOf(const LaunchOrder& order) {
  std::vector<std::string> entries;
  for (const OrderedLaunch& entry : order) {
    std::vector<size_t> awaited;
    for (const size_t earlier : entry.after) awaited.push_back(order[earlier].launch);
    entries.push_back(
        fmt::format("{}{}{}", entry.launch, awaited.empty() ? "" : "<", fmt::join(awaited, ",")));
  }
  return fmt::to_string(fmt::join(entries, " "));
}

}  // namespace

TEST_CASE("A description without the keys of order has none") {
  CHECK(orderOf({"name: a", "name: b"}).empty());
}

TEST_CASE("Launches of one stream follow each other, and those without one are in stream 0") {
  CHECK(textOf(orderOf({"name: a", "stream: side", "stream: 0", "stream: side"})) == "0 1 2<0 3<1");
  CHECK(textOf(orderOf({"for: {s: [0, 1, 2, 3]}, stream: s % 2"})) == "0 1 2<0 3<1");
  CHECK(textOf(orderOf({"for: {s: [1, 2]}, stream: s"})) == "0 1");
}

TEST_CASE("A launch comes after all launches of the names that it gives, wherever they stand") {
  CHECK(textOf(orderOf({"after: part", "name: part, for: {s: [1, 2]}, stream: s"})) == "1 2 0<1,2");
  CHECK(textOf(orderOf({"name: part, for: {s: [1, 2]}, stream: s", "after: [part s=1]"})) == "0 1 2<0");
}

TEST_CASE("A launch keeps its priority and its SMs") {
  const OrderedLaunch launch = orderOf({"priority: -2, sms: [0-3, 8]"}).at(0);
  CHECK(launch.priority == -2);
  REQUIRE(launch.sms.size() == 2);
  CHECK(launch.sms[0].last == 3);
  CHECK(launch.sms[1].first == 8);
}

TEST_CASE("An order that cannot be kept is refused with its line") {
  const auto [second, message] = GENERATE(table<std::string, std::string>({
      {"name: b, after: fil", "6: after: no launch is named 'fil'; did you mean 'fill'?"},
      {"name: b, after: b", "6: after: 'b' waits for itself"},
      {"name: b, after: c", "6: after: a cycle: 'b' waits for 'c'"},
      {"sms: []", "6: sms: the list is empty"},
      {"sms: ", "6: sms: the list is empty"},
      {"sms: 7-3", "6: sms: the range 7-3 is empty"},
      {"sms: 4", "6: sms: write 0-3 for that many SMs, or [4]"},
      {"sms: [-1]", "6: sms: expected an SM's number"},
      {"for: {a: [0, 1, 2, 3, 4, 5], b: [0, 1, 2, 3, 4, 5], c: [0, 1, 2, 3]}, stream: 36 * c + 6 * b + a",
       "6: stream: more than the limit of 128 streams"},
      {"priority: 5000", "6: priority: expected a number from -1000 to 1000"},
  }));
  CHECK_THROWS_WITH(orderOf({"name: fill", second, "name: c"}), containsText("k.yaml:" + message));
}
