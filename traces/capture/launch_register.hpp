// What all processes of one capture share: the choice of launches, and the list of those that were traced.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include <warpsim/traces/capture/launch_job.hpp>
#include <warpsim/traces/capture/selector.hpp>
#include <warpsim/traces/format/capture_folder.hpp>

namespace warpsim::capture {

struct SeenKernel {
  std::string name;
  Dim3 grid;
  Dim3 block;
  uint64_t launches = 0;
};

struct CaptureSummary {
  uint64_t processes = 0;
  std::vector<SeenKernel> selected;    ///< By name and shape, in the order of their first launches.
  std::vector<TracedLaunch> launches;  ///< In launch order, without the repeats that were merged.
  /// Mangled names that two processes launched in one shape while both ran, and so in no fixed order.
  std::set<std::string> unordered;
  std::set<std::string> warnings;  ///< Unlike notes, they make the capture a failure.
  std::set<std::string> notes;
  bool wholeManifest = true;  ///< False if a launch could not be listed.
};

/// For any thread.
class LaunchRegister {
 public:
  /// Without a manifest, launches are only counted. `manifest` must outlive this.
  LaunchRegister(LaunchFilter filter, traces::ManifestWriter* manifest)
      : manifest_(manifest), mergesRepeats_(filter.unique), selector_(std::move(filter)) {}

  /// Gives the process's number.
  uint64_t addProcess();
  void endProcess(uint64_t process);

  /// These take a demangled `name`.
  bool mayTrace(const std::string& name);
  Choice choose(uint64_t process, const LaunchOffer& launch, const std::string& mangledName,
                const std::string& name);

  std::filesystem::path tracePath(uint64_t number) const { return manifest_->tracePath(number); }
  bool mergesRepeats() const { return mergesRepeats_; }
  /// Lists it. If its `work` is that of an earlier launch, it is listed as a repeat and its trace is removed.
  void addLaunch(TracedLaunch launch);
  /// These are stored in the capture too.
  void warn(std::string sentence);
  void note(std::string sentence);
  /// Once no process is left.
  CaptureSummary takeSummary();

 private:
  struct Seen {
    size_t index;  ///< In CaptureSummary::selected.
    uint64_t lastProcess;
  };

  template <class Append>
  void appendToManifest(Append append);
  void list(TracedLaunch launch);
  /// The kept launch that did this work, or null.
  TracedLaunch* firstWith(const traces::WorkSignature& work);
  void addSentence(std::set<std::string>& sentences, std::string sentence);

  std::mutex mutex_;
  traces::ManifestWriter* manifest_;
  bool mergesRepeats_;
  Selector selector_;
  std::map<std::string, Seen> seenByShapeAndName_;
  std::set<uint64_t> liveProcesses_;
  /// Traces finish in any order. With repeats merged they are listed in launch order, so that the first of
  /// equal launches is the one that is kept.
  std::map<uint64_t, TracedLaunch> awaitingEarlier_;
  uint64_t nextToList_ = 0;
  /// From the hash of a work signature to an index into CaptureSummary::launches.
  std::multimap<uint64_t, size_t> keptByWork_;
  CaptureSummary summary_;
};

}  // namespace warpsim::capture
