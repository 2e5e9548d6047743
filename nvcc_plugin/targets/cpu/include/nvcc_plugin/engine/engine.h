// All of the execution engine. cuda_runtime.h includes this.
#pragma once

#include "atomic.h"
#include "builtins.h"
#include "device.h"
#include "gang.h"
#include "kernel.h"
#include "launch.h"
#include "library.h"
#include "locals.h"
#include "memory.h"
#include "progress.h"
#include "sync.h"
#include "variables.h"
#include "watch.h"
