#pragma once

#include <functional>

#include <warpsim/base/interruptions.hpp>

namespace warpsim::cli {

/// From here on kInterruptions go through endBySignal, and a closed pipe or a limit on file size
/// makes a write fail. Child programs inherit none of this.
void handleSignals();

/// Removes the files that are half-written, and then dies of this signal, as the shell expects.
[[noreturn]] void endBySignal(int signal);

/// While this lives, an interruption calls `action` before it ends the program, and a second one cuts that
/// short. The program's other threads run on meanwhile, but none gets past the destructor.
class LastWords {
 public:
  explicit LastWords(std::function<void()> action);
  LastWords(const LastWords&) = delete;
  LastWords& operator=(const LastWords&) = delete;
  ~LastWords();
};

}  // namespace warpsim::cli
