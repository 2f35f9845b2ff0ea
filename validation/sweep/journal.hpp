// Finished replays on disk, so that a sweep can be resumed, or shared between processes and machines.
#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <unordered_map>

#include <warpsim/base/files.hpp>
#include <warpsim/validation/sweep/outcome.hpp>

namespace warpsim::validation {

/// Each outcome is filed under a hash of all that it depends on, so those of other sweeps are never found.
/// Every process appends to a file of its own, which is safe on network file systems too.
class Journal {
 public:
  /// Creates the folder if need be, and reads what it holds. A line that is torn or damaged is passed over.
  explicit Journal(std::filesystem::path folder);

  /// Null if it was not there at the start.
  SharedOutcome find(uint64_t key) const;
  /// Any thread may call this.
  void add(uint64_t key, const SweepOutcome& outcome);

 private:
  void readFile(const std::filesystem::path& path);

  std::filesystem::path folder_;
  std::unordered_map<uint64_t, SharedOutcome> saved_;
  std::mutex mutex_;
  std::optional<LineLog> log_;
};

}  // namespace warpsim::validation
