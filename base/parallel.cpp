#include <warpsim/base/parallel.hpp>

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>

namespace warpsim {

unsigned jobsOfEach(size_t tasks, unsigned jobs) {
  const size_t threads = jobs == 0 ? availableCores() : jobs;
  return static_cast<unsigned>(threads / std::clamp<size_t>(tasks, 1, threads));
}

unsigned availableCores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0)
    return std::max(1U, std::thread::hardware_concurrency());
  return static_cast<unsigned>(CPU_COUNT(&cores));
}

void parallelFor(size_t count, unsigned jobs, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  std::mutex errorMutex;
  std::exception_ptr error;
  size_t errorIndex = count;
  const auto takeWork = [&] {
    for (size_t index = next++; index < count; index = next++) {
      try {
        work(index);
      } catch (...) {
        next = count;
        const std::lock_guard lock(errorMutex);
        if (index < errorIndex) {
          errorIndex = index;
          error = std::current_exception();
        }
      }
    }
  };
  {
    const size_t threads = std::min<size_t>(count, jobs == 0 ? availableCores() : jobs);
    std::vector<std::jthread> others;
    for (size_t i = 1; i < threads; ++i) others.emplace_back(takeWork);
    takeWork();
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace warpsim
