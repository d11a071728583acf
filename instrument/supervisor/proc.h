// Reading /proc. A process may end at any moment, so what is gone reads as empty.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ijon::supervisor {

// `thread` may be any thread's id.
[[nodiscard]] std::string proc_path(pid_t thread, std::string_view rest);
[[nodiscard]] std::string read_text(const std::string& path);

// The entries of a folder such as `task` or `fd`, in rising order.
[[nodiscard]] std::vector<int> numbers_in(const std::string& folder);

// The number after `key` in the text, or 0.
[[nodiscard]] std::uint64_t number_after(std::string_view text, std::string_view key,
                                         int base = 10);

// The parts of the text that start with `key`, each up to the next.
[[nodiscard]] std::vector<std::string_view> records_in(std::string_view text, std::string_view key);

// About a thread's descriptor: what it leads to, its entry in `fdinfo`, and its inode if it is a
// socket, else 0.
[[nodiscard]] std::string target_of(pid_t thread, int number);
[[nodiscard]] std::string description_of(pid_t thread, int number);
[[nodiscard]] ino_t socket_inode(pid_t thread, int number);

// Those of `open`, with O_CLOEXEC.
[[nodiscard]] int flags_of(pid_t thread, int number);

// The wait status of a process that has ended and is not yet reaped, or else 0.
[[nodiscard]] int status_of_zombie(pid_t process);

// Returns false for a bad address. Throws `Failure` if the system forbids it.
bool read_memory(pid_t thread, std::uint64_t address, void* to, std::size_t size);

}  // namespace ijon::supervisor
