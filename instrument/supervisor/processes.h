// The server's processes and threads, and whether they are idle: all blocked at one moment.
//
// An idle server has done all that it can with what it was sent. That holds however it waits, so no
// way of reading or polling has to be imitated.
#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <list>
#include <vector>

#include "support/descriptor.h"

namespace ijon::supervisor {

struct Thread {
  pid_t id = 0;
  char state = 'R';  // as in /proc
  Descriptor stat;
  Descriptor children;
};

struct Process {
  // The oldest first.
  [[nodiscard]] std::vector<pid_t> live_threads() const;

  pid_t id = 0;
  pid_t parent = 0;
  // It was there before the server was frozen, or descends from one that was. No run resets it.
  bool is_helper = false;
  std::vector<Thread> threads;
  std::size_t reported_threads = 1;
};

class Processes {
 public:
  Processes();

  // It may be one that is excluded. Its descendants, and our other children, are found when they
  // appear.
  void add(pid_t process, bool is_helper = false);
  // For a process that is frozen. It is never found again, until it is released.
  void exclude(pid_t process);
  void release(pid_t process);
  void make_helpers_of_all_but(pid_t server);
  void forget_all_but_helpers();

  [[nodiscard]] bool are_idle();

  // The rest tell of the processes as they were last found idle.
  [[nodiscard]] const std::list<Process>& all() const { return processes_; }
  [[nodiscard]] const Process* find(pid_t process) const;
  [[nodiscard]] std::vector<pid_t> live_helpers() const;
  [[nodiscard]] std::size_t count_all_but_helpers() const;

 private:
  bool is_each_thread_blocked();
  bool add_newcomers();
  bool add_children(const Descriptor& list, bool are_helpers);
  [[nodiscard]] std::int64_t processor_time() const;

  std::list<Process> processes_;
  std::list<Process> excluded_;  // with the files that are open for them
  Descriptor own_children_;
  Descriptor last_id_file_;
  long id_at_last_search_ = 0;
  long last_id_ = 0;  // the newest id that the kernel had given out when all were known
};

// The kernel kills a process group when this ends, however the supervisor does. ijond's own such
// tie does not reach a server that has left its group.
class Lifeline {
 public:
  Lifeline();
  void tie(pid_t group) const;

 private:
  std::array<Descriptor, 2> ends_;
};

// These are for our own children. The first does not reap it. The second returns its wait status.
[[nodiscard]] bool has_ended(pid_t child);
int kill_and_reap(pid_t child);

}  // namespace ijon::supervisor
