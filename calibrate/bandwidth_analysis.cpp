#include <algorithm>

#include <warpsim/calibrate/analyses.hpp>
#include <warpsim/calibrate/memory_analysis.hpp>

namespace warpsim::calibrate {
namespace {

using namespace samples;

class BandwidthAnalysis : MemoryAnalysis {
 public:
  using MemoryAnalysis::MemoryAnalysis;

  void bandwidths() {
    constexpr std::string_view kHow = "all SMs' reads and writes at full rate";
    // The probe reads at random, so that no two SMs ask for a line at once: such requests merge on their way.
    probed_.real("l2.read_bytes_per_cycle", kHow,
                 [&] { return perL2Cycle(randomPieces("l2_bandwidth", kRead, 128)); });
    probed_.real("l2.write_bytes_per_cycle", kHow,
                 [&] { return perL2Cycle(randomPieces("l2_bandwidth", "write", 128)); });
    probed_.real("dram.read_efficiency", kHow, [&] { return streaming("read"); });
    probed_.real("dram.write_efficiency", kHow, [&] { return streaming("write"); });
    // A copy moves its bytes twice.
    probed_.real("dram.mixed_efficiency", kHow, [&] { return 2 * streaming("copy"); });
    probed_.count("l2.request_bytes", kHow, [&] { return requestBytes(); });
    probed_.real("dram.queue_ns", "the rate of reads against the bytes in flight", [&] { return queueNs(); });
    probed_.real("dram.scattered_efficiency", kHow,
                 [&] { return ofPeak(randomPieces("dram_bandwidth", "read", memory_.dramAccessBytes)); });
    probed_.real("l2.dirty_share", "bytes that a long run of stores leaves unwritten in DRAM", [&] {
      const Measurement& longest = all_.all("cold_stream", {{"op", "write"}}).back();
      return (longest["bytes"] - longest["dram__bytes_write.sum"]) / memory_.l2Bytes;
    });
  }

  void contention() {
    probed_.real("l2.link_bytes_per_cycle", "reads and writes of the other partition's lines alone", [&] {
      const auto rate = [&](std::string_view reads, std::string_view writes) {
        const Measurement& run = all_.first("link", {{"reads", reads}, {"writes", writes}});
        return run["bytes"] / inL2Cycles(run["cycles"]);
      };
      requireClear(memory_.l2Partitions > 1, "L2 has one partition");
      return (rate("far", "none") + rate("none", "far") + 2 * rate("far", "far")) / 3;
    });
    probed_.count("l2.queue_cycles", "an idle SM's loads while all others read at full rate", [&] {
      const std::vector<double> latencies = column(all_.all("walk_under_load", {{"misses", 1}}), "cycles");
      return latencies.back() - latencies.front();
    });
    probed_.count("l2.merge_entries", "SMs that read the same lines at once", [&] {
      const auto cycles = [&](double sharers) {
        return all_.first("shared_reads", {{"sharers", sharers}})["cycles"];
      };
      if (cycles(4) > cycles(1) / 1.5) return 0.0;
      // No limit shows, so this is what a GPC has in flight at its full rate.
      return memory_.l2ReadBytesPerCycle / probed_.gpu().chip.gpcs * memory_.l2Latency / kLineBytes;
    });
  }

  void atomics() {
    constexpr std::string_view kHow = "all SMs' atomic additions at full rate";
    const auto lanesPerCycle = [&](const Measurement& row) { return perL2Cycle(row) / row["word"]; };
    const auto interval = [&](std::string_view op) {
      return 1 / lanesPerCycle(all_.first("atomics", {{"op", op}, {"span", 4}}));
    };
    probed_.real("l2.atomic_interval", kHow, [&] { return interval("add_integer"); });
    probed_.real("l2.float_atomic_interval", kHow, [&] { return interval("add_float"); });
    probed_.real("l2.atomic_sectors_per_cycle", kHow, [&] {
      return lanesPerCycle(all_.all("atomics", {{"op", "add_integer"}, {"random", 1}}).back());
    });
    probed_.count("l2.queued_atomics", "additions to one word that are left when the SMs fall idle", [&] {
      const double sms = probed_.gpu().chip.sms;
      const Measurement& run = all_.all("backlog", {{"grid", sms}, {"lanes", 1}}).back();
      const double cycles = run["sm__cycles_elapsed.max"] - timing_.dispatch.kernelOverhead;
      const double left = sms * run["additions"] * (1 - run["sm__cycles_active.sum"] / sms / cycles);
      return left - sms * timing_.lsu.storeQueueSectors;
    });
  }

 private:
  double perL2Cycle(const Measurement& stream) const {
    return bytesPerNs(stream) * 1e3 / timing_.clocks.l2Mhz;
  }

  double ofPeak(const Measurement& stream) const {
    return bytesPerNs(stream) * 1e3 / (timing_.clocks.dramMhz * memory_.dramBytesPerCycle);
  }

  /// The highest bandwidth among the runs that go through whole lines in order.
  double streaming(std::string_view op) const {
    double best = 0;
    for (const Measurement& run : all_.all("dram_bandwidth", {{"op", op}, {"piece", 512}, {"random", 0}}))
      best = std::max(best, ofPeak(run));
    return best;
  }

  /// Each warp has one line in flight, so Little's law gives the latency at each load.
  double queueNs() const {
    std::vector<double> congestion, latencies;
    for (const Measurement& run : all_.all("dram_load", {{"word", 4}})) {
      const double load = ofPeak(run) / memory_.dramReadEfficiency;
      if (load < 0.07 || load > 0.85) continue;
      congestion.push_back(load / (1 - load));
      latencies.push_back(run["grid"] * run["block"] * run["word"] / bytesPerNs(run));
    }
    return fitLine(congestion, latencies).slope;
  }

  /// The smallest access, in bytes, that reaches the bandwidth of whole lines.
  double requestBytes() const {
    const auto rate = [&](double piece) { return bytesPerNs(randomPieces("l2_bandwidth", kRead, piece)); };
    for (const double piece : {32, 64})
      if (rate(piece) > 0.85 * rate(128)) return piece;
    return 128;
  }
};

}  // namespace

void analyseBandwidths(const Measurements& all, ProbedValues& probed) {
  BandwidthAnalysis analysis(all, probed);
  analysis.bandwidths();
  analysis.contention();
  analysis.atomics();
}

}  // namespace warpsim::calibrate
