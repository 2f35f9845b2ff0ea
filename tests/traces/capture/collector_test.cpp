#include <warpsim/base/files.hpp>
#include <warpsim/traces/capture/collector.hpp>
#include <warpsim/traces/capture/wire/bytes.hpp>

#include "support/catch.hpp"
#include "traces/capture/fixtures.hpp"

using namespace warpsim;
using namespace warpsim::capture;
using fixtures::kKernel;
namespace fs = std::filesystem;

namespace {

const fixtures::Sass kSass{"NOP", "EXIT"};

/// Speaks for a traced process.
class FakeProcess {
 public:
  explicit FakeProcess(const Collector& collector) : channel_(Channel::connect(collector.socketPath())) {
    channel_.send(MessageKind::Module, bytesOf(uint64_t{7}), fixtures::cubinOf(fixtures::assemble(kSass)));
  }

  Verdict offer(uint32_t blocks, std::string_view name = kKernel) const {
    channel_.send(MessageKind::Offer, bytesOf(LaunchOffer{1, {blocks}, {32}}), name);
    Message answer;
    REQUIRE(channel_.receive(answer));
    return loadAt<Verdict>(answer.content, 0);
  }

  std::string filter(std::string_view names) const {
    channel_.send(MessageKind::Kernels, {}, names);
    Message answer;
    REQUIRE(channel_.receive(answer));
    return answer.content;
  }

  void begin(uint32_t slot, const traces::DeviceAttributes& device = {}) const {
    channel_.send(MessageKind::Function, bytesOf(fixtures::kCodeAddress), kKernel);
    channel_.send(MessageKind::Begin, bytesOf(LaunchBegin{.module = 7, .slot = slot, .device = device}),
                  "NVIDIA H100");
  }

  void send(const fixtures::Records& records) const {
    channel_.send(MessageKind::Records, {}, bytesOfWords(records.words));
  }

  void end(uint32_t slot, std::string_view error = {}) const {
    channel_.send(MessageKind::End, bytesOf(LaunchEnd{slot, 512, 65536}), error);
  }

  void launch(uint32_t blocks, std::string_view error = {}) const {
    if (offer(blocks) != Verdict::Trace) return;
    begin(0);
    for (uint32_t block = 0; block < blocks; ++block)
      send(fixtures::Records().from(block).add(1, Event::Exit, ~0u, 256));
    end(0, error);
  }

 private:
  Channel channel_;
};

struct Bench {
  explicit Bench(LaunchFilter filter = {})
      : collector(std::move(filter), &manifest, scratch.path() / "nvdisasm") {
    writeFile(scratch.path() / "nvdisasm", "#!/bin/sh\ncat <<END\n" + fixtures::listingOf(kSass) + "END\n");
    fs::permissions(scratch.path() / "nvdisasm", fs::perms::owner_all);
  }

  std::vector<uint32_t> grids() const {
    std::vector<uint32_t> sizes;
    for (const traces::Launch& launch : traces::openCapture(folder).launches)
      sizes.push_back(launch.info.shape.grid.x);
    return sizes;
  }

  TemporaryFolder scratch;
  fs::path folder = scratch.path() / "capture";
  traces::ManifestWriter manifest{folder};
  Collector collector;
};

}  // namespace

TEST_CASE("A launch's shape comes from its call, its cubin and its records") {
  Bench bench;
  FakeProcess(bench.collector).launch(3);
  CHECK(bench.collector.finish().launches.at(0).warpInstructions == 6);
  bench.manifest.finish();
  const traces::Capture capture = traces::openCapture(bench.folder);
  CHECK(capture.complete);
  CHECK(capture.gpu == "NVIDIA H100");
  CHECK(capture.launches.at(0).info.name == "kernel()");
  CHECK(capture.launches.at(0).open().shape == Shape{{3}, {32}, {}, 24, 512, 256, 65536, 3});
}

TEST_CASE("The mixed records of a graph's kernels reach their own traces") {
  Bench bench;
  const FakeProcess process(bench.collector);
  process.offer(1);
  process.offer(2);
  process.begin(5);
  process.begin(6);
  fixtures::Records records;
  for (const auto& [slot, block] : {std::pair{6, 1}, {5, 0}, {6, 0}}) {
    records.header.slot = slot;
    records.from(block).exit(1);
  }
  process.send(records);
  process.end(5);
  process.end(6);
  const CaptureSummary summary = bench.collector.finish();
  CHECK(summary.launches.at(0).warpInstructions == 2);
  CHECK(summary.launches.at(1).warpInstructions == 4);
}

TEST_CASE("A crash loses only the launch that was running, and a failed launch stays listed") {
  Bench bench;
  {
    const FakeProcess process(bench.collector);
    process.launch(1);
    process.launch(2, "the kernel failed on the GPU");
    process.offer(3);
    process.begin(0);
    process.send(fixtures::Records().exit(1));
  }
  CHECK(bench.collector.finish().warnings.size() == 1);
  const traces::Capture capture = traces::openCapture(bench.folder);
  CHECK_FALSE(capture.complete);
  REQUIRE(capture.launches.size() == 2);
  CHECK(capture.launches[0].open().warpInstructions == 2);
  CHECK_THROWS_WITH(capture.launches[1].open(), containsText("failed on the GPU"));
  // The manifest, a trace and programs/.
  CHECK(std::distance(fs::directory_iterator(bench.folder), {}) == 3);
}

TEST_CASE("A module that cannot be stored fails its own launches, which stay listed") {
  Bench bench;
  fs::create_directory(bench.collector.socketPath().replace_filename("0000000000000007.cubin"));
  FakeProcess(bench.collector).launch(1);
  bench.collector.finish();
  CHECK_THROWS_WITH(traces::openCapture(bench.folder).launches.at(0).open(), containsText("TMPDIR"));
}

