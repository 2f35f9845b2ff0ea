// Files that are never left half written. Each failure is an Error that names the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include <warpsim/base/descriptor.hpp>

namespace warpsim {

/// A file that is read at any offset, by any number of threads.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  uint64_t size() const { return size_; }
  /// Exactly `bytes` bytes, or an Error.
  std::string read(uint64_t offset, uint64_t bytes) const;

 private:
  std::filesystem::path path_;
  Descriptor file_;
  uint64_t size_ = 0;
};

/// A file that appears whole, at `commit`, or not at all. One that it replaces hands on its permissions.
/// Devices, pipes and the standard streams are written in place.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path partial_;
  Descriptor file_;
};

/// A new file that grows by whole lines, so that those written so far outlive a crash or a full disk.
class LineLog {
 public:
  /// The file must not exist.
  explicit LineLog(std::filesystem::path path);

  /// `line` gets its newline here.
  void append(std::string line);

 private:
  std::filesystem::path path_;
  Descriptor file_;
  uint64_t size_ = 0;
};

/// A new private folder in the system's temporary one, removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// Removes every uncommitted AtomicFile and every TemporaryFolder, and blocks them for good: for a process
/// that is about to end.
void abandonPartialFiles();

/// All of a file or a pipe. One of more than `limitBytes` is refused.
std::string readFile(const std::filesystem::path& path, uint64_t limitBytes);
void writeFile(const std::filesystem::path& path, std::string_view bytes);
/// With its parents. It may exist already.
void createFolder(const std::filesystem::path& path);

}  // namespace warpsim
