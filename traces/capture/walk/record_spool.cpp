#include <warpsim/traces/capture/walk/record_spool.hpp>

#include <algorithm>
#include <utility>

#include <warpsim/traces/capture/wire/bytes.hpp>
#include <warpsim/traces/format/file_layout.hpp>

namespace warpsim::capture {

void RecordSpool::packRecent() {
  constexpr int kQuickLevel = -1;
  packed_.push_back(traces::pack(bytesOfWords(recent_), kQuickLevel));
  packed_.back().shrink_to_fit();
  packedWords_ += recent_.size();
  packedBytes_ += packed_.back().size();
  recent_.clear();
}

std::vector<uint64_t> RecordSpool::take() {
  RecordSpool old = std::exchange(*this, {});
  if (old.packed_.empty()) return std::move(old.recent_);
  std::vector<uint64_t> all(old.words());
  char* next = reinterpret_cast<char*>(all.data());
  for (const std::string& segment : old.packed_) next = std::ranges::copy(traces::unpack(segment), next).out;
  std::ranges::copy(old.recent_, all.data() + old.packedWords_);
  return all;
}

}  // namespace warpsim::capture
