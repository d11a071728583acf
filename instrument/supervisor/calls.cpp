#include "supervisor/calls.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <memory>
#include <sstream>

#include "supervisor/proc.h"
#include "support/error.h"

namespace ijon::supervisor {
namespace {

// What `socketcall` stands for, by its first argument.
struct SocketCall {
  std::string_view name;
  std::size_t argument_count;
};
constexpr auto socket_calls = std::to_array<SocketCall>(
    {{"", 0},           {"socket", 3},   {"bind", 3},        {"connect", 3},
     {"listen", 2},     {"accept", 3},   {"getsockname", 3}, {"getpeername", 3},
     {"socketpair", 4}, {"send", 4},     {"recv", 4},        {"sendto", 6},
     {"recvfrom", 6},   {"shutdown", 2}, {"setsockopt", 5},  {"getsockopt", 5},
     {"sendmsg", 3},    {"recvmsg", 3},  {"accept4", 4},     {"recvmmsg", 5},
     {"sendmmsg", 4}});

std::uint32_t architecture_for(std::size_t word_bytes) {
  return word_bytes == sizeof(void*) ? ::seccomp_arch_native() : SCMP_ARCH_X86;
}

void require(int result) {
  if (result >= 0) return;
  throw Failure{
      system_failure(
          "cannot be supervised, since this system refuses a seccomp filter with a listener",
          -result)
          .what() +
      std::string("; --socket needs Linux 5.9 or later, on x86 or AArch64")};
}

}  // namespace

scmp_arg_cmp has_bits(unsigned argument, std::uint32_t mask, std::uint32_t value) {
  return {argument, SCMP_CMP_MASKED_EQ, mask, value};
}

void Calls::handle(const std::vector<std::string>& names, const Handler& handler,
                   const std::vector<Condition>& conditions) {
  for (const std::string& name : names) rules_[name] = {SCMP_ACT_NOTIFY, conditions, handler};
}

void Calls::skip(const std::string& name, int error, const Condition& condition) {
  rules_[name] = {SCMP_ACT_ERRNO(static_cast<std::uint32_t>(error)), {condition}, nullptr};
}

scmp_filter_ctx Calls::filter_for(std::uint32_t architecture) const {
  scmp_filter_ctx filter = ::seccomp_init(SCMP_ACT_ALLOW);
  // Another interface numbers its calls differently, and so would get past the rules.
  require(::seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ERRNO(ENOSYS)));
  require(::seccomp_attr_set(filter, SCMP_FLTATR_API_SYSRAWRC, 1));
  require(::seccomp_attr_set(filter, SCMP_FLTATR_CTL_SSB, 1));
  if (architecture != ::seccomp_arch_native()) {
    require(::seccomp_arch_add(filter, architecture));
    require(::seccomp_arch_remove(filter, SCMP_ARCH_NATIVE));
  }
  const std::vector<Condition> always{{}};
  for (const auto& [name, rule] : rules_) {
    const int number = ::seccomp_syscall_resolve_name(name.c_str());
    if (number == __NR_SCMP_ERROR) continue;
    const bool hides_arguments = architecture == SCMP_ARCH_X86 &&
                                 std::ranges::count(socket_calls, name, &SocketCall::name) > 0;
    for (const Condition& condition : hides_arguments ? always : rule.conditions) {
      require(::seccomp_rule_add_array(filter, rule.action, number, condition.size(),
                                       condition.data()));
    }
  }
  return filter;
}

