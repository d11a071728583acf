// The input is a file, whose path stands in for each `@@` in the program's arguments.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

#include "execute/delivery/delivery.h"
#include "execute/delivery/input_mark.h"
#include "support/descriptor.h"
#include "support/error.h"

namespace ijon {
namespace {

namespace fs = std::filesystem;

class FileDelivery final : public Delivery {
 public:
  FileDelivery(const fs::path& stem, const std::string& extension)
      : stem_(stem.string()), file_(stem_ + extension) {}
  FileDelivery(const FileDelivery&) = delete;
  FileDelivery& operator=(const FileDelivery&) = delete;
  ~FileDelivery() override { ::unlink(file_.c_str()); }

  void prepare(Command& command) const override {
    command.arguments = with_marks_replaced(std::move(command.arguments), stem_);
    command.environment["IJON_INPUT"] = file_;
  }

  void deliver(ByteView input) override {
    const Descriptor file{::open(file_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0644)};
    if (!file || !replace_content(file.get(), input)) {
      throw system_failure("cannot write the target's input " + file_);
    }
  }

  [[nodiscard]] bool reaches(const fs::path& server) const override {
    return !was_touched(file_) &&
           (is_named_in(server, "cmdline") || is_named_in(server, "environ"));
  }

  void entrust_to(const fs::path& server) const override {
    struct stat owner{};
    if (::stat(server.c_str(), &owner) != 0 || owner.st_uid == ::geteuid()) return;
    // If this is not allowed, the shim reports that it cannot write the input.
    static_cast<void>(!::lchown(file_.c_str(), owner.st_uid, owner.st_gid));
  }

  [[nodiscard]] fs::path spare_file() const override { return stem_ + "-spare"; }

 private:
  // `list` is a file in /proc whose words end in a zero byte.
  [[nodiscard]] bool is_named_in(const fs::path& server, const char* list) const {
    std::ifstream words(server / list);
    for (std::string word; std::getline(words, word, '\0');) {
      if (word.starts_with("IJON_INPUT=")) continue;
      std::error_code absent;
      if (word.find(file_) != std::string::npos ||
          fs::equivalent(server / "cwd" / word, file_, absent)) {
        return true;
      }
    }
    return false;
  }

  std::string stem_;
  std::string file_;
};

}  // namespace

std::unique_ptr<Delivery> make_file_delivery(const Command& command, const fs::path& input_file) {
  if (!has_input_mark(command.arguments)) return nullptr;
  return std::make_unique<FileDelivery>(fs::absolute(input_file),
                                        input_extension(command.arguments));
}

}  // namespace ijon
