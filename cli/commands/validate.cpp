#include <warpsim/base/files.hpp>
#include <warpsim/cli/commands.hpp>
#include <warpsim/cli/console.hpp>
#include <warpsim/cli/options.hpp>
#include <warpsim/cli/progress_bar.hpp>
#include <warpsim/cli/replay_options.hpp>
#include <warpsim/cli/views/format/text.hpp>
#include <warpsim/cli/views/scorecard/scorecard.hpp>

namespace warpsim::cli {
namespace {

using validation::Comparison;
using validation::Part;

Comparison comparisonOf(const Arguments& arguments) {
  validation::ComparisonOptions options{.gpu = arguments.text(kGpuOption.name),
                                        .settings = settingsOf(arguments),
                                        .counters = arguments.text(kCountersOption.name),
                                        .selection = selectionOf(arguments),
                                        .replay = replayOptionsOf(arguments)};
  if (const auto part = arguments.text("part"))
    options.part = *part == partName(Part::Study) ? Part::Study : Part::Score;
  ProgressBar bar("replaying");
  options.replay.progress = [&](double share) { bar.show(share); };
  return compareWithCounters({arguments.operands.begin(), arguments.operands.end()}, options);
}

std::string scorecardText(const Comparison& comparison, const validation::Scorecard& card,
                          bool withLaunches) {
  std::string text = withLaunches ? launchesTable(comparison).text() : "";
  for (const TitledTable& titled : scorecardTables(comparison, card)) {
    text += (text.empty() ? "" : "\n") + printable(titled.title) + "\n" + titled.table.text("  ");
  }
  return text;
}

int validate(const Arguments& arguments) {
  const Comparison comparison = comparisonOf(arguments);
  const validation::Scorecard card = scoreOf(comparison);
  for (const validation::ComparedCapture& capture : comparison.captures) {
    for (const std::string& note : capture.input.notes) printNotice(capture.name + ": " + note);
  }
  printText(arguments.has("json") ? scorecardJson(comparison, card).text()
                                  : scorecardText(comparison, card, !arguments.has("summary")));
  if (const auto file = arguments.text("csv")) writeFile(*file, scorecardCsv(comparison));
  if (const auto file = arguments.text("html")) writeFile(*file, scorecardPage(comparison, card));
  return card.all.failures == 0 ? 0 : 1;
}

}  // namespace

Command validateCommand() {
  return {
      .name = "validate",
      .summary = "score replays against the hardware's counters, beside two baselines",
      .description =
          "DIR is a capture with counters, or a folder of such captures. Errors are simulated minus "
          "measured. The baselines "
          "are theoretical occupancy and a wave model. A launch that fails to replay counts as an error of "
          "100, and makes "
          "the exit status 1.\n"
          "With --gpu NAME, a capture's counters-NAME.csv takes the place of its own counters, and copying "
          "those is a "
          "third baseline. A capture's details.csv supplies the counters that need several passes.",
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
