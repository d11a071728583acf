// Catch2, in version 2 or 3. Tests keep to what both have.
#pragma once

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#else
#include <catch2/catch.hpp>
#endif

// Says that this machine cannot run the rest of a case. run_cases.py then counts it as skipped.
#define NOT_RUN(reason)            \
  do {                             \
    WARN("Not run: " << (reason)); \
    SUCCEED();                     \
  } while (false)
