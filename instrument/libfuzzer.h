/* What a harness and ijond must agree on to serve libFuzzer's command line.
 *
 * A harness that is started by hand with one of the flags below replaces itself by
 *
 *     ijond --libfuzzer PROGRAM FOLDER COUNT STARTED... WANTED...
 *
 * STARTED are the COUNT arguments that the harness was started with, in FOLDER, and ijond starts it
 * in the same way. WANTED are the arguments to act on. The two differ if LLVMFuzzerInitialize
 * edits them, or if the program passes its own to LLVMFuzzerRunDriver. */
#ifndef IJON_LIBFUZZER_H
#define IJON_LIBFUZZER_H

#include <stdint.h>

#define IJON_LIBFUZZER_SWITCH "--libfuzzer"

/* Every flag of libFuzzer 19. A flag is NUMBER(name, default, help), TEXT(name, help), or
 * IGNORED(name), which ijond names in a warning. */
#define IJON_EACH_LIBFUZZER_FLAG(NUMBER, TEXT, IGNORED)                                           \
  NUMBER(runs, -1, "stop after this many executions; 0 only runs the corpus")                     \
  NUMBER(max_total_time, 0, "stop after this many seconds")                                       \
  TEXT(stop_file, "stop once this file exists and is not empty")                                  \
  NUMBER(max_len, 0, "bytes of the longest input; 0 follows the corpus, from 4096 to 1048576")    \
  NUMBER(timeout, 1200, "seconds for one input")                                                  \
  NUMBER(rss_limit_mb, 2048, "MiB of resident memory; 0 for no limit")                            \
  NUMBER(malloc_limit_mb, 0, "MiB of one allocation; 0 follows -rss_limit_mb")                    \
  NUMBER(detect_leaks, 1, "report an input that leaks, under ASan or LSan")                       \
  TEXT(dict, "a file of tokens")                                                                  \
  TEXT(seed_inputs, "more seeds: files separated by commas, or @FILE with such a list")           \
  NUMBER(seed, 0, "of the random choices; 0 draws one")                                           \
  NUMBER(only_ascii, 0, "make only inputs of printable ASCII and white space")                    \
  NUMBER(reload, 1, "seconds between looks for others' inputs in the first folder; 0 for never")  \
  NUMBER(jobs, 0, "run this many campaigns, each with its log in fuzz-N.log")                     \
  NUMBER(workers, 0, "how many of those run at a time; 0 for half of the CPUs")                   \
  NUMBER(fork, 0, "fuzz with this many workers in one campaign")                                  \
  NUMBER(ignore_crashes, 0, "with -fork, go on after a crash or a leak")                          \
  NUMBER(ignore_timeouts, 1, "with -fork, go on after a timeout")                                 \
  NUMBER(ignore_ooms, 1, "with -fork, go on after an input that needs too much memory")           \
  NUMBER(merge, 0, "add to the first folder those inputs of the others that reach something new") \
  NUMBER(set_cover_merge, 0, "as -merge, but add no input that the other added ones make spare")  \
  TEXT(merge_control_file, "a merge notes its progress there, and resumes from it")               \
  NUMBER(minimize_crash, 0, "shorten the one given file, keeping its fault")                      \
  TEXT(artifact_prefix, "goes before the names of crash-, leak-, oom- and timeout- files")        \
  TEXT(exact_artifact_path, "the whole name of such a file")                                      \
  NUMBER(create_missing_dirs, 0, "create the folders for the corpus and for such files")          \
  NUMBER(error_exitcode, 77, "the exit status for abort, exit or a leak")                         \
  NUMBER(timeout_exitcode, 70, "the exit status for a timeout")                                   \
  NUMBER(close_fd_mask, 0, "discard the harness's stdout (1), stderr (2) or both (3)")            \
  NUMBER(print_final_stats, 0, "print the stat:: lines at the end")                               \
  NUMBER(verbosity, 1, "0 prints no progress")                                                    \
  NUMBER(ignore_remaining_args, 0, "leave the arguments after this one to the harness")           \
  NUMBER(help, 0, "show this help")                                                               \
  IGNORED(analyze_dict)                                                                           \
  IGNORED(cleanse_crash)                                                                          \
  IGNORED(collect_data_flow)                                                                      \
  IGNORED(cross_over)                                                                             \
  IGNORED(cross_over_uniform_dist)                                                                \
  IGNORED(data_flow_trace)                                                                        \
  IGNORED(dump_coverage)                                                                          \
  IGNORED(entropic)                                                                               \
  IGNORED(entropic_feature_frequency_threshold)                                                   \
  IGNORED(entropic_number_of_rarest_features)                                                     \
  IGNORED(entropic_scale_per_exec_time)                                                           \
  IGNORED(exit_on_item)                                                                           \
  IGNORED(exit_on_src_pos)                                                                        \
  IGNORED(features_dir)                                                                           \
  IGNORED(focus_function)                                                                         \
  IGNORED(fork_corpus_groups)                                                                     \
  IGNORED(handle_abrt)                                                                            \
  IGNORED(handle_bus)                                                                             \
  IGNORED(handle_fpe)                                                                             \
  IGNORED(handle_ill)                                                                             \
  IGNORED(handle_int)                                                                             \
  IGNORED(handle_segv)                                                                            \
  IGNORED(handle_term)                                                                            \
  IGNORED(handle_usr1)                                                                            \
  IGNORED(handle_usr2)                                                                            \
  IGNORED(handle_winexcept)                                                                       \
  IGNORED(handle_xfsz)                                                                            \
  IGNORED(keep_seed)                                                                              \
  IGNORED(len_control)                                                                            \
  IGNORED(mutate_depth)                                                                           \
  IGNORED(mutation_graph_file)                                                                    \
  IGNORED(prefer_small)                                                                           \
  IGNORED(print_corpus_stats)                                                                     \
  IGNORED(print_coverage)                                                                         \
  IGNORED(print_full_coverage)                                                                    \
  IGNORED(print_funcs)                                                                            \
  IGNORED(print_pcs)                                                                              \
  IGNORED(purge_allocator_interval)                                                               \
  IGNORED(reduce_depth)                                                                           \
  IGNORED(reduce_inputs)                                                                          \
  IGNORED(report_slow_units)                                                                      \
  IGNORED(shrink)                                                                                 \
  IGNORED(shuffle)                                                                                \
  IGNORED(trace_malloc)                                                                           \
  IGNORED(use_clang_coverage)                                                                     \
  IGNORED(use_cmp)                                                                                \
  IGNORED(use_counters)                                                                           \
  IGNORED(use_memmem)                                                                             \
  IGNORED(use_value_profile)

/* To show a harness's own output and its sanitizer's report, ijond starts it without a segment and
 * with this variable, which names a playlist. The harness then runs the playlist's inputs, whatever
 * its arguments say. */
#define IJON_PLAYLIST_VARIABLE "IJON_PLAYLIST"

/* The start of a playlist. Its items follow, up to the end of the file. */
struct ijon_playlist {
  uint32_t repeats; /* of each input */
  uint32_t close_fd_mask;
};

/* The name follows, and then the input. An input with a name is announced on stderr. */
struct ijon_playlist_item {
  uint32_t name_size;
  uint32_t input_size;
};

#endif
