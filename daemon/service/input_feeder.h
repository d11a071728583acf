#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/plan.h"
#include "search/state/campaign.h"
#include "service/group.h"
#include "service/sync_folder.h"
#include "store/target_folder.h"

namespace ijon {

// Brings one campaign the inputs from outside it.
class InputFeeder {
 public:
  // Offers the seeds, and all that was ever added. `group` may be null. The fleet's stream is
  // read on from `saved`, if this build of the target got there.
  InputFeeder(Campaign& campaign, const TargetPlan& plan, const TargetFolder& folder,
              const Group* group, const std::optional<FleetCursor>& saved,
              const std::function<void(const std::string&)>& warn);

  // Offers a portion from the group, the fleet and each sync folder, once the last has run.
  void feed();

  void offer(std::vector<Import> offers);

  // All that the fleet gave before this place has been judged, so the next checkpoint has its
  // finds.
  [[nodiscard]] const std::optional<FleetCursor>& settled_cursor();

 private:
  Campaign& campaign_;
  std::string name_;
  const Group* group_;
  Group::Cursor cursor_ = 0;
  std::vector<SyncFolder> sources_;
  std::shared_ptr<Subscription> subscription_;
  std::optional<FleetCursor> offered_;
  std::optional<FleetCursor> settled_;
  bool first_portion_ = true;
};

}  // namespace ijon
