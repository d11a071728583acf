// The file that -merge_control_file names. It lists what each input has reached, so that a merge
// that was cut off goes on from there, and a second merge runs only the inputs that are new.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

#include "inspect/distill.h"

namespace ijon::libfuzzer {

// Throws `Failure`.
class MergeControl {
 public:
  // With no file, nothing is kept. A file from another build of the program, or from another
  // engine, is started anew.
  MergeControl(std::filesystem::path file, const std::filesystem::path& program);

  // Null if the input has not been judged.
  [[nodiscard]] const Reach* find(ByteView input) const;

  // An input that fails has reached nothing.
  void add(ByteView input, const Reach& reach);

 private:
  std::filesystem::path file_;
  std::map<std::uint64_t, Reach> known_;  // by the input's hash
};

}  // namespace ijon::libfuzzer
