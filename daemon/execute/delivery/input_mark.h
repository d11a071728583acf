// `@@` in a command's arguments, which stands for the path of the input.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace ijon {

// All three take a whole command, and leave its first word alone.
[[nodiscard]] bool has_input_mark(std::span<const std::string> command);

// The extension that the input's file needs: ".tar.gz" for `@@.tar.gz`. The first mark decides. But
// if any mark has none, the input needs none: in `./convert -o @@.out @@`, the other is an output.
[[nodiscard]] std::string input_extension(std::span<const std::string> command);

// Puts `stem` in place of each mark. The input belongs at `stem` plus its extension.
[[nodiscard]] std::vector<std::string> with_marks_replaced(std::vector<std::string> command,
                                                           const std::string& stem);

}  // namespace ijon
