#include "common.h"

CASE(streams_share_inputs_and_counters) {
  int *input = on_device(32), *total = on_device(1);
  int* outputs = on_device(96);
  for (int each = 0; each < 3; ++each) {
    cudaStream_t stream = new_stream();
    copy<<<1, 32, 0, stream>>>(outputs + 32 * each, input);
    count<<<1, 32, 0, stream>>>(total);
  }
}
