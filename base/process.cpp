#include <warpsim/base/process.hpp>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include <warpsim/base/error.hpp>
#include <warpsim/base/files.hpp>

namespace warpsim {
namespace {

constexpr uint64_t kOutputLimit = uint64_t{16} << 30;

bool isExecutable(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

std::vector<std::string> environmentWith(const std::map<std::string, std::string>& added) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!added.contains(std::string(*entry, std::strcspn(*entry, "=")))) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : added) entries.push_back(name + "=" + value);
  return entries;
}

std::vector<char*> pointersTo(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

Descriptor openFile(const std::filesystem::path& path) {
  Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (file.number() < 0) fail("cannot open {}: {}", path.string(), std::strerror(errno));
  return file;
}

}  // namespace

std::optional<std::filesystem::path> findProgram(std::string_view name) {
  if (name.find('/') != std::string_view::npos) {
    return isExecutable(name) ? std::optional<std::filesystem::path>(name) : std::nullopt;
  }
  const char* variable = std::getenv("PATH");
  std::string_view folders = variable != nullptr ? variable : "/usr/bin:/bin";
  while (!folders.empty()) {
    const std::string_view folder = folders.substr(0, folders.find(':'));
    if (auto path = std::filesystem::path(folder) / name; isExecutable(path)) return path;
    folders.remove_prefix(std::min(folder.size() + 1, folders.size()));
  }
  return std::nullopt;
}

std::filesystem::path ownExecutable() { return std::filesystem::read_symlink("/proc/self/exe"); }

Process::Process(const Invocation& invocation) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const int streams[] = {invocation.input, invocation.output, invocation.errors};
  for (int stream = 0; stream < 3; ++stream) {
    if (streams[stream] != stream) posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
  }
  const std::vector<std::string> environment = environmentWith(invocation.environment);
  const std::string& program = invocation.arguments.at(0);
  const int error = posix_spawnp(&id_, program.c_str(), &actions, nullptr,
                                 pointersTo(invocation.arguments).data(), pointersTo(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail("cannot run {}: {}", program, std::strerror(error));
}

Process::~Process() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  wait();
}

int Process::wait() {
  int status = 0;
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  id_ = 0;
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

ProgramResult runProgram(const std::vector<std::string>& arguments, std::string_view input,
                         const std::map<std::string, std::string>& environment) {
  // Files, unlike pipes, cannot fill up while nobody reads them.
  const TemporaryFolder folder;
  writeFile(folder.path() / "input", input);
  const Descriptor in = openFile(folder.path() / "input");
  const Descriptor out = openFile(folder.path() / "output");
  const Descriptor errors = openFile(folder.path() / "errors");
  const int status = Process({arguments, environment, in.number(), out.number(), errors.number()}).wait();
  return {status, readFile(folder.path() / "output", kOutputLimit),
          readFile(folder.path() / "errors", kOutputLimit)};
}

}  // namespace warpsim
