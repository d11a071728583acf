#include "supervisor/proc.h"

#include <fcntl.h>
#include <sys/uio.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>

#include "support/descriptor.h"
#include "support/error.h"
#include "support/text.h"

namespace ijon::supervisor {

std::string proc_path(pid_t thread, std::string_view rest) {
  return "/proc/" + std::to_string(thread) + "/" + std::string(rest);
}

std::string read_text(const std::string& path) {
  const Descriptor file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  std::array<char, 4096> part;
  std::string text;
  for (ssize_t size = part.size(); size > 0;) {
    size = ::read(file.get(), part.data(), part.size());
    text.append(part.data(), std::max<ssize_t>(size, 0));
  }
  return text;
}

std::vector<int> numbers_in(const std::string& folder) {
  std::vector<int> numbers;
  std::error_code gone;
  for (std::filesystem::directory_iterator entry(folder, gone); entry != end(entry);
       entry.increment(gone)) {
    if (const auto number = parse_number<int>(entry->path().filename().native()))
      numbers.push_back(*number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

std::uint64_t number_after(std::string_view text, std::string_view key, int base) {
  const std::size_t found = text.find(key);
  if (found == std::string_view::npos) return 0;
  text.remove_prefix(std::min(text.find_first_not_of(" \t", found + key.size()), text.size()));
  std::uint64_t number = 0;
  const bool is_negative = text.starts_with('-');
  std::from_chars(text.begin() + (is_negative ? 1 : 0), text.end(), number, base);
  return is_negative ? -number : number;
}

std::vector<std::string_view> records_in(std::string_view text, std::string_view key) {
  std::vector<std::string_view> records;
  for (std::size_t start = text.find(key); start != std::string_view::npos;) {
    const std::size_t end = text.find(key, start + 1);
    records.push_back(text.substr(start, end - start));
    start = end;
  }
  return records;
}

std::string target_of(pid_t thread, int number) {
  std::error_code gone;
  return std::filesystem::read_symlink(proc_path(thread, "fd/" + std::to_string(number)), gone);
}

std::string description_of(pid_t thread, int number) {
  return read_text(proc_path(thread, "fdinfo/" + std::to_string(number)));
}

ino_t socket_inode(pid_t thread, int number) {
  const std::string target = target_of(thread, number);
  return target.starts_with("socket:[") ? number_after(target, "[") : 0;
}

int flags_of(pid_t thread, int number) {
  constexpr int octal = 8;
  return static_cast<int>(number_after(description_of(thread, number), "flags:", octal));
}

int status_of_zombie(pid_t process) {
  const std::string facts = read_text(proc_path(process, "stat"));
  return facts.empty() ? 0 : static_cast<int>(number_after(facts.substr(facts.rfind(' ')), " "));
}

bool read_memory(pid_t thread, std::uint64_t address, void* to, std::size_t size) {
  const iovec local{to, size};
  const iovec remote{reinterpret_cast<void*>(address), size};
  const ssize_t done = ::process_vm_readv(thread, &local, 1, &remote, 1, 0);
  if (done < 0 && errno == EPERM) {
    throw Failure{
        "has dropped its privileges, or this system lets no process read its child's memory; run "
        "ijond as the user that the server changes to, and with kernel.yama.ptrace_scope at 0 or "
        "1"};
  }
  return done == static_cast<ssize_t>(size);
}

}  // namespace ijon::supervisor
