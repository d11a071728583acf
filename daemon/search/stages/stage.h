// A stage is one kind of work that a worker does, such as havoc or trimming.
//
// To add one, write NAME_stage.cpp with a class and a function make_NAME_stage, and put NAME in the
// list in this folder's meson.build. Most stages work through one entry at a time: derive those
// from EntryStage, whose header has a whole example.
#pragma once

#include <memory>

#include "search/stages/stage_list.h"
#include "search/techniques/worker.h"

namespace ijon {

class Stage {
 public:
  virtual ~Stage() = default;

  // Makes at most one round trip to the target. Returns false if the stage has nothing to do now;
  // the next stage in the list is then asked. A stage that always returns true starves those after
  // it, havoc included.
  virtual bool step() = 0;

  // Finishes work that has been put off, before the last checkpoint. It is not called if the
  // target has failed.
  virtual void wind_up() {}
};

#define IJON_DECLARE_STAGE(name) std::unique_ptr<Stage> make_##name##_stage(Worker& worker);
IJON_EACH_STAGE(IJON_DECLARE_STAGE)
#undef IJON_DECLARE_STAGE

}  // namespace ijon
