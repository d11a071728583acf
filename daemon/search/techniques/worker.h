#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "mutate/tokens.h"
#include "schedule/turn.h"
#include "search/formats/input_format.h"
#include "search/running/evaluator.h"
#include "search/running/runner.h"
#include "search/state/strategy_counts.h"
#include "search/techniques/tuning.h"
#include "support/key_map.h"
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
    if (cmplog) visit(*cmplog);
  }

  // Both by all its runners.
  std::uint64_t run_count() {
    std::uint64_t total = 0;
    each_runner([&](const Runner& each) { total += each.run_count(); });
    return total;
  }
  Cost spent() {
    Cost total;
    each_runner([&](const Runner& each) { total += each.spent(); });
    return total;
  }

  [[nodiscard]] bool uses(Strategy strategy) const { return is_on(strategy, settings.without); }
  // Does `task` unless the strategy is switched off. Its runs and finds are counted for that
  // strategy, apart from those of any other that it applies in turn.
  Task apply(Strategy strategy, Task task);
  // Evaluates the run of an input that the present strategy made from the turn's entry.
  void consider(const Run& run, ByteView input, const Turn& turn);
  // Starts the CmpLog process, unless it runs already.
  Task start_cmplog();
  // Finds the input's records, unless they are known or reading has used up its time.
  // An input with a new edge may go beyond that.
  Task read_records(ByteView input, bool has_new_edge = false);

  Campaign& campaign;
  const SearchSettings& settings;
  std::filesystem::path input_file;
  ExecutorFactory start_executor;
  Random random;
  Runner runner;
  std::unique_ptr<Runner> cmplog;  // records the operands of comparisons; null until it is started
  Evaluator evaluator{campaign, runner};
  Tokens operands{tuning::most_operands};  // from comparisons, for mutation
  KeyMap<bool> answered_questions;         // see Comparison::question; each has been seen equal
  Outlines outlines;
  Notes<MeasuredInput> size_fields;
  Vocabulary vocabulary;
  RecordReader records{is_server(settings.command), settings.max_length};
  std::unique_ptr<InputFormat> format = choose_format(
      {campaign, runner, random, operands, outlines, size_fields, records, vocabulary});
  // The part of an input that the trimmer has lately removed for each block that it tried.
  double block_yield = tuning::least_block_yield;
  std::uint64_t calibrations = 0;         // the candidates that it has taken
  std::uint64_t edge_finds = 0;           // those of them that had a new edge
  std::vector<EntryStage*> entry_stages;  // havoc shows them its turns, and shares its time
  StrategyCounts counts;                  // since they were last added to the campaign's

 private:
  // Charges the runs so far to the present strategy, and returns that.
  Strategy switch_to(Strategy next);

  Strategy strategy_ = Strategy::other;
  std::uint64_t charged_runs_ = 0;
  Cost charged_cost_;
};

}  // namespace ijon
