#pragma once

#include <arpa/inet.h>
#include <netinet/in.h>

#include <string>

namespace gannet::internal {

// Whether traffic to this host stays on this machine, whatever a name server says.
inline bool IsLoopback(const std::string& host) {
  in_addr address{};
  return host == "localhost" || host == "::1" ||
         (inet_pton(AF_INET, host.c_str(), &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

}  // namespace gannet::internal