TEST_CASE("An interruption that reaches the disassembler loses no launch that had finished") {
  Bench bench;
  writeFile(bench.scratch.path() / "nvdisasm",
            "#!/bin/bash\nkill -TERM $$\necho '" + fixtures::listingOf(kSass) + "'\n");
  FakeProcess(bench.collector).launch(1);
  CHECK(bench.collector.finish().launches.at(0).error.empty());
}

TEST_CASE("Skip and count run through all processes, and leave NCCL out") {
  Bench bench({.skip = 1, .count = 2});
  const FakeProcess first(bench.collector), second(bench.collector);
  CHECK(first.offer(9, "_Z23ncclDevKernel_AllReducev") == Verdict::SkipKernel);
  first.launch(1);
  first.launch(2);
  second.launch(3);
  CHECK(second.offer(4) == Verdict::SkipAll);
  CHECK(bench.collector.finish().unordered.empty());
  CHECK(bench.grids() == std::vector<uint32_t>{2, 3});
}

TEST_CASE("A unique launch is weighted by its repeats") {
  Bench bench({.acceptsName = [](const std::string& name) { return name == "kernel()"; }, .unique = true});
  const FakeProcess process(bench.collector);
  CHECK(process.offer(1, "other") == Verdict::SkipKernel);
  for (const uint32_t blocks : {1, 2, 1, 1}) process.launch(blocks);
  CHECK(bench.collector.finish().selected.at(0).launches == 3);
  CHECK(bench.grids() == std::vector<uint32_t>{1, 2});
  const traces::Launch first = traces::openCapture(bench.folder).launches.at(0);
  CHECK(first.weight == 3);
  CHECK(first.repeats == std::vector<uint64_t>{2, 3});
  CHECK_FALSE(fs::exists(bench.manifest.tracePath(2)));
}

TEST_CASE(
    "Of equal launches the first is kept, whichever ends first, and one that never ends holds none back") {
  Bench bench({.unique = true});
  {
    const FakeProcess process(bench.collector);
    for (uint32_t slot = 0; slot < 3; ++slot) {
      process.offer(1);
      process.begin(slot);
    }
    for (const uint32_t slot : {2, 1}) {
      fixtures::Records records;
      records.header.slot = slot;
      process.send(records.exit(1));
      process.end(slot);
    }
  }
  bench.collector.finish();
  const traces::Capture capture = traces::openCapture(bench.folder);
  REQUIRE(capture.launches.size() == 1);
  CHECK(capture.launches[0].number == 1);
  CHECK(capture.launches[0].repeats == std::vector<uint64_t>{2});
  CHECK_THAT(capture.notes.at(0), containsText("still running"));
}

TEST_CASE("Each launch keeps the attributes of its own GPU, and those of unlike GPUs are never merged") {
  const traces::DeviceAttributes whole{90, 132, 1980, 2619, 5120, 50 << 20},
      instance{90, 16, 1980, 2619, 640, 5 << 20};
  Bench bench({.unique = true});
  const FakeProcess process(bench.collector);
  for (const traces::DeviceAttributes& device : {whole, instance}) {
    process.offer(1);
    process.begin(0, device);
    process.send(fixtures::Records().exit(1));
    process.end(0);
  }
  bench.collector.finish();
  const traces::Capture capture = traces::openCapture(bench.folder);
  CHECK(capture.launches.at(0).info.device == whole);
  CHECK(capture.launches.at(1).info.device == instance);
}

TEST_CASE("Asking which of a module's kernels may be traced counts as no launch") {
  using namespace std::string_view_literals;
  Bench bench({.acceptsName = [](const std::string& name) { return name == "kernel()"; }, .count = 1});
  const FakeProcess process(bench.collector);
  CHECK(process.filter("other\0_Z6kernelv\0"sv) == "\0\1"sv);
  CHECK(process.offer(1) == Verdict::Trace);
}

TEST_CASE("Two live processes that launch the same thing have no fixed order") {
  Bench bench;
  const FakeProcess first(bench.collector), second(bench.collector);
  first.launch(1);
  second.launch(1);
  CHECK(bench.collector.finish().unordered == std::set<std::string>{kKernel});
}

TEST_CASE("Damage to a capture folder is never silent") {
  Bench bench;
  const FakeProcess process(bench.collector);
  process.launch(1);
  process.launch(2);
  bench.collector.finish();
  const fs::path manifest = bench.folder / "capture.jsonl";
  const std::string text = readFile(manifest, 1 << 20);

  SECTION("a trace that is cut short keeps its place") {
    fs::resize_file(bench.manifest.tracePath(0), 20);
    CHECK(bench.grids() == std::vector<uint32_t>{1, 2});
    CHECK_THROWS_WITH(traces::openCapture(bench.folder).launches[0].open(), containsText("000000.wst"));
  }
  SECTION("a half-written last line is what an interruption leaves") {
    writeFile(manifest, text + "{\"laun");
    CHECK(bench.grids().size() == 2);
  }
  SECTION("any other faulty line is named") {
    writeFile(manifest, text + "{\"launch\": \"x\"}\n");
    CHECK_THROWS_WITH(bench.grids(), containsText("capture.jsonl:4"));
  }
  SECTION("a later version is refused") {
    writeFile(manifest, "{\"warpsim_capture\": 2}\n");
    CHECK_THROWS_WITH(bench.grids(), containsText("version 2"));
  }
  SECTION("it is not overwritten") {
    CHECK_THROWS_WITH(traces::ManifestWriter(bench.folder), containsText("not empty"));
  }
}
