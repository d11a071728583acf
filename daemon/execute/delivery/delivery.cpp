#include "execute/delivery/delivery.h"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "execute/delivery/socket_delivery.h"

namespace ijon {
namespace {

// The time of last access that a delivered file gets, in seconds since the epoch. A read moves it.
constexpr time_t unread_time = 1;

// The last one suits every command.
constexpr std::array deliveries = {
    make_socket_delivery,
    make_file_delivery,
    make_stdin_delivery,
};

}  // namespace

std::unique_ptr<Delivery> choose_delivery(const Command& command,
                                          const std::filesystem::path& input_file) {
  std::unique_ptr<Delivery> delivery;
  for (const auto make : deliveries) {
    if (!delivery) delivery = make(command, input_file);
  }
  return delivery;
}

bool replace_content(int file, ByteView input) {
  errno = ENOSPC;  // A short write sets no error, and means that the disk is full.
  const auto size = static_cast<off_t>(input.size());
  if (::pwrite(file, input.data(), input.size(), 0) != size || ::ftruncate(file, size) != 0) {
    return false;
  }
  const std::array<timespec, 2> times = {{{unread_time, 0}, {0, UTIME_OMIT}}};
  ::futimens(file, times.data());
  return ::lseek(file, 0, SEEK_SET) == 0;
}

bool was_touched(const std::filesystem::path& file) {
  struct stat status{};
  return ::stat(file.c_str(), &status) == 0 && status.st_atim.tv_sec != unread_time;
}

}  // namespace ijon
