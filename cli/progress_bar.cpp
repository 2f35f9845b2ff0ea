#include <warpsim/cli/progress_bar.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

namespace warpsim::cli {
namespace {

constexpr auto kInterval = std::chrono::milliseconds(200);
constexpr size_t kBarColumns = 30;

}  // namespace

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)), visible_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() { wipe(); }

void ProgressBar::wipe() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(drawn_, false)) std::fputs("\r\033[K", stderr);
}

void ProgressBar::close() {
  visible_ = false;
  wipe();
}

void ProgressBar::show(double share) {
  if (!visible_) return;
  const std::lock_guard lock(mutex_);
  const auto now = Clock::now();
  if (!visible_ || now - lastDrawn_ < kInterval) return;
  lastDrawn_ = now;
  drawn_ = true;

  share = std::clamp(share, 0.0, 1.0);
  const std::string bar(static_cast<size_t>(share * kBarColumns), '#');
  std::string line = fmt::format("\r{} [{:.<{}}] {:3.0f}%", label_, bar, kBarColumns, share * 100);
  const double seconds = std::chrono::duration<double>(now - start_).count();
  if (seconds > 2 && share > 0) line += fmt::format(", {:.0f} s left", seconds / share - seconds);
  std::fputs((line + "\033[K").c_str(), stderr);
}

void ProgressBar::showText(std::string_view text) {
  const std::lock_guard lock(mutex_);
  if (!visible_) return;
  drawn_ = true;
  std::fputs(fmt::format("\r{}: {}\033[K", label_, text).c_str(), stderr);
}

}  // namespace warpsim::cli
