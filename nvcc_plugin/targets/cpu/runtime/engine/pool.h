// The OS threads that help the launching one.
#pragma once

namespace nvcc_plugin::engine {

class Grid;

// The cores that this process may use.
unsigned core_count();

// Has `count` more threads call grid.work(). False if the system refuses some, which for a
// cooperative grid is a fault.
bool ask_for_helpers(Grid& grid, unsigned count);

enum class Patience { until_ended, until_stalled };

// Waits for those that are working. False if it gave up because the grid is stalled.
bool wait_for_helpers(Grid& grid, Patience patience);

// Has each of those who wait look at its grid again.
void announce_stall();

}  // namespace nvcc_plugin::engine
