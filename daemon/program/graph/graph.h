// A program's basic blocks, from the tables that clang leaves in it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "execute/decode.h"
#include "support/bytes.h"

namespace ijon {

using BlockId = std::uint32_t;
constexpr BlockId no_block = UINT32_MAX;

struct Block {
  std::uint32_t module = 0;
  std::uint64_t start = 0;       // offsets in the module
  std::uint64_t end = 0;         // where the next block starts
  BlockId entry = no_block;      // the first block of its function
  BlockId dominator = no_block;  // the nearest block that lies on every way from `entry` to here
  std::uint32_t counters = 0;    // clang gives none to a block whose running follows from others
  bool has_calls = false;
  bool ends_function = false;  // so padding or other code may lie before `end`
  std::vector<BlockId> successors;
  std::vector<BlockId> callees;  // the entries of the instrumented functions that it calls by name
};

struct Graph {
  std::vector<Block> blocks;
  std::vector<BlockId> block_of_edge;  // by the edge's number; `no_block` where there is none
  // The key that the compiler pass gave each function, with the number of its first edge.
  std::vector<std::pair<std::uint64_t, std::uint32_t>> function_keys;
  bool has_control_flow = false;  // otherwise blocks have no successors, callees or dominator
};

// `tables` is as ijon_table_header says. What makes no sense in it is left out.
[[nodiscard]] Graph read_graph(ByteView tables, std::span<const Module> modules);

// Fills in `dominator` from `entry` and `successors`.
void find_dominators(std::vector<Block>& blocks);

}  // namespace ijon
