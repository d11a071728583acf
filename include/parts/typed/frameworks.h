// ---- Test frameworks ----------------------------------------------------------------------------
// A framework only notes a failed CHECK or EXPECT, in a process whose notes nobody would read. So
// while a typed test runs, each failed assertion ends it as a failed IJON_CHECK does. One file that
// includes both headers sets this up for the whole program.
#ifdef GTEST_NAME_
#define IJON_HAS_GOOGLETEST_
#endif
#if defined(DOCTEST_VERSION_MAJOR) && !defined(DOCTEST_CONFIG_DISABLE)
#define IJON_HAS_DOCTEST_
#endif
#if defined(INTERNAL_CATCH_TRY) && defined(TWOBLUECUBES_SINGLE_INCLUDE_CATCH_HPP_INCLUDED)
#define IJON_HAS_CATCH_2_
#elif defined(INTERNAL_CATCH_TRY)
#define IJON_HAS_CATCH_3_
#ifndef CATCH_AMALGAMATED_HPP_INCLUDED
#include <catch2/catch_assertion_result.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#endif
#endif

// The text of one macro of each framework. It changes when a framework's header is included.
#define IJON_QUOTE_(...) IJON_QUOTE_NOW_(__VA_ARGS__)
#define IJON_QUOTE_NOW_(...) #__VA_ARGS__
#define IJON_FRAMEWORKS_ IJON_QUOTE_(GTEST_NAME_ DOCTEST_VERSION_MAJOR INTERNAL_CATCH_TRY)

namespace ijon::testing {

constexpr std::string_view frameworks_seen = IJON_FRAMEWORKS_;

// The program calls ijon::run_tests somewhere.
__attribute__((visibility("default"))) inline bool has_own_call = false;
// It has come to its typed tests, in any way.
__attribute__((visibility("default"))) inline bool has_started = false;
// Is called with true before each run, and with false after it.
__attribute__((visibility("default"))) inline void (*divert_assertions)(bool) = nullptr;

#if defined(IJON_HAS_GOOGLETEST_) || defined(IJON_HAS_DOCTEST_) || defined(IJON_HAS_CATCH_2_) || \
    defined(IJON_HAS_CATCH_3_)
#define IJON_HAS_FRAMEWORK_

// `condition` is as in the source, and is empty if the framework does not tell it.
IJON_COLD_ inline void fail_assertion(const char* file, size_t line, const std::string& condition,
                                      const std::string& details) {
  if (!source.is_running) return;
  file = file != nullptr ? file : "?";
  std::fflush(stdout);
  std::fprintf(stderr, "%s:%zu: %s%s failed\n", file, line,
               condition.empty() ? "an assertion" : "Assertion ", condition.c_str());
  if (!details.empty()) print_example(details);
  note_check(file, static_cast<int>(line), condition.c_str());
  std::abort();
}
#endif

#ifdef IJON_HAS_GOOGLETEST_
struct GoogleTestListener : ::testing::EmptyTestEventListener {
  IJON_COLD_ void OnTestPartResult(const ::testing::TestPartResult& result) override {
    if (!result.failed()) return;
    fail_assertion(result.file_name(), static_cast<size_t>(result.line_number()), "",
                   result.summary());
  }
};

inline const bool hears_googletest =
    (::testing::UnitTest::GetInstance()->listeners().Append(new GoogleTestListener), true);
#endif

#ifdef IJON_HAS_DOCTEST_
struct DoctestListener : doctest::IReporter {
  explicit DoctestListener(const doctest::ContextOptions&) {}

  IJON_UNCOVERED_ void log_assert(const doctest::AssertData& data) override {
    if (!data.m_failed || (data.m_at & doctest::assertType::is_warn) != 0) return;
    fail_assertion(data.m_file, static_cast<size_t>(data.m_line),
                   std::string(doctest::assertString(data.m_at)) + "(" + data.m_expr + ")",
                   (data.m_threw ? data.m_exception : data.m_decomp).c_str());
  }

  IJON_COLD_ void log_message(const doctest::MessageData& data) override {
    if ((data.m_severity & doctest::assertType::is_warn) != 0) return;
    fail_assertion(data.m_file, static_cast<size_t>(data.m_line), "", data.m_string.c_str());
  }

  void report_query(const doctest::QueryData&) override {}
  void test_run_start() override {}
  void test_run_end(const doctest::TestRunStats&) override {}
  void test_case_start(const doctest::TestCaseData&) override {}
  void test_case_reenter(const doctest::TestCaseData&) override {}
  void test_case_end(const doctest::CurrentTestCaseStats&) override {}
  void test_case_exception(const doctest::TestCaseException&) override {}
  void test_case_skipped(const doctest::TestCaseData&) override {}
  void subcase_start(const doctest::SubcaseSignature&) override {}
  void subcase_end() override {}
};

inline const int hears_doctest = doctest::registerReporter<DoctestListener>("ijon", 0, false);
#endif

#ifdef IJON_HAS_CATCH_3_
struct CatchListener : Catch::EventListenerBase {
  using EventListenerBase::EventListenerBase;

