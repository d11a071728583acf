#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace ijon {

// The contents of a section of a 32-bit or 64-bit ELF file. It is empty if the file is gone, is
// damaged or has no such section.
[[nodiscard]] std::string read_section(const std::filesystem::path& file, std::string_view name);

}  // namespace ijon
