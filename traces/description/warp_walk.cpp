#include <algorithm>
#include <utility>

#include <warpsim/base/bits.hpp>
#include <warpsim/traces/block_order.hpp>
#include <warpsim/traces/description/warp_walk.hpp>

namespace warpsim::traces::description {
namespace {

/// The lanes of `mask` whose value passes the test.
template <class Test>
uint32_t lanesWhere(const LaneValues& values, uint32_t mask, Test test) {
  uint32_t lanes = 0;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) lanes |= uint32_t{test(values[lane])} << lane;
  return lanes & mask;
}

bool isTrue(int64_t value) { return value != 0; }

}  // namespace

void describeLanes(const Dim3& block, const Values& values, uint32_t mask, ActiveLanes& lanes) {
  auto& variables = lanes.variables;
  lanes.count = 0;
  forEachBit(mask, [&](uint32_t lane) {
    const uint32_t i = lanes.count++;
    const uint32_t thread = static_cast<uint32_t>(values[kWarp]) * kWarpSize + lane;
    variables[kLane][i] = lane;
    variables[kThread][i] = variables[kThreadX][i] = thread;
    variables[kThreadY][i] = variables[kThreadZ][i] = 0;
    if (block.y == 1 && block.z == 1) return;
    variables[kThreadX][i] = thread % block.x;
    variables[kThreadY][i] = thread / block.x % block.y;
    variables[kThreadZ][i] = thread / block.x / block.y;
  });
}

void WarpWalk::enterBlock(uint64_t position) {
  const Dim3& grid = kernel_.shape.grid;
  const Dim3 block = blockAt(position, kernel_.shape);
  values_[kBlockX] = block.x;
  values_[kBlockY] = block.y;
  values_[kBlockZ] = block.z;
  values_[kBlock] = (values_[kBlockZ] * grid.y + values_[kBlockY]) * grid.x + values_[kBlockX];
}

const ActiveLanes& WarpWalk::lanes(uint32_t mask) {
  if (std::exchange(lanesMask_, mask) != mask) describeLanes(kernel_.shape.block, values_, mask, lanes_);
  return lanes_;
}

void WarpWalk::checkItems(double items) const {
  if (items > kMaxBlockItems)
    fail(
        "{}: one block has more than the limit of {} irregular iterations and addresses; "
        "spread them over more blocks",
        kernel_.place, kMaxBlockItems);
}

void WarpWalk::walk(uint32_t warp) {
  steps_.clear();
  visits_.clear();
  sealedSteps_ = 0;
  instructions_ = 0;
  values_[kWarp] = warp;
  lanesMask_ = 0;
  const uint64_t threads =
      std::min<uint64_t>(kWarpSize, kernel_.shape.block.count() - uint64_t{warp} * kWarpSize);
  run(kernel_.body, static_cast<uint32_t>((uint64_t{1} << threads) - 1));
}

LaneValues WarpWalk::evaluate(const Expression& expression, uint32_t mask) {
  LaneValues byLane{};
  if ((expression.uses() & kOfLane) == 0) {
    byLane.fill(expression.evaluate(values_));
    return byLane;
  }
  LaneValues packed;
  expression.evaluate(expression.root(), values_, lanes(mask), packed);
  if (mask == UINT32_MAX) return packed;
  size_t next = 0;
  forEachBit(mask, [&](uint32_t lane) { byLane[lane] = packed[next++]; });
  return byLane;
}

void WarpWalk::execute(Range instructions, uint32_t mask) {
  if (instructions.size() == 0 || mask == 0) return;
  instructions_ += repeats_ * instructions.size();
  if (steps_.size() > sealedSteps_ && steps_.back().mask == mask &&
      steps_.back().first + steps_.back().count == instructions.begin) {
    steps_.back().count += instructions.size();
    return;
  }
  steps_.push_back({instructions.begin, instructions.size(), mask});
  checkItems(static_cast<double>(steps_.size() + 4 * visits_.size()));
}

uint32_t WarpWalk::run(const std::vector<Statement>& statements, uint32_t mask) {
  using Kind = Statement::Kind;
  for (const Statement& statement : statements) {
    if (mask == 0) break;
    if (statement.kind == Kind::Loop) {
      mask = loop(statement, mask);
      continue;
    }
    execute(statement.instructions, mask);
    if (statement.kind == Kind::If) mask = branch(statement, mask);
    if (statement.kind == Kind::Exit) mask &= ~lanesWhere(evaluate(statement.control, mask), mask, isTrue);
    if (statement.kind == Kind::Access) visits_.push_back({&statement, mask, open_.depth, open_.loops});
  }
  return mask;
}

uint32_t WarpWalk::branch(const Statement& statement, uint32_t mask) {
  const uint32_t taken = lanesWhere(evaluate(statement.control, mask), mask, isTrue);
  const uint32_t survivors = run(statement.body, taken);
  execute(statement.closing, survivors);
  return survivors | run(statement.otherwise, mask & ~taken);
}

uint32_t WarpWalk::loop(const Statement& statement, uint32_t mask) {
  const LaneValues counts = evaluate(statement.control, mask);
  if (lanesWhere(counts, mask, [](int64_t count) { return count > UINT32_MAX; }) != 0)
    fail("{}: a loop repeats more than the limit of {} times; nest two", statement.control.place(),
         UINT32_MAX);
  uint32_t done = 0;
  while (const uint32_t counted = lanesWhere(counts, mask, [&](int64_t count) { return count > done; })) {
    uint32_t until = UINT32_MAX;  // Where the next lane leaves.
    forEachBit(counted, [&](uint32_t lane) { until = std::min(until, static_cast<uint32_t>(counts[lane])); });
    const uint32_t atOnce = statement.folds ? until - done : 1;
    uint32_t looping = counted;
    for (; done < until && looping != 0; done += atOnce)
      looping = iterate(statement, {done, atOnce}, looping);
    mask = (mask & ~counted) | looping;
  }
  return mask;
}

uint32_t WarpWalk::iterate(const Statement& statement, Iterations iterations, uint32_t mask) {
  const bool repeats = iterations.count > 1;
  if (repeats) sealedSteps_ = steps_.size();
  const size_t firstStep = steps_.size();
  const double outerRepeats = std::exchange(repeats_, repeats_ * iterations.count);
  values_[kFirstLoop + open_.depth] = iterations.first;
  open_.loops[open_.depth++] = iterations;
  execute(statement.instructions, mask);
  mask = run(statement.body, mask);
  execute(statement.closing, mask);
  --open_.depth;
  repeats_ = outerRepeats;
  if (repeats) {
    steps_.push_back(Step::loopEnd(static_cast<uint32_t>(steps_.size() - firstStep), iterations.count));
    sealedSteps_ = steps_.size();
  }
  return mask;
}

}  // namespace warpsim::traces::description
