#include <warpsim/cli/signals.hpp>

#include <semaphore.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <span>
#include <thread>
#include <utility>

#include <warpsim/base/files.hpp>

namespace warpsim::cli {
namespace {

sem_t interrupted;
std::atomic<int> interruption;
std::mutex lastWordsMutex;
std::function<void()> lastWords;

/// A signal that the caller had ignored, as nohup does, stays ignored.
void handle(std::span<const int> signals, void (*handler)(int)) {
  for (const int signal : signals) {
    if (std::signal(signal, handler) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

void setLastWords(std::function<void()> action) {
  const std::lock_guard lock(lastWordsMutex);
  lastWords = std::move(action);
}

[[noreturn]] void awaitInterruption() {
  while (sem_wait(&interrupted) != 0) continue;
  const int signal = interruption;
  const std::lock_guard lock(lastWordsMutex);
  if (lastWords) {
    handle(kInterruptions, SIG_DFL);
    try {
      lastWords();
    } catch (const std::exception&) {
      endBySignal(signal);  // Nowhere to print, as after a hang-up.
    }
  }
  endBySignal(signal);
}

}  // namespace

void handleSignals() {
  // A handler may take no lock, so a thread does the work.
  sem_init(&interrupted, 0, 0);
  std::thread(awaitInterruption).detach();
  handle(kInterruptions, [](int signal) {
    interruption = signal;
    sem_post(&interrupted);
  });
  handle(std::array{SIGPIPE, SIGXFSZ}, [](int) {});
}

LastWords::LastWords(std::function<void()> action) { setLastWords(std::move(action)); }
LastWords::~LastWords() { setLastWords(nullptr); }

void endBySignal(int signal) {
  abandonPartialFiles();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  std::_Exit(128 + signal);
}

}  // namespace warpsim::cli
