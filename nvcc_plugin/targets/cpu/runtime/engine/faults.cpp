#include "faults.h"

#include <nvcc_plugin/engine/library.h>
#include <nvcc_plugin/libraries/misuse.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "allocations.h"
#include "block.h"
#include "grid.h"
#include "observer.h"
#include "output.h"
#include "protection.h"
#include "termination.h"

namespace nvcc_plugin::engine {
namespace {

constexpr size_t kSignalStackBytes = 2 * kPageBytes;
constexpr int kSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};

int sticky_status;
struct sigaction earlier_actions[NSIG];

events::Fault fault_of_this_thread(const char* detail) {
  events::Fault fault;
  fault.kernel = current_block->grid().kernel.name;
  fault.detail = detail;
  fault.block = &blockIdx.x;
  fault.thread = current_block->running_thread();
  return fault;
}

[[noreturn]] void end_kernel() {
  current_block->grid().abort();
  current_block->abandon();
}

[[noreturn]] void fail_at(uintptr_t instruction, Status status, const char* detail) {
  events::Fault fault = fault_of_this_thread(detail);
  fault.instruction = instruction;
  record_fault(status, fault);
  end_kernel();
}

// 1, which has no line, on a system whose contexts are not known here.
uintptr_t instruction_of([[maybe_unused]] const ucontext_t& context) {
#if defined(__linux__) && defined(__x86_64__)
  return context.uc_mcontext.gregs[REG_RIP] | !context.uc_mcontext.gregs[REG_RIP];
#elif defined(__linux__) && defined(__aarch64__)
  return context.uc_mcontext.pc | !context.uc_mcontext.pc;
#else
  return 1;
#endif
}

[[noreturn]] void fail_on_address(uintptr_t instruction, void* address, bool is_known) {
  char detail[600];
  char what[200] = "It used an invalid or misaligned address.";
  if (is_known && reinterpret_cast<uintptr_t>(address) < kPageBytes) {
    strcpy(what,
           "It followed a null pointer. Was the memory allocated, and did cudaMalloc succeed?");
  } else if (is_known && current_block->shared.span().contains(address)) {
    strcpy(what, "It went far out of the bounds of its shared memory.");
  } else if (is_known && current_block->is_past_stacks(address)) {
    strcpy(what, "It went far past the end of a local array.");
  } else if (is_known && current_block->stacks_overflowed_at(address)) {
    strcpy(what, "Its stack overflowed: look for endless recursion or a huge local array.");
  } else if (is_known) {
    snprintf(what, sizeof what, "It used the address %p, which is out of bounds or has been freed.",
             address);
  }
  snprintf(detail, sizeof detail, "%s%s", what,
           block_observer ? "" : " Run it with --sanitize to learn more.");
  fail_at(instruction, Status::illegal_address, detail);
}

void explain_host_crash() {
  const char detail[] =
      "Host code read or wrote device memory. Memory from cudaMalloc is for kernels only: copy it "
      "with cudaMemcpy, or allocate it with cudaMallocManaged. Release it with cudaFree, never "
      "with free or delete.";
  events::Record("crash").text("detail", detail).write();
  if (!events::listening()) dprintf(STDERR_FILENO, "%s\n", detail);
}

void handle_signal(int signal, siginfo_t* info, void* context) {
  const bool is_memory = signal == SIGSEGV || signal == SIGBUS;
  const bool was_sent = info->si_code <= 0;
  // The checks read device memory as a block ends, too.
  if (current_block && !was_sent && is_memory && open_closed_pages(info->si_addr)) return;
  if (!was_sent && observer && observer->handles_signal(signal, info->si_addr, context)) return;
  if (on_device() && !was_sent) {
    const uintptr_t instruction = instruction_of(*static_cast<ucontext_t*>(context));
    if (signal == SIGBUS && info->si_code == BUS_ADRALN) {
      fail_at(instruction, Status::misaligned_address, "It used a misaligned address.");
    }
    // x86 does not say which address was non-canonical or misaligned.
    constexpr int kRaisedByKernel = 0x80;
    if (is_memory) fail_on_address(instruction, info->si_addr, info->si_code != kRaisedByKernel);
    fail_at(instruction, Status::illegal_instruction,
            signal == SIGFPE
                ? "It divided an integer by zero, which gives an arbitrary result on a GPU."
                : "It reached code that must never run.");
  }
  if (is_memory && !was_sent && is_closed_to_host(info->si_addr)) explain_host_crash();
  sigaction(signal, &earlier_actions[signal], nullptr);
  if (was_sent || signal == SIGTRAP) raise(signal);  // The others recur as the handler returns.
}

// The body of a kernel is compiled as a lambda, which is no concern of the user's.
int length_without_lambda(const char* function) {
  const char* lambda = strstr(function, "::<lambda");
  if (!lambda) lambda = strstr(function, "::(anonymous class)");
  return lambda ? lambda - function : strlen(function);
}

}  // namespace

