// Files that the wrappers make for the compiler. They live in memory, so nobody has to remove them.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>

namespace ijon::wrapper {

// Returns a path at which this process, and every program that it starts, can read the text.
inline std::string as_memory_file(std::string_view text) {
  const int file = ::memfd_create("ijon-wrapper", 0);
  if (file < 0 || ::write(file, text.data(), text.size()) != static_cast<ssize_t>(text.size())) {
    throw std::system_error(errno, std::generic_category(), "cannot write a file in memory");
  }
  return "/proc/self/fd/" + std::to_string(file);
}

}  // namespace ijon::wrapper
