#include <warpsim/report/explain/perfetto.hpp>

#include <fmt/format.h>

#include <cmath>
#include <set>
#include <utility>

#include <warpsim/arch/counter_definition.hpp>
#include <warpsim/report/format/json.hpp>

namespace warpsim::report {
namespace {

/// The format knows processes and threads, which a viewer shows as groups and their rows.
struct Track {
  uint32_t group = 0;
  uint32_t row = 0;
};

constexpr uint32_t kChipGroup = 1;
constexpr uint32_t kWarpGroup = 2;
constexpr uint32_t kFirstSmGroup = 3;

class TraceEvents {
 public:
  void addLaunch(const NamedTimeline& launch) {
    const sim::Timeline& timeline = launch.timeline;
    nsPerCycle_ = 1000 / timeline.smMhz;
    addSpan(track(kChipGroup, "Chip", 0, "launches"), launch.name, 0, timeline.end,
            Json{}
                .set("cycles", timeline.end)
                .set("blocks", timeline.blocksStarted)
                .set("blocks_shown", timeline.blocks.size()));
    addWarpCounts(timeline);
    for (const sim::BlockSpan& block : timeline.blocks) addBlock(block);
    startNs_ = nsAt(timeline.end);
  }

  std::string text() && {
    return Json{}.set("displayTimeUnit", "ns").set("traceEvents", std::move(events_)).text(-1);
  }

 private:
  /// Whole nanoseconds, as the viewer keeps them, so that spans that touch do not come to overlap.
  double nsAt(sim::Cycle cycle) const {
    return startNs_ + std::round(static_cast<double>(cycle) * nsPerCycle_);
  }

  static Json event(std::string_view phase, std::string_view name, Track track, Json arguments) {
    return Json{}
        .set("ph", phase)
        .set("name", name)
        .set("pid", track.group)
        .set("tid", track.row)
        .set("args", std::move(arguments));
  }

  Track track(uint32_t group, std::string_view groupName, uint32_t slot, std::string_view rowName) {
    // A viewer expects thread ids to differ across processes too.
    const Track result{group, group * 10'000 + slot};
    if (namedGroups_.insert(group).second)
      events_.push(event("M", "process_name", result, Json{}.set("name", groupName)));
    if (namedRows_.insert(result.row).second)
      events_.push(event("M", "thread_name", result, Json{}.set("name", rowName)));
    return result;
  }

  void addSpan(Track track, std::string_view name, sim::Cycle from, sim::Cycle to, Json arguments) {
    if (nsAt(to) <= nsAt(from)) return;
    events_.push(event("X", name, track, std::move(arguments))
                     .set("ts", nsAt(from) / 1000)
                     .set("dur", (nsAt(to) - nsAt(from)) / 1000));
  }

  void addWarpCounts(const sim::Timeline& timeline) {
    for (size_t bin = 0; bin <= timeline.bins(); ++bin) {
      Json counts;
      for (size_t state = 0; state < arch::kWarpStates; ++state) {
        counts.set(
            arch::kWarpStateNames[state],
            bin < timeline.bins() ? timeline.meanWarps(bin, static_cast<arch::WarpState>(state)) : 0.0);
      }
      events_.push(event("C", "warps per SM", track(kChipGroup, "Chip", 0, "launches"), counts)
                       .set("ts", nsAt(timeline.binStart(bin)) / 1000));
    }
  }

  void addBlock(const sim::BlockSpan& block) {
    addSpan(track(kFirstSmGroup + block.sm, fmt::format("SM {:03}", block.sm), block.slot,
                  fmt::format("block slot {:02}", block.slot)),
            fmt::format("block {}", block.block), block.start, block.end,
            Json{}.set("cycles", block.end - block.start));
    for (size_t index = 0; index < block.warps.size(); ++index) {
      const sim::WarpSpan& warp = block.warps[index];
      const Track row =
          track(kWarpGroup, "Warps of one SM", warp.slot, fmt::format("warp slot {:02}", warp.slot));
      for (size_t state = 0; state < arch::kWarpStates; ++state) {
        addSpan(row, arch::kWarpStateNames[state], warp.changes[state], warp.changes[state + 1],
                Json{}.set("sm", block.sm).set("block", block.block).set("warp", index));
      }
    }
  }

  Json events_ = Json::array();
  std::set<uint32_t> namedGroups_;
  std::set<uint32_t> namedRows_;
  double startNs_ = 0;
  double nsPerCycle_ = 0;
};

}  // namespace

std::string perfettoTrace(const std::vector<NamedTimeline>& launches) {
  TraceEvents events;
  for (const NamedTimeline& launch : launches) events.addLaunch(launch);
  return std::move(events).text();
}

}  // namespace warpsim::report
