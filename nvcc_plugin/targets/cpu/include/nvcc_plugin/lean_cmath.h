// Makes libstdc++'s <cmath> leave out its special functions, such as std::cyl_bessel_j. GCC
// instantiates them all for every file, even after a precompiled header.
#pragma once

#if __has_include(<bits/specfun.h>)
#define _GLIBCXX_BITS_SPECFUN_H 1

// Programs count on what that header brings with it, such as std::max.
#include <bits/stl_algobase.h>

#include <limits>
#include <type_traits>
#endif
