// The numbers that steer the stages.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

#include "execute/layout.h"
#include "model/cost.h"
#include "schedule/tuning.h"
#include "support/limits.h"

namespace ijon::tuning {

// ---- Havoc ----

// What a batch should cost. While finds come quickly, a short batch lets the search go on from each
// at once. A long one wakes the target less often. So the cost shrinks after a batch with a find,
// and grows after one without.
constexpr Cost least_batch_cost = Cost::microseconds(80);
constexpr Cost most_batch_cost = Cost::milliseconds(2);
constexpr double batch_shrink = 0.5;
constexpr double batch_growth = 1.2;
// A target that forks for each input takes longer over one input than the least batch may cost.
// Its batches cost this many times more, so that they still share one wake-up among a few inputs.
constexpr double forking_batch_factor = 8;
// The rest of a batch is dropped once it has cost this much, since its estimate was far too low.
constexpr Cost abandoned_batch_cost = 16 * most_batch_cost;
// A parent that takes this long has a batch to itself.
constexpr float nanoseconds_of_a_slow_parent = 2e6F;
// No turn is added to a batch that has this many mutants, which leaves room for the longest turn,
// or this many bytes, which keeps it in the processor's cache.
constexpr std::size_t most_havoc_mutants =
    IJON_MOST_INPUTS - static_cast<std::size_t>(most_turn_mutants);
constexpr std::size_t havoc_batch_bytes = limits::mebibyte / 4;

// The cost between two sampled runs. It grows with a run's features, as the work of a sample does,
// which holds sampling to about a hundredth of the time.
constexpr Cost least_sample_gap = Cost::microseconds(40);
constexpr Cost sample_gap_per_feature{600};
// Each find brings the next sample this much nearer. Keeping a find costs far more than a sample,
// so a flood of finds must be noticed early.
constexpr Cost sample_gap_saved_by_a_find = least_sample_gap / 8;

// The health check judges a target after this many runs. A hang takes long, so it counts as many.
constexpr std::uint32_t runs_before_health_check = 200;
constexpr std::uint32_t runs_in_a_hang = 32;

// ---- The time of an entry stage, as a part of havoc's ----

// A stage gets more time the longer havoc has gone without a find, and less the longer it has
// itself. A dry spell is the cost since the last find. The share is even_stage_share times havoc's
// dry spell, divided by stage_handicap times the stage's, and is kept between the least and the
// most. least_stage_evidence is added to both sides, so that two short spells give a ratio near 1.
constexpr double even_stage_share = 0.25;
constexpr double stage_handicap = 4;
constexpr Cost least_stage_evidence = Cost::milliseconds(2);
constexpr double least_stage_share = 0.15;
constexpr double most_stage_share = 1;
// What a stage can save up while it has no work.
constexpr Cost most_stage_credit = Cost::milliseconds(2);
// A find multiplies the dry spell by this.
constexpr double dry_spell_kept_by_a_find = 0.5;

// ---- Importing ----

// Other fuzzers may find inputs faster than this target can run them. So after the first two
// seconds of a burst, imports get three parts of the time and mutation gets one.
constexpr Cost import_burst = Cost::milliseconds(2000);
constexpr double import_parts = 3;
// How long to wait for the worker that has the last of the first inputs.
constexpr std::chrono::milliseconds first_input_wait{1};

// The old inputs that run at once for an annotation that was just put on probes.
constexpr std::size_t examples_in_a_batch = 32;

// ---- Verifying best inputs ----

// Best values improve far more often than whole runs could follow, so those get this part of the
// time at most. Once all are verified, the stage rests for this long.
constexpr double verification_share = 0.05;
constexpr Cost verification_gap = Cost::milliseconds(20);
// They get this long when the target stops.
constexpr std::chrono::seconds last_verification_time{2};

// ---- Calibrating and trimming ----

// A mutation that improves a goal is worth 1 for every so many bytes that the trimmed input is
// longer than its parent, from 1 up to the most. An input ends where its progress does, so one
// that grew by more has got further.
constexpr float bytes_of_progress = 4;
constexpr float most_progress_worth = 8;

// About what one round trip to the target costs. The trimmer tries as many inputs at once as cost
// that much together, up to the most.
constexpr Cost round_trip_cost = Cost::microseconds(30);
constexpr double most_trim_width = 16;
// The rounds in which it tries to remove blocks from inside an input.
constexpr int block_rounds = 4;
// The removals of records, and then of blocks, that are tried on one find, if they cost no more
// than this part of the time that it will get.
constexpr double most_record_attempts = 512;
constexpr double record_attempt_share = 0.25;
// A find with a new edge gets this many, however slow it is.
constexpr double least_record_attempts = 24;
// With no more records than this, each is tried alone from the start.
constexpr std::size_t few_records = 8;
// A round of blocks tries up to this many times the greatest width, of which one in so many starts
// at byte 0.
constexpr std::size_t block_attempts_per_width = 2;
constexpr std::size_t attempts_per_head_attempt = 8;
// Where runs are slow, the gain decides. An attempt costs one run, and the part of the input that
// it removes is saved in all the time that the entry and its descendants get, which is about this
// long. Attempts that repay their cost get as many to a round as the fastest do. An input that
// takes longer than all that time is not trimmed.
constexpr Cost time_of_an_entry = Cost::milliseconds(200);
// The mean gain follows so many rounds. It never falls below the least, so that it is still
// measured.
constexpr double least_block_yield = 0.001;
constexpr double rounds_in_block_yield = 32;
// If few bytes could still be trimmed (this many for each input of a round), the trimmer also tries
// to remove only the last one. If that fails, no shorter prefix is tried.
constexpr std::size_t short_change_bytes = 32;
// A run that took this long might meet the ordinary timeout, so it is trimmed with the patient one.
constexpr double slow_run_nanoseconds = 5e6;
// Where slack is allowed, one byte in so many may stay past the frontier, up to the most.
constexpr std::size_t slack_divisor = 32;
constexpr std::size_t most_slack_bytes = 12;

// A find with only a new count may keep one byte in so many, if its runs are slow.
constexpr std::size_t hurried_slack_divisor = 4;

// ---- Climbing ----

// An entry's annotation is climbed after this many misses, plus two for each of its first so many
// bytes. By then havoc has probably tried each byte.
constexpr std::size_t misses_before_a_climb = 64;
constexpr std::size_t misses_per_byte_before_a_climb = 2;
constexpr std::size_t bytes_that_delay_a_climb = 256;
// The runs without a gain after which that climb ends.
constexpr std::size_t annotation_climb_runs = 4096;
// An input is tested for moving bytes in at most this many blocks, and then in twice as many single
// bytes.
constexpr std::size_t most_tested_blocks = 256;
// A climb starts with at most this many of the bytes that move its number, and ends after this many
// gains, so that one entry cannot hold the stage for ever.
constexpr std::size_t most_climb_positions = 64;
constexpr std::size_t most_climb_gains = 256;
// A byte counts as a terminator if no more than this many of its values keep the number.
constexpr std::size_t most_values_of_a_terminator = 8;

// The variants of a long input run in batches of about this many bytes.
constexpr std::size_t climb_batch_bytes = 4 * limits::mebibyte;

// ---- Limits ----

// An entry's limits are sought once it has had this many misses. The stage's share of the time
// nears the most as havoc's dry spell grows.
constexpr std::uint64_t misses_before_limits = 128;
constexpr double most_limit_share = 0.6;
constexpr Cost dry_spell_for_half_the_limit_share = Cost::milliseconds(100);
// The hits of each probe that are read in a run: while all are awake, and while a few are.
constexpr std::uint32_t sighted_limit_hits = 16;
constexpr std::uint32_t climbed_limit_hits = 512;
// Those of one entry that share the search for the bytes that move them.
constexpr std::size_t most_limits_at_once = 12;
// A climb by bytes ends after so many runs without a gain, and one by mutation after so many rounds
// of so many mutants. Both end at the most cost, since extreme values make slow runs.
constexpr std::size_t limit_climb_runs = 1024;
constexpr std::size_t fruitless_limit_rounds = 6;
constexpr std::size_t limit_mutants = 128;
constexpr Cost most_limit_cost = Cost::milliseconds(60);
// Later climbs go on by mutation only if they have got nearer than all before.
constexpr std::uint32_t climbs_with_mutation = 2;
// The inputs that go to the twins for breaking one limit.
constexpr std::uint32_t most_checked_breaks = 64;

// ---- Records ----

// The format is learnt from ever fewer entries. After the nth entry, n divided by this are skipped.
constexpr std::size_t entries_per_skipped_lesson = 2;

// A random word is long enough to stand nowhere else, and short enough for a small buffer.
constexpr std::size_t random_word_letters = 6;
// The lines that are made from one run's comparisons. Those that come of numbers are mostly chance
// matches of one byte.
constexpr std::size_t most_next_records = 512;
constexpr std::size_t most_lines_from_numbers = 32;
// The known verbs and the program's words that are tried after one entry.
constexpr std::size_t most_next_verbs = 64;
constexpr std::size_t keywords_for_an_entry = 128;
constexpr std::size_t tries_of_a_keyword = 4;
// The pairs of verbs that are tried after a long entry, where the first goes over all its records.
constexpr std::size_t most_revisits = 100;
// An annotation has many more entries than edges do, so only one in this many gets those pairs.
constexpr std::size_t one_revisited_entry_in = 4;
// The end of a run's output whose words are tried. That is about a screen.
constexpr std::size_t last_printed_bytes = 1024;
// A dialogue goes one record deeper with each find, so the stages that add records get this many
// times another stage's share.
constexpr double record_stage_eagerness = 16;
// That share falls once havoc has found more than this many times what the stage has, in the same
// time. So many finds are added to both sides, so that a few decide little. It keeps at least the
// last part.
constexpr double record_stage_allowance = 1.5;
constexpr double record_stage_trust = 16;
constexpr double least_record_stage_merit = 0.1;
// The records of an entry with a new edge are read until reading has had this many times its share.
constexpr double reading_for_a_new_edge = 2;
// Reading's share falls with a program's size. A large one is mostly a parser, with a few loops
// that only look like those over records.
constexpr double edge_finds_that_halve_reading = 500;
// The entries with a new edge that may wait for a busy stage.
constexpr std::size_t most_waiting_entries = 32;

// ---- Outlining ----

// An entry is outlined once it has had more mutants than this, if it is no longer than so many
// bytes. Each of its units costs two runs, so only so many are tried.
constexpr std::uint64_t mutants_before_outlining = 24;
constexpr std::size_t most_outlined_bytes = 1024;
constexpr std::size_t most_outlined_units = 32;

// ---- Size fields ----

// The stage only learns, so its own finds do not set its share of the time.
constexpr double size_field_share = 0.1;
// Each costs a run, and up to four more in each round if raising it loses more than one feature in
// so many.
constexpr std::size_t most_suspected_fields = 256;
constexpr std::size_t features_per_lost_one = 32;
constexpr std::size_t most_nested_lengths = 3;
// The bytes by which a stretch is grown. Both suit items of two, three or four bytes.
constexpr std::size_t narrow_field_growth = 12;
constexpr std::size_t wide_field_growth = 264;
// A stretch grows by at most this much to meet a bound.
constexpr std::size_t most_stretch_growth = 1 << 17;

// ---- Solving comparisons ----

// An entry's comparisons are traced once it has had more mutants than this. Most new entries are
// overtaken by a child before then. The costly ways wait longer still.
constexpr std::uint64_t mutants_before_tracing = 48;
constexpr std::uint64_t mutants_before_solving = 192;
// The operands that are kept as tokens for mutation.
constexpr std::size_t most_operands = 512;
// The blocks in which an input is colourised.
constexpr std::size_t most_colour_blocks = 48;
// Random bytes that are added to an entry, to show what the program would read next.
constexpr std::size_t solver_tail_bytes = 48;
// The replacements for one trace: for comparisons that were tried on other entries, and in all.
constexpr std::size_t most_repeated_replacements = 192;
constexpr std::size_t most_replacements = 2048;
// A check that is off by one lets a bad value down a known path. So the twins run a comparison's
// replacements in its first few entries.
constexpr std::uint64_t replacements_for_the_twins = 3;
// More values than this at one comparison are data, and no table.
constexpr std::uint32_t most_table_rows = 128;
constexpr std::size_t solver_batch_bytes = 8 * limits::mebibyte;
// A comparison is climbed after it has been seen in enough entries. An entry that the stage takes
// again counts as this many more each time, since it may be the only one that gets there.
constexpr std::uint32_t sightings_per_stage_round = 3;
// Text that was found in the input is climbed only once the stage has taken its entry this many
// times.
constexpr std::uint8_t rounds_before_climbing_text = 1;
// The solver's share of the time falls with a program's size.
constexpr double edge_finds_that_halve_solving = 200;
// The comparisons of one trace that are climbed.
constexpr std::size_t most_problems = 3;
// The runs without a gain after which such a climb ends. A climb by distance gets a fixed number.
// A bitwise one gets 256 runs for each byte that it may sweep: two for each byte that moves the
// operand, up to the most.
constexpr std::size_t distance_climb_runs = 512;
constexpr std::size_t most_swept_bytes = 48;
// A number gets the fixed number for both, until the stage has taken its entry this many times.
constexpr std::uint8_t rounds_before_sweeping_numbers = 2;
// A gain counts as none if the goal would need more than this many like it. Such an operand is
// mostly a position or a count, which each changed byte moves by one.
constexpr std::uint64_t most_steps_to_a_goal = 16;
// After a climb, this many of the moving bytes are each tried one higher and one lower.
constexpr std::size_t most_nudged_bytes = 16;
// One byte of a decoded operand is taken to come from at most this many of the input's. Two of them
// are tried together if that makes no more than so many pairs, as with base64.
constexpr std::size_t most_digits = 3;
constexpr std::size_t most_digit_pairs = 4096;
// Two constraints on the same bytes are climbed together if the first has no more bytes than this.
constexpr std::size_t most_paired_bytes = 24;
// A comparison's guard is sought among so many comparisons before it, and a field that the guard
// ties to the changed one within so many bytes. One trace has so many guarded comparisons tried.
constexpr std::size_t guard_reach = 4;
constexpr std::size_t tied_field_reach = 12;
constexpr std::size_t most_guarded_goals = 4;
// A guard that holds at this value or more is also tried with each count up to the most.
constexpr std::uint64_t least_long_length = 16;
constexpr std::uint8_t most_small_count = 4;
// An operand that no byte moves is fed this many new bytes, at each of so many places, behind each
// of so many delimiters.
constexpr std::size_t feeding_bytes = 20;
constexpr std::size_t most_feeding_places = 64;
constexpr std::size_t most_delimiters = 4;

}  // namespace ijon::tuning
