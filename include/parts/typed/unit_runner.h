// ---- Running as a unit test ---------------------------------------------------------------------
// With no fuzzer: examples, and then random cases. Each runs in a child process, so that a crash is
// reported like a failed check, can be shrunk, and does not stop the other tests.
extern "C" __attribute__((weak)) int __lsan_do_recoverable_leak_check();

namespace ijon::testing {

struct Options {
  std::vector<std::string> paths;
  uint32_t cases = 300;
  uint32_t seed = 1;
  uint32_t timeout = 10;
  bool forks = true;
  bool lists = false;
  bool has_named_tests = false;
  bool owns_process = false;  // no test framework shares it
};

IJON_COLD_ inline bool is_folder(const std::string& path) {
  struct stat status;
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

IJON_COLD_ inline bool read_all(std::FILE* file, std::string& content) {
  char block[4096];
  for (size_t size = 0; (size = std::fread(block, 1, sizeof block, file)) > 0;)
    content.append(block, size);
  return std::ferror(file) == 0;
}

// A test framework's handlers would report the signal as its own test's failure.
IJON_COLD_ inline void drop_signal_handlers() {
  for (const int number : {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL}) {
    if (number == SIGABRT || __lsan_do_recoverable_leak_check == nullptr)
      std::signal(number, SIG_DFL);
  }
}

class UnitRunner final : Shrinker {
 public:
  IJON_COLD_ UnitRunner(const Options& options, const Choice& choice)
      : options_(options), choice_(choice) {}

  // Returns the number of failures.
  IJON_COLD_ int run_all() {
    source.shared->wants_transcript = steps_that_ran;
    source.shows_example = !options_.forks;
    bool has_only_files = !options_.paths.empty();
    for (const std::string& path : options_.paths) {
      has_only_files = has_only_files && !is_folder(path);
      replay_path(path, true);
    }
    uint32_t tried = 0;
    for (const Test* test = first_test; test != nullptr && !has_only_files; test = test->next) {
      if (!test->is_chosen ||
          failed_.find(std::string(" ") + test->name + " ") != std::string::npos)
        continue;
      try_random_cases(*test);
      tried++;
    }
    std::fprintf(stderr,
                 "ijon: %u example(s), %u test(s) on up to %u random cases each, %d failure(s)\n",
                 replayed_, tried, options_.cases, failures_);
    return failures_;
  }

 private:
  static constexpr uint32_t most_attempts = 100000, most_failing_attempts = 2000;

  // Returns 0 in the child, as fork does.
  IJON_COLD_ pid_t start_child(bool is_quiet) const {
    source.shared->has_finished = 0;
    source.shared->transcript.check[0] = 0;
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child != 0) return child;
    if (!options_.owns_process) drop_signal_handlers();
    std::signal(SIGALRM, SIG_DFL);
    const int nowhere = is_quiet ? open("/dev/null", O_WRONLY) : -1;
    if (nowhere >= 0) dup2(nowhere, STDOUT_FILENO), dup2(nowhere, STDERR_FILENO), close(nowhere);
    return 0;
  }

  // Returns how it has failed, or nothing.
  IJON_COLD_ static std::string await_child(pid_t child) {
    if (child < 0) return "no process could be started for it";
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    const ijon_tests& shared = *source.shared;
    if (shared.transcript.check[0] != 0) return shared.transcript.check;
    if (WIFSIGNALED(status))
      return WTERMSIG(status) == SIGALRM ? "timeout" : strsignal(WTERMSIG(status));
    if (shared.has_finished != 0 && status == 0) return "";
    return "exit status " + spell_number(static_cast<uint64_t>(WEXITSTATUS(status)), false);
  }

  // Runs the input, or the random cases if it is null. Returns as `await_child` does.
  IJON_COLD_ std::string run_child(const std::string* input, bool is_quiet) const {
    if (!options_.forks) return run_here(input), "";
    if (const pid_t child = start_child(is_quiet)) return await_child(child);
    run_here(input);
    source.shared->has_finished = 1;
    // The handlers of exit write out coverage, but a framework's must run only once.
    if (options_.owns_process && !is_quiet) std::exit(0);
    std::fflush(nullptr);
    _exit(__lsan_do_recoverable_leak_check != nullptr && !is_quiet
              ? __lsan_do_recoverable_leak_check()
              : 0);
  }

  IJON_COLD_ static bool receive(int channel, void* data, size_t size) {
    ssize_t got = 0;
    while (size > 0 && (got = recv(channel, data, size, MSG_WAITALL)) < 0 && errno == EINTR)
      continue;
    return static_cast<size_t>(got) == size;
  }

  // Most of the shrinker's attempts pass, so one child runs them until one ends it.
  IJON_COLD_ std::string run_attempt(const std::string& input) {
    size_t size = input.size();
    if (attempt_child_ == 0) {
      int ends[2];
      if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return run_child(&input, true);
      attempt_child_ = start_child(true);
      channel_ = ends[attempt_child_ == 0 ? 1 : 0];
      close(ends[attempt_child_ == 0 ? 0 : 1]);
      while (attempt_child_ == 0) {
        if (!receive(channel_, &size, sizeof size)) _exit(0);
        std::string next(size, 0);
        if (receive(channel_, next.data(), size)) run_here(&next);
        send(channel_, &size, sizeof size, MSG_NOSIGNAL);
      }
    }
    std::string message(reinterpret_cast<const char*>(&size), sizeof size);
    message += input;
    if (send(channel_, message.data(), message.size(), MSG_NOSIGNAL) ==
            static_cast<ssize_t>(message.size()) &&
        receive(channel_, &size, sizeof size)) {
      return "";
    }
    return end_attempts();
  }

  IJON_COLD_ std::string end_attempts() {
    if (attempt_child_ == 0) return "";
    close(channel_);
    return await_child(std::exchange(attempt_child_, 0));
  }

  IJON_COLD_ void run_here(const std::string* input) const {
    for (uint32_t index = 0; index < (input != nullptr ? 1 : options_.cases); index++) {
      const std::string bytes =
          input != nullptr ? *input
          : index == 0     ? ""
                           : with_order("", IJON_EDIT_EXTEND, options_.seed * 0x9e3779b1U + index);
      if (options_.forks) alarm(timeout_);
      test_->run(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
    }
  }

  IJON_COLD_ const ijon_transcript* run(const std::string& input) override {
    const std::string fault = run_attempt(input);
    attempts_ += fault == "timeout" ? most_attempts / 10 * timeout_ : 1;
    if (fault != fault_) return nullptr;
    failing_attempts_++;
    return &source.shared->transcript;
  }

  [[nodiscard]] IJON_COLD_ bool is_spent() const override {
    return attempts_ >= most_attempts || failing_attempts_ >= most_failing_attempts;
  }

  // Shrinks the case that has just failed with `fault_`, and shows it. Returns false if it does not
  // fail alone.
  IJON_COLD_ bool shrink_and_show() {
    Case failing(source.shared->transcript);
    attempts_ = failing_attempts_ = 0;
    const double start = seconds_now();
    if (!failing.is_whole || run_child(&failing.bytes, true) != fault_) return false;
    if (fault_ != "timeout") {
      // A simpler case that takes ten times as long is taken to hang.
      timeout_ = 1 + static_cast<uint32_t>(10 * (seconds_now() - start));
      const Case shrunk = shrink(failing);
      end_attempts();
      timeout_ = options_.timeout;
      // The attempts shared a process, and the result must also fail in one of its own.
      if (run_child(&shrunk.bytes, false) == fault_) {
        failing = shrunk;
      } else {
        run_child(&failing.bytes, false);
      }
    }
    show_failure("", failing.text);
    return true;
  }

  IJON_COLD_ void show_failure(const std::string& path, const std::string& text) {
    const bool is_check = fault_ == source.shared->transcript.check;
    std::fprintf(stderr, "%s%s%s failed%s%s%s\n", path.c_str(), path.empty() ? "" : ": ",
                 test_->name, is_check ? "" : " (", is_check ? "" : fault_.c_str(),
                 is_check ? " on:" : ") on:");
    print_example(std::string("test ") + test_->name + "\n" + text);
    failed_ += std::string(" ") + test_->name + " ";
    failures_++;
  }

  // What the first failure printed would be of the case before it was shrunk, so it is run quietly.
  IJON_COLD_ void try_and_shrink(const std::string* input) {
    if (!(fault_ = run_child(input, true)).empty() && shrink_and_show()) return;
    const std::string first = fault_;
    if (first == "timeout" || !(fault_ = run_child(input, false)).empty() ||
        !(fault_ = first).empty()) {
      show_failure("", Case(source.shared->transcript).text);
      std::fputs("  This is the last case that ran. The failure may need the cases before it.\n",
                 stderr);
    }
  }

  IJON_COLD_ void try_random_cases(const Test& test) {
    test_ = &test;
    for (ijon_step_count& step : source.shared->steps) step.ran = step.refused = 0;
    const int failures = failures_;
    try_and_shrink(nullptr);
    if (failures == failures_ && options_.cases >= Options().cases) report_idle_steps();
  }

  // Random cases may not get as far as some step. But a test in which none runs has tested nothing.
  IJON_COLD_ void report_idle_steps() {
    bool has_run = false, has_idle = false;
    for (const ijon_step_count& step : source.shared->steps) {
      has_run |= step.ran > 0;
      if (step.ran > 0 || step.refused == 0) continue;
      std::fprintf(stderr, "%s: the step %.63s was always refused\n", test_->name, step.name);
      has_idle = true;
    }
    if (has_idle && !has_run) refuse(test_->name, "none of its steps has run");
  }

  IJON_COLD_ void refuse(const std::string& place, const std::string& reason) {
    std::fprintf(stderr, "%s: %s\n", place.c_str(), reason.c_str());
    failures_++;
  }

  IJON_COLD_ void replay_path(const std::string& path, bool is_named) {
    dirent** entries = nullptr;
    const int count = scandir(path.c_str(), &entries, nullptr, alphasort);
    for (int index = 0; index < count; index++) {
      const std::string name = entries[index]->d_name;
      std::free(entries[index]);
      const bool is_clutter = name[0] == '.' || name.back() == '~' || name.rfind("README", 0) == 0;
      if (!is_clutter) replay_path(path + (path.back() == '/' ? "" : "/") + name, false);
    }
    std::free(entries);
    if (count >= 0) return;
    std::string content;
    std::FILE* const file = std::fopen(path.c_str(), "rb");
    if (file != nullptr && read_all(file, content)) {
      replay(path, content, is_named);
    } else {
      refuse(path, std::strerror(errno));
    }
    if (file != nullptr) std::fclose(file);
  }

  IJON_COLD_ void replay(const std::string& path, const std::string& content, bool is_named) {
    ijon_transcript& transcript = source.shared->transcript;
    ExampleReader reader;
    if (!reader.open(content.data(), content.size(), transcript))
      return replay_raw(path, content, is_named);
    const std::string name = reader.word();
    if ((test_ = find_test(name)) == nullptr) {
      return refuse(path + ":" + spell_number(reader.line(), false),
                    "this program has no test " + name);
    }
    if (!test_->is_chosen) return;
    replayed_++;
    source.example_file = path.c_str();
    fault_ = run_child(&content, false);
    source.example_file = "example";
    if (transcript.misfit[0] != 0) {
      std::fprintf(stderr, "%s:%s\n", path.c_str(), transcript.misfit);
      failures_++;
    } else if (!fault_.empty()) {
      show_failure(path, Case(transcript).text);
    }
  }

  // A fuzzer's input. Any bytes are one, so an example with a damaged title must not pass for it.
  IJON_COLD_ void replay_raw(const std::string& path, const std::string& content, bool is_named) {
    const std::string name = path.substr(path.rfind('/') + 1);
    const bool is_from_fuzzer =
        name.rfind("id:", 0) == 0 || (is_named && name.find('.') == std::string::npos);
    if (!is_from_fuzzer)
      return refuse(path + ":1",
                    "an example is UTF-8 text that begins with the line \"test NAME\"");
    const auto* input = reinterpret_cast<const uint8_t*>(content.data());
    size_t size = content.size();
    if (choice_.count > 1 && name.rfind("id:", 0) == 0)
      return refuse(path, "name the test that this input is for");
    test_ = &choice_.pick(input, size);
    replayed_++;
    const std::string bytes = content.substr(content.size() - size);
    try_and_shrink(&bytes);
  }

  const Options& options_;
  const Choice& choice_;
  uint32_t timeout_ = options_.timeout;  // in seconds, for the next case
  const Test* test_ = nullptr;
  std::string fault_;
  std::string failed_;  // the names of the tests that have, each between spaces
  uint32_t attempts_ = 0, failing_attempts_ = 0;
  pid_t attempt_child_ = 0;
  int channel_ = -1;  // to that child
  uint32_t replayed_ = 0;
  int failures_ = 0;
};

}  // namespace ijon::testing
