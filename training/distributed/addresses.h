#pragma once

#include <optional>
#include <string>

// Which of this machine's addresses the workers should use. Addresses are numeric.
namespace gannet::internal {

// One that the name has, of IPv4 if possible. Nothing if no name server knows it yet.
std::optional<std::string> AddressOf(const std::string& host);

// The one from which this machine's packets to that address would leave. It sends none.
std::string AddressTowards(const std::string& address);

}  // namespace gannet::internal
