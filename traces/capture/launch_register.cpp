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
  const Choice choice = selector_.choose(process, launch, name);
  if (!choice.number) return choice;
  const std::string key = std::string(bytesOf(launch.grid)).append(bytesOf(launch.block)).append(mangledName);
  const auto [entry, isNew] = seenByShapeAndName_.try_emplace(key, Seen{summary_.selected.size(), process});
  if (isNew) summary_.selected.push_back({name, launch.grid, launch.block});
  ++summary_.selected[entry->second.index].launches;
  const uint64_t last = std::exchange(entry->second.lastProcess, process);
  if (last != process && liveProcesses_.contains(last)) summary_.unordered.insert(mangledName);
  if (manifest_ == nullptr) return {Verdict::Skip};
  if (choice.verdict != Verdict::Trace) appendToManifest([&] { manifest_->addRepeat(*choice.number); });
  return choice;
}

void LaunchRegister::addLaunch(TracedLaunch launch) {
  const std::lock_guard lock(mutex_);
  appendToManifest([&] { manifest_->addLaunch(launch.number, launch.info, launch.error); });
  summary_.launches.push_back(std::move(launch));
}

void LaunchRegister::warn(std::string sentence) {
  const std::lock_guard lock(mutex_);
  summary_.warnings.insert(std::move(sentence));
}

void LaunchRegister::note(std::string sentence) {
  const std::lock_guard lock(mutex_);
  summary_.notes.insert(std::move(sentence));
}

CaptureSummary LaunchRegister::takeSummary() {
  std::ranges::sort(summary_.launches, {}, &TracedLaunch::number);
  return std::move(summary_);
}

}  // namespace warpsim::capture
