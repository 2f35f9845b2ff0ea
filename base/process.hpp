// Runs other programs, without a shell.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpsim {

/// Where `name` is on PATH. A name with a slash is only checked.
std::optional<std::filesystem::path> findProgram(std::string_view name);

/// The file of the running program.
std::filesystem::path ownExecutable();

struct Invocation {
  std::vector<std::string> arguments;              ///< The first is looked up on PATH.
  std::map<std::string, std::string> environment;  ///< Added to this process's own.
  /// Descriptors for the program's standard streams; by default, this process's own.
  int input = 0;
  int output = 1;
  int errors = 2;
};

/// A running program. One that was never waited for is killed with its owner.
class Process {
 public:
  /// Throws an Error if the program cannot be started.
  explicit Process(const Invocation& invocation);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  int id() const { return id_; }
  /// The exit status, or as in a shell 128 + the signal that ended it.
  int wait();

 private:
  int id_ = 0;
};

struct ProgramResult {
  int status = 0;  ///< As Process::wait gives it.
  std::string output;
  std::string errors;
};

/// Runs a program to its end with `input` on its standard input, and collects what it prints.
ProgramResult runProgram(const std::vector<std::string>& arguments, std::string_view input = {},
                         const std::map<std::string, std::string>& environment = {});

}  // namespace warpsim
