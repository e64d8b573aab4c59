#ifndef PACKET_H
#define PACKET_H

#include <stddef.h>
#include <stdint.h>

/* A packet is a row of options: a type byte, a length byte, and that many bytes of value.
 * Returns the sum of the bytes of all values, or -1 if the packet is malformed. */
long packet_checksum(const uint8_t *packet, size_t size);

#endif
