#include <warpsim/base/files.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <random>
#include <set>
#include <system_error>
#include <utility>

#include <warpsim/base/error.hpp>
#include <warpsim/base/new_file.hpp>
#include <warpsim/base/text.hpp>

namespace warpsim {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void failOn(const fs::path& path, std::string_view action, int code = errno) {
  fail("{}: cannot {}: {}", path.string(), action, std::generic_category().message(code));
}

[[noreturn]] void failAsTaken(const fs::path& path) {
  fail("{} exists: name another file, or remove this one", path.string());
}

/// A hidden name in the folder of `path`, for what is to become that file.
fs::path partialBeside(const fs::path& path, uint64_t serial) {
  // Machines that share a folder can have processes of one number.
  static const uint32_t process = std::random_device()();
  return path.parent_path() / fmt::format(".warpsim-{:08x}-{}.partial", process, serial);
}

Descriptor openPath(const fs::path& path, int flags) {
  return Descriptor(open(path.c_str(), flags | O_CLOEXEC, 0666));
}

/// The descriptor that "/dev/stdout" or "/dev/fd/3" stands for. Opening the name instead would lose its
/// position in a file, and fail on a socket.
std::optional<int> descriptorNamed(const fs::path& path) {
  if (path == "/dev/stdin") return STDIN_FILENO;
  if (path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  return path.parent_path() == "/dev/fd" ? parseCount(path.filename().native()) : std::nullopt;
}

Descriptor openStream(const fs::path& path, int flags, std::string_view action) {
  const std::optional<int> named = descriptorNamed(path);
  Descriptor file = named ? Descriptor(fcntl(*named, F_DUPFD_CLOEXEC, 0)) : openPath(path, flags);
  if (file.number() < 0) failOn(path, action);
  return file;
}

/// False, with errno set, if not all could be written.
bool writeAll(const Descriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(file.number(), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
  }
  return true;
}

/// The files and folders that must not outlive the process.
class Transients {
 public:
  static Transients& all() {
    static auto* const transients = new Transients;  // Never destroyed: threads may write during the exit.
    return *transients;
  }

  /// `create` makes one and returns its path. Under the lock, it cannot slip past `abandon`.
  template <class Create>
  fs::path add(Create create) {
    const std::lock_guard lock(mutex_);
    return *paths_.insert(create(serial_++)).first;
  }

  void remove(const fs::path& path) {
    const std::lock_guard lock(mutex_);
    std::error_code ignored;
    fs::remove_all(path, ignored);
    paths_.erase(path);
  }

  void abandon() {
    mutex_.lock();  // For good, so that no other is made.
    std::error_code ignored;
    for (const fs::path& path : paths_) fs::remove_all(path, ignored);
  }

 private:
  std::mutex mutex_;
  std::set<fs::path> paths_;
  uint64_t serial_ = 0;
};

}  // namespace

InputFile::InputFile(fs::path path) : path_(std::move(path)), file_(openPath(path_, O_RDONLY)) {
  struct stat status {};
  if (file_.number() < 0 || fstat(file_.number(), &status) != 0) failOn(path_, "open");
  size_ = static_cast<uint64_t>(status.st_size);
}

std::string InputFile::read(uint64_t offset, uint64_t bytes) const {
  if (offset > size_ || bytes > size_ - offset) {
    fail("{}: truncated: {} bytes are needed at byte {}, but it has {}", path_.string(), bytes, offset,
         size_);
  }
  std::string result(bytes, '\0');
  for (uint64_t done = 0; done < bytes;) {
    const ssize_t count =
        pread(file_.number(), &result[done], bytes - done, static_cast<off_t>(offset + done));
    if (count < 0) failOn(path_, "read");
    if (count == 0) fail("{}: it shrank while it was being read", path_.string());
    done += static_cast<uint64_t>(count);
  }
  return result;
}

AtomicFile::AtomicFile(fs::path path) : path_(std::move(path)) {
  std::error_code missing;
  const fs::file_status status = fs::status(path_, missing);
  const bool replaces = fs::is_regular_file(status);
  if (descriptorNamed(path_) || (fs::exists(status) && !replaces)) {
    file_ = openStream(path_, O_WRONLY, "write");
    return;
  }
  if (replaces) {
    // A rename would get past the file's protection.
    if (access(path_.c_str(), W_OK) != 0) failOn(path_, "write");
    path_ = fs::canonical(path_);
  }
  partial_ = Transients::all().add([&](uint64_t serial) {
    fs::path partial = partialBeside(path_, serial);
    file_ = openPath(partial, O_WRONLY | O_CREAT | O_EXCL);
    if (file_.number() < 0) failOn(path_, "write");
    return partial;
  });
  if (replaces) fchmod(file_.number(), static_cast<mode_t>(status.permissions()));
}

AtomicFile::~AtomicFile() {
  if (!partial_.empty()) Transients::all().remove(partial_);
}

void AtomicFile::write(std::string_view bytes) {
  if (!writeAll(file_, bytes)) failOn(path_, "write");
}

void AtomicFile::commit() {
  if (close(file_.release()) != 0) failOn(path_, "write");
  if (!partial_.empty() && std::rename(partial_.c_str(), path_.c_str()) != 0) failOn(path_, "write");
}

NewFile::NewFile(fs::path path) : path_(std::move(path)) {
  if (std::error_code missing; fs::exists(fs::symlink_status(path_, missing))) failAsTaken(path_);
  hiddenFolder_ = Transients::all().add([&](uint64_t serial) {
    fs::path folder = partialBeside(path_, serial);
    if (mkdir(folder.c_str(), 0777) != 0) failOn(path_, "write");
    return folder;
  });
}

NewFile::~NewFile() { Transients::all().remove(hiddenFolder_); }

void NewFile::publish() {
  // O_EXCL claims the name on any file system, where FAT has no hard links and NFS no RENAME_NOREPLACE.
  if (const Descriptor claim = openPath(path_, O_WRONLY | O_CREAT | O_EXCL); claim.number() < 0) {
    if (errno == EEXIST) failAsTaken(path_);
    failOn(path_, "write");
  }
  if (std::rename(draft().c_str(), path_.c_str()) == 0) return;
  const int cause = errno;
  unlink(path_.c_str());
  failOn(path_, "write", cause);
}

LineLog::LineLog(fs::path path)
    : path_(std::move(path)), file_(openPath(path_, O_WRONLY | O_CREAT | O_EXCL | O_APPEND)) {
  if (file_.number() < 0) failOn(path_, "create");
}

void LineLog::append(std::string line) {
  line += '\n';
  if (!writeAll(file_, line)) {
    const int cause = errno;
    // Half a line would spoil the next one.
    if (ftruncate(file_.number(), static_cast<off_t>(size_)) != 0) file_ = Descriptor();
    failOn(path_, "write", cause);
  }
  size_ += line.size();
}

TemporaryFolder::TemporaryFolder()
    : path_(Transients::all().add([](uint64_t) {
        std::string name = fs::temp_directory_path() / "warpsim-XXXXXX";
        if (mkdtemp(name.data()) == nullptr) failOn(name, "create");
        return name;
      })) {}

TemporaryFolder::~TemporaryFolder() { Transients::all().remove(path_); }

void abandonPartialFiles() { Transients::all().abandon(); }

std::string readFile(const fs::path& path, uint64_t limitBytes) {
  const Descriptor file = openStream(path, O_RDONLY, "open");
  const auto checkSize = [&](uint64_t size) {
    if (size > limitBytes)
      fail("{}: larger than the limit of {} bytes for such a file", path.string(), limitBytes);
  };
  std::string bytes;
  std::error_code notRegular;
  if (const uint64_t size = fs::file_size(path, notRegular); !notRegular) {
    checkSize(size);
    bytes.reserve(size);
  }
  std::array<char, 1 << 16> buffer;
  while (const ssize_t count = read(file.number(), buffer.data(), buffer.size())) {
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) failOn(path, "read");
    checkSize(bytes.size() + static_cast<size_t>(count));
    bytes.append(buffer.data(), static_cast<size_t>(count));
  }
  return bytes;
}

void writeFile(const fs::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

void createFolder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) failOn(path, "create", error.value());
}

}  // namespace warpsim
