// From addresses to functions, files and lines, through llvm-symbolizer.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "support/progress.h"

namespace ijon {

struct Place {
  std::string function;  // each member is empty, or 0, where it is not known
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  // The function was inlined here, and is a few lines with no condition, as `read32` would be.
  bool is_inlined_reader = false;
  // The function takes a reason, is a few lines with no condition, and ends the program here.
  bool always_ends = false;

  // In the C++ library or in ijon's own code: nothing that a person would annotate.
  [[nodiscard]] bool is_library() const;
  // Its source is not known, and `file` is "MODULE+0xOFFSET".
  [[nodiscard]] bool is_address() const;
  [[nodiscard]] std::string text() const;  // "FILE:LINE"
};

// The innermost place that is known and is not in a library; null if there is none.
[[nodiscard]] const Place* own_place(std::span<const Place> places);

// Addresses are first asked for, and then named all at once.
class Symbolizer {
 public:
  explicit Symbolizer(const std::atomic<bool>* interrupt = nullptr) : interrupt_(interrupt) {}

  void ask(const std::string& module, std::uint64_t offset);

  // Throws `Failure` if llvm-symbolizer is missing or fails, or on the interrupt.
  void resolve(Progress* progress = nullptr);

  // The address's own place, then those of the calls that were inlined to get there.
  [[nodiscard]] std::span<const Place> at(const std::string& module, std::uint64_t offset) const;

 private:
  struct ModuleNames {
    std::unordered_map<std::uint64_t, std::vector<Place>> known;
    std::vector<std::uint64_t> asked;
  };

  const std::atomic<bool>* interrupt_;
  std::map<std::string, ModuleNames> modules_;
};

}  // namespace ijon
