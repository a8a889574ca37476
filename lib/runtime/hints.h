// Hints to the compiler, for the few loops that every step spends its time in.
#pragma once

#ifdef __GNUC__
#define SB_ALWAYS_INLINE __attribute__((always_inline))
#define SB_OUT_OF_LINE __attribute__((noinline))  // so that it does not take its caller's registers
#define SB_SELDOM __attribute__((noinline, cold)) // the same, and optimised for size
#define SB_FETCH_AHEAD(address) __builtin_prefetch(address)
#else
#define SB_ALWAYS_INLINE
#define SB_OUT_OF_LINE
#define SB_SELDOM
#define SB_FETCH_AHEAD(address) ((void)(address))
#endif
