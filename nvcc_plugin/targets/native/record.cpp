// Writes records to this process's file.
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "events.h"
#include "state.h"

extern "C" long long nvcc_plugin_rank() {
  const char* const variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"};
  for (const char* variable : variables) {
    if (const char* value = getenv(variable)) return atoll(value);
  }
  return -1;
}

namespace nvcc_plugin {
namespace events {
namespace {

constexpr size_t kMaxTextBytes = 2000;
constexpr size_t kClosingBytes = 2;

constexpr int kCannotRecordStatus = 74;

struct Settings {
  char sentinel[4096];
  char file_stem[4096];
  bool has_explainer;
  char timing[16];
};

Settings read_settings() {
  Settings found = {};
  if (const char* folder = getenv("NVCC_PLUGIN_EVENTS")) {
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    snprintf(found.file_stem, sizeof found.file_stem, "%s/%s", folder, host);
    snprintf(found.sentinel, sizeof found.sentinel, "%s/.intact", folder);
    const char* timing = getenv("NVCC_PLUGIN_TIME_KERNELS");
    snprintf(found.timing, sizeof found.timing, "%s", timing ? timing : "");
  } else {
    found.has_explainer = has_explainer();
  }
  return found;
}

const Settings& settings() {
  static const Settings found = read_settings();
  return found;
}

// The lost record may have been of a failure, so the run must not pass. Removing a file works on a
// full disk too.
void report_loss() {
  if (unlink(settings().sentinel) == 0 || errno == ENOENT) return;
  perror("nvcc-plugin could not record a CUDA event");
  _exit(kCannotRecordStatus);
}

}  // namespace

Record::Record(const char* event) {
  append("{\"event\":\"");
  append(event);
  append("\"");
  const long long rank = nvcc_plugin_rank();
  if (rank >= 0) integer("rank", rank);
}

void Record::append(const char* characters) {
  while (*characters && size_ < sizeof line_ - kClosingBytes) line_[size_++] = *characters++;
}

void Record::append(long long value) {
  char digits[24] = "";
  char* first = digits + sizeof digits - 1;
  unsigned long long rest = value < 0 ? 0ULL - value : value;
  do {
    *--first = static_cast<char>('0' + rest % 10);
  } while (rest /= 10);
  if (value < 0) *--first = '-';
  append(first);
}

void Record::begin_field(const char* key) {
  append(",\"");
  append(key);
  append("\":");
}

Record& Record::text(const char* key, const char* value) {
  if (!value) return *this;
  begin_field(key);
  append("\"");
  for (size_t limit = size_ + kMaxTextBytes; *value && size_ < limit; ++value) {
    const char plain[] = {static_cast<unsigned char>(*value) < ' ' ? ' ' : *value, '\0'};
    if (*value == '"' || *value == '\\') append("\\");
    append(*value == '\n' ? "\\n" : plain);
  }
  append("\"");
  return *this;
}

Record& Record::integer(const char* key, long long value) {
  begin_field(key);
  append(value);
  return *this;
}

Record& Record::integers(const char* key, const long long* values, size_t count) {
  begin_field(key);
  append("[");
  for (size_t i = 0; i < count; ++i) {
    if (i > 0) append(",");
    append(values[i]);
  }
  append("]");
  return *this;
}

Record& Record::triple(const char* key, const unsigned* values) {
  if (!values) return *this;
  const long long wide[] = {values[0], values[1], values[2]};
  return integers(key, wide, 3);
}

Record& Record::error(const Error& error) {
  return integer("code", error.code).text("name", error.name).text("text", error.text);
}

// The file is opened for each record, so the program never sees a descriptor of ours.
void Record::write() {
  if (!listening()) return;
  memcpy(line_ + size_, "}\n", kClosingBytes);
  if (!has_folder()) return keep_for_explainer(line_, size_ + kClosingBytes);
  const int program_errno = errno;
  Record path("");
  path.size_ = 0;
  path.append(settings().file_stem);
  path.append(".");
  path.append(static_cast<long long>(getpid()));
  path.line_[path.size_] = '\0';
  const int file = open(path.line_, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  const ssize_t size = static_cast<ssize_t>(size_ + kClosingBytes);
  if (file < 0 || ::write(file, line_, size) != size) report_loss();
  if (file >= 0) close(file);
  errno = program_errno;
}

bool has_folder() { return settings().file_stem[0] != '\0'; }

bool listening() { return has_folder() || settings().has_explainer; }

bool timing() { return settings().timing[0] != '\0'; }

bool repeating() { return strcmp(settings().timing, "repeats") == 0; }

bool tracing() { return strcmp(settings().timing, "trace") == 0; }

bool timing_transfers() { return tracing() || strcmp(settings().timing, "transfers") == 0; }

Record launch_record(const char* event, const Launch& launch) {
  Record record(event);
  record.text("kernel", launch.kernel).triple("grid", launch.grid).triple("block", launch.block);
  return record;
}

}  // namespace events
}  // namespace nvcc_plugin
