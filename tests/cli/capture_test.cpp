#include "cli/sandbox.hpp"
#include "support/catch.hpp"

namespace {

/// warpsim with stand-ins for all that it looks for, around programs that never start CUDA.
class CaptureSandbox : public Sandbox {
 public:
  /// `ncu` is what that does after running the program.
  explicit CaptureSandbox(const std::string& ncu = "touch \"$report.ncu-rep\"") {
    for (const char* name :
         {"bin/libwarpsim_inject.so", "bin/nvdisasm", "compute-sanitizer/libsanitizer-public.so"})
      write(name, "");
    write("bin/ncu", R"sh(#!/bin/bash
if [ "$1" = --import ]; then
  echo '"ID","Host Name","Kernel Name","Block Size","Grid Size","sm__cycles_active.sum"'
  echo '"","","","","","cycle"'
  echo '"0","node7","k","(32, 1, 1)","(1, 1, 1)","5"'
  exit
fi
echo "$@" > ncu-arguments
while [ "$1" != sh ]; do
  case $1 in --export) report=$2;; --log-file) log=$2;; esac
  shift
done
"$@"
)sh" + ncu);
    shell("cp \"$(which warpsim)\" bin; chmod +x bin/*");
  }

  Outcome run(const std::string& script) const {
    return shell("export PATH=$PWD/bin:$PATH CUDA_HOME=$PWD\n" + script);
  }
};

}  // namespace

TEST_CASE("Both runs of a capture get the same input, and the output and status of one pass through") {
  const std::string source = GENERATE("seq 50000 | ", "seq 50000 > numbers; < numbers ");
  const CaptureSandbox box;
  const Outcome outcome = box.run(source + "warpsim capture -o run -- sh -c 'wc -l | tee -a seen; exit 5'");
  CHECK(outcome.status == 5);
  CHECK(outcome.out == "50000\n");
  CHECK(box.read("seen") == "50000\n50000\n");
  CHECK_THAT(outcome.err, containsText("runs twice") && containsText("never started CUDA"));
  CHECK_THAT(box.read("run/counters.csv"), containsText("sm__cycles_active.sum") && !containsText("node7"));
}

TEST_CASE("A program that reads nothing does not wait for its input to end") {
  CHECK(
      CaptureSandbox().run("mkfifo never; timeout 20 warpsim capture -o run -- sh -c true <> never").status ==
      0);
}

TEST_CASE("Nsight Compute selects what the traced run selects, and leaves the clocks alone") {
  const CaptureSandbox box;
  box.run(
      "warpsim capture --no-traces -o run --kernel 'a|b' --skip 2 --count 3 --nvtx x/y --metrics extra.sum "
      "--profile-from-start off --cache-control none -- sh -c true");
  const std::string arguments = box.read("ncu-arguments");
  for (const char* part :
       {"--clock-control none", "--cache-control none", "regex:^(?!(void )?nccl).*(?:a|b)", "--launch-skip 2",
        "--launch-count 3", "--profile-from-start off", "--nvtx-include x\\/y/", ",extra.sum"}) {
    CHECK_THAT(arguments, containsText(part));
  }
  CHECK_THAT(box.run("warpsim capture --no-traces -o run -- sh -c true").err,
             containsText("counters.csv exists"));
}

TEST_CASE("Without permission to read counters the traced run still takes place") {
  const CaptureSandbox box(
      "echo '==ERROR== ERR_NVGPUCTRPERM - The user does not have permission' > \"$log\"; exit 1");
  const Outcome outcome = box.run("warpsim capture -o run -- sh -c 'echo ran'");
  CHECK(outcome.status == 0);
  CHECK(outcome.out == "ran\n");
  CHECK_THAT(outcome.err, containsText("NVreg_RestrictProfilingToAdminUsers"));
  CHECK_FALSE(std::filesystem::exists(box.path("run/counters.csv")));
}

TEST_CASE("An error of Nsight Compute is quoted with the cause on its next line") {
  const CaptureSandbox box(R"(printf '==ERROR== %s\n' 'The driver said:' 'it is busy' > "$log"; exit 1)");
  CHECK_THAT(box.run("warpsim capture -o run -- sh -c true").err,
             containsText("The driver said: it is busy"));
}

TEST_CASE("A signal to the capture reaches the program, and the capture is not called complete") {
  const CaptureSandbox box;
  const Outcome outcome =
      box.run("warpsim capture --no-counters -o run -- sh -c 'kill $PPID; exec sleep 60'");
  CHECK(outcome.status == 143);
  CHECK_THAT(outcome.err, containsText("interrupted"));
  CHECK_THAT(box.read("run/capture.jsonl"), !containsText("complete"));
}

TEST_CASE("An interrupted reading of counters leaves nothing in the way of another attempt") {
  const std::string options = GENERATE("", "--no-traces");
  const CaptureSandbox box("touch \"$report.ncu-rep\"; kill $PPID; exec sleep 60");
  CHECK(box.run("warpsim capture " + options + " -o run -- sh -c true").status == 143);
  CHECK(std::filesystem::is_empty(box.path("run")));
}

TEST_CASE("Piped input that there is no room to keep never reaches a run cut short") {
  const CaptureSandbox box;
  const Outcome outcome =
      box.run("ulimit -f 16; seq 50000 | warpsim capture -o run -- sh -c 'wc -l >> seen'");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, containsText("no room"));
  CHECK(box.read("seen") == "50000\n");
}

TEST_CASE("A capture that cannot work says so before it runs anything") {
  const CaptureSandbox box;
  box.write("full/file", "");
  CHECK(box.run("warpsim capture -- sh").status == 2);
  CHECK_THAT(box.run("warpsim capture -o full -- sh").err, containsText("not empty"));
  CHECK_THAT(box.run("warpsim capture -o run -- nothing-here").err, containsText("no such program"));
  CHECK_THAT(box.run("warpsim capture -o run --kernel '(' -- sh").err, containsText("regular expression"));
  CHECK_THAT(box.run("rm bin/*.so; warpsim capture -o run -- sh").err, containsText("CUDA Toolkit"));
  CHECK_FALSE(std::filesystem::exists(box.path("ncu-arguments")));
  CHECK_FALSE(std::filesystem::exists(box.path("run")));
}