pid_t Calls::start(char** command) {
  const std::unique_ptr<void, decltype(&::seccomp_release)> filter{
      filter_for(::seccomp_arch_native()), ::seccomp_release};
  if (::seccomp_arch_native() == SCMP_ARCH_X86_64)
    require(::seccomp_merge(filter.get(), filter_for(SCMP_ARCH_X86)));
  void* const shared =
      ::mmap(nullptr, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw system_failure("cannot be started");
  int& listener = *static_cast<int*>(shared);

  // The child has our table of descriptors until its `exec`, so the listener that it makes is ours.
  const auto child =
      static_cast<pid_t>(::syscall(SYS_clone, CLONE_FILES | CLONE_VFORK | SIGCHLD, 0L, 0L, 0L, 0L));
  if (child < 0) throw system_failure("cannot be started");
  if (child == 0) {
    listener = ::seccomp_load(filter.get());
    if (listener == 0) listener = ::seccomp_notify_fd(filter.get());
    if (listener >= 0) ::execv(command[0], command + 1);
    ::perror(command[0]);
    ::_exit(EXIT_FAILURE);
  }
  require(listener);
  listener_ = Descriptor{listener};
  return child;
}

void Calls::identify(Call& call, std::uint32_t architecture, int number) {
  const auto [entry, is_new] = names_.try_emplace({architecture, number});
  if (is_new) {
    const std::unique_ptr<char, decltype(&std::free)> name{
        ::seccomp_syscall_resolve_num_arch(architecture, number), std::free};
    if (name) entry->second = name.get();
  }
  call.name = entry->second;
  if (architecture == SCMP_ARCH_X86) call.word_bytes = sizeof(std::uint32_t);
  if (call.name != "socketcall" || call.arguments[0] >= socket_calls.size()) return;
  const auto& [name, count] = socket_calls.at(call.arguments[0]);
  std::array<std::uint32_t, std::tuple_size_v<decltype(call.arguments)>> words{};
  read_memory(call.thread, call.arguments[1], words.data(), count * sizeof words[0]);
  call.name = name;
  std::ranges::copy(words, call.arguments.begin());
}

bool Calls::serve() {
  seccomp_notif notice{};
  if (::ioctl(descriptor(), SECCOMP_IOCTL_NOTIF_RECV, &notice) != 0) return false;
  Call call{.thread = static_cast<pid_t>(notice.pid), .id = notice.id};
  std::ranges::copy(notice.data.args, call.arguments.begin());
  identify(call, notice.data.arch, notice.data.nr);
  const auto rule = rules_.find(call.name);
  const long result = rule == rules_.end() ? -ENOSYS : rule->second.handler(call);
  return result != held && answer(call.id, result);
}

bool Calls::answer(std::uint64_t id, long result) const {
  seccomp_notif_resp response{.id = id};
  if (result == proceed) {
    response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
  } else if (result < 0) {
    response.error = static_cast<std::int32_t>(result);
  } else {
    response.val = result;
  }
  return ::ioctl(descriptor(), SECCOMP_IOCTL_NOTIF_SEND, &response) == 0;
}

bool Calls::is_pending(std::uint64_t id) const {
  return ::seccomp_notify_id_valid(descriptor(), id) == 0;
}

int Calls::give(const Call& call, int descriptor, int number, int flags) const {
  const seccomp_notif_addfd gift{
      .id = call.id,
      .flags = number < 0 ? 0U : static_cast<unsigned>(SECCOMP_ADDFD_FLAG_SETFD),
      .srcfd = static_cast<std::uint32_t>(descriptor),
      .newfd = static_cast<std::uint32_t>(std::max(number, 0)),
      .newfd_flags = static_cast<std::uint32_t>(flags & O_CLOEXEC)};
  const int given = ::ioctl(listener_.get(), SECCOMP_IOCTL_NOTIF_ADDFD, &gift);
  return given < 0 ? -errno : given;
}

BlockedCall Calls::blocked_call(pid_t thread, std::size_t word_bytes) {
  std::istringstream words(read_text(proc_path(thread, "syscall")));
  BlockedCall call{{.thread = thread}};
  long number = -1;
  if (!(words >> number) || number < 0) return call;
  for (std::uint64_t& argument : call.arguments) words >> std::hex >> argument;
  words >> call.stack >> call.instruction;
  identify(call, architecture_for(word_bytes), static_cast<int>(number));
  if (call.name != "restart_syscall") call.number = number;
  return call;
}

}  // namespace ijon::supervisor
