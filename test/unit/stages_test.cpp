// The comparison solver, the climb, the trimmer and the checking of faults, each on a fake target.
#include <algorithm>
#include <thread>

#include "search/stages/entry_stage.h"
#include "search/techniques/climb.h"
#include "search/techniques/trimmer.h"
#include "test/support/catch.h"
#include "test/unit/fake_executor.h"

namespace ijon {
namespace {

std::uint32_t word_at(std::string_view input, std::size_t offset) {
  std::uint32_t word = 0;
  if (input.size() >= offset + sizeof word) std::memcpy(&word, &input[offset], sizeof word);
  return word;
}

Batch batch_of(std::initializer_list<std::string_view> inputs) {
  Batch batch;
  for (const std::string_view input : inputs) batch.add(as_bytes(input));
  return batch;
}

// Gives one entry to the stage, and runs only that stage and calibration, to their end.
Checkpoint work_through(FakeCampaign& fake, std::unique_ptr<Stage> (*make)(Worker&),
                        std::string_view input, const Site& site = {}) {
  const std::unique_ptr<Stage> calibration = make_calibration_stage(fake.worker);
  const std::unique_ptr<Stage> stage = make(fake.worker);
  EntryStage& entry_stage = *fake.worker.entry_stages.at(0);
  const SharedBytes bytes = share(to_bytes(input));
  Turn turn;
  {
    const Campaign::Access state = fake.campaign.lock();
    const SiteIndex index = state->add_site(site);
    const Find find{bytes, {Origin::seed}, Cost{1000}};
    std::vector<std::uint32_t> improved;
    if (site.is_goal()) {
      state->offer_scores(find, std::vector<Score>{{index}}, improved);
    } else {
      state->keep(find, {{{.key = ijon_simple_hash(1), .bucket = 1}}});
    }
    turn = state->begin_turn(Cost{1}, fake.worker.random);
    Entry entry = turn.entry;
    entry.mutants = entry.misses = 1000;
    REQUIRE(entry_stage.consider(turn, entry, site) != 0);
  }
  do {
    entry_stage.earn_time(Cost::milliseconds(1000), {});
  } while (calibration->step() || stage->step());
  make_verification_stage(fake.worker)->wind_up();
  return fake.campaign.take_checkpoint();
}

TEST_CASE("solver: an operand is replaced where it stands, or climbed where it is computed") {
  const std::uint32_t factor = GENERATE(1U, 40503U);
  constexpr std::uint32_t wanted = 0x5be1c0de;
  FakeCampaign fake([&](std::string_view input, FakeRun& run) {
    if (run.compare(7, word_at(input, 5) * factor, wanted)) run.take_edge(1);
  });
  const Checkpoint found = work_through(
      fake, factor == 1 ? make_comparison_stage : make_solver_stage, std::string(12, '\0'));
  REQUIRE(found.queue.size() == 2);
  CHECK(word_at(as_text(*found.queue[1].bytes), 5) * factor == wanted);
  CHECK(found.queue[1].parent == 0U);
  CHECK(found.summary.counters.executions < (factor == 1 ? 300U : 5000U));
}

TEST_CASE("size fields: a length is learnt with its stretch, and a mere tag is not") {
  FakeCampaign fake([](std::string_view input, FakeRun& run) {
    if (input.empty() || input[0] != 2) return;
    run.take_edge(1);
    const std::size_t end = 5 + std::size_t{word_at(input, 1)};
    if (end < input.size() && input[end] == '!') run.take_edge(2);
  });
  const std::string input("\2\3\0\0\0\xf1\xf2\xf3!\xf4", 10);
  work_through(fake, make_size_field_stage, input);
  const MeasuredInput* measured = fake.worker.size_fields.of(as_bytes(input));
  REQUIRE(measured != nullptr);
  REQUIRE(measured->size_fields.size() == 1);
  CHECK(measured->size_fields[0].place == ByteRange{1, 4});
  CHECK(measured->size_fields[0].stretch == ByteRange{5, 3});
}

TEST_CASE("solver: it sees a comparison that needs more bytes than the entry has") {
  FakeCampaign fake([](std::string_view input, FakeRun& run) {
    if (run.compare(7, word_at(input, 20), 0xfeedface)) run.take_edge(1);
  });
  const Checkpoint found = work_through(fake, make_comparison_stage, "ab");
  CHECK(word_at(as_text(*found.queue.back().bytes), 20) == 0xfeedface);
}

TEST_CASE("climb: it finds just the bytes that move a number, in a long input too") {
  const std::size_t size = GENERATE(40, 5000);
  FakeCampaign fake([](std::string_view input, FakeRun& run) { run.maximise(word_at(input, 30)); });
  const SharedBytes input = share(Bytes(size));
  InputPart part(*fake.worker.format, Turn{.entry = {.bytes = input}}, {0, size});
  std::set<std::size_t> moving;
  const Moved moved = [&](std::optional<std::size_t> position, const Run& run, ByteView) {
    const bool has_moved = run.records.back().value != 0;
    if (position && has_moved) moving.insert(*position);
    return has_moved;
  };
  FakeCampaign::finish(find_moving_bytes(fake.worker.runner, part, *input, moved));
  CHECK(moving == std::set<std::size_t>{30, 31, 32, 33});
  CHECK(fake.campaign.take_checkpoint().summary.counters.executions < 400);
}

TEST_CASE("climb: the stage takes a goal to its top, across carries") {
  constexpr std::int64_t top = 0x12340000;
  FakeCampaign fake([](std::string_view input, FakeRun& run) {
    run.maximise(UINT32_MAX - std::abs(word_at(input, 2) - top));
  });
  const Checkpoint found =
      work_through(fake, make_annotation_climb_stage, "..\xff\xff\x01\x01..",
                   fake.worker.runner.executor().sites().at(FakeRun::goal_site));
  CHECK(word_at(as_text(*found.best.at(0).bytes), 2) == top);
}

TEST_CASE("climb: a prefix goes on past bytes that matched already") {
  constexpr std::string_view wanted = "Qz....k7";
  const auto prefix_of = [&](std::string_view input) {
    return static_cast<std::uint64_t>(std::ranges::mismatch(input, wanted).in1 - input.begin());
  };
  FakeCampaign fake([](std::string_view, FakeRun&) {});
  const SharedBytes input = share(to_bytes("Q......."));
  InputPart part(*fake.worker.format, Turn{.entry = {.bytes = input}}, {0, input->size()});
  Ascent ascent{
      .measure = [&](const Run&, ByteView whole) { return Height(prefix_of(as_text(whole))); },
      .input = *input,
      .height = 1,
      .positions = {0},
      .top = wanted.size(),
      .max_length = wanted.size(),
      .most_runs = 4096,
      .is_prefix = true};
  FakeCampaign::finish(climb(fake.worker.runner, part, ascent, fake.worker.random));
  CHECK(as_text(ascent.input) == wanted);
}

struct Trimming {
  std::string trim(const std::string& input, const std::string& parent, Origin origin = {}) {
    Find find{
        share(to_bytes(input)), {.origin = origin, .parent = share(to_bytes(parent))}, Cost{1000}};
    const auto has_edge = [](const Observation& seen) { return seen.features.size() == 2; };
    Trimmer trimmer(fake.worker, find, has_edge, has_edge);
    FakeCampaign::finish(trimmer.run());
    return trimmer.has_repeated() ? std::string(as_text(*find.bytes)) : "did not repeat";
  }

