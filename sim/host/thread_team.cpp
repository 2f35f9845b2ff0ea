#include <warpsim/sim/host/thread_team.hpp>

#include <system_error>
#include <utility>

namespace warpsim::sim {
namespace {

/// Returns once `counter` has reached `value`.
void await(const std::atomic<uint32_t>& counter, uint32_t value) {
  constexpr int kSpins = 1000;
  constexpr int kYields = 2000;
  for (int attempt = 0;; ++attempt) {
    const uint32_t seen = counter.load(std::memory_order_acquire);
    if (seen == value) return;
    if (attempt < kSpins) {
#if defined(__x86_64__)
      __builtin_ia32_pause();
#endif
    } else if (attempt < kSpins + kYields) {
      std::this_thread::yield();
    } else {
      counter.wait(seen, std::memory_order_acquire);
    }
  }
}

}  // namespace

ThreadTeam::ThreadTeam(unsigned members) {
  thrown_.resize(members);
  try {
    for (unsigned member = 1; member < members; ++member)
      threads_.emplace_back([this, member] { follow(member); });
  } catch (const std::system_error&) {
    thrown_.resize(threads_.size() + 1);  // The system has no more threads to give, so the team is smaller.
  }
}

ThreadTeam::~ThreadTeam() {
  step_ = nullptr;
  started_.fetch_add(1, std::memory_order_release);
  started_.notify_all();
}

void ThreadTeam::run(bool worthSharing, const std::function<void(unsigned)>& step) {
  if (!worthSharing || threads_.empty()) {
    for (unsigned member = 0; member < size(); ++member) step(member);
    return;
  }
  step_ = &step;
  const uint32_t steps = started_.fetch_add(1, std::memory_order_release) + 1;
  started_.notify_all();
  take(0);
  await(finished_, steps * (size() - 1));
  for (std::exception_ptr& error : thrown_) {
    if (error) std::rethrow_exception(std::exchange(error, nullptr));
  }
}

void ThreadTeam::follow(unsigned member) {
  for (uint32_t steps = 1;; ++steps) {
    await(started_, steps);
    if (step_ == nullptr) return;
    take(member);
    finished_.fetch_add(1, std::memory_order_release);
    finished_.notify_one();
  }
}

void ThreadTeam::take(unsigned member) {
  try {
    (*step_)(member);
  } catch (...) {
    thrown_[member] = std::current_exception();
  }
}

}  // namespace warpsim::sim
