// Follows one warp through a described kernel without unrolling the loops that fold.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <warpsim/traces/description/kernel.hpp>

namespace warpsim::traces::description {

/// Iterations of an enclosing loop that take one path.
struct Iterations {
  uint32_t first = 0;
  uint32_t count = 1;
};

/// A warp comes to a memory step, once for each combination of the iterations.
struct Visit {
  const Statement* statement = nullptr;
  uint32_t mask = 0;
  uint32_t depth = 0;
  std::array<Iterations, Step::kMaxLoopDepth> loops;
};

/// Sets the variables of the lanes in `mask`, of the warp that `values` names.
void describeLanes(const Dim3& block, const Values& values, uint32_t mask, ActiveLanes& lanes);

class WarpWalk {
 public:
  /// Steps, runs and lane offsets of one block. It keeps a block within a trace file's limit.
  static constexpr uint64_t kMaxBlockItems = 1 << 23;

  explicit WarpWalk(const Kernel& kernel) : kernel_(kernel) {}

  /// `position` is in the order of a trace's blocks.
  void enterBlock(uint64_t position);
  void walk(uint32_t warp);

  std::span<const Step> steps() const { return steps_; }
  std::span<const Visit> visits() const { return visits_; }
  double instructions() const { return instructions_; }
  /// The variables of the latest warp, and of its lanes in `mask`.
  Values& values() { return values_; }
  const ActiveLanes& lanes(uint32_t mask);
  void checkItems(double items) const;

 private:
  /// Each returns the lanes that have not exited.
  uint32_t run(const std::vector<Statement>& statements, uint32_t mask);
  uint32_t branch(const Statement& statement, uint32_t mask);
  uint32_t loop(const Statement& statement, uint32_t mask);
  uint32_t iterate(const Statement& statement, Iterations iterations, uint32_t mask);
  void execute(Range instructions, uint32_t mask);
  LaneValues evaluate(const Expression& expression, uint32_t mask);

  const Kernel& kernel_;
  Values values_{};
  ActiveLanes lanes_{};
  uint32_t lanesMask_ = 0;  ///< Whose variables lanes_ holds.
  Visit open_;              ///< Holds the enclosing loops.
  std::vector<Step> steps_;
  size_t sealedSteps_ = 0;  ///< These lie across a loop's edge from what follows, and may not grow.
  std::vector<Visit> visits_;
  double repeats_ = 1;
  double instructions_ = 0;
};

}  // namespace warpsim::traces::description
