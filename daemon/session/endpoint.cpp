#include "session/endpoint.h"

#include <sys/un.h>

#include "support/error.h"
#include "support/text.h"

namespace ijon {

Endpoint::Endpoint(std::string_view text) {
  const std::string_view rest = text.substr(text.find(':') + 1);
  if (text.starts_with("unix:") && !rest.empty()) {
    constexpr std::size_t longest = sizeof(sockaddr_un::sun_path) - 1;
    if (rest.size() > longest) throw UsageError{"a path of at most " + counted(longest, "byte")};
    kind = Kind::local;
    path = rest;
    return;
  }
  kind = text.starts_with("udp:") ? Kind::udp : Kind::tcp;
  port = parse_number<std::uint16_t>(rest).value_or(0);
  if (port == 0 || !(kind == Kind::udp || text.starts_with("tcp:"))) {
    throw UsageError{"tcp:PORT, udp:PORT or unix:PATH"};
  }
}

std::string Endpoint::text() const {
  if (kind == Kind::local) return "unix:" + path;
  return (kind == Kind::udp ? "udp:" : "tcp:") + std::to_string(port);
}

}  // namespace ijon
