#include "ring.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <chrono>
#include <utility>

namespace warpsim::capture {
namespace {

constexpr size_t kBatchWords = 1 << 15;
constexpr std::chrono::microseconds kIdlePause{50};

}  // namespace

Ring::Ring(CUcontext context, Link& link) : link_(link), hostLaunches_(kLaunchSlots) {
  SANITIZER(sanitizerAllocHost, context, reinterpret_cast<void**>(&words_),
            (kRingWords + 1) * sizeof(uint64_t));
  SANITIZER(sanitizerAlloc, context, reinterpret_cast<void**>(&cursors_), sizeof(RingCursors));
  SANITIZER(sanitizerAlloc, context, reinterpret_cast<void**>(&deviceLaunches_),
            kLaunchSlots * sizeof(DeviceLaunch));
  std::fill_n(words_, kRingWords + 1, 0);
  thread_ = std::thread([this] { drain(); });
}

Ring::~Ring() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

const void* Ring::open(DeviceLaunch launch, Sanitizer_StreamHandle stream) {
  if (!std::exchange(cleared_, true)) {
    SANITIZER(sanitizerMemset, cursors_, 0, sizeof(RingCursors), stream);
    SANITIZER(sanitizerMemset, deviceLaunches_, 0, kLaunchSlots * sizeof(DeviceLaunch), stream);
  }
  const uint32_t slot = launch.slot;
  launch.ring = words_;
  launch.drained = words_ + kRingWords;
  launch.cursors = cursors_;

  hostLaunches_[slot] = launch;
  SANITIZER(sanitizerMemcpyHostToDeviceAsync, deviceLaunches_ + slot, &hostLaunches_[slot],
            sizeof(DeviceLaunch), stream);
  const std::lock_guard lock(mutex_);
  ++openLaunches_;
  changed_.notify_all();
  return deviceLaunches_ + slot;
}

const void* Ring::table() const { return reinterpret_cast<const char*>(deviceLaunches_) + kTableBit; }

void Ring::close(uint32_t slot, Sanitizer_StreamHandle stream) {
  RingCursors cursors{};
  SanitizerResult result = TRY_SANITIZER(sanitizerStreamSynchronize, stream);
  if (result == SANITIZER_SUCCESS) {
    TRY_SANITIZER(sanitizerMemset, deviceLaunches_ + slot, 0, sizeof(DeviceLaunch), stream);
    result = TRY_SANITIZER(sanitizerMemcpyDeviceToHost, &cursors, cursors_, sizeof cursors, stream);
  }
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return sent_ >= cursors.reserved; });
  --openLaunches_;
  if (result != SANITIZER_SUCCESS) fail("the kernel failed on the GPU");
}

void Ring::drain() {
  while (true) {
    {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [this] { return openLaunches_ > 0 || stopping_; });
      if (stopping_) return;
    }
    if (!forwardSome()) std::this_thread::sleep_for(kIdlePause);
  }
}

bool Ring::forwardSome() {
  batch_.clear();
  size_t whole = 0;
  while (whole < kBatchWords && take(sent_ + whole, kHeaderWords)) {
    const RecordHeader header = RecordHeader::read(batch_.data() + whole);
    if (!take(sent_ + batch_.size(), recordWords(header.form, std::popcount(header.mask)) - kHeaderWords))
      break;
    whole = batch_.size();
  }
  if (whole == 0) return false;
  std::atomic_ref(words_[kRingWords]).store(sent_ + whole, std::memory_order_release);
  link_.send(MessageKind::Records, {}, bytesOfWords({batch_.data(), whole}));
  const std::lock_guard lock(mutex_);
  sent_ += whole;
  changed_.notify_all();
  return true;
}

/// Appends words to the batch, as far as they have arrived.
bool Ring::take(uint64_t position, uint32_t words) {
  for (const uint64_t end = position + words; position < end; ++position) {
    const uint64_t word = std::atomic_ref(words_[position % kRingWords]).load(std::memory_order_relaxed);
    if ((word & kLapBit) != lapBitAt(position)) return false;
    batch_.push_back(word & ~kLapBit);
  }
  return true;
}

}  // namespace warpsim::capture