  IJON_COLD_ void assertionEnded(const Catch::AssertionStats& stats) override {
    const Catch::AssertionResult& result = stats.assertionResult;
    if (result.isOk()) return;
    fail_assertion(
        result.getSourceInfo().file, result.getSourceInfo().line, result.getExpressionInMacro(),
        result.hasMessage() ? std::string(result.getMessage()) : result.getExpandedExpression());
  }
};

inline const Catch::ListenerRegistrar<CatchListener> hears_catch("ijon");
#endif

#ifdef IJON_HAS_CATCH_2_
// Version 2 declares its listeners only in the file that has its `main`. So this takes the place of
// the part that its assertions report to.
class CatchCapture : public Catch::IResultCapture {
  using Info = const Catch::AssertionInfo&;
  using Reaction = Catch::AssertionReaction&;
  using Result = Catch::ResultWas::OfType;

 public:
  IJON_UNCOVERED_ static void divert(bool is_starting) {
    static CatchCapture ours;
    static Catch::IResultCapture* theirs = nullptr;
    Catch::IMutableContext& context = Catch::getCurrentMutableContext();
    if (is_starting) theirs = context.getResultCapture();
    context.setResultCapture(is_starting ? &ours : theirs);
  }

  IJON_UNCOVERED_ void handleExpr(Info info, const Catch::ITransientExpression& expression,
                                  Reaction) override {
    has_passed_ = expression.getResult() != Catch::isFalseTest(info.resultDisposition);
    if (has_passed_) return;
    Catch::ReusableStringStream values;
    expression.streamReconstructedExpression(values.get());
    fail(info, values.str());
  }

  IJON_UNCOVERED_ void handleMessage(Info info, Result result, const Catch::StringRef& message,
                                     Reaction) override {
    if (!(has_passed_ = Catch::isOk(result))) fail(info, static_cast<std::string>(message));
  }

  void handleNonExpr(Info info, Result result, Reaction reaction) override {
    handleMessage(info, result, "", reaction);
  }
  void handleUnexpectedExceptionNotThrown(Info info, Reaction) override {
    fail(info, "nothing was thrown");
  }
  void handleUnexpectedInflightException(Info info, const std::string& message, Reaction) override {
    fail(info, "an exception was thrown: " + message);
  }
  void handleIncomplete(Info info) override { fail(info, "an exception was thrown"); }
  void handleFatalErrorCondition(Catch::StringRef) override { std::abort(); }
  bool lastAssertionPassed() override { return has_passed_; }
  void assertionPassed() override { has_passed_ = true; }

  bool sectionStarted(const Catch::SectionInfo&, Catch::Counts&) override {
    refuse_use("SECTION", "does not work in an IJON_TEST; use ijon::choose");
  }
  Catch::IGeneratorTracker& acquireGeneratorTracker(Catch::StringRef,
                                                    const Catch::SourceLineInfo&) override {
    refuse_use("GENERATE", "does not work in an IJON_TEST; use ijon::choose");
  }

  void sectionEnded(const Catch::SectionEndInfo&) override {}
  void sectionEndedEarly(const Catch::SectionEndInfo&) override {}
  void pushScopedMessage(const Catch::MessageInfo&) override {}
  void popScopedMessage(const Catch::MessageInfo&) override {}
  void emplaceUnscopedMessage(const Catch::MessageBuilder&) override {}
  void exceptionEarlyReported() override {}
  std::string getCurrentTestName() const override { return ""; }
  const Catch::AssertionResult* getLastResult() const override { return nullptr; }
#ifdef CATCH_CONFIG_ENABLE_BENCHMARKING
  void benchmarkPreparing(const std::string&) override {}
  void benchmarkStarting(const Catch::BenchmarkInfo&) override {}
  void benchmarkEnded(const Catch::BenchmarkStats<>&) override {}
  void benchmarkFailed(const std::string&) override {}
#endif

 private:
  IJON_COLD_ void fail(Info info, const std::string& details) {
    has_passed_ = false;
    if (Catch::shouldSuppressFailure(info.resultDisposition)) return;
    fail_assertion(info.lineInfo.file, info.lineInfo.line,
                   static_cast<std::string>(info.macroName) + "(" +
                       static_cast<std::string>(info.capturedExpression) + ")",
                   details);
  }

  bool has_passed_ = true;
};

inline const bool hears_catch = (divert_assertions = CatchCapture::divert, true);
#endif

}  // namespace ijon::testing
