#include "../cases.h"

CASE(buffer_that_a_library_has_grown) {
  char text[2000], *line = static_cast<char*>(malloc(64));
  size_t room = 64;
  memset(text, 'x', sizeof text);
  REQUIRE(getline(&line, &room, fmemopen(text, sizeof text, "r")) == sizeof text);
  cudaMemcpy(on_device<char>(sizeof text), line, sizeof text, cudaMemcpyHostToDevice);
}
