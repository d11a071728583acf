// The system calls of the server that the supervisor decides on, through a seccomp filter. The
// filter binds every thread and child, also across `exec`, and sees the calls that libc makes for
// itself. A signal can interrupt a call that waits for its answer, so there are few such rules.
#pragma once

#include <seccomp.h>
#include <sys/types.h>

#include <array>
#include <climits>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/descriptor.h"

namespace ijon::supervisor {

struct Call {
  [[nodiscard]] int integer(std::size_t index) const {
    return static_cast<int>(arguments.at(index));
  }

  std::string_view name;  // for `socketcall` on i386, that of the call that it stands for
  pid_t thread = 0;
  std::size_t word_bytes = sizeof(void*);
  std::array<std::uint64_t, 6> arguments{};
  std::uint64_t id = 0;
};

// Where /proc shows a thread to be blocked. The number is -1 if that is in no call.
struct BlockedCall : Call {
  long number = -1;
  std::uint64_t stack = 0;
  std::uint64_t instruction = 0;
};

// A handler returns the call's result, a negated error number, or one of these.
constexpr long proceed = LONG_MIN;   // the kernel carries it out
constexpr long held = LONG_MIN + 1;  // the handler has kept the id, to answer it later
using Handler = std::function<long(const Call&)>;

// Holds if all of its comparisons do.
using Condition = std::vector<scmp_arg_cmp>;
// Both look at the low 32 bits of an argument.
[[nodiscard]] scmp_arg_cmp has_bits(unsigned argument, std::uint32_t mask, std::uint32_t value);
[[nodiscard]] inline scmp_arg_cmp equals(unsigned argument, std::uint32_t value) {
  return has_bits(argument, UINT32_MAX, value);
}

class Calls {
 public:
  // A rule applies if any of its conditions holds. On i386 a filter cannot see the arguments of
  // calls about sockets, so their handlers get every such call. A name may have one rule.
  void handle(const std::vector<std::string>& names, const Handler& handler,
              const std::vector<Condition>& conditions = {{}});
  // The call does nothing, and reports this error, which may be 0.
  void skip(const std::string& name, int error, const Condition& condition = {});

  // Starts a program under the rules. `command` is its path, and then all its arguments.
  pid_t start(char** command);

  // Becomes readable when a call has arrived.
  [[nodiscard]] int descriptor() const { return listener_.get(); }
  // Gives one call to its handler. Returns whether the calling thread runs again.
  bool serve();
  // These fail if the call is no longer being made, since its thread has got a signal or ended.
  bool answer(std::uint64_t id, long result) const;
  [[nodiscard]] bool is_pending(std::uint64_t id) const;
  // Gives the thread a copy of our descriptor, as `number` or, if that is negative, as its lowest
  // free one. Of `flags`, O_CLOEXEC counts. Returns the number, or a negated error number.
  int give(const Call& call, int descriptor, int number, int flags) const;

  [[nodiscard]] BlockedCall blocked_call(pid_t thread, std::size_t word_bytes);

 private:
  struct Rule {
    std::uint32_t action;
    std::vector<Condition> conditions;
    Handler handler;
  };

  [[nodiscard]] scmp_filter_ctx filter_for(std::uint32_t architecture) const;
  void identify(Call& call, std::uint32_t architecture, int number);

  std::map<std::string, Rule, std::less<>> rules_;
  std::map<std::pair<std::uint32_t, int>, std::string> names_;  // by architecture and number
  Descriptor listener_;
};

}  // namespace ijon::supervisor
