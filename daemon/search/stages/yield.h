// What a stage has found for its work, by which havoc and the other stages share the time.
#pragma once

#include "search/techniques/tuning.h"

namespace ijon {

struct Yield {
  Cost spent;
  Cost dry_spell;
  double finds = 0;  // that brought more than a new count

  void add(Cost work, std::size_t found) {
    spent += work;
    dry_spell = found > 0 ? dry_spell * tuning::dry_spell_kept_by_a_find : dry_spell + work;
    finds += static_cast<double>(found);
  }
};

}  // namespace ijon
