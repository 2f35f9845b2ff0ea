#include <warpsim/cli/option_hints.hpp>

#include <string_view>
#include <utility>

#include <warpsim/base/remedies.hpp>

namespace warpsim::cli {
namespace {

constexpr std::pair<std::string_view, std::string_view> kHints[] = {
    {remedy::kChooseGpu, " with --gpu"},
    {remedy::kChooseOtherGpu, " with --gpu"},
    {remedy::kSetSmCount, " with --set chip.sms=N"},
    {remedy::kListDefinitions, " with `warpsim gpus --definitions`"},
    {remedy::kSelectKernels, " with --kernel"},
    {remedy::kSelectLaunches, " with --kernel or --launch"},
    {remedy::kCaptureUnique, " with --unique"},
    {remedy::kGiveCounters, " with --counters"},
    {remedy::kSkipCounters, " (--no-counters)"},
    {remedy::kReadMeasurements, " with --from"},
    {remedy::kRunShards, " with --shard"},
    {remedy::kWriteDot, " with --dot"},
};

}  // namespace

std::string withOptionHints(std::string message) {
  for (const auto& [words, hint] : kHints) {
    const size_t found = message.rfind(words);
    if (found != std::string::npos) message.insert(found + words.size(), hint);
  }
  return message;
}

}  // namespace warpsim::cli
