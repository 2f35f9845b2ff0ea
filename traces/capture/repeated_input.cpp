#include <warpsim/traces/capture/repeated_input.hpp>

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstring>
#include <tuple>

#include <warpsim/base/error.hpp>
#include <warpsim/base/remedies.hpp>

namespace warpsim::capture {
namespace {

std::pair<Descriptor, Descriptor> makePipe() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) fail("cannot make a pipe: {}", std::strerror(errno));
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// False if `stopSignal` was closed first.
bool awaitReady(int descriptor, short events, int stopSignal) {
  std::array<pollfd, 2> watched{{{descriptor, events}, {stopSignal, POLLIN}}};
  while (poll(watched.data(), watched.size(), -1) < 0 && errno == EINTR) {
  }
  return watched[1].revents == 0;
}

}  // namespace

RepeatedInput::RepeatedInput(int source)
    : source_(source),
      start_(isatty(source) ? -1 : lseek(source, 0, SEEK_CUR)),
      kept_(open((folder_.path() / "input").c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600)) {
  if (kept_.number() < 0) fail("cannot write in {}: {}", folder_.path().string(), std::strerror(errno));
}

RepeatedInput::~RepeatedInput() { stop(); }

int RepeatedInput::restart() {
  if (start_ >= 0) {
    lseek(source_, start_, SEEK_SET);
    return source_;
  }
  stop();
  if (!keptAll_) {
    fail(
        "there is no room in {} to keep the program's input for its second run: give the input as a file, "
        "set TMPDIR, or {}",
        folder_.path().parent_path().string(), remedy::kSkipCounters);
  }
  Descriptor writeEnd;
  std::tie(readEnd_, writeEnd) = makePipe();
  std::tie(stopReader_, stopWriter_) = makePipe();
  feeder_ = std::thread(&RepeatedInput::feed, this, std::move(writeEnd), stopReader_.number());
  return readEnd_.number();
}

void RepeatedInput::stop() {
  stopWriter_ = Descriptor();
  if (feeder_.joinable()) feeder_.join();
}

void RepeatedInput::feed(Descriptor pipe, int stopSignal) {
  // In a background job, reading the terminal then fails instead of stopping the capture.
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGTTIN);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);

  std::array<char, PIPE_BUF> buffer;  // A pipe that is ready takes this much without blocking.
  for (off_t sent = 0; awaitReady(pipe.number(), POLLOUT, stopSignal);) {
    ssize_t size = pread(kept_.number(), buffer.data(), buffer.size(), sent);
    if (size == 0 && !ended_) {
      if (!awaitReady(source_, POLLIN, stopSignal)) return;
      size = read(source_, buffer.data(), buffer.size());
      ended_ = size <= 0;
      keptAll_ = keptAll_ && (ended_ || write(kept_.number(), buffer.data(), size) == size);
    }
    if (size <= 0 || write(pipe.number(), buffer.data(), size) != size) return;
    sent += size;
  }
}

}  // namespace warpsim::capture
