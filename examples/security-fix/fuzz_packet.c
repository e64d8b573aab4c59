#include "packet.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  packet_checksum(data, size);
  return 0;
}
