#include "shuffles.h"

#include "engine/observer.h"
#include "findings.h"
#include "per_thread.h"

namespace nvcc_plugin::checks::shuffles {
namespace {

using engine::kLanes;

struct Lane {
  // The shuffle that it waits at.
  bool is_shuffling;
  unsigned source;
  Site site;

  // The one before, and the way that it took from there to this one.
  bool got_undefined;
  unsigned distance;
  Path path;

  // What it did with an undefined value at a step when no lane got a real one to compare with.
  bool is_in_doubt;
  Path doubtful_path;

  bool is_tainted;
  unsigned absent_lane;
};

// Each lane has now run from the last shuffle to this one.
void judge_last_step(Lane* warp, unsigned lanes) {
  const Lane* usual = nullptr;
  for (unsigned rest = lanes; rest && !usual; rest &= rest - 1) {
    if (!warp[engine::first_lane(rest)].got_undefined) usual = &warp[engine::first_lane(rest)];
  }
  for (unsigned rest = lanes; rest; rest &= rest - 1) {
    Lane& lane = warp[engine::first_lane(rest)];
    if (!usual) {
      lane.is_in_doubt = true;
      lane.doubtful_path = lane.path;
      continue;
    }
    lane.is_tainted |= lane.got_undefined && lane.path == usual->path;
    lane.is_tainted |= std::exchange(lane.is_in_doubt, false) && lane.doubtful_path == usual->path;
  }
}

void report(unsigned rank, Site site, unsigned absent_lane) {
  Finding finding = {"absent lane", {order::stamp(Manner::plain, site)}};
  finding.event.stamp.thread = rank;
  finding.size = absent_lane;
  report_finding(finding);
}

}  // namespace

void ShuffleCheck::block_began() { ready_rare_states<Lane>(); }

void ShuffleCheck::warp_synchronized(unsigned warp_index, unsigned lanes) {
  Lane* const warp = &state_of<Lane>(warp_index * kLanes);
  const unsigned first = engine::first_lane(lanes);
  const Lane leader = warp[first];
  if (!leader.is_shuffling) return;
  // A reduction's distance halves or doubles at each step. Any other starts on a new value.
  const unsigned distance = leader.source ^ first;
  const bool goes_on =
      distance && (distance == 2 * leader.distance || 2 * distance == leader.distance);
  if (goes_on) judge_last_step(warp, lanes);
  bool is_absent_broadcast = lanes != 1U << first;
  for (unsigned rest = lanes; rest; rest &= rest - 1) {
    Lane& lane = warp[engine::first_lane(rest)];
    if (!goes_on) lane.is_tainted = lane.is_in_doubt = false;
    const bool is_absent = !(lanes >> lane.source & 1);
    lane.got_undefined = is_absent || (goes_on && warp[lane.source].is_tainted);
    if (lane.got_undefined && !lane.is_tainted) {
      lane.absent_lane = is_absent ? lane.source : warp[lane.source].absent_lane;
    }
    lane.is_shuffling = false;
    lane.distance = distance;
    is_absent_broadcast &= is_absent && lane.source == leader.source;
  }
  const bool reads_tainted = warp[first].got_undefined && lanes >> leader.source & 1;
  if (is_absent_broadcast || reads_tainted || warp[first].is_tainted) {
    report(warp_index * kLanes + first, leader.site, warp[first].absent_lane);
    warp[first].distance = 0;
  }
}

}  // namespace nvcc_plugin::checks::shuffles

namespace nvcc_plugin::engine {

void observe_shuffle(unsigned source) {
  if (!block_observer) return;
  auto& lane = checks::rare_state_of<checks::shuffles::Lane>();
  lane.is_shuffling = true;
  lane.source = source;
  lane.path = std::exchange(checks::state_of<checks::Path>(), {});
  lane.site = checks::site_of(reinterpret_cast<uintptr_t>(__builtin_return_address(0)));
}

}  // namespace nvcc_plugin::engine
