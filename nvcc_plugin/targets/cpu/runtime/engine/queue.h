// Runs the commands of all streams in an order that CUDA allows.
//
// A command runs as soon as those before it have ended: almost always at once, on the thread that
// issues it. To the checks and to queries it is still pending until the host has waited for it.
// Only a kernel that polls for long is left running, and the commands after it then queue up.
#pragma once

#include "capture.h"
#include "command.h"
#include "stream_order.h"
#include "system.h"

namespace nvcc_plugin::engine {

// The runtime API defines this, for a cudaStream_t that exists.
Stream stream_of(void* handle);

// Takes the command over. Those of a kernel or a host function run at once, outside any stream.
Refusal enqueue(Stream stream, Command* command);

// The same for one that uses memory which the caller may reuse as soon as this returns.
Refusal enqueue_and_finish(Stream stream, Command* command);

// A command other than a kernel calls this for the bytes that it is about to read or write.
// Returns how many it may use: fewer, if the checks see that the rest would corrupt the host's
// heap.
size_t announce_use(const Command& command, Span bytes, bool is_write);

Refusal wait_for_stream(Stream stream);
void wait_for_device();

// A GPU is still at work when it is first asked, so only a later query finds pending work done.
// One that says so counts as a wait.
bool query_stream(Stream stream);

// What the stream's next command would come after, and a way to make it come after more.
Frontier work_before(Stream stream);
void make_stream_wait(Stream stream, const Frontier& commands);

void record_event(EventId event, Stream stream);
void forget_event(EventId event);
void make_stream_wait(Stream stream, EventId event);
void wait_for_event(EventId event);
bool query_event(EventId event);

// When its stream came to it, in nanoseconds.
long long time_of_event(EventId event);

}  // namespace nvcc_plugin::engine
