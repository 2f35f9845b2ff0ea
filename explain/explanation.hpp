// Why a launch's occupancy reads what it does: plain data, which report/ turns into text, JSON and pictures.
// Throughout explain/, the "ceiling" is the theoretical occupancy, and a "point" is a percentage point of
// occupancy.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <warpsim/arch/gpu.hpp>
#include <warpsim/base/shape.hpp>
#include <warpsim/sim/observer.hpp>
#include <warpsim/sim/result.hpp>
#include <warpsim/traces/program.hpp>
#include <warpsim/validation/causes.hpp>
#include <warpsim/validation/figures.hpp>

namespace warpsim::explain {

using validation::Basis;
using validation::Cause;
using validation::CauseId;
using validation::CausePoints;

/// Whether more resident warps could make the launch faster.
enum class Matters : uint8_t { Yes, No, Unknown };
inline constexpr std::array<std::string_view, 3> kMattersNames = {"yes", "no", "unknown"};
constexpr std::string_view nameOf(Matters matters) { return kMattersNames[static_cast<size_t>(matters)]; }

struct Verdict {
  Matters matters = Matters::Unknown;
  std::string text;
  std::string boundBy;  ///< What sets the time, as "dram"; empty where the input does not show it.
};

/// A figure that is shown beside the causes and is no part of their sum, such as the share of draining warps.
struct SideFigure {
  std::string id;  ///< Ends in the unit, as "draining_share_pct" does.
  double value = 0;
  Basis basis = Basis::Simulated;
  std::string text;
};

inline constexpr std::string_view kDrainingShareId = "draining_share_pct";
inline constexpr std::string_view kRebuiltAchievedId = "rebuilt_achieved_pct";

enum class Severity : uint8_t { Impossible, Caution, Note };
inline constexpr std::array<std::string_view, 3> kSeverityNames = {"impossible", "caution", "note"};

/// A known anomaly that the numbers show.
struct Finding {
  std::string id;  ///< As in docs/explain.md: "register_rounding".
  Severity severity = Severity::Note;
  std::string text;
  bool restatesCause = false;  ///< A view that shows the causes can leave it out.
};

struct Advice {
  std::string id;      ///< As in docs/explain.md: "registers".
  std::string change;  ///< What to do.
  Shape shape;         ///< After the change; the launch's own where the advice names no size.
  double theoreticalPct = 0;
  std::optional<double> achievedPct;    ///< Only from a replay.
  std::optional<double> timeChangePct;  ///< Only from a replay. Negative is faster.
  bool checked = false;                 ///< A replay tested it. If not, it has no figures.
  bool replayable = false;              ///< The launch's trace can be replayed in `shape`.
  std::string caveat;
};

/// An instruction, or all of a source line's, where warps wait or exit early.
struct HotSpot {
  std::optional<uint32_t> instruction;  ///< Index in the program; unset for a source line.
  uint32_t pc = 0;
  std::string text;  ///< SASS.
  std::string file;
  uint32_t line = 0;    ///< 0 when unknown.
  double sharePct = 0;  ///< Share of all warp-cycles; for an exit, share of all warps.
  std::string stall;    ///< The main reason; empty for an exit.
};

struct StallShare {
  std::string reason;  ///< One of sim::kStallNames, or Nsight Compute's own name.
  double sharePct = 0;
};

/// Causes between which the input cannot decide.
struct Undecided {
  std::vector<CauseId> causes;
  std::string text;
  std::string command;  ///< The command whose output would decide.
};

/// Blocks per SM that one resource allows.
struct BlockLimit {
  std::string id;  ///< "blocks", "warps", "registers", "shared_memory" or "barriers".
  uint32_t blocks = 0;
  bool binds = false;
};

/// A program, and what each of its instructions did in one launch.
struct ProfiledCode {
  std::shared_ptr<const traces::Program> program;
  std::vector<sim::InstructionProfile> instructions;
};

/// A figure that a user can type in place of a profiler's file.
enum class TypedFigure : uint8_t {
  Registers,
  SharedMemory,
  Achieved,
  Gpu,
  Grid,
  Block,
  Duration,
  MemoryThroughput,
  ComputeThroughput
};

/// Figures that were not typed, and that one part of the answer needs.
struct LackingFigures {
  std::string_view purpose;  ///< As "for the causes".
  std::vector<TypedFigure> figures;
};

/// At most so many launches of an input get pictures (see launch_groups.hpp), which bounds the memory.
inline constexpr size_t kMostDetailed = 12;

struct Explanation {
  std::string name;
  std::string source;
  std::string_view library;              ///< The library that the kernel's name points to; empty for none.
  uint64_t launch = 0;                   ///< Its number in the input.
  uint64_t weight = 1;                   ///< The launches that it stands for.
  std::shared_ptr<const arch::Gpu> gpu;  ///< With the input's SM count and clocks; null if it is unknown.
  bool smsAreGuessed = false;
  std::optional<Shape> shape;
  std::optional<double> durationNs;
  std::optional<double> measuredTotalNs;         ///< Of the launch and its repeats, where each was measured.
  std::optional<uint64_t> hash;                  ///< The hash of its trace; unset for a profile's launch.
  std::optional<validation::Figures> simulated;  ///< Only from a trace: a fitted figure is no prediction.
  std::optional<validation::Figures> measured;
  bool approximate = false;  ///< Its trace or its replay is not exact; the notes say why.

