#include "server/listener.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <string>
#include <system_error>
#include <utility>

#include "base/listening_socket.h"

namespace gannet::internal {

Listener::Listener(const Address& address) {
  const std::optional<ListeningSocket> listening = Listen(address.host, address.port);
  if (!listening) FailToListen(address);
  socket_ = listening->descriptor;
  port_ = listening->port;
}

Listener::~Listener() {
  thread_.request_stop();
  shutdown(socket_, SHUT_RDWR);  // Ends the wait in accept4.
  thread_ = {};
  close(socket_);
}

void Listener::Start(std::function<void(int)> take, CallLog& log) {
  thread_ = std::jthread([this, take = std::move(take), &log](const std::stop_token& stop) {
    Clock::time_point next_report;
    while (!stop.stop_requested()) {
      const int connection = accept4(socket_, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
      const int error = errno;
      if (connection >= 0) {
        const int yes = 1;
        setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof(yes));
        take(connection);
      } else if (error != EINTR && error != ECONNABORTED && !stop.stop_requested()) {
        if (Clock::now() >= next_report) {
          log.Say("new clients must wait: " + std::generic_category().message(error));
          next_report = Clock::now() + std::chrono::seconds(10);
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
      }
    }
  });
}

}  // namespace gannet::internal
