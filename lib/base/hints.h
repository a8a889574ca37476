// Hints to the compiler, for the few loops that every step spends its time in.
#pragma once

#ifdef __GNUC__
#define SB_ALWAYS_INLINE __attribute__((always_inline))
#define SB_NOINLINE __attribute__((noinline))   // so that it does not take its caller's registers
#define SB_COLD __attribute__((noinline, cold)) // the same, and optimised for size
#define SB_PREFETCH(address) __builtin_prefetch(address)
#else
#define SB_ALWAYS_INLINE
#define SB_NOINLINE
#define SB_COLD
#define SB_PREFETCH(address) ((void)(address))
#endif
