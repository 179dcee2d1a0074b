#pragma once

#include <optional>
#include <string>

namespace gannet::internal {

struct ListeningSocket {
  int descriptor;  // The caller owns it.
  int port;
};

// On a numeric host. Port 0 picks a free one. Nothing, with errno set, if the system refuses.
std::optional<ListeningSocket> Listen(const std::string& host, int port);

}  // namespace gannet::internal
