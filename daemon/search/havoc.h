#pragma once

#include <functional>
#include <vector>

#include "search/health.h"
#include "search/snapshots/cut_planner.h"
#include "search/workshop.h"

namespace ijon {

// The main stage: gives entries their turns, and runs their mutants.
class Havoc {
 public:
  // `offer_turn` sees each turn, with the campaign locked, and may start other work on its entry.
  using OfferTurn = std::function<void(const Turn&, Knowledge&)>;

  Havoc(Workshop& workshop, OfferTurn offer_turn)
      : workshop_(workshop), offer_turn_(std::move(offer_turn)), health_(workshop) {}

  // Makes and runs one batch.
  Task run_batch();

 private:
  void begin_turns();
  void mutate(const Turn& turn);
  bool mutate_in_harness(const Turn& turn);
  void see(std::size_t index, const Run& run);

  struct Tally {
    std::size_t end = 0;  // of its mutants in the batch
    std::size_t runs = 0;
    double cost = 0;
  };

  Workshop& workshop_;
  OfferTurn offer_turn_;
  Health health_;
  CutPlanner cutter_;
  double pace_ = 0;  // what a batch should cost
  std::vector<Turn> turns_;
  std::vector<Tally> tallies_;  // by turn
  std::size_t turn_ = 0;        // whose results are being read
  Batch batch_;
  std::vector<std::optional<Recipe>> recipes_;
  double until_sample_ = 0;
  bool has_found_ = false;
};

}  // namespace ijon
