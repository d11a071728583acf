#pragma once

#include <vector>

#include "support/descriptor.h"

namespace ijon {

// The CPUs that the calling thread may use, starting from the one it is on.
[[nodiscard]] std::vector<int> usable_cpus();

// A CPU that no other worker of any ijond on this machine has claimed. The claim is the name of an
// abstract socket, bound but never listened on, so it ends with the process and leaves no file.
class CpuClaim {
 public:
  explicit CpuClaim(const std::vector<int>& candidates);

  // -1 if none was free.
  [[nodiscard]] int cpu() const { return cpu_; }

  void pin_this_thread() const;

 private:
  Descriptor name_;
  int cpu_ = -1;
};

}  // namespace ijon
