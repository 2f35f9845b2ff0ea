#pragma once

#include <sys/types.h>

#include <thread>

#include <warpsim/base/files.hpp>

namespace warpsim::capture {

/// Gives several runs of a program the same standard input. A file is rewound; what comes from a pipe or a
/// terminal is kept on disk as it is read, so a program that reads nothing waits for nothing.
class RepeatedInput {
 public:
  explicit RepeatedInput(int source);
  ~RepeatedInput();

  /// Ends the last run's input, and gives the descriptor for the next run. An Error if what the last
  /// one read could not be kept.
  int restart();

 private:
  void stop();
  void feed(Descriptor pipe, int stopSignal);

  int source_;
  off_t start_;  ///< Negative unless the source can be rewound.
  TemporaryFolder folder_;
  Descriptor kept_;
  bool ended_ = false;
  bool keptAll_ = true;
  Descriptor readEnd_;
  Descriptor stopReader_;
  Descriptor stopWriter_;
  std::thread feeder_;
};

}  // namespace warpsim::capture
