#include "execute/delivery/socket_delivery.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>

#include "model/command.h"
#include "support/descriptor.h"
#include "support/error.h"
#include "support/files.h"

namespace ijon {
namespace {

namespace fs = std::filesystem;

class SocketDelivery final : public Delivery {
 public:
  // `room` is empty without --scratch.
  explicit SocketDelivery(fs::path room) : room_(std::move(room)) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw system_failure("cannot create a pipe");
    console_ = {Descriptor{ends[0]}, Descriptor{ends[1]}};
    if (!room_.empty()) make_folder(room_);
  }
  SocketDelivery(const SocketDelivery&) = delete;
  SocketDelivery& operator=(const SocketDelivery&) = delete;
  ~SocketDelivery() override {
    std::error_code ignored;
    if (!room_.empty()) fs::remove_all(room_, ignored);
  }

  void prepare(Command& command) const override {
    command.environment["IJON_SOCKET"] = command.socket;
    if (room_.empty()) return;
    command.environment["IJON_SCRATCH"] = command.scratch;
    command.environment["IJON_SCRATCH_ROOM"] = room_;
  }

  // Nothing is ever written there. At the end of /dev/null, a server with a console would stop.
  [[nodiscard]] int stdin_descriptor() const override { return console_[0].get(); }

  void deliver(ByteView /*input*/) override {}

  // A snapshot would not hold what its prefix wrote to the scratch folder.
  [[nodiscard]] bool is_stream() const override { return room_.empty(); }

 private:
  fs::path room_;
  std::array<Descriptor, 2> console_;
};

}  // namespace

fs::path find_supervisor() {
  fs::path file = fs::read_symlink("/proc/self/exe").replace_filename("ijon-supervisor");
  if (::access(file.c_str(), X_OK) != 0) throw system_failure("--socket needs " + file.string());
  return file;
}

std::unique_ptr<Delivery> make_socket_delivery(const Command& command, const fs::path& input_file) {
  if (!is_server(command)) return nullptr;
  return std::make_unique<SocketDelivery>(
      command.scratch.empty() ? fs::path{} : fs::absolute(input_file) += "-scratch");
}

}  // namespace ijon
