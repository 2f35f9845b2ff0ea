#include <warpsim/cli/foreground.hpp>

#include <array>
#include <atomic>
#include <csignal>

#include <warpsim/cli/signals.hpp>

namespace warpsim::cli {
namespace {

std::atomic<int> child = 0;
std::atomic<int> received = 0;

void passOn(int signal, siginfo_t* sender, void*) {
  received = signal;
  // The terminal signals the program by itself.
  if (sender->si_code != SI_KERNEL && child != 0) kill(child, signal);
}

}  // namespace

ForegroundResult runInForeground(const Invocation& invocation) {
  received = 0;
  struct sigaction action {};
  action.sa_sigaction = passOn;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  std::array<struct sigaction, kInterruptions.size()> before;
  for (size_t i = 0; i < kInterruptions.size(); ++i) {
    sigaction(kInterruptions[i], nullptr, &before[i]);
    if (before[i].sa_handler != SIG_IGN) sigaction(kInterruptions[i], &action, nullptr);
  }
  Process process(invocation);
  child = process.id();
  if (received != 0) kill(child, received);
  const int status = process.wait();
  child = 0;
  for (size_t i = 0; i < kInterruptions.size(); ++i) sigaction(kInterruptions[i], &before[i], nullptr);
  return {status, received};
}

}  // namespace warpsim::cli
