/* Makes std::cin and std::wcin read the next input from its start. The shim is C and links no C++
 * library, so it reaches the streams of libstdc++ and libc++ through weak references to their
 * mangled names. */
#ifndef IJON_SHIM_DELIVERY_CPP_STREAMS_H
#define IJON_SHIM_DELIVERY_CPP_STREAMS_H

#pragma GCC visibility push(hidden)

/* Clears each stream's error and end-of-file state, and drops what it has buffered. It does nothing
 * in a program that has no such streams. */
void ijon_rewind_cpp_streams(void);

#pragma GCC visibility pop

#endif
