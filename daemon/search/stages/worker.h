#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "mutate/tokens.h"
#include "search/formats/input_format.h"
#include "search/running/evaluator.h"
#include "search/running/runner.h"
#include "search/stages/tuning.h"
#include "support/random.h"

namespace ijon {

class EntryStage;

// What the stages of one fuzzer share. Only `campaign` is shared with other threads.
struct Worker {
  // Starts the target. `lane` numbers the campaign's workers, and gives each other random numbers.
  Worker(Campaign& shared, unsigned lane, std::filesystem::path file, ExecutorFactory factory,
         const std::atomic<bool>* interrupt = nullptr)
      : campaign(shared),
        settings(shared.settings()),
        input_file(std::move(file)),
        start_executor(std::move(factory)),
        random(ijon_simple_hash(settings.seed) + lane * 0x9e3779b9U),
        runner(shared, start_executor(main_options(), interrupt), diagnoser("-diagnose")) {
    for (std::size_t build = 1; build < settings.builds(); build++) {
      runner.add_twin(start_executor(executor_options("", build), interrupt),
                      diagnoser("-diagnose-" + std::to_string(build)));
    }
  }

  // Each executor needs an input file of its own, which `suffix` tells apart.
  [[nodiscard]] ExecutorOptions executor_options(const std::string& suffix,
                                                 std::size_t build = 0) const {
    return ijon::executor_options(settings, input_file.string() + suffix, build);
  }

  // Starts an executor that keeps full reports.
  [[nodiscard]] Judge::Start diagnoser(const std::string& suffix) const {
    return [this, suffix](std::size_t build) {
      ExecutorOptions options = executor_options(suffix, build);
      options.diagnose = true;
      return start_executor(std::move(options), nullptr);
    };
  }

  [[nodiscard]] ExecutorOptions main_options() const {
    ExecutorOptions options = executor_options("");
    options.probe_tables = settings.annotations;
    return options;
  }

  template <class Visit>
  void each_runner(Visit visit) {
    visit(runner);
    if (tracer) visit(*tracer);
  }

  // By all its runners.
  Cost spent() {
    Cost total;
    each_runner([&](const Runner& each) { total += each.spent(); });
    return total;
  }

  Campaign& campaign;
  const SearchSettings& settings;
  std::filesystem::path input_file;
  ExecutorFactory start_executor;
  Random random;
  Runner runner;
  std::unique_ptr<Runner> tracer;  // records comparisons; null until a stage has started it
  Evaluator evaluator{campaign, runner};
  Tokens operands{tuning::most_operands};  // from comparisons, for mutation
  Outlines outlines;
  std::unique_ptr<InputFormat> format =
      choose_format({campaign, runner, random, operands, outlines});
  // The part of an input that the trimmer has lately removed for each block that it tried.
  double block_yield = tuning::least_block_yield;
  std::vector<EntryStage*> entry_stages;  // havoc shows them its turns, and shares its time
};

}  // namespace ijon
