// Typed tests that use a framework's assertions, of a kind that goes on after a failure.
#if defined(GOOGLETEST)
#include <gtest/gtest.h>
#define CHECK EXPECT_TRUE
#define TEST_CASE(name) TEST(Typed, All)
#elif defined(DOCTEST)
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>
#elif __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#else
#include <catch2/catch.hpp>
#endif
// The framework's header must come first.
#include <ijon/test.h>

IJON_TEST(fails, unsigned char number) {
  CHECK(number != 9);
  CHECK(number < 200);
}

IJON_TEST(passes, unsigned char number) { CHECK(number + 1 > 0); }

#ifndef WITHOUT_CALL
TEST_CASE("typed") { CHECK(ijon::run_tests() == 0); }
#endif