events::Error describe(Status status) {
  const int code = static_cast<int>(status);
  return {code, error_name(code), error_text(code)};
}

Status sticky_fault() { return Status{__atomic_load_n(&sticky_status, __ATOMIC_ACQUIRE)}; }

bool record_fault(Status status, const events::Fault& fault) {
  int none = 0;
  if (!__atomic_compare_exchange_n(&sticky_status, &none, static_cast<int>(status), false,
                                   __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
    return false;
  }
  events::faulted(describe(status), fault);
  return true;
}

void clear_fault() { __atomic_store_n(&sticky_status, 0, __ATOMIC_RELEASE); }

void raise_fault(Status status, const char* detail) {
  if (!current_block) {
    fprintf(stderr, "Device code ran on the host. %s\n", detail ? detail : "");
    abort();
  }
  fail_at(0, status, detail);
}

void report_misuse(const char* problem) {
  if (!observer || !on_device()) return;
  const auto code = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
  observer->library_misused(problem, code);
}

void note_partial_result() noexcept {
  const auto code = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
  if (block_observer) block_observer->gave_partial_result(code);
}

void device_assert_fail(const char* condition, const char* file, unsigned line,
                        const char* function) {
  if (!on_device()) {
    fprintf(stderr, "%s:%u: %s: Assertion `%s' failed.\n", file, line, function, condition);
    if (observer) observer->program_failed();
    abort();
  }
  char detail[1000];
  snprintf(detail, sizeof detail, "Assertion `%s` failed.", condition);
  events::Fault fault = fault_of_this_thread(detail);
  fault.file = file;
  fault.line = line;
  if (record_fault(Status::assertion_failed, fault)) {
    if (has_block_output) end_block_output();
    flush_output();
    fprintf(stderr, "%s:%u: %.*s: block: [%u,%u,%u], thread: [%u,%u,%u] %s\n", file, line,
            length_without_lambda(function), function, blockIdx.x, blockIdx.y, blockIdx.z,
            threadIdx.x, threadIdx.y, threadIdx.z, detail);
  }
  end_kernel();
}

void install_signal_handlers() {
  static const bool installed = [] {
    struct sigaction action = {};
    action.sa_sigaction = handle_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    for (int signal : kSignals) sigaction(signal, &action, &earlier_actions[signal]);
    watch_termination();
    return true;
  }();
  (void)installed;
}

bool handles_own_signals() {
  struct sigaction action;
  return sigaction(SIGSEGV, nullptr, &action) == 0 && action.sa_sigaction == handle_signal;
}

SignalStack::SignalStack() : start_(map_pages(kSignalStackBytes)) {
  stack_t stack = {};
  stack.ss_sp = start_;
  stack.ss_size = kSignalStackBytes;
  if (start_) sigaltstack(&stack, nullptr);
}

SignalStack::~SignalStack() {
  stack_t stack = {};
  stack.ss_flags = SS_DISABLE;
  sigaltstack(&stack, nullptr);
  if (start_) munmap(start_, kSignalStackBytes);
}

}  // namespace nvcc_plugin::engine