  FakeCampaign fake{[](std::string_view input, FakeRun& run) {
    if (input.find('Z', input.find('A')) != std::string_view::npos) run.take_edge(1);
  }};
};

TEST_CASE_METHOD(Trimming, "trimmer: a find loses its end, and blocks of what its mutation added") {
  CHECK(trim("AZ" + std::string(3000, '.'), "A") == "AZ");
  const std::string trimmed = trim("A" + std::string(64, '.') + "Z", "A");
  CHECK((trimmed.starts_with('A') && trimmed.ends_with('Z')));
  CHECK(trimmed.size() < 12);
}

TEST_CASE_METHOD(Trimming, "trimmer: a shared input stays whole, and an unstable one is told") {
  CHECK(trim("AZ....", "A", Origin::shared) == "AZ....");
  CHECK(trim("A.....", "A") == "did not repeat");
}

std::vector<FaultFind> faults_after(FakeCampaign& fake, const Batch& batch) {
  Runner& runner = fake.worker.runner;
  FakeCampaign::finish(runner.run_all(batch, [](std::size_t, const Run&) {}));
  runner.follow_up();
  return fake.campaign.take_checkpoint().faults;
}

TEST_CASE("fault checker: each place of a crash is saved once") {
  FakeCampaign fake([](std::string_view input, FakeRun& run) {
    if (input[0] != '.') run.crash(input[0]);
  });
  const std::vector<FaultFind> faults = faults_after(fake, batch_of({".", "a1", "a2", "b1"}));
  REQUIRE(faults.size() == 2);
  CHECK(as_text(*faults[0].bytes) == "a1");
  CHECK(as_text(*faults[1].bytes) == "b1");
  CHECK(faults[0].alone);
  CHECK(faults_after(fake, batch_of({"a3", "b2"})).empty());
}

TEST_CASE("fault checker: a crash that needs earlier inputs is saved with them") {
  bool is_open = false;
  FakeCampaign fake([&](std::string_view input, FakeRun& run) {
    if (run.run.first_in_process) is_open = false;
    if (input == "use" && is_open) run.crash(1);
    is_open |= input == "open";
  });
  const std::vector<FaultFind> faults = faults_after(fake, batch_of({"open", "other", "use"}));
  REQUIRE(faults.size() == 1);
  CHECK_FALSE(faults[0].alone);
  CHECK(faults[0].earlier == std::vector<Bytes>{to_bytes("open"), to_bytes("other")});
}

TEST_CASE("fault checker: a hang is saved only if it hangs again, and is otherwise evaluated") {
  const int hangs = GENERATE(1, 2);
  int runs = 0;
  FakeCampaign fake([&](std::string_view, FakeRun& run) {
    if (runs++ < hangs) run.run.outcome = Outcome::hang;
  });
  CHECK(faults_after(fake, batch_of({"slow"})).size() == (hangs == 2 ? 1U : 0U));
  CHECK(fake.campaign.waiting_imports() == (hangs == 2 ? 0U : 1U));
}

TEST_CASE("fault checker: a hang on the path of a slow input is not lost") {
  int slow_runs = 0;
  const auto target = [&](std::string_view input, FakeRun& run) {
    if (input == "hang" || slow_runs++ == 0) {
      run.run.outcome = Outcome::hang;
    } else {
      std::this_thread::sleep_for(std::chrono::milliseconds{5});
    }
  };
  FakeCampaign fake(target, {.seed = 1});
  std::vector<FaultFind> faults = faults_after(fake, batch_of({"slow", "hang"}));
  fake.worker.runner.wind_up();
  if (faults.empty()) faults = fake.campaign.take_checkpoint().faults;
  REQUIRE(faults.size() == 1);
  CHECK(as_text(*faults[0].bytes) == "hang");
}

}  // namespace
}  // namespace ijon
