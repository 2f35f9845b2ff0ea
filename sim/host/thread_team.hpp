#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

namespace warpsim::sim {

/// Threads that do many short steps together. A step lasts microseconds, so between steps they spin for a
/// while before they sleep.
class ThreadTeam {
 public:
  /// The caller is member 0.
  explicit ThreadTeam(unsigned members);
  ThreadTeam(const ThreadTeam&) = delete;
  ThreadTeam& operator=(const ThreadTeam&) = delete;
  ~ThreadTeam();

  unsigned size() const { return static_cast<unsigned>(thrown_.size()); }
  /// Calls step(member) for each member, and throws the exception of the first that threw one. Unless it is
  /// `worthSharing`, the caller makes all the calls itself.
  void run(bool worthSharing, const std::function<void(unsigned member)>& step);

 private:
  void follow(unsigned member);
  void take(unsigned member);

  const std::function<void(unsigned)>* step_ = nullptr;  ///< Null once the team is to end.
  std::vector<std::exception_ptr> thrown_;
  alignas(64) std::atomic<uint32_t> started_ = 0;   ///< Steps.
  alignas(64) std::atomic<uint32_t> finished_ = 0;  ///< Calls by the other members.
  alignas(64) std::vector<std::jthread> threads_;
};

}  // namespace warpsim::sim
