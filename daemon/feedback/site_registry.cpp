#include "feedback/site_registry.h"

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstdio>

namespace ijon {
namespace {

bool matches(const Mute& mute, const Site& site) {
  return mute.line == site.line && (site.file == mute.file || site.file.ends_with("/" + mute.file));
}

}  // namespace

SiteIndex SiteRegistry::add(const Site& site) {
  const auto [known, is_new] = indices_.emplace(site.id, sites_.size());
  if (is_new) sites_.push_back({site});
  return known->second;
}

std::vector<SiteIndex> SiteRegistry::apply_mutes() {
  std::vector<SiteIndex> changed;
  for (std::size_t index = 1; index < sites_.size(); index++) {
    SiteState& state = sites_[index];
    const bool is_muted =
        std::ranges::any_of(mutes_, [&](const Mute& mute) { return matches(mute, state.site); });
    if (std::exchange(state.is_muted, is_muted) != is_muted) changed.push_back(index);
  }
  return changed;
}

std::string SiteRegistry::slot_name(SiteIndex index, std::uint64_t key) const {
  const Site& site = sites_[index].site;
  std::array<char, 80> name{};
  std::snprintf(name.data(), name.size(), "site:%016" PRIx64 ",line:%" PRIu32 ",slot:", site.id,
                site.line);
  return name.data() + site.slot_text(key);
}

}  // namespace ijon
