#include <warpsim/traces/capture/launch_register.hpp>

#include <algorithm>
#include <utility>

#include <warpsim/traces/capture/wire/bytes.hpp>

namespace warpsim::capture {

template <class Append>
void LaunchRegister::appendToManifest(Append append) {
  try {
    append();
  } catch (const Error& error) {
    summary_.wholeManifest = false;
    summary_.warnings.insert(error.what());
  }
}

uint64_t LaunchRegister::addProcess() {
  const std::lock_guard lock(mutex_);
  liveProcesses_.insert(summary_.processes);
  return summary_.processes++;
}

void LaunchRegister::endProcess(uint64_t process) {
  const std::lock_guard lock(mutex_);
  liveProcesses_.erase(process);
}

bool LaunchRegister::mayTrace(const std::string& name) {
  const std::lock_guard lock(mutex_);
  return manifest_ != nullptr && selector_.accepts(name);
}

Choice LaunchRegister::choose(uint64_t process, const LaunchOffer& launch, const std::string& mangledName,
                              const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (!summary_.wholeManifest) return {Verdict::SkipAll};
  const Choice choice = selector_.choose(name);
  if (choice.verdict != Verdict::Trace) return choice;
  const std::string key = std::string(bytesOf(launch.grid)).append(bytesOf(launch.block)).append(mangledName);
  const auto [entry, isNew] = seenByShapeAndName_.try_emplace(key, Seen{summary_.selected.size(), process});
  if (isNew) summary_.selected.push_back({name, launch.grid, launch.block});
  ++summary_.selected[entry->second.index].launches;
  const uint64_t last = std::exchange(entry->second.lastProcess, process);
  if (last != process && liveProcesses_.contains(last)) summary_.unordered.insert(mangledName);
  return manifest_ == nullptr ? Choice{Verdict::Skip} : choice;
}

void LaunchRegister::addLaunch(TracedLaunch launch) {
  const std::lock_guard lock(mutex_);
  if (!mergesRepeats_) return list(std::move(launch));
  const uint64_t number = launch.number;
  awaitingEarlier_.emplace(number, std::move(launch));
  for (; awaitingEarlier_.contains(nextToList_); ++nextToList_)
    list(std::move(awaitingEarlier_.extract(nextToList_).mapped()));
}

TracedLaunch* LaunchRegister::firstWith(const traces::WorkSignature& work) {
  for (auto [kept, end] = keptByWork_.equal_range(work.hash()); kept != end; ++kept) {
    TracedLaunch& launch = summary_.launches[kept->second];
    if (launch.work->matches(work)) return &launch;
  }
  return nullptr;
}

void LaunchRegister::list(TracedLaunch launch) {
  if (TracedLaunch* first = launch.work ? firstWith(*launch.work) : nullptr) {
    ++first->weight;
    appendToManifest([&] { manifest_->addRepeat(first->number, launch.number); });
    std::error_code leftBehind;
    std::filesystem::remove(tracePath(launch.number), leftBehind);
    return;
  }
  if (launch.work) keptByWork_.emplace(launch.work->hash(), summary_.launches.size());
  appendToManifest([&] { manifest_->addLaunch(launch.number, launch.info, launch.error); });
  summary_.launches.push_back(std::move(launch));
}

void LaunchRegister::addSentence(std::set<std::string>& sentences, std::string sentence) {
  const std::lock_guard lock(mutex_);
  const auto [entry, isNew] = sentences.insert(std::move(sentence));
  const std::string& added = *entry;
  if (isNew && manifest_ != nullptr) appendToManifest([&] { manifest_->addNote(added); });
}

void LaunchRegister::warn(std::string sentence) { addSentence(summary_.warnings, std::move(sentence)); }

void LaunchRegister::note(std::string sentence) { addSentence(summary_.notes, std::move(sentence)); }

CaptureSummary LaunchRegister::takeSummary() {
  for (auto& [number, launch] : awaitingEarlier_) list(std::move(launch));
  std::ranges::sort(summary_.launches, {}, &TracedLaunch::number);
  return std::move(summary_);
}

}  // namespace warpsim::capture
