#include <warpsim/traces/description/order_builder.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include <warpsim/base/text.hpp>

namespace warpsim::traces::description {
namespace {

constexpr size_t kMostDependences = 1'000'000;
constexpr uint32_t kLastSm = 65'535;

/// "7" or "0-15".
SmRange smRangeOf(const YamlNode& node) {
  const std::string_view text = node.text();
  const size_t dash = text.find('-');
  const auto first = parseCount(trimBlanks(text.substr(0, dash)));
  const auto last = dash == std::string_view::npos ? first : parseCount(trimBlanks(text.substr(dash + 1)));
  if (!first || !last || *last > kLastSm)
    node.refuse(fmt::format("expected an SM's number or a range such as 0-15, not {}", quotedInput(text)));
  if (*first > *last) node.refuse(fmt::format("the range {} is empty; write its lower end first", text));
  return {static_cast<uint32_t>(*first), static_cast<uint32_t>(*last)};
}

std::vector<SmRange> smsOf(const YamlNode& node, FileState& file) {
  if (node.isNull() || node.oneOrMany().empty())
    node.refuse("the list is empty, so the launch could never run");
  if (const auto count = node.isScalar() ? parseCount(node.text()) : std::nullopt; count > 0)
    node.refuse(
        fmt::format("write 0-{} for that many SMs, or [{}] for the one of that number", *count - 1, *count));
  file.spend(node, node.oneOrMany().size());
  std::vector<SmRange> ranges;
  for (const YamlNode& item : node.oneOrMany()) ranges.push_back(smRangeOf(item));
  return ranges;
}

/// For each launch, those that it waits for: the one before it in its stream, and those that `after` names.
std::vector<std::set<size_t>> dependencesOf(const std::vector<OrderKeys>& launches) {
  std::vector<std::set<size_t>> awaited(launches.size());
  std::map<std::string_view, size_t> lastInStream;
  // A stream runs in order, so of a name's launches only the last in each stream must be awaited.
  std::map<std::string_view, std::map<std::string_view, size_t>> lastByName;
  for (size_t i = 0; i < launches.size(); ++i) {
    const OrderKeys& launch = launches[i];
    if (const auto last = lastInStream.find(launch.stream); last != lastInStream.end())
      awaited[i].insert(last->second);
    lastInStream[launch.stream] = lastByName[launch.name][launch.stream] =
        lastByName[launch.baseName][launch.stream] = i;
  }
  size_t dependences = 0;
  for (size_t i = 0; i < launches.size(); ++i) {
    if (launches[i].after == nullptr) continue;
    for (const YamlNode& name : launches[i].after->oneOrMany()) {
      const auto named = lastByName.find(name.text());
      if (named == lastByName.end()) {
        std::vector<std::string_view> known;
        for (const auto& entry : lastByName) known.push_back(entry.first);
        name.refuse(fmt::format("no launch is named {}{}", quotedInput(name.text()),
                                suggestNearest(name.text(), known)));
      }
      if ((dependences += named->second.size()) > kMostDependences)
        name.refuse(
            fmt::format("more than the limit of {} dependences in all; let one launch wait for many, and the "
                        "others for that one",
                        kMostDependences));
      for (const auto& [stream, last] : named->second) awaited[i].insert(last);
    }
  }
  return awaited;
}

/// Each launch with `unmet` dependences waits for another such, so following them must come round in a cycle.
[[noreturn]] void refuseCycle(const std::vector<OrderKeys>& launches,
                              const std::vector<std::set<size_t>>& awaited,
                              const std::vector<size_t>& unmet) {
  const auto next = [&](size_t launch) {
    return *std::ranges::find_if(awaited[launch], [&](size_t other) { return unmet[other] > 0; });
  };
  size_t at = std::ranges::find_if(unmet, [](size_t count) { return count > 0; }) - unmet.begin();
  for (std::set<size_t> seen; seen.insert(at).second;) at = next(at);
  // A stream only waits for earlier launches, so a step that does not go back is an `after`.
  while (next(at) < at) at = next(at);
  const std::string name = quotedInput(launches[at].name);
  if (next(at) == at) launches[at].after->refuse(fmt::format("{} waits for itself", name));
  launches[at].after->refuse(
      fmt::format("a cycle: {0} waits for {1}, which by its stream or by `after` waits for {0}", name,
                  quotedInput(launches[next(at)].name)));
}

/// The launches' indexes, each after all that it awaits.
std::vector<size_t> sorted(const std::vector<OrderKeys>& launches,
                           const std::vector<std::set<size_t>>& awaited) {
  std::vector<std::vector<size_t>> waiters(launches.size());
  std::vector<size_t> unmet, sequence;
  std::set<size_t> ready;
  for (size_t i = 0; i < launches.size(); ++i) {
    unmet.push_back(awaited[i].size());
    if (awaited[i].empty()) ready.insert(i);
    for (const size_t earlier : awaited[i]) waiters[earlier].push_back(i);
  }
  while (!ready.empty()) {
    sequence.push_back(ready.extract(ready.begin()).value());
    for (const size_t waiter : waiters[sequence.back()]) {
      if (--unmet[waiter] == 0) ready.insert(waiter);
    }
  }
  if (sequence.size() < launches.size()) refuseCycle(launches, awaited, unmet);
  return sequence;
}

}  // namespace

LaunchOrder orderOf(const std::vector<OrderKeys>& launches, FileState& file) {
  const std::vector<std::set<size_t>> awaited = dependencesOf(launches);
  LaunchOrder order;
  std::vector<size_t> entryOf(launches.size());
  for (const size_t launch : sorted(launches, awaited)) {
    entryOf[launch] = order.size();
    OrderedLaunch& entry =
        order.emplace_back(OrderedLaunch{.launch = launch, .priority = launches[launch].priority});
    for (const size_t earlier : awaited[launch]) entry.after.push_back(entryOf[earlier]);
    if (const YamlNode* sms = launches[launch].sms) {
      entry.sms = smsOf(*sms, file);
      entry.smsPlace = sms->place();
    }
  }
  return order;
}

}  // namespace warpsim::traces::description
