#include "config/redis_address.h"

#include <sys/un.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <cstring>

#include "support/error.h"
#include "support/text.h"

namespace ijon {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

bool is_plain(char letter, std::string_view others) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || others.find(letter) != nowhere;
}

std::string decoded(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      result += text[at];
      continue;
    }
    const std::string digits{text.substr(at + 1, 2)};
    if (digits.size() < 2 || digits.find_first_not_of("0123456789abcdefABCDEF") != nowhere ||
        digits == "00") {
      throw UsageError{"a URL in which each % starts a byte from %01 to %ff; write % as %25"};
    }
    result += static_cast<char>(std::stoi(digits, nullptr, 16));
    at += 2;
  }
  return result;
}

std::string encoded(std::string_view text) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string result;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    result += is_plain(letter, "-._~/") ? std::string{letter}
                                        : std::string{'%', digits[byte >> 4U], digits[byte & 15U]};
  }
  return result;
}

// Takes what stands before the @ at `end` off `rest`.
void read_credentials(RedisAddress& address, std::string_view& rest, std::size_t end) {
  if (end == nowhere) return;
  const std::size_t colon = rest.substr(0, end).find(':');
  // A lone word before the @ is refused. Some clients take it for the password and some for the
  // user, and we print user names, so guessing could reveal a password.
  if (colon == nowhere) throw UsageError{"a URL with USER:PASSWORD@, :PASSWORD@ or USER:@"};
  address.user = decoded(rest.substr(0, colon));
  address.password = decoded(rest.substr(colon + 1, end - colon - 1));
  rest.remove_prefix(end + 1);
}

// Takes the database, which follows `mark`, off `rest`.
void read_database(RedisAddress& address, std::string_view& rest, std::string_view mark) {
  const std::size_t start = rest.find(mark);
  if (start == nowhere) return;
  const std::string_view digits = rest.substr(start + mark.size());
  const auto number = parse_number<unsigned>(digits.empty() ? "0" : digits);
  if (!number) throw UsageError{"a URL whose database is a whole number, with nothing after it"};
  address.database = *number;
  rest = rest.substr(0, start);
}

RedisAddress socket_address(std::string_view rest) {
  RedisAddress address;
  if (!rest.starts_with('/')) read_credentials(address, rest, rest.rfind("@/"));
  read_database(address, rest, "?db=");
  if (!rest.starts_with('/') || rest.find('?') != nowhere) {
    throw UsageError{"a socket as unix:///PATH[?db=DATABASE]"};
  }
  address.socket = decoded(rest);
  if (address.socket.size() >= sizeof sockaddr_un::sun_path) {
    throw UsageError{"a socket whose path has at most 107 bytes"};
  }
  return address;
}

RedisAddress network_address(std::string_view rest) {
  RedisAddress address;
  read_credentials(address, rest, rest.rfind('@'));
  read_database(address, rest, "/");
  if (const std::size_t colon = rest.rfind(':'); colon != nowhere && !rest.ends_with(']')) {
    address.port = parse_number<std::uint16_t>(rest.substr(colon + 1)).value_or(0);
    if (address.port == 0) throw UsageError{"a URL whose port is from 1 to 65535"};
    rest = rest.substr(0, colon);
  }
  const bool is_bracketed = rest.starts_with('[') && rest.ends_with(']');
  if (is_bracketed) rest = rest.substr(1, rest.size() - 2);
  const auto fits = [&](char letter) { return is_plain(letter, is_bracketed ? ":." : "-._"); };
  if (rest.empty() || !std::all_of(rest.begin(), rest.end(), fits)) {
    throw UsageError{"a URL whose host is a name, an IPv4 address, or an IPv6 address in [ ]"};
  }
  address.host = rest;
  return address;
}

// The start and the length of all that may be credentials.
std::pair<std::size_t, std::size_t> credentials_in(std::string_view text) {
  const std::size_t scheme = text.find("://");
  const std::size_t end = text.rfind('@');
  if (scheme == nowhere || end == nowhere || end < scheme) return {0, 0};
  return {scheme + 3, end - scheme - 3};
}

}  // namespace

std::string RedisAddress::public_url() const {
  const std::string who = user.empty() ? "" : encoded(user) + ":@";
  const std::string number = std::to_string(database);
  if (host.empty())
    return "unix://" + who + encoded(socket) + (database == 0 ? "" : "?db=" + number);
  return "redis://" + who + (host.find(':') == nowhere ? host : "[" + host + "]") + ":" +
         std::to_string(port) + (database == 0 ? "" : "/" + number);
}

RedisAddress parse_redis_url(std::string_view url) {
  if (url.starts_with("redis://")) return network_address(url.substr(url.find('/') + 2));
  if (url.starts_with("unix://")) return socket_address(url.substr(url.find('/') + 2));
  if (url.starts_with("rediss://")) {
    throw UsageError{"no rediss:// URL, since ijon has no TLS; use redis:// through a tunnel"};
  }
  throw UsageError{"redis://HOST[:PORT][/DATABASE] or unix:///PATH"};
}

std::string take_redis_password() {
  constexpr const char* name = "IJON_REDIS_PASSWORD";
  char* const value = ::secure_getenv(name);
  if (value == nullptr) return {};
  std::string password = value;
  ::explicit_bzero(value, password.size());  // /proc/PID/environ shows this memory
  ::unsetenv(name);                          // NOLINT(concurrency-mt-unsafe): no thread runs yet
  return password;
}

void hide_redis_password(std::span<char*> arguments) {
  std::string_view previous;
  for (char* const argument : arguments) {
    const std::string_view text = argument;
    if (text == "--") break;
    if (previous == "--redis" || text.starts_with("--redis=")) {
      const auto [start, length] = credentials_in(text);
      std::fill_n(argument + start, length, '*');
    }
    previous = text;
  }
}

std::string without_credentials(std::string message) {
  const auto [start, length] = credentials_in(message);
  return length == 0 ? message : message.replace(start, length, "***");
}

}  // namespace ijon
