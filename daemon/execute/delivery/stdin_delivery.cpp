// The input is the program's stdin, which is a file in memory.
#include <sys/mman.h>
#include <unistd.h>

#include "execute/delivery/delivery.h"
#include "support/descriptor.h"
#include "support/error.h"

namespace ijon {
namespace {

class StdinDelivery final : public Delivery {
 public:
  StdinDelivery() {
    if (!file_) throw system_failure("cannot create a file in memory");
  }

  [[nodiscard]] int stdin_descriptor() const override { return file_.get(); }

  void deliver(ByteView input) override {
    if (!replace_content(file_.get(), input)) {
      throw system_failure("cannot write the target's input");
    }
  }

  [[nodiscard]] bool is_stream() const override { return true; }
  [[nodiscard]] bool was_left_unread() const override {
    return ::lseek(file_.get(), 0, SEEK_CUR) == 0;
  }

 private:
  Descriptor file_{::memfd_create("ijon-input", MFD_CLOEXEC)};
};

}  // namespace

std::unique_ptr<Delivery> make_stdin_delivery(const Command& /*command*/,
                                              const std::filesystem::path& /*input_file*/) {
  return std::make_unique<StdinDelivery>();
}

}  // namespace ijon
