#include "packet.h"

enum { HEADER_BYTES = 2 };

long packet_checksum(const uint8_t *packet, size_t size) {
  long sum = 0;
  for (size_t at = 0; at < size;) {
    if (size - at < HEADER_BYTES)
      return -1;
    size_t length = packet[at + 1];
    at += HEADER_BYTES;
    for (size_t i = 0; i < length; i++)
      sum += packet[at++];
  }
  return sum;
}
