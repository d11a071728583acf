// The input is the program's stdin, which is a file in memory.
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "execute/delivery/delivery.h"
#include "support/descriptor.h"
#include "support/error.h"

namespace ijon {
namespace {

class StdinDelivery final : public Delivery {
 public:
  explicit StdinDelivery(std::filesystem::path spare_file) : spare_file_(std::move(spare_file)) {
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

  [[nodiscard]] bool reaches(const std::filesystem::path& server) const override {
    const std::string own = "/proc/self/fd/" + std::to_string(file_.get());
    struct stat ours{};
    struct stat theirs{};
    const bool is_other = ::fstat(file_.get(), &ours) == 0 &&
                          ::stat((server / "fd/0").c_str(), &theirs) == 0 &&
                          (ours.st_dev != theirs.st_dev || ours.st_ino != theirs.st_ino);
    return !is_other && was_left_unread() && !was_touched(own);
  }

  [[nodiscard]] std::filesystem::path spare_file() const override { return spare_file_; }

 private:
  std::filesystem::path spare_file_;
  Descriptor file_{::memfd_create("ijon-input", MFD_CLOEXEC)};
};

}  // namespace

std::unique_ptr<Delivery> make_stdin_delivery(const Command& /*command*/,
                                              const std::filesystem::path& input_file) {
  return std::make_unique<StdinDelivery>(std::filesystem::absolute(input_file));
}

}  // namespace ijon
