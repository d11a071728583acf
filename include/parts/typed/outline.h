// ijon/test.h: typed tests. State the operations, and get back a failing example that can be read.
//
//     IJON_TEST(decodes_what_it_encodes, std::string text, std::vector<int> sizes) {
//       IJON_CHECK(decode(encode(text, sizes)) == text);
//     }
//
//     IJON_TEST(cache_matches_a_map) {
//       Cache cache(ijon::draw<int>("capacity", 1, 64));
//       std::map<int, int> model;
//       ijon::steps(ijon::step("put", [&](int key, int n) { cache.put(key, model[key] = n); }),
//                   ijon::step("erase", [&](int key) { cache.erase(key), model.erase(key); }),
//                   ijon::invariant([&] { IJON_CHECK(cache.size() <= model.size()); }));
//     }
//
// It needs C++17, gcc or clang, and Linux, and has nothing to link. `ijond -- ./tests` fuzzes each
// test. `./tests DIR` replays the folder's examples, and then tries random cases.
//
//     IJON_TEST(name, parameters...)     a test, whose parameters are drawn
//     IJON_CHECK(condition)              fails the test, and shows both sides of a comparison
//     ijon::draw<T>(name[, least, most]) a value; the bounds are on a number or on a size
//     ijon::choose(name, {a, b, c})      one of a list or of a container
//     ijon::in<least, most>              an integer with bounds, as a parameter or a member
//     ijon::sized<T, least, most>        the same for the size of a string or a container
//     ijon::steps(parts...)              runs any sequence of the steps
//     ijon::step(name, f).when(ready)    a step, with an optional precondition
//     ijon::invariant(f)                 runs before the first step and after each
//     ijon::earlier<T>, ijon::taken<T>   a parameter: what a step returned; `taken` uses it up
//     ijon::maker<T>                     specialise it with a static `make` to add a type
//     ijon::run_tests([folder])          for a program that has its own `main`
//
// In ijon's repository, `./dev header` assembles this file from include/parts/typed/. Edit it
// there.
//
// Copyright (c) The ijon authors. SPDX-License-Identifier: MIT
#ifndef IJON_TEST_H
#define IJON_TEST_H

#if !defined(__cplusplus) || __cplusplus < 201703L
#error "ijon/test.h needs C++17 or later"
#endif

#if __INCLUDE_LEVEL__ > 0 && !defined(IJON_SHOW_WARNINGS)
#pragma GCC system_header
#endif

// A copy of this file works without ijon.h too, but not under ijond.
#if __has_include(<ijon.h>)
#include <ijon.h>
#endif

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iosfwd>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

// The branches of this file are not the test's, so they stay out of its coverage.
#if defined(__clang__)
#define IJON_UNCOVERED_ __attribute__((no_sanitize("coverage")))
#elif __GNUC__ >= 12
#define IJON_UNCOVERED_ __attribute__((no_sanitize_coverage))
#else
#define IJON_UNCOVERED_
#endif

// For what a test's own code calls. If it were inlined there, it would be covered after all.
#define IJON_ENTRY_ IJON_UNCOVERED_ __attribute__((noinline))

// For code that no ordinary run reaches. Optimising it would only make tests slow to compile.
#ifdef __clang__
#define IJON_COLD_ IJON_UNCOVERED_ __attribute__((noinline, optnone))
#else
#define IJON_COLD_ IJON_UNCOVERED_ __attribute__((cold, optimize("O0")))
#endif

#include "layout.h"

#include "shrinking.h"

#include "spelling.h"

#include "example_reader.h"

#include "transcriber.h"

#include "generator.h"

#include "source.h"

#include "shapes.h"

#include "checks.h"

#include "values.h"

#include "steps.h"

#include "frameworks.h"

#include "registry.h"

#include "unit_runner.h"

#include "entry.h"

#endif  // IJON_TEST_H