  Verdict verdict;
  std::vector<BlockLimit> limits;
  std::optional<uint32_t> blocksPerSm;
  std::optional<double> theoreticalPct;  ///< As the profiler printed it, or else by the hardware's rules.
  /// theoreticalPct plus the causes' points. It is the measured figure where the input has one.
  std::optional<double> achievedPct;
  Basis achievedBasis = Basis::Measured;
  std::vector<Cause> causes;  ///< Largest first.
  std::optional<Undecided> undecided;

  std::vector<SideFigure> asides;
  std::vector<StallShare> stalls;  ///< Largest first.
  Basis stallBasis = Basis::Simulated;
  std::optional<uint64_t> samples;  ///< How many samples of a source page the shares in `waits` rest on.
  std::vector<HotSpot> waits;
  std::vector<HotSpot> awaited;  ///< The instructions whose results those waits are for. Needs a trace.
  std::vector<HotSpot> lines;
  std::vector<HotSpot> earlyExits;
  std::vector<Finding> findings;               ///< Gravest first.
  std::vector<Advice> advice;                  ///< Best first.
  std::vector<std::string> missing;            ///< What the input lacks, each with how to supply it.
  std::vector<LackingFigures> lackingFigures;  ///< The same for typed figures, which a front end names.
  std::vector<std::string> notes;              ///< What was approximated or derived.
  std::string failure;  ///< Why there are no causes: the launch failed, or its replay did.

  /// For the control-flow picture, from a trace or a source page; otherwise null and empty.
  std::shared_ptr<const traces::Program> program;
  std::vector<sim::InstructionProfile> instructions;
  /// Gives `program` and `instructions` by another replay, where an input has too many traces to keep them.
  std::function<ProfiledCode()> replayForCode;
  /// Runs the model behind the causes again for these observers, who learn its GPU and shape in `begin`.
  /// An inferred model may have fewer SMs and blocks than the launch. Unset where there is no model.
  std::function<void(const std::vector<sim::Observer*>&)> watch;

  /// Replays its trace on any GPU and in any shape, telling `progress` of each batch of warp instructions.
  /// Unset without a trace.
  std::function<validation::Figures(const arch::Gpu&, const Shape&, unsigned jobs,
                                    const std::function<void(uint64_t)>& progress)>
      replay;
  /// For a notable time, early release put more blocks on an SM than the theoretical number.
  bool exceedsCeiling = false;

  /// The time of all the launches that it stands for.
  double totalNs() const {
    return measuredTotalNs.value_or(durationNs.value_or(0) * static_cast<double>(weight));
  }
  /// A key that is equal for launches of one kernel in one shape.
  auto kind() const {
    const Shape known = shape.value_or(Shape());
    return std::tuple(std::string_view(source), std::string_view(name), known.grid.count(),
                      known.block.count(), known.sharedBytes(), failure.empty());
  }
};

}  // namespace warpsim::explain
