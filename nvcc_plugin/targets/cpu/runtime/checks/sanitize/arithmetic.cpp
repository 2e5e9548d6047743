#include "arithmetic.h"

#include <stdio.h>
#include <string.h>

#include "engine/observer.h"
#include "per_thread.h"
#include "ubsan.h"
#include "unwritten.h"

namespace nvcc_plugin::checks::arithmetic {
namespace {

using ubsan::Value;

struct Overflow {
  const ubsan::Type* type;  // Null if the thread has had none.
  long long left;
  long long right;
  char operation;
  Site site;
};

void note_overflow(const ubsan::OneType& data, Value left, char operation, Value right,
                   uintptr_t code) {
  if (!engine::block_observer) return;
  const ubsan::Type& type = data.type;
  rare_state_of<Overflow>() = {&type, type.integer(left), type.integer(right), operation,
                               site_of(code)};
}

double real_value(const ubsan::Type& type, Value bits) {
  if (type.facts > 64) return *reinterpret_cast<const long double*>(bits);
  const auto as = [bits](auto real) { return memcpy(&real, &bits, sizeof real), double{real}; };
  return type.facts == 64 ? as(0.0) : as(0.0F);
}

void report(const char* problem, const Details& details, uintptr_t code) {
  Finding finding = {problem, event_at(code)};
  finding.details = &details;
  report_finding(finding);
}

}  // namespace

void ArithmeticCheck::block_began() { ready_rare_states<Overflow>(); }

bool blame_overflow(Finding access) {
  const Overflow& overflow = state_of<Overflow>();
  if (!overflow.type) return false;
  char sum[48];
  snprintf(sum, sizeof sum, "%lld %c %lld", overflow.left, overflow.operation, overflow.right);
  const Details details = {overflow.type->name, sum};
  access.problem = "index overflow";
  access.details = &details;
  access.other = access.event;
  access.other.stamp.site = overflow.site;
  report_finding(access);
  return true;
}

#define NVCC_PLUGIN_OVERFLOW(name, operation)                                            \
  NVCC_PLUGIN_UBSAN_HANDLER(name, const ubsan::OneType& data, Value left, Value right) { \
    note_overflow(data, left, operation, right, NVCC_PLUGIN_CALLER);                     \
  }

NVCC_PLUGIN_OVERFLOW(add_overflow, '+')
NVCC_PLUGIN_OVERFLOW(sub_overflow, '-')
NVCC_PLUGIN_OVERFLOW(mul_overflow, '*')
NVCC_PLUGIN_OVERFLOW(divrem_overflow, '/')

NVCC_PLUGIN_UBSAN_HANDLER(negate_overflow, const ubsan::OneType& data, Value value) {
  note_overflow(data, 0, '-', value, NVCC_PLUGIN_CALLER);
}

NVCC_PLUGIN_UBSAN_HANDLER(float_cast_overflow, const ubsan::TwoTypes& data, Value bits) {
  // Poison fits nothing, and whether it is used is another check's question.
  if (!engine::block_observer || unwritten::is_following_values) return;
  const double real = real_value(data.first, bits);
  char value[24];
  snprintf(value, sizeof value, "%g", real);
  if (real != real)
    return report("cast of NaN", {data.second.name, nullptr, data.first.facts}, NVCC_PLUGIN_CALLER);
  report("cast out of range", {data.second.name, value}, NVCC_PLUGIN_CALLER);
}

NVCC_PLUGIN_UBSAN_HANDLER(shift_out_of_bounds, const ubsan::TwoTypes& data, Value shifted,
                          Value count) {
  if (!engine::block_observer || unwritten::is_following_values) return;
  // Zero stays zero on any processor.
  if (data.first.integer(shifted) == 0) return;
  char value[24];
  snprintf(value, sizeof value, "%lld", data.second.integer(count));
  report("shift out of range", {data.first.name, value, data.first.integer_bits()},
         NVCC_PLUGIN_CALLER);
}

}  // namespace nvcc_plugin::checks::arithmetic
