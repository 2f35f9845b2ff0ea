#include <warpsim/traces/capture/collector.hpp>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <utility>

#include <warpsim/base/interruptions.hpp>
#include <warpsim/base/parallel.hpp>
#include <warpsim/traces/capture/wire/bytes.hpp>
#include <warpsim/traces/capture/wire/record.hpp>
#include <warpsim/traces/sass/demangle.hpp>

namespace warpsim::capture {
namespace {

/// For this thread and all that it starts. Ctrl-C reaches the whole process group, and would otherwise end
/// the disassembler of launches that have finished.
void blockInterruptions() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : kInterruptions) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

/// Serves one process.
class Session {
 public:
  Session(Channel channel, LaunchRegister& launches, CodeStore& store)
      : channel_(std::move(channel)),
        launches_(launches),
        store_(store),
        process_(launches.addProcess()),
        thread_([this] { serve(); }) {}

  ~Session() {
    channel_.stopReceiving();
    thread_.join();
  }

  bool done() const { return done_; }

 private:
  void serve() {
    try {
      for (Message message; channel_.receive(message);) handle(message.kind, message.content);
    } catch (const std::exception& error) {
      launches_.warn(error.what());
    }
    channel_.close();
    launches_.endProcess(process_);
    if (!running_.empty())
      launches_.warn("a launch was still running when its process ended, and is left out");
    running_.clear();
    finishing_.clear();
    done_ = true;
  }

  void handle(MessageKind kind, std::string_view content) {
    const auto tail = [content](size_t fixed) { return content.substr(std::min(fixed, content.size())); };
    switch (kind) {
      case MessageKind::Offer:
        return offer(loadAt<LaunchOffer>(content, 0), std::string(tail(sizeof(LaunchOffer))));
      case MessageKind::Kernels:
        return filter(content);
      case MessageKind::Module:
        return store_.addModule(loadAt<uint64_t>(content, 0), tail(sizeof(uint64_t)));
      case MessageKind::Function:
        nextPlan().functionAddresses[std::string(tail(sizeof(uint64_t)))] = loadAt<uint64_t>(content, 0);
        return;
      case MessageKind::Begin:
        return begin(loadAt<LaunchBegin>(content, 0), tail(sizeof(LaunchBegin)));
      case MessageKind::Records:
        return route({reinterpret_cast<const uint64_t*>(content.data()), content.size() / sizeof(uint64_t)});
      case MessageKind::End:
        return end(loadAt<LaunchEnd>(content, 0), std::string(tail(sizeof(LaunchEnd))));
      case MessageKind::Note:
        return launches_.note(std::string(content));
      default:
        return launches_.warn(std::string(content));
    }
  }

  void offer(const LaunchOffer& launch, const std::string& mangledName) {
    std::string& name = demangled_[mangledName];
    if (name.empty()) name = traces::demangled(mangledName);
    const Choice choice = launches_.choose(process_, launch, mangledName, name);
    if (choice.verdict == Verdict::Trace) {
      LaunchPlan& plan = accepted_.emplace_back();
      plan.launch = {choice.number, {name, mangledName, "", {launch.grid, launch.block}}};
      plan.path = launches_.tracePath(choice.number);
      plan.signsWork = launches_.mergesRepeats();
    }
    answer(bytesOf(choice.verdict));
  }

  void filter(std::string_view mangledNames) {
    std::string mayTrace;
    for (size_t end = 0; (end = mangledNames.find('\0')) != std::string_view::npos;
         mangledNames.remove_prefix(end + 1))
      mayTrace += static_cast<char>(launches_.mayTrace(traces::demangled(mangledNames.substr(0, end))));
    answer(mayTrace);
  }

  void answer(std::string_view content) const {
    try {
      channel_.send(MessageKind::Answer, content);
    } catch (const Error&) {
      // The process is gone. What it sent before that still counts.
    }
  }

  LaunchPlan& nextPlan() {
    if (accepted_.empty()) fail("a traced process began a launch that was not selected");
    return accepted_.front();
  }

  void begin(const LaunchBegin& launch, std::string_view gpu) {
    LaunchPlan plan = std::move(nextPlan());
    accepted_.pop_front();
    traces::LaunchInfo& info = plan.launch.info;
    info.gpu = gpu;
    if (launch.device.architecture != 0) info.device = launch.device;
    info.shape.cluster = launch.cluster;
    info.shape.cooperative = launch.cooperative != 0;
    if (launch.hooked == 0)
      info.approximations.emplace_back("Its module could not be rewritten, so its branches were not seen.");
    plan.module = launch.module;
    running_[launch.slot] = std::make_unique<LaunchJob>(
        std::move(plan), store_, [this](TracedLaunch done) { launches_.addLaunch(std::move(done)); });
  }

  /// Kernels of a graph may run together, so their records are mixed.
  void route(std::span<const uint64_t> records) {
    size_t first = 0, position = 0;
    uint32_t slot = 0;
    const auto pass = [&] {
      const auto job = running_.find(slot);
      if (position > first && job != running_.end())
        job->second->add(records.subspan(first, position - first));
      first = position;
    };
    while (position + kHeaderWords <= records.size()) {
      const RecordHeader header = RecordHeader::read(&records[position]);
      if (header.slot != slot) pass();
      slot = header.slot;
      position += recordWords(header.form, std::popcount(header.mask));
    }
    if (position != records.size()) fail("a traced process sent a damaged record");
    pass();
  }

  void end(const LaunchEnd& launch, const std::string& error) {
    auto job = running_.extract(launch.slot);
    if (job.empty()) return;
    job.mapped()->end(launch, error);
    finishing_.push_back(std::move(job.mapped()));
    if (finishing_.size() > availableCores()) finishing_.pop_front();
  }

  Channel channel_;
  LaunchRegister& launches_;
  CodeStore& store_;
  uint64_t process_;
  std::map<std::string, std::string> demangled_;
  std::deque<LaunchPlan> accepted_;
  std::map<uint32_t, std::unique_ptr<LaunchJob>> running_;
  std::deque<std::unique_ptr<LaunchJob>> finishing_;
  std::atomic<bool> done_ = false;
  std::thread thread_;
};

}  // namespace

Collector::Collector(LaunchFilter filter, traces::ManifestWriter* manifest,
                     const std::filesystem::path& nvdisasm)
    : listener_(socketPath()),
      store_(nvdisasm, scratch_.path()),
      launches_(std::move(filter), manifest),
      acceptor_([this] { acceptProcesses(); }) {}

Collector::~Collector() {
  if (acceptor_.joinable()) finish();
}

void Collector::acceptProcesses() {
  blockInterruptions();
  std::list<Session> sessions;
  while (std::optional<Channel> channel = listener_.accept()) {
    sessions.remove_if([](const Session& session) { return session.done(); });
    sessions.emplace_back(std::move(*channel), launches_, store_);
  }
}

CaptureSummary Collector::finish() {
  listener_.stop();
  acceptor_.join();
  return launches_.takeSummary();
}

}  // namespace warpsim::capture
