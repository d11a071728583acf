#include "support/elf_section.h"

#include <elf.h>

#include <cstring>
#include <fstream>

namespace ijon {
namespace {

class Reader {
 public:
  explicit Reader(const std::filesystem::path& file) : stream_(file, std::ios::binary) {
    stream_.seekg(0, std::ios::end);
    size_ = stream_ ? static_cast<std::uint64_t>(stream_.tellg()) : 0;
  }

  // Empty if the file ends too soon.
  std::string bytes(std::uint64_t offset, std::uint64_t count) {
    if (offset > size_ || count > size_ - offset) return {};
    std::string result(count, '\0');
    stream_.seekg(static_cast<std::streamoff>(offset));
    return stream_.read(result.data(), static_cast<std::streamsize>(count)) ? result : "";
  }

  // All zeros if it does.
  template <class Record>
  Record record(std::uint64_t offset) {
    Record result{};
    const std::string read = bytes(offset, sizeof result);
    std::memcpy(&result, read.data(), read.size());
    return result;
  }

 private:
  std::ifstream stream_;
  std::uint64_t size_ = 0;
};

template <class FileHeader, class SectionHeader>
std::string find_section(Reader& reader, std::string_view name) {
  const auto file = reader.record<FileHeader>(0);
  const auto section = [&](std::uint64_t index) {
    return reader.record<SectionHeader>(file.e_shoff + index * sizeof(SectionHeader));
  };
  const SectionHeader list = section(file.e_shstrndx);
  const std::string names = reader.bytes(list.sh_offset, list.sh_size);
  for (unsigned index = 0; index < file.e_shnum; index++) {
    const SectionHeader each = section(index);
    if (each.sh_name < names.size() && names.c_str() + each.sh_name == name) {
      return reader.bytes(each.sh_offset, each.sh_size);
    }
  }
  return {};
}

}  // namespace

std::string read_section(const std::filesystem::path& file, std::string_view name) {
  Reader reader(file);
  const std::string start = reader.bytes(0, EI_NIDENT);
  if (!start.starts_with(ELFMAG)) return {};
  return start[EI_CLASS] == ELFCLASS32 ? find_section<Elf32_Ehdr, Elf32_Shdr>(reader, name)
                                       : find_section<Elf64_Ehdr, Elf64_Shdr>(reader, name);
}

}  // namespace ijon
