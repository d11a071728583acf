// The folder of --scratch. The server starts in a copy of it, and before each run that copy is put
// back as it was when the server got ready. Without --scratch, this does nothing.
#pragma once

#include <sys/stat.h>

#include "support/descriptor.h"

namespace ijon::supervisor {

class Scratch {
 public:
  // Enters the copy.
  Scratch();

  void keep() const;
  void reset() const;

 private:
  void mirror(const Descriptor& from, const Descriptor& to) const;
  void mirror_entry(int from, int to, const char* name, const struct stat& facts) const;

  Descriptor working_;
  Descriptor kept_;
  struct stat room_{};
};

}  // namespace ijon::supervisor
