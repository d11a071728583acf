#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "fleet/fleet_group.h"
#include "fleet/session.h"
#include "support/time.h"

namespace ijon {

// Carries one group's inputs to and from its Redis stream. Only the link's thread may use it,
// except that any thread may call `group`.
class GroupStream {
 public:
  GroupStream(const std::string& name, std::uint64_t daemon_id,
              std::function<void(const std::string&)> warn);

  [[nodiscard]] FleetGroup& group() { return group_; }

  // Reads a batch and publishes one. Returns whether more waits. Throws as the session does, and
  // can then be called again with nothing lost.
  bool step(RedisSession& session);

  // Call this when the connection is lost, so that the next step opens the stream again.
  void note_disconnection() { token_.clear(); }

 private:
  void open(RedisSession& session);
  void note_loss();
  bool read(RedisSession& session);
  bool publish(RedisSession& session);
  RedisWords send(RedisSession& session, const std::vector<Outbox::Item>& items,
                  bool with_contents) const;

  RedisWords keys_;
  std::uint64_t daemon_id_;
  std::function<void(const std::string&)> warn_;
  FleetGroup group_;
  std::string token_;  // empty until the stream is open
  std::uint64_t stream_ = 0;
  double best_allowance_ = 0;
  Instant last_allowance_;
  Instant losses_forgotten_;
  Seconds delay_after_loss_{0};
  Instant next_publication_;
  bool has_named_bad_entry_ = false;
  bool has_named_long_input_ = false;
};

}  // namespace ijon
