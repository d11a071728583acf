// The ways in which an input reaches a program. To add one, write a file with a function like the
// two below, and name that function in the list in delivery.cpp.
#pragma once

#include <filesystem>
#include <memory>

#include "model/command.h"
#include "support/bytes.h"

namespace ijon {

// The daemon's half of one such way. Under a fork server the shim writes each input itself, to the
// place that `prepare` has named.
class Delivery {
 public:
  virtual ~Delivery() = default;

  // Changes the command so that the program, and the shim in it, know where the input is.
  virtual void prepare(Command& /*command*/) const {}
  // What the program gets as its stdin; negative for /dev/null.
  [[nodiscard]] virtual int stdin_descriptor() const { return -1; }

  // Puts the input in place for the next process that starts. Throws Failure.
  virtual void deliver(ByteView input) = 0;

  // Whether the program reads the input as a stream that a snapshot can interrupt.
  [[nodiscard]] virtual bool is_stream() const { return false; }
  // Whether it is certain that the last process read none of its input.
  [[nodiscard]] virtual bool was_left_unread() const { return false; }

  // These three are for a program behind a wrapper, and `server` is its folder in /proc.
  // Whether the wrapper has passed the input on untouched, so that the next one will arrive too.
  [[nodiscard]] virtual bool reaches(const std::filesystem::path& /*server*/) const { return true; }
  // Lets it write the input although it runs as another user.
  virtual void entrust_to(const std::filesystem::path& /*server*/) const {}
  // A path that no program reads, for a shim that must leave the input as the wrapper made it.
  [[nodiscard]] virtual std::filesystem::path spare_file() const { return {}; }
};

// The first way in the list that suits the command. `input_file` is a path that the delivery may
// use as its own, and removes at the end.
std::unique_ptr<Delivery> choose_delivery(const Command& command,
                                          const std::filesystem::path& input_file);

// Each returns null for a command that it does not suit.
std::unique_ptr<Delivery> make_file_delivery(const Command& command,
                                             const std::filesystem::path& input_file);
std::unique_ptr<Delivery> make_stdin_delivery(const Command& command,
                                              const std::filesystem::path& input_file);

// Makes the input the whole content of an open file, and rewinds the file. Returns false, with
// errno set, if that fails.
[[nodiscard]] bool replace_content(int file, ByteView input);

// Whether the file was read or replaced since `replace_content`, as far as its file system tells.
[[nodiscard]] bool was_touched(const std::filesystem::path& file);

}  // namespace ijon
