#include "findings.h"

#include <algorithm>
#include <array>

#include "budget.h"
#include "checks/observed/parameters.h"
#include "containers/map.h"
#include "engine/block.h"
#include "engine/grid.h"

namespace nvcc_plugin::checks {
namespace {

struct Tally {
  long long id;
  long long count;
};

struct Tallies : Map<std::array<uintptr_t, 5>, Tally> {
  engine::Mutex mutex;  // Host threads report too.
  long long last_id = 0;
};

void write_work(events::Record& record, const char* key, const char* kind_key, const Issued& work) {
  if (work.name) record.text(key, work.name).integer(kind_key, work.is_kernel);
}

// What the kernel calls the array: the variable, or the last parameter that points at or before
// the address.
void write_array(events::Record& record, const Tracked& memory, const char* address) {
  std::string name = memory.name ? memory.name : "";
  const char* origin = memory.name ? memory.span.start : nullptr;
  engine::ElementType element = memory.element;
  if (!memory.name && memory.is_shared && engine::current_block) {
    const engine::DynamicDeclaration declared = engine::current_block->shared.dynamic_declaration();
    if (declared.name)
      name = declared.name, origin = memory.span.start, element = *declared.element;
  } else if (!memory.name && engine::current_block) {
    for (const Parameter& parameter : parameters_of(engine::current_block->grid().invocation)) {
      if (!parameter.type.is_data_pointer) continue;
      const char* const pointer = *static_cast<char* const*>(parameter.value);
      if (!memory.span.contains(pointer)) continue;
      if (origin && (pointer > address || (origin >= pointer && origin <= address))) continue;
      name = parameter.name, origin = pointer, element = parameter.type.element;
    }
  }
  if (name.empty() || !element.size) return;
  const long long extents[] = {element.row_extents[0], element.row_extents[1],
                               element.row_extents[2]};
  record.text("array", name.c_str()).integer("array_offset", address - origin);
  record.integer("element_bytes", element.size).integers("row_extents", extents, 3);
}

// Whether its first elements are zeros and one other value.
bool is_mask(const Tracked& memory, size_t element) {
  constexpr char kZeros[sizeof(double)] = {};
  const size_t size = std::min(memory.span.size / element, size_t{1} << 16) * element;
  if (memory.knows_written() && memchr(memory.written, 0, size)) return false;
  const char* other = nullptr;
  bool has_zero = false;
  for (const char* each = memory.span.start; each < memory.span.start + size; each += element) {
    if (memcmp(each, kZeros, element) == 0) {
      has_zero = true;
    } else if (memcmp(each, other = other ? other : each, element) != 0) {
      return false;
    }
  }
  return has_zero && other;
}

// A product with one of these parameters' elements may drop an unwritten value.
void write_masks(events::Record& record) {
  std::string names;
  for (const Parameter& each : parameters_of(engine::current_block->grid().invocation)) {
    const engine::ElementType& element = each.type.element;
    if (element.is_class || element.size == 0 || element.size > sizeof(double)) continue;
    const Tracked* const memory = array_at(*static_cast<char* const*>(each.value));
    if (memory && is_mask(*memory, element.size)) names += each.name + ' ';
  }
  record.text("masks", names.c_str());
}

void write_first(const Finding& finding, long long id) {
  const Stamp &stamp = finding.event.stamp, &other = finding.other.stamp;
  events::Record record("finding");
  record.integer("id", id).text("problem", finding.problem);
  record.integer("is_sanitizing", is_sanitizing).integer("is_fault", finding.is_fault);
  if (finding.arose_after >= 0) record.integer("arose_after", finding.arose_after);
  if (finding.works) {
    write_work(record, "work", "work_is_kernel", finding.works[0]);
    write_work(record, "other_work", "other_work_is_kernel", finding.works[1]);
    record.integer("is_in_default_stream", finding.works[0].is_in_default_stream);
    record.integer("other_is_in_default_stream", finding.works[1].is_in_default_stream);
    write_site(record.integer("other_is_write", finding.other.is_write), "other_code", other.site);
  }
  if (const Details* details = finding.details) {
    record.text("type", details->type).text("value", details->value);
    record.integer("limit", details->limit).integer("column", details->column);
  }
  if (engine::current_block) {
    record.text("kernel", engine::current_block->grid().kernel.name).triple("grid", &gridDim.x);
    record.triple("block_size", &blockDim.x).triple("block", &blockIdx.x);
    if (strstr(finding.problem, "uninitialised")) write_masks(record);
  }
  record.integer("thread", stamp.thread).integer("size", finding.size);
  record.integer("is_write", finding.event.is_write).integer("is_atomic", stamp.is_atomic());
  record.integer("address", reinterpret_cast<intptr_t>(finding.address));
  write_site(record, "code", stamp.site);
  if (other.time) {
    record.integer("other_thread", other.thread);
    record.integer("blocks_apart", static_cast<int32_t>(other.block - stamp.block));
    record.integer("other_is_write", finding.other.is_write);
    write_site(record.integer("other_is_atomic", other.is_atomic()), "other_code", other.site);
  }
  if (const Tracked* memory = finding.memory) {
    record.text("memory", memory->kind).text("name", memory->name);
    record.integer("bytes", memory->span.size)
        .integer("offset", finding.address - memory->span.start);
    record.integer("pitch", memory->pitch).integer("row_bytes", memory->row_bytes);
    record.integer("item_bytes", memory->element.size);
    write_array(record, *memory, finding.address);
    write_site(record, "allocated_at", memory->allocated_at);
    write_site(record, "freed_at", memory->freed_at);
  }
  record.write();
}

}  // namespace

__attribute__((noinline)) long long report_finding(const Finding& finding) {
  Tallies& tallies = engine::singleton<Tallies>();
  engine::Lock lock(tallies.mutex);
  const engine::Block* block = engine::current_block;
  const auto kernel = block ? reinterpret_cast<uintptr_t>(&block->grid().kernel) : 0;
  const Stamp &stamp = finding.event.stamp, &other = finding.other.stamp;
  Tally& tally = tallies[{reinterpret_cast<uintptr_t>(finding.problem), kernel, stamp.site,
                          other.site, other.time && other.block != stamp.block}];
  if (tally.count++ == 0) write_first(finding, tally.id = ++tallies.last_id);
  return tally.id;
}

long long latest_finding() {
  Tallies& tallies = engine::singleton<Tallies>();
  engine::Lock lock(tallies.mutex);
  return tallies.last_id;
}

void withdraw_finding(long long id) {
  Tallies& tallies = engine::singleton<Tallies>();
  engine::Lock lock(tallies.mutex);
  for (auto each = tallies.begin(); each != tallies.end(); ++each) {
    if (each->second.id != id) continue;
    if (--each->second.count > 0) return;
    tallies.erase(each);
    return events::Record("finding_count").integer("id", id).integer("count", 0).write();
  }
}

void report_fault(Finding finding, engine::Status status, const char* detail) {
  finding.is_fault = true;
  report_finding(finding);
  if (!is_sanitizing) engine::raise_fault(status, detail);
}

Event event_at(uintptr_t code, bool is_write) {
  return {order::stamp(Manner::plain, site_of(code)), is_write};
}

void write_finding_counts() {
  Tallies& tallies = engine::singleton<Tallies>();
  engine::Lock lock(tallies.mutex);
  for (const auto& [key, tally] : tallies) {
    events::Record("finding_count").integer("id", tally.id).integer("count", tally.count).write();
  }
  tallies.clear();
}

}  // namespace nvcc_plugin::checks
