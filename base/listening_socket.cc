#include "base/listening_socket.h"

#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <memory>

namespace gannet::internal {

std::optional<ListeningSocket> Listen(const std::string& host, int port) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found) != 0) {
    errno = EADDRNOTAVAIL;
    return std::nullopt;
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> place(found, freeaddrinfo);
  const int descriptor = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (descriptor < 0) return std::nullopt;

  const int yes = 1;
  const int no = 0;
  // A restart need not wait for the old connections to time out. A port in use is still refused.
  setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  if (place->ai_family == AF_INET6)
    setsockopt(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, &no, sizeof(no));

  sockaddr_in6 bound{};  // The port is in the same place for IPv4.
  socklen_t size = sizeof(bound);
  if (bind(descriptor, place->ai_addr, place->ai_addrlen) != 0 ||
      listen(descriptor, SOMAXCONN) != 0 ||
      getsockname(descriptor, reinterpret_cast<sockaddr*>(&bound), &size) != 0) {
    const int cause = errno;
    close(descriptor);
    errno = cause;
    return std::nullopt;
  }
  return ListeningSocket{descriptor, ntohs(bound.sin6_port)};
}

}  // namespace gannet::internal
