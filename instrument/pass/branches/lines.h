// The branch table of one object file: its functions as the source has them, before optimisation,
// and which of their blocks each edge counter stands for. It lies in the section .ijon_branches,
// which is not loaded, and costs a run nothing.
//
// It is text, in the lines of pass/lines.h. Files and blocks are
// each numbered from 0 in the order of their lines.
//
//   U                                     starts the table
//   F  path                               a source file
//   D  symbol, name, signature, file, parameters, line, is_public
//                                         a function; its blocks follow. A static function's symbol
//                                         starts with a dot, and is valid in this table only
//   &  symbol                             a function whose address is taken
//   R  symbol                             a function that runs as the program starts
//   X  symbol                             a function that code with no D calls
//   E  alias, symbol                      another name for a function
//   G  cell, value                        a cell's first value
//   B  successors, ending, has a mark at its start, the way whose mark may be dropped
//                                         a block; the lines down to A are about it
//   =  cell, value                        an assignment
//   C  cell, symbol or *signature, values a call, with a field for each argument
//   S  length                             an array that is handed on, to be written
//   L  steps                              in order: FILE:LINE where a line starts to run, and for
//                                         each call `t` if it may throw and else `c`
//   T  file, line, column, value, constant, callee
//                                         its branch: what it tests, against which constant, and
//                                         the function whose result that is
//   W  block, value, relation, text, is_assertion
//                                         a way of the branch: the value that takes it, or
//                                         `default`
//   I  line, column, last line, last column, needs_braces, include line, guard
//                                         the statement before which an annotation can stand
//   A  form, arguments                    what that can read: the comparison's `operands`, its
//                                         `strings` or `memory`, or the `position` that it looks up
//   O  key                                a function after optimisation; its blocks follow. The key
//                                         is also in its first flags in the table of addresses
//   K  counter or -, successors, marks    such a block. The mark N is the start of block N, and N>M
//                                         its way to M. `c` is the first call that may not return
//   N  marks                              those of a block in a function that has no counters
//
// A block ends with `return`, `stop`, `next` (to its first successor), a `choice` among ways that
// have marks, or `any` successor. It is `aside` if it only unwinds or reports for a sanitizer.
//
// A value is in prefix notation. #N is a number, ? anything and + some address. A cell is a place
// that holds a number or a pointer: lN in the function, pN its parameter, r its result, gNAME a
// global, and mTYPE+OFFSET that member of every structure of the type.
#pragma once

#include "pass/lines.h"
