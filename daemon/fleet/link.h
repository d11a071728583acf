#pragma once

#include <condition_variable>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "fleet/group_stream.h"
#include "store/record.h"
#include "support/log.h"

namespace ijon {

// A daemon's one connection to its fleet. Only its own thread ever waits for the server. It tries
// again for ever, and names each trouble once. Thread-safe.
class FleetLink {
 public:
  using Records = std::function<std::vector<TargetRecord>()>;

  // Keeps the link's thread running. The destructor gives a reachable server a quarter of a second
  // to take the last finds; the next start publishes the rest.
  class Running {
   public:
    Running(FleetLink& link, Records records);
    Running(const Running&) = delete;
    Running& operator=(const Running&) = delete;
    ~Running();

   private:
    FleetLink& link_;
    std::jthread thread_;
  };

  FleetLink(RedisAddress address, std::filesystem::path output, Log& log);

  // It lasts as long as the link.
  [[nodiscard]] FleetGroup& group(const std::string& name);

 private:
  void run(const Records& records);
  bool make_round(const Records& records, bool is_last);
  void disconnect();
  void attempt(const std::string& subject, const std::function<void()>& work);
  void note_trouble(const std::string& kind, const std::string& message);
  void say(const std::string& message) const;
  [[nodiscard]] std::map<std::string, GroupStream*> streams();

  const RedisAddress address_;
  const std::filesystem::path output_;
  Log& log_;
  Wakeup cancel_;

  // Only the link's thread uses these.
  std::optional<RedisSession> session_;
  bool is_on_replica_ = false;
  Instant next_report_;
  std::set<std::string> troubles_;  // the kinds that were named since all was last well
  Instant last_trouble_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::string, GroupStream> streams_;
  // Also true before the first attempt to connect.
  bool is_connected_ = true;
  bool is_closing_ = false;
  bool has_ended_ = false;
};

}  // namespace ijon
