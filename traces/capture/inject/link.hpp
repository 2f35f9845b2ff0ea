#pragma once

#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/traces/capture/wire/bytes.hpp>
#include <warpsim/traces/capture/wire/protocol.hpp>

namespace warpsim::capture {

/// The connection to `warpsim capture`, for any thread. Once it is lost the program runs on, untraced.
class Link {
 public:
  explicit Link(Channel channel) : channel_(std::move(channel)) {}

  void send(MessageKind kind, std::string_view fixed, std::string_view tail = {}) {
    const std::lock_guard lock(sendMutex_);
    try {
      if (!lost_) channel_.send(kind, fixed, tail);
    } catch (const Error&) {
      lost_ = true;
    }
  }

  Verdict offer(const LaunchOffer& launch, std::string_view name) {
    const std::optional<std::string> answer = ask(MessageKind::Offer, bytesOf(launch), name);
    return answer ? loadAt<Verdict>(*answer, 0) : Verdict::SkipAll;
  }

  /// Those of the kernels that are never traced.
  std::set<std::string_view> filteredOut(const std::vector<std::string_view>& kernels) {
    std::string names;
    for (const std::string_view kernel : kernels) names.append(kernel).push_back('\0');
    const std::optional<std::string> answer = ask(MessageKind::Kernels, {}, names);
    std::set<std::string_view> left;
    for (size_t i = 0; i < kernels.size(); ++i) {
      if (!answer || answer->at(i) == 0) left.insert(kernels[i]);
    }
    return left;
  }

 private:
  std::optional<std::string> ask(MessageKind kind, std::string_view fixed, std::string_view tail) {
    const std::lock_guard lock(askMutex_);
    send(kind, fixed, tail);
    Message answer;
    if (!channel_.receive(answer)) return std::nullopt;
    return std::move(answer.content);
  }

  Channel channel_;
  std::mutex askMutex_;  ///< Held until the answer has come, while records may still be sent.
  std::mutex sendMutex_;
  bool lost_ = false;
};

}  // namespace warpsim::capture
