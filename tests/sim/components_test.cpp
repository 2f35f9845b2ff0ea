// A cache, the queues, a DRAM channel and the ready queue, each on its own.
#include <warpsim/sim/memory/dram_channel.hpp>
#include <warpsim/sim/memory/gpc_ports.hpp>
#include <warpsim/sim/memory/sector_cache.hpp>
#include <warpsim/sim/policies/cache_policies.hpp>
#include <warpsim/sim/sm/ready_queue.hpp>

#include <numeric>
#include <random>

#include "sim/kernel.hpp"
#include "support/catch.hpp"

using namespace warpsim;
using namespace warpsim::sim;

namespace {

/// One set, with least-recently-used replacement.
class OneSet {
 public:
  explicit OneSet(uint32_t ways) : cache(ways, ways, arena_) {}

  bool hits(uint64_t line) {
    ++now_;
    if (const uint32_t way = cache.find(0, line); way != SectorCache::kNoWay) {
      cache.at(0, way).useAt(now_);
      return true;
    }
    cache.at(0, cache.decide(*policy_, {line, now_}, 0, cache.allWays()).way).replace(line, now_);
    return false;
  }

 private:
  Arena arena_;
  std::unique_ptr<CachePolicy> policy_ = makeLeastRecentlyUsed({});
  Cycle now_ = 0;

 public:
  SectorCache cache;
};

/// A channel that moves a sector a cycle, with no refresh and no translation.
arch::Timing plainDram(std::vector<std::string> settings = {}) {
  settings.insert(
      settings.begin(),
      {"clock.sm_mhz=1000", "clock.dram_mhz=1000", "dram.channels=1", "dram.bytes_per_cycle=32",
       "dram.read_efficiency=1", "dram.write_efficiency=1", "dram.mixed_efficiency=1",
       "dram.scattered_efficiency=1", "dram.latency_ns=100", "dram.refresh_ns=0", "dram.first_touch_ns=0"});
  return gpuWith(settings).timing;
}

}  // namespace

TEST_CASE("A cache keeps as many lines of a set as it has ways, and evicts the one used longest ago") {
  for (const uint32_t ways : {1, 3, 8, 16, 32}) {
    OneSet set(ways);
    for (uint64_t line = 0; line < ways; ++line) CHECK_FALSE(set.hits(line));
    for (uint64_t line = ways; line-- > 0;) CHECK(set.hits(line));
    CHECK(set.cache.empty(0) == 0);
    CHECK_FALSE(set.hits(1000));
    CHECK(set.cache.find(0, ways - 1) == SectorCache::kNoWay);
    CHECK((ways == 1 || set.hits(0)));
  }
}

TEST_CASE("A cache's tags are the lines' numbers, not hashes of them") {
  OneSet set(8);
  for (int bit = 0; bit < 46; ++bit) {
    const uint64_t line = uint64_t{1} << bit;
    CHECK_FALSE(set.hits(line));
    CHECK(set.cache.at(0, set.cache.find(0, line)).number() == line);
  }
}

TEST_CASE("A line that is being filled is ready when its data arrives") {
  OneSet set(8);
  set.hits(5);
  const SectorCache::Line line = set.cache.at(0, set.cache.find(0, 5));
  line.useAt(700);
  CHECK(line.filledBy(300) == 700);
  CHECK(line.filledBy(900) == 900);
}

TEST_CASE("A server takes work in turn, and does not save up idle time") {
  Server server;
  CHECK(server.serve(10, ticksOf(2.5)) == 10);
  CHECK(server.serve(10, ticksOf(2.5)) == 12);
  CHECK(server.serve(11, ticksOf(1)) == 15);
  CHECK(server.serve(100, ticksOf(4)) == 100);
  CHECK(server.busyCycles() == 10);
  CHECK(server.busyCyclesBefore(101) == 7);
}

TEST_CASE("A queue has room when the one that came its depth earlier leaves") {
  Queue queue(2);
  queue.occupyUntil(10);
  CHECK(queue.roomAt() == 0);
  queue.occupyUntil(20);
  CHECK(queue.roomAt() == 10);
  CHECK(queue.roomAt(1) == 20);
  CHECK(queue.roomAt(2) == kNever);
}

TEST_CASE("A buffer cannot admit what depends on a holder whose time is not known") {
  Buffer buffer(10);
  buffer.hold(50, 4);
  const uint32_t open = buffer.hold(kNever, 6);
  CHECK(buffer.canAdmit(4));
  CHECK_FALSE(buffer.canAdmit(5));
  buffer.release(open, 80);
  REQUIRE(buffer.canAdmit(5));
  CHECK(buffer.admit(0, 4) == 50);
  CHECK(buffer.admit(60, 5) == 80);
}

