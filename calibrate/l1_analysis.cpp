#include <algorithm>
#include <cmath>

#include <warpsim/calibrate/analyses.hpp>
#include <warpsim/calibrate/memory_analysis.hpp>

namespace warpsim::calibrate {
namespace {

using namespace samples;

class L1Analysis : MemoryAnalysis {
 public:
  using MemoryAnalysis::MemoryAnalysis;

  void sharedAndL1() {
    constexpr std::string_view kRates = "one SM's loads, by the distance between lanes";
    probed_.count("lsu.issue_interval", kRates, [&] { return accessCycles("LDG_32", 4, 8); });
    probed_.count("lsu.shared_issue_interval", kRates, [&] { return accessCycles("LDS_32", 4, 8); });
    probed_.real("lsu.sm_interval", kRates, [&] { return tenths(accessCycles("LDS_32", 4)); });
    probed_.count("shared.banks", kRates, [&] { return banks(); });
    probed_.real("shared.bank_cycles", kRates, [&] { return tenths(accessCycles("LDS_32", 512) / 32); });
    // This stride gives each lane a line and a bank of its own.
    probed_.real("l1.lines_per_cycle", kRates, [&] { return 32 / std::round(accessCycles("LDG_32", 132)); });

    probed_.count("shared.latency", kChase, [&] { return accessLatency("LDS_32", 4); });
    // A pointer has 64 bits, and their second pass is no part of the latency.
    probed_.count("l1.latency", kChase, [&] {
      return accessLatency("LDG_64", 8) - (accessLatency("LDS_32", 8) - accessLatency("LDS_32", 4));
    });
    probed_.count("l1.bytes", kChase, [&] { return l1Bytes(); });
    probed_.text("l1.shares_carveout", kChase, [&] { return l1Shrinks() ? "true" : "false"; });
    probed_.text("l1.fetches_lines", kChase, [&] {
      return quantile(all_.first("walk_sectors").list("cycles"), 0.25) < 2 * l1Step() ? "true" : "false";
    });
  }

  void queues() {
    constexpr std::string_view kStores = "clock readings between stores";
    const auto places = [&] {
      std::vector<double> schedulers, held;
      for (const Measurement& run : all_.all("queue", {{"op", "STS_32"}})) {
        schedulers.push_back(run["schedulers"]);
        held.push_back(heldAtFirstStall(run.list("issued")));
      }
      return fitLine(schedulers, held);
    };
    probed_.count("lsu.queue_depth", kStores, [&] { return places().slope; });
    probed_.count("lsu.sm_queue_depth", kStores, [&] { return places().intercept; });
    probed_.count("l1.store_queue_sectors", kStores, [&] { return acceptedSectors(); });
    probed_.count("l1.bulk_latency", "a small bulk copy against a load", [&] {
      const double load = all_.first("synchronization", {{"kind", "load"}})["cycles"];
      return std::max(0.0, all_.first("synchronization", {{"kind", "bulk_load"}})["cycles"] - load -
                               timing_.issue.mbarrierLatency);
    });
  }

  void link() {
    constexpr std::string_view kHow = "one SM's reads and writes at full rate";
    probed_.real("l1.read_bytes_per_cycle", kHow,
                 [&] { return perSmCycle(randomPieces("sm_bandwidth", kRead, 128)); });
    probed_.real("l1.write_bytes_per_cycle", kHow,
                 [&] { return perSmCycle(randomPieces("sm_bandwidth", "write", 128)); });
    probed_.real("l1.requests_per_cycle", kHow,
                 [&] { return tenths(perSmCycle(randomPieces("sm_bandwidth", kRead, 32)) / 32); });
    probed_.real("l1.write_requests_per_cycle", kHow,
                 [&] { return tenths(perSmCycle(randomPieces("sm_bandwidth", "write", 4)) / 4); });
    probed_.count("l1.pending_lines", kHow, [&] { return pendingLines(); });
  }

 private:
  static double tenths(double value) { return std::round(value * 10) / 10; }

  double perSmCycle(const Measurement& stream) const {
    return bytesPerNs(stream) * 1e3 / timing_.clocks.smMhz;
  }

  double accessCycles(std::string_view op, double stride, double warps = 32) const {
    return all_.first("access_rate", {{"op", op}, {"stride", stride}, {"warps", warps}})["cycles"];
  }

  double accessLatency(std::string_view op, double stride) const {
    return all_.first("access_latency", {{"op", op}, {"stride", stride}})["cycles"];
  }

  /// The number of banks: the least stride that puts all lanes in one.
  double banks() const {
    double stride = 4;
    while (accessCycles("LDS_32", stride) < 0.9 * accessCycles("LDS_32", 512)) stride *= 2;
    return stride / timing_.lsu.bankBytes;
  }

  static double bytesThatHit(const Measurement& row) {
    const std::vector<double>& cycles = row.list("cycles");
    const auto slower =
        std::ranges::find_if(cycles, [&](double time) { return time > 1.1 * cycles.front(); });
    requireClear(slower != cycles.end(), "no span was too large for L1");
    return (slower - cycles.begin()) * row["step"];
  }

  bool l1Shrinks() const {
    const auto rows = all_.all("l1_capacity");
    return bytesThatHit(rows.back()) < 0.9 * bytesThatHit(rows.front());
  }

  double l1Bytes() const {
    const bool shrinks = l1Shrinks();
    std::vector<double> sizes;
    for (const Measurement& row : all_.all("l1_capacity"))
      sizes.push_back(bytesThatHit(row) + (shrinks ? row["carveout"] : 0));
    const double bytes = median(sizes);
    requireClear(!shrinks || bytes >= probed_.gpu().sm.sharedBytes, "it came out smaller than shared memory");
    return bytes;
  }

  /// The stores that the queue holds: those issued before the first long stall, less the one that is under
  /// way.
  static double heldAtFirstStall(const std::vector<double>& issued) {
    const auto stall =
        std::ranges::adjacent_find(issued, [](double time, double next) { return next - time > 20; });
    requireClear(stall != issued.end(), "the stores never had to wait");
    return stall - issued.begin();
  }

  /// The sectors of stores that can wait in the SM. A long run of stores is accepted sooner than it can
  /// leave, by the time that so many sectors take.
  double acceptedSectors() const {
    const auto rows = all_.all("acceptance", {{"same_line", 0}});
    requireClear(rows.size() >= 3, "there are too few runs");
    const Measurements::Rows longest(rows.end() - 2, rows.end());
    const Line line = fitLine(column(longest, "sectors"), column(longest, "cycles"));
    return (rows.front().get()["cycles"] - line.intercept) / line.slope;
  }

  /// With the largest carve-out, L1's few lines bound the misses in flight. The rate grows in proportion.
  double pendingLines() const {
    const auto runs = all_.all("sm_in_flight", {{"random", 1}});
    const double fewLines = bytesThatHit(all_.all("l1_capacity").back()) / kLineBytes;
    return fewLines * bytesPerNs(runs.front()) / bytesPerNs(runs.back());
  }
};

}  // namespace

void analyseL1(const Measurements& all, ProbedValues& probed) {
  L1Analysis analysis(all, probed);
  analysis.sharedAndL1();
  analysis.queues();
  analysis.link();
}

}  // namespace warpsim::calibrate
