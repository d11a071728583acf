#include "wrapper/link.h"

#include "protocol/choices.h"

namespace ijon::wrapper {
namespace {

// Passes words to the linker, in their place among the inputs. A bare file name would be compiled
// as source after the user's `-x c`, and -Wl would split a path at its commas.
Words for_linker(const Words& words) {
  Words flags;
  for (const auto& word : words) append(flags, {"-Xlinker", word});
  return flags;
}

// Links every object of an archive. A linker normally takes only those that define a missing
// symbol.
Words whole_archive(const std::string& file) {
  return for_linker({"--whole-archive", file, "--no-whole-archive"});
}

// Puts shim/world/wrapped.h's functions between the module and the calls that --vary can make fail.
Words wrapped_calls(const Request& request, const std::string& support_folder) {
  Words flags = whole_archive(shim_part(request, support_folder, "libijon-calls", ".a"));
  Words names = split(IJON_VARIED_FUNCTIONS, ' ');
  if (request.links_cpp_library) {
    append(flags, whole_archive(shim_part(request, support_folder, "libijon-new", ".a")));
    for (const std::string start : {"_Znw", "_Zna"}) {
      const std::string name = start + (request.is_32_bit ? "j" : "m");
      append(names, {name, name + "RKSt9nothrow_t"});
    }
  }
  std::string wraps = "-Wl";
  for (const std::string& name : names) wraps += ",--wrap=" + name;
  flags.push_back(wraps);
  return flags;
}

// libFuzzer brings the C++ and maths libraries along, and harnesses have come to rely on that.
// clang reads -lstdc++ as "the C++ library", so it honours -stdlib=libc++.
Words harness_libraries(const Request& request, Family family) {
  // clang's package depends on the 64-bit C++ library. Any other may well not be installed.
  const bool is_installed = family == Family::clang && !request.is_32_bit;
  if (request.cpp_library_is_settled || !(is_installed || request.has_cpp_source)) return {"-lm"};
  // ASan looks up the C++ library's functions once, at the start. A library that is loaded later
  // could not throw an exception if they were missing then.
  if (request.sanitizer_runtime) return {"-lstdc++", "-lm"};
  // A harness in C starts and forks faster without it.
  return {"-Wl,--push-state,--as-needed", "-lstdc++", "-Wl,--pop-state", "-lm"};
}

}  // namespace

std::string shim_part(const Request& request, const std::string& support_folder,
                      const std::string& name, const std::string& suffix) {
  return support_folder + "/" + name + (request.is_32_bit ? "-32" : "") + suffix;
}

Words first_link_inputs(const Request& request, const std::string& support_folder) {
  if (!request.links()) return {};
  Words flags = whole_archive(shim_part(request, support_folder, "libijon-fence", ".a"));
  if (request.harness && request.product == Product::executable) {
    append(flags, whole_archive(shim_part(request, support_folder, "libijon-demand", ".a")));
  }
  return flags;
}

Words last_link_inputs(const Request& request, Family family, const std::string& support_folder) {
  const auto part = [&](const char* name, const char* suffix) {
    return shim_part(request, support_folder, name, suffix);
  };
  if (!request.links()) return {};
  Words flags = wrapped_calls(request, support_folder);
  if (request.product == Product::shared_library) {
    append(flags, whole_archive(part("libijon-library", ".a")));
    return flags;
  }
  if (request.harness) {
    append(flags,
           for_linker({"--wrap=main", part("ijon-harness", ".o"), part("libijon-fallback", ".a")}));
  }
  append(flags, for_linker({part("libijon-driver", ".a")}));
  // The shim is an object and not an archive, for two reasons. A sanitizer's runtime has weak
  // definitions of our hooks, so no missing symbol would draw the shim out of an archive. And
  // --exclude-libs would hide an archive's symbols from the program's libraries.
  append(flags, for_linker({part("libijon-deferred", ".a"), part("ijon-shim", ".o")}));
  // A static program has no loader that could bind an exported symbol.
  if (!request.is_static)
    append(flags, for_linker({"--dynamic-list=" + support_folder + "/exports.list"}));
  append(flags, {"-ldl", "-lpthread"});
  if (request.harness) append(flags, harness_libraries(request, family));
  return flags;
}

}  // namespace ijon::wrapper