TEST_CASE("A GPC's port carries its backlog from one window to the next") {
  std::vector<PortWork> work(2, PortWork(1, 64));
  for (PortWork& part : work) part.add(0, PortDirection::Read, 0, ticksOf(48));
  GpcPorts ports(0);
  ports.take(0, 64, work);
  CHECK(ports.waitOf(PortDirection::Read, 0) == 0);
  CHECK(ports.waitOf(PortDirection::Read, 32) == 64);
  CHECK(ports.waitOf(PortDirection::Write, 32) == 0);
  for (PortWork& part : work) part.clear();
  ports.take(64, 128, work);
  CHECK(ports.waitOf(PortDirection::Read, 0) == 32);
  CHECK(ports.waitOf(PortDirection::Read, 40) == 0);
}

TEST_CASE("A burst of reads leaves DRAM at the rate of its bus") {
  DramChannel dram(plainDram({"dram.queue_ns=0"}));
  for (uint64_t line = 0; line < 100; ++line)
    CHECK(dram.read(0, line, 4) == static_cast<Cycle>(100 + 4 * line));
  CHECK(dram.write(0, 100, 4) == 400);
  CHECK(dram.read(5000, 200, 4) == 5100);
}

TEST_CASE("Writes take DRAM's bus only once they fill a batch") {
  DramChannel dram(plainDram({"dram.queue_ns=0", "dram.write_batch_bytes=1024"}));
  for (uint64_t line = 0; line < 7; ++line) dram.write(0, line, 4);
  CHECK(dram.read(0, 100, 4) == 100);
  dram.write(0, 7, 4);
  CHECK(dram.read(0, 101, 4) == 100 + 4 + 32);
}

TEST_CASE("A channel that stays busy serves reads out of order, with the same mean wait") {
  const auto waits = [](const std::string& share) {
    DramChannel dram(plainDram({"dram.queue_ns=0", "dram.reorder_share=" + share}));
    for (uint64_t line = 0; line < 100; ++line) dram.read(0, line, 4);
    std::vector<double> cycles;
    for (Cycle cycle = 0; cycle < 80000; cycle += 4)
      cycles.push_back(static_cast<double>(dram.read(cycle, static_cast<uint64_t>(cycle), 4) - cycle - 100));
    return cycles;
  };
  CHECK(waits("0") == std::vector<double>(20000, 400));
  const std::vector<double> reordered = waits("0.25");
  CHECK(std::accumulate(reordered.begin(), reordered.end(), 0.0) / 20000 == Approx(400).epsilon(0.02));
  CHECK(std::ranges::min(reordered) < 10);
  CHECK(std::ranges::max(reordered) == Approx(800).margin(10));
}

TEST_CASE("Reads of two rows of one bank wait for each other, and those of one row do not") {
  DramChannel dram(plainDram({"dram.banks=1", "dram.queue_ns=40"}));
  CHECK(dram.read(0, 0, 4) == 100);
  CHECK(dram.read(0, 1, 4) == 104);
  CHECK(dram.read(0, 2, 4) > 200);
}

TEST_CASE("At half load, random reads wait about dram.queue_ns for their banks") {
  DramChannel dram(plainDram({"dram.queue_ns=40"}));
  std::mt19937_64 random(1);
  double waited = 0;
  constexpr int kRows = 20000;
  for (Cycle cycle = 0; cycle < 16 * kRows; cycle += 16) {
    const uint64_t line = 2 * (random() >> 30);
    waited += static_cast<double>(dram.read(cycle, line, 4) - cycle - 100);
    dram.read(cycle, line + 1, 4);
  }
  CHECK(waited / kRows == Approx(40).epsilon(0.2));
}

TEST_CASE("Scattered reads and writes between reads cost DRAM more than their bytes") {
  DramChannel scattered(plainDram({"dram.scattered_efficiency=0.5"}));
  for (uint64_t page = 0; page < 100; ++page) scattered.read(0, 4 * page, 2);
  CHECK(scattered.busyCyclesBefore(10000) == 400);
  DramChannel mixed(plainDram({"dram.mixed_efficiency=0.5", "dram.write_batch_bytes=128"}));
  mixed.read(0, 0, 4);
  mixed.write(0, 1, 4);
  CHECK(mixed.busyCyclesBefore(10000) == 16);
}

TEST_CASE(
    "The ready queue finds the next cycle with an eligible warp, and all warps that are eligible then") {
  for (const uint32_t warps : {5, 40}) {
    ReadyQueue queue(warps);
    for (uint32_t place = 0; place < warps; ++place) queue.set(queue.add(nullptr, place), 50, 0);
    queue.set(1, 20, 0);
    queue.set(warps - 1, 20, 1);
    std::vector<uint32_t> masks(queue.groups());
    CHECK(queue.next(0, masks) == 20);
    const Eligible eligible(masks, queue.blocks());
    CHECK(eligible.count() == 2);
    CHECK(eligible.oldest() == 1);
    CHECK(eligible.youngest() == warps - 1);
    CHECK(eligible.nextFrom(2) == warps - 1);

    // The issue keeps every other warp for the same unit waiting until that is free.
    queue.issued(queue.groups(), warps - 1, 0, 70, 60, 1);
    CHECK(queue.next(21, masks) == 60);
    queue.remove(warps - 1);
    CHECK(queue.next(21, masks) == 70);
    CHECK(eligible.count() == warps - 1);
  }
}
