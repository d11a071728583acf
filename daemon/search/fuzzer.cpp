#include "search/fuzzer.h"

#include "execute/drivers/process_executor.h"
#include "search/automatic/survey.h"
#include "search/stages/stage.h"
#include "typed/listing.h"

namespace ijon {
namespace {

std::unique_ptr<Executor> start_process(ExecutorOptions options,
                                        const std::atomic<bool>* interrupt) {
  const bool is_split = options.command.is_split_into_tests;
  auto executor = std::make_unique<ProcessExecutor>(std::move(options), interrupt);
  typed::ask_for_listing(*executor);
  typed::Listing listing = typed::listing_of(*executor);
  if (is_split && !listing.tests.empty()) throw typed::HasTests{std::move(listing)};
  return executor;
}

}  // namespace

Fuzzer::Fuzzer(Campaign& campaign, unsigned lane, const std::filesystem::path& input_file,
               const std::atomic<bool>* interrupt)
    : worker_(std::make_unique<Worker>(campaign, lane, input_file, start_process, interrupt)) {
#define IJON_ADD_STAGE(name) stages_.push_back(make_##name##_stage(*worker_));
  IJON_EACH_STAGE(IJON_ADD_STAGE)
#undef IJON_ADD_STAGE
}

Fuzzer::~Fuzzer() = default;

void Fuzzer::work(std::chrono::milliseconds slice, int cpu, const std::atomic<bool>& interrupt) {
  const Clock::time_point end = Clock::now() + slice;
  while (!worker_->campaign.finished() && !interrupt) {
    worker_->each_runner([&](Runner& runner) { runner.bind(cpu, &interrupt); });
    for (const std::unique_ptr<Stage>& stage : stages_) {
      if (stage->step()) break;
    }
    worker_->each_runner([](Runner& runner) { runner.follow_up(); });
    if (Clock::now() >= end) break;
  }
}

void Fuzzer::make(Survey& survey) {
  for (Task task = survey.run(worker_->runner, worker_->random); !task.done();) task.step();
}

void Fuzzer::wind_up() {
  worker_->each_runner([](Runner& runner) { runner.bind(-1, nullptr); });
  for (const std::unique_ptr<Stage>& stage : stages_) stage->wind_up();
  worker_->each_runner([](Runner& runner) { runner.wind_up(); });
}

}  // namespace ijon
