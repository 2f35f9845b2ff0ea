#include <warpsim/traces/capture/wire/protocol.hpp>

#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <cstring>

#include <warpsim/traces/capture/wire/bytes.hpp>

namespace warpsim::capture {
namespace {

struct Frame {
  MessageKind kind;
  uint32_t size;
};

constexpr uint64_t kMessageLimit = uint64_t{1} << 31;  ///< Room for the largest cubin.

template <class Call>
Descriptor openSocket(const std::filesystem::path& path, Call attach) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.native().size() >= sizeof address.sun_path) {
    fail("{} is too long a name for a socket: set TMPDIR to a shorter path", path.string());
  }
  path.native().copy(address.sun_path, path.native().size());
  Descriptor result(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (attach(result.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    fail("cannot open the socket {}: {}", path.string(), std::strerror(errno));
  }
  return result;
}

void sendAll(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) fail("the capture's connection is lost: {}", std::strerror(errno));
    if (sent > 0) bytes.remove_prefix(sent);
  }
}

bool receiveAll(int socket, char* bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t received = recv(socket, bytes + done, size - done, MSG_WAITALL);
    if (received == 0 || (received < 0 && errno != EINTR)) return false;
    if (received > 0) done += received;
  }
  return true;
}

}  // namespace

Channel Channel::connect(const std::filesystem::path& path) { return Channel(openSocket(path, ::connect)); }

void Channel::send(MessageKind kind, std::string_view fixed, std::string_view tail) const {
  const Frame frame{kind, static_cast<uint32_t>(fixed.size() + tail.size())};
  sendAll(socket_.number(), std::string(bytesOf(frame)).append(fixed));
  sendAll(socket_.number(), tail);
}

bool Channel::receive(Message& message) const {
  Frame frame{};
  if (!receiveAll(socket_.number(), reinterpret_cast<char*>(&frame), sizeof frame)) return false;
  if (frame.size > kMessageLimit) fail("a message of {} bytes is over the limit", frame.size);
  message.kind = frame.kind;
  message.content.resize(frame.size);
  return receiveAll(socket_.number(), message.content.data(), frame.size);
}

void Channel::stopReceiving() const { shutdown(socket_.number(), SHUT_RD); }

void Channel::close() const { shutdown(socket_.number(), SHUT_RDWR); }

Listener::Listener(const std::filesystem::path& path) : socket_(openSocket(path, bind)) {
  if (listen(socket_.number(), SOMAXCONN) != 0)
    fail("cannot listen on {}: {}", path.string(), std::strerror(errno));
}

std::optional<Channel> Listener::accept() const {
  while (true) {
    const int socket = accept4(socket_.number(), nullptr, nullptr, SOCK_CLOEXEC);
    if (socket >= 0) return Channel(Descriptor(socket));
    if (errno != EINTR) return std::nullopt;
  }
}

void Listener::stop() const { shutdown(socket_.number(), SHUT_RDWR); }

}  // namespace warpsim::capture
