#include "supervisor/socket_options.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

namespace ijon::supervisor {

bool SocketOptions::Option::read_from(int socket) {
  return ::getsockopt(socket, level, name, value.data(), &size) == 0;
}

SocketOptions::SocketOptions(int socket) {
  const auto add = [&](int level, std::initializer_list<int> names) {
    for (const int name : names) {
      if (Option option{level, name}; option.read_from(socket)) options_.push_back(option);
    }
  };
  add(SOL_SOCKET, {SO_RCVTIMEO, SO_SNDTIMEO, SO_RCVLOWAT, SO_OOBINLINE, SO_KEEPALIVE, SO_LINGER,
                   SO_BROADCAST, SO_TIMESTAMP, SO_PASSCRED});
  add(IPPROTO_TCP, {TCP_NODELAY, TCP_CORK, TCP_KEEPCNT, TCP_LINGER2});
  add(IPPROTO_IP, {IP_TOS, IP_PKTINFO, IP_RECVTTL, IP_RECVERR});
  add(IPPROTO_IPV6, {IPV6_RECVPKTINFO});
}

void SocketOptions::apply_to(int socket) const {
  for (const Option& wanted : options_) {
    Option present{wanted.level, wanted.name};
    if (present.read_from(socket) && present != wanted)
      ::setsockopt(socket, wanted.level, wanted.name, wanted.value.data(), wanted.size);
  }
}

}  // namespace ijon::supervisor
