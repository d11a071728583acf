#include "execute/delivery/delivery.h"

#include <unistd.h>

#include <array>
#include <cerrno>

namespace ijon {
namespace {

// The last one suits every command.
constexpr std::array deliveries = {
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
  return ::pwrite(file, input.data(), input.size(), 0) == size && ::ftruncate(file, size) == 0 &&
         ::lseek(file, 0, SEEK_SET) == 0;
}

}  // namespace ijon
