#include "launch_trace.h"

#include <nvcc_plugin/engine/variables.h>
#include <string.h>

#include <algorithm>

#include "checks/observed/parameters.h"

namespace nvcc_plugin::checks {
namespace {

constexpr size_t kMostArrays = 24;
constexpr ptrdiff_t kFarthestOverrun = 1 << 20;

template <class T>
T read_as(const void* bytes) {
  T value;
  memcpy(&value, bytes, sizeof value);
  return value;
}

ptrdiff_t distance(engine::Span span, const char* address) {
  return address < span.start ? span.start - address : address - span.end();
}

}  // namespace

LaunchTrace::LaunchTrace(const engine::Grid& grid, int id) : grid_(grid), id_(id) {
  for (const auto& [name, type, value, is_reference] : parameters_of(grid.invocation)) {
    const char* const bytes = static_cast<const char*>(value);
    // A struct may hold pointers and sizes too.
    for (size_t offset = 0; offset + sizeof(char*) <= type.size; offset += sizeof(char*)) {
      add_parameter(name, read_as<char*>(bytes + offset), type.element);
    }
    for (size_t offset = 0; !type.is_data_pointer && offset + sizeof(int) <= type.size;
         offset += sizeof(int)) {
      numbers_.push_back(read_as<int>(bytes + offset));
    }
  }
  divide_allocations();
}

void LaunchTrace::add_parameter(const std::string& name, char* pointer,
                                engine::ElementType element) {
  const engine::Allocation memory = engine::find_allocation(pointer);
  if (!memory) return;
  for (TracedArray& array : arrays_) {
    if (array.origin != pointer) continue;
    if (array.name != name) array.name += " = " + name;
    return;
  }
  add_array(name, false, {memory.start, memory.size}, pointer, element);
}

// Where several parameters point into one allocation, each has it up to the next.
void LaunchTrace::divide_allocations() {
  for (TracedArray& lower : arrays_) {
    for (TracedArray& upper : arrays_) {
      if (upper.origin <= lower.origin || !lower.span.contains(upper.origin)) continue;
      upper.span = {upper.origin, static_cast<size_t>(upper.span.end() - upper.origin)};
      lower.span.size = upper.origin - lower.span.start;
    }
  }
}

int LaunchTrace::add_array(std::string name, bool is_shared, engine::Span span, char* origin,
                           engine::ElementType element) {
  if (arrays_.size() == kMostArrays) return has_more_arrays_ = true, -1;
  TracedArray& array = arrays_.emplace_back();
  array.name = std::move(name);
  array.is_shared = is_shared;
  array.span = span;
  array.origin = origin;
  array.element = element;
  return arrays_.size() - 1;
}

int LaunchTrace::shared_array_at(const char* address) {
  if (block_number() != 0) return -1;
  const engine::SharedVariable& variable = engine::current_block->shared.nearest(address);
  for (size_t index = 0; index < arrays_.size(); ++index) {
    if (arrays_[index].origin == variable.span.start) return index;
  }
  if (variable.name) {
    return add_array(variable.name, true, variable.span, variable.span.start, variable.element);
  }
  const engine::DynamicDeclaration declared = engine::current_block->shared.dynamic_declaration();
  const bool is_typed = declared.name && declared.element->size > 1;  // Bytes are cast to any type.
  return add_array(declared.name ? declared.name : "", true, variable.span, variable.span.start,
                   is_typed ? *declared.element : engine::ElementType{});
}

int LaunchTrace::global_array_at(const char* address) {
  int nearest = -1;
  ptrdiff_t gap = kFarthestOverrun;
  for (size_t index = 0; index < arrays_.size(); ++index) {
    const engine::Span span = arrays_[index].span;
    if (span.contains(address)) return index;
    if (distance(span, address) < gap) nearest = index, gap = distance(span, address);
  }
  const engine::Allocation memory = engine::find_allocation(address);
  if (!memory) return engine::is_device_address(address) ? nearest : -1;
  const bool is_constant = memory.symbol && memory.flags == engine::kConstantSymbol;
  if (is_constant || memory.kind == engine::MemoryKind::heap) return -1;
  const char* const name = memory.symbol ? memory.symbol : "";
  return add_array(name, false, {memory.start, memory.size}, memory.start,
                   memory.element ? *memory.element : engine::ElementType{});
}

__attribute__((noinline)) TracedArray* LaunchTrace::array_at(const char* address, bool is_shared) {
  const int index = is_shared ? shared_array_at(address) : global_array_at(address);
  return index < 0 ? nullptr : &arrays_[index];
}

void LaunchTrace::begin_block() {
  for (auto& runs : runs_) std::fill_n(runs, kRuns, &no_run_);
  first_thread_ = size_t{block_number()} * engine::current_block->thread_count();
}

bool LaunchTrace::add(const Access& access, Operation operation, ThreadId by) {
  const bool is_shared = engine::current_block->shared.span().contains(access.address);
  TracedArray*& array = recent_[access.code % kRecent];
  if (is_shared && by.block != 0 && !(array && array->is_shared)) return true;
  if (!array || !array->span.contains(access.address)) array = array_at(access.address, is_shared);
  Run* const run = array && !array->ignores(by) ? array->add(access, operation, by) : nullptr;
  if (run) runs_[operation != Operation::load][access.code % kRuns] = run;
  return is_shared || array;
}

void LaunchTrace::add_cost(Instruction instruction, const Cost& cost, const WorstRequest& worst) {
  if (instruction.operation == Operation::constant) return;
  if (!cost.requests || (instruction.is_shared && block_number() != 0)) return;
  InstructionCost& known = costs_[instruction.key()];
  known.total += instruction.is_shared ? cost.requests + cost.conflicts : cost.sectors;
  if (worst.cost <= known.worst.cost) return;
  const char* const address =
      reinterpret_cast<char*>(worst.request.addresses[engine::first_lane(worst.request.lanes)]);
  known.array = instruction.is_shared ? shared_array_at(address) : global_array_at(address);
  known.block = block_number();
  known.worst = worst;
}

void LaunchTrace::write_costliest(bool is_shared) const {
  const std::pair<const unsigned, InstructionCost>* costliest = nullptr;
  for (const auto& entry : costs_) {
    if (Instruction::with_key(entry.first).is_shared != is_shared || entry.second.array < 0)
      continue;
    if (!costliest || entry.second.total >= costliest->second.total) costliest = &entry;
  }
  if (!costliest) return;
  const Instruction instruction = Instruction::with_key(costliest->first);
  const InstructionCost& cost = costliest->second;
  const Request& request = cost.worst.request;
  long long addresses[engine::kLanes] = {};
  for (unsigned lane = 0; lane < engine::kLanes; ++lane) {
    if (request.lanes >> lane & 1) addresses[lane] = request.addresses[lane];
  }
  events::Record record("trace_request");
  record.integer("launch", id_).integer("array", cost.array).integer("block", cost.block);
  record.text("operation", name_of(instruction.operation)).integer("warp", request.warp);
  record.integer("width", request.width).integers("addresses", addresses, engine::kLanes);
  record.integer("cost", cost.worst.cost);
  record.integer("ideal_cost", is_shared ? 1 : global_cost(request).ideal_sectors);
  write_site(record, "code", instruction.site);
  record.write();
}

void LaunchTrace::write() const {
  const engine::LaunchConfiguration& shape = grid_.configuration;
  events::Record("trace_launch")
      .integer("launch", id_)
      .text("kernel", grid_.kernel.name)
      .triple("grid", &shape.grid.x)
      .triple("block", &shape.block.x)
      .integer("busy_threads", busy_threads_)
      .integer("has_more_arrays", has_more_arrays_)
      .write();
  for (size_t index = 0; index < arrays_.size(); ++index) {
    arrays_[index].write(id_, index, shape, numbers_);
  }
  write_costliest(false);
  write_costliest(true);
}

}  // namespace nvcc_plugin::checks
