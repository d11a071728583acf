// The input is a file, whose path stands in for each `@@` in the program's arguments.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "execute/delivery/delivery.h"
#include "support/descriptor.h"
#include "support/error.h"

namespace ijon {
namespace {

constexpr std::string_view mark = "@@";

class FileDelivery final : public Delivery {
 public:
  explicit FileDelivery(std::filesystem::path file) : file_(std::move(file)) {}
  FileDelivery(const FileDelivery&) = delete;
  FileDelivery& operator=(const FileDelivery&) = delete;
  ~FileDelivery() override { ::unlink(file_.c_str()); }

  void prepare(Command& command) const override {
    for (std::string& argument : std::span(command.arguments).subspan(1)) {
      for (std::size_t at = argument.find(mark); at != std::string::npos;
           at = argument.find(mark, at + file_.native().size())) {
        argument.replace(at, mark.size(), file_.native());
      }
    }
    command.environment["IJON_INPUT"] = file_.string();
  }

  void deliver(ByteView input) override {
    const Descriptor file{::open(file_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)};
    if (!file || !replace_content(file.get(), input)) {
      throw system_failure("cannot write the target's input " + file_.string());
    }
  }

 private:
  std::filesystem::path file_;
};

}  // namespace

std::unique_ptr<Delivery> make_file_delivery(const Command& command,
                                             const std::filesystem::path& input_file) {
  const auto has_mark = [](const std::string& word) {
    return word.find(mark) != std::string::npos;
  };
  if (std::ranges::none_of(std::span(command.arguments).subspan(1), has_mark)) return nullptr;
  return std::make_unique<FileDelivery>(std::filesystem::absolute(input_file));
}

}  // namespace ijon
