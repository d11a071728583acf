#include "libfuzzer/stop_signals.h"

#include <poll.h>
#include <sys/signalfd.h>

#include <array>
#include <csignal>

#include "support/error.h"

namespace ijon::libfuzzer {

StopSignals::StopSignals() {
  sigset_t stopping{};
  for (const int number : {SIGINT, SIGTERM, SIGUSR1, SIGUSR2}) ::sigaddset(&stopping, number);
  struct sigaction hangup{};
  ::sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) ::sigaddset(&stopping, SIGHUP);  // ignored under nohup
  // With these two blocked, a closed log or a limit on file sizes only makes one write fail.
  sigset_t blocked = stopping;
  for (const int number : {SIGPIPE, SIGXFSZ}) ::sigaddset(&blocked, number);
  ::pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  signals_ = Descriptor{::signalfd(-1, &stopping, SFD_CLOEXEC)};
  if (!signals_) throw system_failure("cannot watch for signals");
  watcher_ = std::jthread{[this] { watch(); }};
}

bool StopSignals::is_interruption() const {
  return arrived_ && number_ != SIGUSR1 && number_ != SIGUSR2;
}

void StopSignals::watch() {
  std::array<pollfd, 2> events{{{signals_.get(), POLLIN, 0}, {closing_.descriptor(), POLLIN, 0}}};
  while (::poll(events.data(), events.size(), -1) < 0 && errno == EINTR) continue;
  signalfd_siginfo signal{};
  if (events[0].revents == 0 || ::read(signals_.get(), &signal, sizeof signal) <= 0) return;
  number_ = static_cast<int>(signal.ssi_signo);
  arrived_ = true;
}

}  // namespace ijon::libfuzzer
