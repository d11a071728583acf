#include "service/requests.h"

#include "search/state/steering.h"
#include "service/mutes.h"
#include "support/error.h"
#include "support/text.h"

namespace ijon {
namespace {

std::vector<TargetRecord> without_slots(std::vector<TargetRecord> records) {
  for (TargetRecord& record : records) {
    for (SiteSummary& site : record.summary.sites) site.slots.clear();
  }
  return records;
}

std::string steer(Campaign& campaign, const Request& request) {
  const std::vector<std::string>& words = request.arguments;
  const bool adds = request.action == Action::annotate;
  if (words.size() != (adds ? 2 : 1)) throw UsageError{"the request has the wrong arguments"};
  return adds ? annotate(campaign, words[0], words[1]) : unannotate(campaign, words[0]);
}

}  // namespace

std::string serve(const Request& request, TargetRegistry& registry,
                  const std::function<void()>& stop_daemon) {
  const std::string& name = request.target;
  switch (request.action) {
    case Action::status: return encode_records(registry.records());
    case Action::outline: return encode_records(without_slots(registry.records()));
    case Action::attach:
      registry.attach({name, request.arguments, request.directory, request.options});
      break;
    case Action::detach: registry.detach(name); break;
    case Action::pause: registry.find(name)->set_paused(true); break;
    case Action::resume: registry.resume(name); break;
    case Action::add: registry.find(name)->add(request.arguments); break;
    case Action::mute:
    case Action::unmute:
      registry.find(name)->change_mutes([&](const TargetRecord& record, std::vector<Mute>& mutes) {
        set_muted(mutes, record.summary.sites, join(request.arguments, " "),
                  request.action == Action::mute);
      });
      break;
    case Action::annotate:
    case Action::unannotate:
      return registry.find(name)->change_campaign(
          [&](Campaign& campaign) { return steer(campaign, request); });
    case Action::stop: stop_daemon(); break;
  }
  return {};
}

}  // namespace ijon
