#include <warpsim/cli/console.hpp>

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <system_error>

#include <warpsim/base/error.hpp>
#include <warpsim/cli/option_hints.hpp>
#include <warpsim/cli/signals.hpp>
#include <warpsim/report/format/text.hpp>

namespace warpsim::cli {

void printText(std::string_view text) {
  if (text.empty()) return;
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) return;
  if (errno == EPIPE) endBySignal(SIGPIPE);
  fail("cannot write to standard output: {}", std::generic_category().message(errno));
}

void printNotice(std::string_view message) {
  std::fputs(
      fmt::format("warpsim: {}\n", report::printableLines(withOptionHints(std::string(message)))).c_str(),
      stderr);
}

size_t outputColumns() {
  constexpr size_t kFewestColumns = 60;
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return report::kUsualColumns;
  return std::max<size_t>(size.ws_col, kFewestColumns);
}

}  // namespace warpsim::cli
