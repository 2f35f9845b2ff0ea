#include <warpsim/cli/commands.hpp>
#include <warpsim/cli/console.hpp>
#include <warpsim/cli/options.hpp>
#include <warpsim/cli/outputs.hpp>
#include <warpsim/cli/replay_options.hpp>
#include <warpsim/cli/replay_watch.hpp>
#include <warpsim/report/scorecard/scorecard.hpp>

namespace warpsim::cli {
namespace {

using validation::Comparison;
using validation::Part;

/// No score, since that of a part could be taken for the whole's.
void printFinished(const Comparison& comparison, const std::vector<size_t>& launches, bool asJson) {
  Comparison part{comparison.captures};
  for (const size_t launch : launches) part.launches.push_back(comparison.launches[launch]);
  printText(asJson ? report::comparisonJson(part).set("interrupted", true).text()
                   : report::launchesTable(part).text());
}

validation::ComparisonOptions comparisonOptionsOf(const Arguments& arguments) {
  validation::ComparisonOptions options{.gpu = arguments.text(kGpuOption.name),
                                        .settings = settingsOf(arguments),
                                        .counters = arguments.text(kCountersOption.name),
                                        .selection = selectionOf(arguments),
                                        .replay = replayOptionsOf(arguments)};
  if (const auto part = arguments.text("part"))
    options.part = *part == partName(Part::Study) ? Part::Study : Part::Score;
  return options;
}

void replay(Comparison& comparison, validation::ReplayOptions options, bool asJson) {
  ReplayWatch watch(comparison.launches.size(), [&](const std::vector<size_t>& launches) {
    printFinished(comparison, launches, asJson);
  });
  options.progress = [&](double share) { watch.showProgress(share); };
  options.finished = [&](size_t launch, const validation::ReplayedLaunch&) { watch.markFinished(launch); };
  replayComparison(comparison, options);
}

int validate(const Arguments& arguments) {
  checkOutputs(arguments, {"csv", "html"});
  const validation::ComparisonOptions options = comparisonOptionsOf(arguments);
  Comparison comparison = openComparison({arguments.operands.begin(), arguments.operands.end()}, options);
  replay(comparison, options.replay, arguments.has("json"));
  const validation::Scorecard card = scoreOf(comparison);
  for (const validation::ComparedCapture& capture : comparison.captures) {
    for (const std::string& note : capture.input.notes) printNotice(capture.name + ": " + note);
  }
  const bool written =
      writeOutputs(arguments, {{"csv", [&] { return report::scorecardCsv(comparison); }},
                               {"html", [&] { return report::scorecardPage(comparison, card); }}});
  printText(arguments.has("json") ? report::scorecardJson(comparison, card).text()
                                  : report::scorecardText(comparison, card, !arguments.has("summary")));
  return written && card.all.failures == 0 ? 0 : 1;
}

}  // namespace

Command validateCommand() {
  return {
      .name = "validate",
      .summary = "score replays against the hardware's counters, beside two baselines",
      .description =
          "DIR is a capture with counters, or a folder of such captures. "
          "Errors are simulated minus measured. The baselines are theoretical occupancy and a wave model. "
          "A launch that fails to replay counts as an error of 100, and makes the exit status 1.\n"
          "With --gpu NAME, a capture's counters-NAME.csv takes the place of its own counters, "
          "and copying those is a third baseline. "
          "A capture's details.csv supplies the counters that need several passes.",
      .operands = {"DIR...", 1, Operands::kAny},
      .options = {{"html", "FILE", "write one offline page, with scatter plots"},
                  {"csv", "FILE", "write a row for each launch"},
                  {"summary", "", "leave out the table of all launches"},
                  {"part", "study|score", "only this part of the validation suite"},
                  kGpuOption,
                  kSetOption,
                  kCountersOption,
                  kKernelOption,
                  kLaunchOption,
                  kNoControlBitsOption,
                  kSeedOption,
                  kJobsOption},
      .examples = {{"warpsim validate validation/corpus", "Score the shipped H100 captures."},
                   {"warpsim validate validation/corpus --gpu h200 --summary",
                    "Predict an H200 from them, and score that."},
                   {"warpsim validate run1 run2 --html errors.html",
                    "See how far to trust replays of your own kernels."}},
      .run = validate,
  };
}

}  // namespace warpsim::cli
