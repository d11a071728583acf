#include "workers/cpu_claim.h"

#include <sched.h>

#include <algorithm>
#include <string>

#include "support/unix_socket.h"

namespace ijon {

std::vector<int> usable_cpus() {
  cpu_set_t allowed{};
  ::sched_getaffinity(0, sizeof allowed, &allowed);
  std::vector<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed)) cpus.push_back(cpu);
  }
  std::rotate(cpus.begin(), std::find(cpus.begin(), cpus.end(), ::sched_getcpu()), cpus.end());
  return cpus;
}

CpuClaim::CpuClaim(const std::vector<int>& candidates) : name_(unix_socket()) {
  for (const int cpu : candidates) {
    if (bind_socket(name_, '\0' + ("ijond-cpu-" + std::to_string(cpu)))) {
      cpu_ = cpu;
      return;
    }
  }
}

void CpuClaim::pin_this_thread() const {
  if (cpu_ < 0) return;
  cpu_set_t only{};
  CPU_SET(cpu_, &only);
  ::sched_setaffinity(0, sizeof only, &only);
}

}  // namespace ijon
