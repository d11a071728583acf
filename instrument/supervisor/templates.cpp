#include "supervisor/templates.h"

#include <algorithm>

#include "supervisor/survey.h"
#include "supervisor/tuning.h"

namespace ijon::supervisor {

Templates::Templates(Monitor& monitor) : monitor_(monitor) {
  monitor.calls().handle({"getpriority"}, [this](const Call& call) { return serve_report(call); },
                         {{equals(0, IJON_REPORT_MARK)}});
}

bool Templates::contains(pid_t process) const {
  return std::ranges::count(templates_, process, &Template::process) > 0;
}

long Templates::serve_report(const Call& call) {
  if (call.integer(1) == IJON_REPORT_FAILURE) {
    monitor_.segment().control.trouble_errno = call.integer(2);
    monitor_.segment().control.trouble = IJON_TROUBLE_FORK;
    ::_exit(EXIT_FAILURE);
  }
  if (call.integer(1) == IJON_REPORT_TEMPLATE) {
    auto* const known = std::ranges::find(templates_, call.thread, &Template::process);
    (known == templates_.end() ? made_ : *known) = {call.thread, call.id};
  } else {
    report_ = call;
  }
  return held;
}

// A thread that blocks the signal, as a sanitizer's own does, is missing from the copies.
bool Templates::freeze(pid_t process, std::size_t number, const std::vector<ino_t>& spared) {
  const Clock::time_point deadline = Clock::now() + tuning::start_limit;
  const Process* const found = monitor_.processes().find(process);
  const std::vector<pid_t> threads =
      found == nullptr ? std::vector<pid_t>{} : found->live_threads();
  if (threads.empty()) return false;
  report_.reset();
  made_ = {};
  monitor_.order(process, threads.front(),
                 number == 0 ? IJON_THREAD_FORK_BASE : IJON_THREAD_FORK_SNAPSHOT);
  monitor_.await_idle(0, deadline);
  if (!report_) return false;
  for (const pid_t thread : std::span(threads).subspan(1))
    monitor_.order(process, thread, IJON_THREAD_PARK);
  if (threads.size() > 1) monitor_.await_idle(0, deadline);

  list_repairs(threads.front(), spared, monitor_.shared());
  if (!monitor_.calls().answer(report_->id, 0)) return false;
  while (made_.process == 0) {
    if (!monitor_.attend(tuning::report_pause) && Clock::now() > deadline) return false;
  }
  end(number);
  templates_.at(number) = made_;
  monitor_.processes().exclude(made_.process);
  return true;
}

void Templates::forget(std::size_t number) {
  monitor_.processes().release(std::exchange(templates_.at(number), {}).process);
}

void Templates::end(std::size_t number) {
  if (process_of(number) == 0) return;
  kill_and_reap(process_of(number));
  forget(number);
}

bool Templates::await_copy(std::size_t number, long answer) {
  Template& source = templates_.at(number);
  monitor_.processes().forget_all_but_helpers();
  report_.reset();
  for (bool has_asked = false; !report_;) {
    if (source.process == 0) return false;
    if (!has_asked && source.call)
      has_asked = monitor_.calls().answer(*std::exchange(source.call, {}), answer);
    if (!monitor_.attend(tuning::report_pause) && has_ended(source.process)) end(number);
  }
  return true;
}

void Templates::make_reused() {
  if (!await_copy(0, IJON_ANSWER_REUSE)) return;
  templates_[reused] = {report_->thread};
  monitor_.processes().add(report_->thread);
  monitor_.calls().answer(report_->id, 0);
  await_reused();
}

void Templates::rewind_reused() {
  monitor_.order(process_of(reused), process_of(reused), IJON_THREAD_REWIND);
  await_reused();
}

void Templates::await_reused() {
  const Template& process = templates_[reused];
  const Clock::time_point deadline = Clock::now() + tuning::renewal_limit;
  while (!process.call) {
    if (monitor_.attend(tuning::longest_pause) ||
        (!has_ended(process.process) && Clock::now() < deadline))
      continue;
    end(reused);
    return;
  }
  monitor_.processes().exclude(process.process);
}

pid_t Templates::copy(std::size_t number, const std::function<void(const Call&)>& prepare) {
  if (!await_copy(number, 0)) return 0;
  if (prepare) prepare(*report_);
  monitor_.processes().add(report_->thread);
  lifeline_.tie(report_->thread);
  monitor_.calls().answer(report_->id, 0);
  return report_->thread;
}

}  // namespace ijon::supervisor
