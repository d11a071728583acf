/* Under ccache, the wrappers put this before each source. ccache does not trust its list of a
 * source's headers if one of them names __TIME__, as this comment does. It runs the preprocessor
 * instead, whose output has the fingerprint of the real command line. */
#ifndef __ASSEMBLER__
#pragma GCC system_header
_Pragma(IJON_FINGERPRINT_)
#endif
