#include <algorithm>
#include <map>
#include <utility>

#include <warpsim/base/text.hpp>
#include <warpsim/validation/profiles/collector.hpp>
#include <warpsim/validation/profiles/lines.hpp>
#include <warpsim/validation/profiles/readers.hpp>

namespace warpsim::validation {
namespace {

class SummaryReader {
 public:
  explicit SummaryReader(const std::string& source)
      : collector_(source, "nvprof summary", Profiler::Nvprof) {}

  void read(const Lines& lines) {
    const std::string_view line = trimBlanks(lines.text());
    if (line.starts_with("Invocations")) {
      hasTotal_ = line.ends_with("Total");
    } else if (line.starts_with("Device \"")) {
      device_ = deviceName(line.substr(8, line.rfind('"') - 8));
    } else if (line.starts_with("Kernel: ")) {
      kernel_ = trimBlanks(line.substr(8));
    } else if (contains(line, "Profiling application:")) {
      launches_.clear();  // Another run may have other sizes.
      kernel_ = {};
    } else if (!kernel_.empty()) {
      readRow(wordsOf(withoutRemark(line)), lines);
    }
  }

  Profile finish() { return collector_.finish(); }

 private:
  /// "Invocations name [description] min max avg [total]".
  void readRow(const std::vector<std::string_view>& words, const Lines& lines) {
    if (words.size() < 3) return;
    const auto calls = parseCount(words[0]);
    const auto target = metric::targetOf(words[1], "");
    if (!calls || !target) return;
    if (!isWhole(words, lines)) return collector_.noteCutShort(lines.number());
    std::string_view mean = words[words.size() - (hasTotal_ ? 2 : 1)];
    if (mean.starts_with('(') && mean.ends_with(')')) mean = mean.substr(1, mean.size() - 2);  // "Low (1)".
    const auto [known, isNew] = launches_.try_emplace({device_, kernel_}, collector_.size());
    if (isNew) {
      MeasuredLaunch& launch = collector_.addLaunch(kernel_);
      launch.gpu = device_;
      launch.calls = std::max<uint64_t>(1, *calls);
    }
    collector_.returnTo(known->second);
    collector_.set(*target, mean, "", lines.number());
  }

  /// It has all its figures. Where the file stops in the last, that is no shorter than the least.
  bool isWhole(const std::vector<std::string_view>& words, const Lines& lines) const {
    const size_t figures = hasTotal_ ? 4 : 3;
    if (words.size() < figures + 2) return false;
    const std::string_view least = words[words.size() - (words.back().ends_with(')') ? 1 : figures)];
    return std::ranges::any_of(least, [](char letter) { return isDigit(letter) || letter == '<'; }) &&
           (!lines.isLast() || words.back().size() >= least.size());
  }

  Collector collector_;
  /// Events and metrics are two tables of the same kernels.
  std::map<std::pair<std::string, std::string_view>, size_t> launches_;
  std::string device_;
  std::string_view kernel_;
  bool hasTotal_ = false;
};

}  // namespace

Profile readNvprofSummary(std::string_view text, const std::string& source) {
  SummaryReader reader(source);
  for (Lines lines(text); lines.next();) reader.read(lines);
  return reader.finish();
}

}  // namespace warpsim::validation
