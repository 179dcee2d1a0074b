#include "training/distributed/addresses.h"

#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <memory>
#include <system_error>

#include "base/fail.h"

namespace gannet::internal {
namespace {

using AddressList = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

AddressList LookUp(const std::string& host, int family) {
  const addrinfo hints{.ai_family = family, .ai_socktype = SOCK_DGRAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), "9", &hints, &found) != 0) found = nullptr;
  return {found, freeaddrinfo};
}

std::string NumericText(const sockaddr* address, socklen_t size) {
  std::array<char, NI_MAXHOST> text{};
  getnameinfo(address, size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
  return text.data();
}

}  // namespace

std::optional<std::string> AddressOf(const std::string& host) {
  for (const int family : {AF_INET, AF_INET6}) {
    if (const AddressList found = LookUp(host, family)) {
      return NumericText(found->ai_addr, found->ai_addrlen);
    }
  }
  return std::nullopt;
}

std::string AddressTowards(const std::string& address) {
  const AddressList peer = LookUp(address, AF_UNSPEC);
  Require(peer != nullptr, address, " is not an address");
  // Connecting a datagram socket only chooses its route.
  const int probe = socket(peer->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  sockaddr_storage storage{};
  auto* const own = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof(storage);
  const bool routed = probe >= 0 && connect(probe, peer->ai_addr, peer->ai_addrlen) == 0 &&
                      getsockname(probe, own, &size) == 0;
  const int cause = errno;
  if (probe >= 0) close(probe);
  if (!routed) {
    Fail(ErrorCode::kUnavailable, "no route leads to ", address, ": ",
         std::generic_category().message(cause));
  }
  return NumericText(own, size);
}

}  // namespace gannet::internal
