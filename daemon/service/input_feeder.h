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

// Feeds one campaign the inputs that come from outside it: seeds, inputs that the user added, and
// the finds of its group, its fleet and its sync folders.
class InputFeeder {
 public:
  // Imports the seeds and every input that the user has ever added. `group` may be null. Reading of
  // the fleet's stream continues from `saved` if the same build of the target saved that cursor,
  // and otherwise starts from the beginning.
  InputFeeder(Campaign& campaign, const TargetPlan& plan, const TargetFolder& folder,
              const Group* group, const std::optional<FleetCursor>& saved,
              const std::function<void(const std::string&)>& warn);

  // Imports the next batch from the group, the fleet and each sync folder. It does nothing while
  // earlier imports still wait to be run, which bounds their memory.
  void feed();

  void offer(std::vector<Import> imports);

  // The place in the fleet's stream up to which every input has been run. The next checkpoint holds
  // all that was kept of those, so this cursor may be saved with it.
  [[nodiscard]] const std::optional<FleetCursor>& settled_cursor();

 private:
  Campaign& campaign_;
  std::string name_;
  const Group* group_;
  Group::Cursor cursor_ = 0;
  std::vector<SyncFolder> sync_folders_;
  std::shared_ptr<Subscription> subscription_;
  std::optional<FleetCursor> imported_;
  std::optional<FleetCursor> settled_;
  bool first_batch_ = true;
};

}  // namespace ijon
