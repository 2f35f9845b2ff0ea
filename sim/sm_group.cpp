#include <warpsim/sim/sm_group.hpp>

#include <algorithm>

namespace warpsim::sim {

SmGroup::SmGroup(const arch::Gpu& gpu, const MemoryMap& map, const Setup& setup, WorkDistributor& distributor,
                 std::span<const uint32_t> sms)
    : setup_(setup),
      distributor_(distributor),
      context_{gpu, map, setup.slots, setup.l1Policy, setup.observed, setup.countsByInstruction},
      members_(sms.size()),
      nextEventStorage_(sms.size() + 2 * kPadding, kNever),
      nextEvents_(nextEventStorage_.data() + kPadding, sms.size()),
      placeOfSm_(gpu.chip.sms, ~0U) {
  context_.mailboxes.resize(map.channels());
  for (uint32_t place = 0; place < sms.size(); ++place) {
    if (place == 0 || map.gpcOf(sms[place]) != map.gpcOf(sms[place - 1]))
      gpcPorts_.emplace_back(map.gpcOf(sms[place]));
    members_[place].number = sms[place];
    members_[place].gpcPorts = gpcPorts_.size() - 1;
    placeOfSm_[sms[place]] = place;
  }
}

void SmGroup::advance(Cycle begin, Cycle end, std::span<const BlockAssignment> assignments,
                      std::span<const std::unique_ptr<KernelRun>> kernels,
                      std::span<const PortWork> portWork) {
  if (std::exchange(context_.postedRequests, 0) != 0) {
    for (Mailbox& mailbox : context_.mailboxes) mailbox.requests.clear();
  }
  if (!portWork.empty()) {
    for (GpcPorts& ports : gpcPorts_) ports.take(lastBegin_, lastEnd_, portWork);
  }
  lastBegin_ = context_.now = begin;
  lastEnd_ = end;
  for (const BlockAssignment& assignment : assignments) {
    if (placeOfSm_[assignment.sm] < members_.size()) start(assignment, *kernels[assignment.kernel]);
  }
  for (size_t first = 0, last = 0; first < members_.size(); first = last) {
    const uint32_t gpc = context_.map.gpcOf(members_[first].number);
    last = first + 1;
    while (setup_.hasClusters && last < members_.size() && context_.map.gpcOf(members_[last].number) == gpc)
      ++last;
    if (std::ranges::min(nextEvents_.subspan(first, last - first)) >= end) continue;
    const auto due = [&](size_t place) { return place < members_.size() && nextEvents_[place] < end; };
    if (due(last + 2)) prefetchForHost(members_[last + 2].sm.get(), sizeof(Sm));
    if (due(last + 1)) members_[last + 1].sm->prefetchTables();
    if (due(last)) members_[last].sm->prefetchQueues();
    advanceTogether(first, last, begin, end);
  }
  context_.now = end;
}

void SmGroup::advanceTogether(size_t first, size_t last, Cycle begin, Cycle end) {
  const auto forEach = [&](auto visit) {
    for (Member& member : std::span(members_).subspan(first, last - first)) {
      if (member.sm) visit(*member.sm, *member.scheduler);
    }
  };
  forEach([&](Sm& sm, Scheduler&) { sm.beginWindow(begin, end, gpcPorts_[members_[first].gpcPorts]); });
  for (Cycle from = begin; from < end;) {
    const Cycle until = last - first == 1 ? end : std::min(end, endOfStep(from));
    forEach([&](Sm& sm, Scheduler& scheduler) {
      if (sm.nextIssue() < until) scheduler.advance(sm, from, until);
    });
    from = until;
  }
  forEach([&](Sm& sm, Scheduler&) { sm.endWindow(end); });
}

void SmGroup::start(const BlockAssignment& assignment, const KernelRun& run) {
  const uint32_t place = placeOfSm_[assignment.sm];
  Member& member = members_[place];
  if (!member.sm) {
    member.sm = std::make_unique<Sm>(context_, member.number, distributor_.freedWarpsOf(member.number),
                                     nextEvents_[place]);
    member.scheduler = setup_.scheduler(context_.gpu);
  }
  if (run.index >= parts_.size()) parts_.resize(run.index + 1);
  if (!parts_[run.index]) parts_[run.index] = std::make_unique<Part>(run);
  Part& part = *parts_[run.index];
  context_.kernels.resize(parts_.size());
  context_.kernels[run.index] = &part.counts;
  if (!part.chunk || assignment.block >= part.chunk->firstBlock + part.chunk->blocks) {
    const auto owner = std::make_shared<std::shared_ptr<const traces::Chunk>>(run.chunkOf(assignment.block));
    part.chunk = {owner, owner->get()};
  }
  const uint64_t clusterBlocks = run.trace.shape.cluster.count();
  if (run.code.needsCluster && assignment.block % clusterBlocks == 0) {
    part.cluster = std::make_shared<Cluster>();
    part.cluster->liveWarps = static_cast<uint32_t>(clusterBlocks) * run.needs.warps;
  }
  member.sm->start(assignment, part.counts, part.chunk, part.cluster);
}

}  // namespace warpsim::sim
