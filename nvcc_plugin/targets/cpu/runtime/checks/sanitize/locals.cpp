#include "locals.h"

#include <nvcc_plugin/engine/locals.h>

#include <tuple>

#include "containers/map.h"
#include "engine/observer.h"
#include "findings.h"
#include "frames.h"
#include "per_thread.h"
#include "unwritten.h"

namespace nvcc_plugin::checks::locals {
namespace {

constexpr unsigned kLocalsKept = 16;

struct Local {
  engine::Span span;
  const Tracked* declaration;
  engine::FirstUse first_use;
};

struct Declared {
  Local latest[kLocalsKept];
  unsigned count;
};

// Each stands for all threads' copies of a variable, as if they began at address 0.
struct Declarations : Map<std::tuple<const char*, size_t, const void*>, Tracked> {};

const Tracked& declaration_of(const char* name, size_t size, const engine::ElementType* element) {
  const auto [entry, is_new] = engine::singleton<Declarations>().insert({name, size, element});
  Tracked& memory = entry->second;
  if (is_new) {
    memory.span.size = size;
    memory.kind = "local";
    memory.name = name;
    memory.element = *element;
    memory.is_local = true;
  }
  return memory;
}

// Another variable may have had the same place earlier.
const Local* local_at(const char* address) {
  const Declared& declared = state_of<Declared>();
  for (unsigned age = 1; age <= declared.count && age <= kLocalsKept; ++age) {
    const Local& local = declared.latest[(declared.count - age) % kLocalsKept];
    if (local.span.contains(address)) return &local;
  }
  return nullptr;
}

// A struct may be copied with some of its fields unset.
bool is_unset(const Access& read, const Local& local) {
  const size_t unit = local.span.size == 1 ? 1 : sizeof kPoisonWord;
  for (size_t offset = 0; offset < read.size; offset += unit) {
    if (!looks_unset(read.address + offset, unit)) return false;
  }
  return true;
}

void declare(const Local& local) {
  const auto first = engine::round_up(uintptr_t(local.span.start), sizeof kPoisonWord);
  for (auto* word = reinterpret_cast<uint32_t*>(first);
       reinterpret_cast<char*>(word + 1) <= local.span.end(); ++word) {
    *word = kPoisonWord;
  }
  if (local.span.size == 1) *local.span.start = kSharedPoison;
  work_done.steps += 4 + local.span.size / 16;
  unwritten::forget_local(local.span);
  Declared& declared = rare_state_of<Declared>();
  // A loop's variable must not push out those that were declared before the loop.
  Local* const known = const_cast<Local*>(local_at(local.span.start));
  const bool is_repeat = known && known->declaration == local.declaration;
  (is_repeat ? *known : declared.latest[declared.count++ % kLocalsKept]) = local;
}

}  // namespace

void LocalsCheck::block_began() { ready_rare_states<Declared>(); }

__attribute__((noinline)) void check_access(const Access& access) {
  const Local* const local = local_at(access.address);
  if (!local) return;
  const auto* const offset = reinterpret_cast<const char*>(access.address - local->span.start);
  const bool is_fragment = local->first_use == engine::FirstUse::as_fragment;
  const Finding finding = {is_fragment ? "unfilled fragment" : "unset local",
                           event_at(access.code),
                           {},
                           local->declaration,
                           offset,
                           access.size};
  const bool reads_unset = !access.is_write && is_unset(access, *local);
  if (reads_unset && local->first_use != engine::FirstUse::write)
    return void(report_finding(finding));
  if (is_fragment && access.is_write) unwritten::blame_held_global_value();
  unwritten::follow_local(access, finding, reads_unset);
}

}  // namespace nvcc_plugin::checks::locals

namespace nvcc_plugin::engine {

void observe_local(void* start, size_t size, const ElementType* element, const char* name,
                   FirstUse first) noexcept {
  if (!block_observer) return;
  checks::frames::check_size(reinterpret_cast<uintptr_t>(__builtin_return_address(0)));
  checks::locals::declare({{static_cast<char*>(start), size},
                           &checks::locals::declaration_of(name, size, element),
                           first});
}

}  // namespace nvcc_plugin::engine
