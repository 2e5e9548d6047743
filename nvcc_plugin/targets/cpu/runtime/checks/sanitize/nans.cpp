#include "nans.h"

#include <signal.h>

#include "engine/observer.h"
#include "findings.h"

namespace nvcc_plugin::checks::nans {

#if defined(__x86_64__) && defined(__linux__)

namespace {

constexpr unsigned kInvalidMask = 1 << 7;

// Comparing or converting a NaN traps too, and each trap takes microseconds.
constexpr int kTrapsPerLaunch = 200;

int traps_left;
__thread bool is_armed;

void arm(bool is_on) {
  if (__builtin_expect(is_armed == is_on, true)) return;
  is_armed = is_on;
  const unsigned control = __builtin_ia32_stmxcsr();
  __builtin_ia32_ldmxcsr(is_on ? control & ~kInvalidMask : control | kInvalidMask);
}

// Whether the SSE or AVX instruction is a root, a sum, a product, a quotient or a fused one.
bool is_arithmetic(const unsigned char* code) {
  while (*code == 0x66 || *code == 0xf2 || *code == 0xf3 || (*code & 0xf0) == 0x40) ++code;
  const bool is_long_prefix = code[0] == 0xc4;
  const unsigned opcode = code[is_long_prefix ? 3 : code[0] == 0xc5 ? 2 : 1];
  if (is_long_prefix && (code[1] & 0x1f) == 2) return opcode >= 0x96 && opcode <= 0xbf;
  return opcode == 0x51 || opcode == 0x58 || opcode == 0x59 || opcode == 0x5c || opcode == 0x5e;
}

}  // namespace

void NanCheck::grid_began(const engine::Grid&) { traps_left = is_sanitizing ? kTrapsPerLaunch : 0; }
void NanCheck::thread_began() { arm(traps_left > 0); }
void NanCheck::barrier_released() { arm(traps_left > 0); }
void NanCheck::block_ended() { arm(false); }

bool handle_signal(int signal, void* context) {
  mcontext_t& state = static_cast<ucontext_t*>(context)->uc_mcontext;
  constexpr unsigned kInvalidFlag = 1;
  if (signal != SIGFPE || !is_armed || !(state.fpregs->mxcsr & kInvalidFlag)) return false;
  state.fpregs->mxcsr = (state.fpregs->mxcsr | kInvalidMask) & ~kInvalidFlag;
  is_armed = false;
  --traps_left;
  if (is_arithmetic(reinterpret_cast<const unsigned char*>(state.gregs[REG_RIP]))) {
    traps_left = 0;
    report_finding({"new NaN", {order::stamp(Manner::plain, site_of_host_call())}});
  }
  return true;
}

#else

void NanCheck::grid_began(const engine::Grid&) {}
void NanCheck::thread_began() {}
void NanCheck::barrier_released() {}
void NanCheck::block_ended() {}
bool handle_signal(int, void*) { return false; }

#endif

}  // namespace nvcc_plugin::checks::nans
