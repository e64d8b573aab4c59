// Packs and unpacks bits, and sends packets through pages that are sometimes lost or damaged.
#include "inputs.h"

#include <ogg/ogg.h>

static void pack_bits(int is_big_endian) {
  oggpack_buffer writer;
  oggpack_buffer reader;
  unsigned char source[40] = "bytes to copy";
  (is_big_endian ? oggpackB_writeinit : oggpack_writeinit)(&writer);
  for (int count = below(120); count > 0; count--) {
    const int bits = below(33);
    (is_big_endian ? oggpackB_write : oggpack_write)(&writer, (unsigned long)below(1 << 30) * 5,
                                                     bits);
    if (below(30) == 0)
      (is_big_endian ? oggpackB_writealign : oggpack_writealign)(&writer);
    if (below(30) == 0)
      (is_big_endian ? oggpackB_writecopy : oggpack_writecopy)(&writer, source, below(300));
    if (below(60) == 0)
      (is_big_endian ? oggpackB_writetrunc : oggpack_writetrunc)(&writer,
                                                                 oggpack_bits(&writer) / 2);
  }
  show_bytes(oggpack_get_buffer(&writer), (size_t)oggpack_bytes(&writer));
  oggpack_readinit(&reader, oggpack_get_buffer(&writer), (int)oggpack_bytes(&writer));
  for (int count = 0; count < 60; count++) {
    const int bits = below(33);
    show_number((is_big_endian ? oggpackB_look : oggpack_look)(&reader, bits));
    show_number((is_big_endian ? oggpackB_read : oggpack_read)(&reader, bits));
    show_number((is_big_endian ? oggpackB_look1 : oggpack_look1)(&reader));
    show_number((is_big_endian ? oggpackB_read1 : oggpack_read1)(&reader));
    oggpack_adv(&reader, below(4));
    show_number(oggpack_bits(&reader));
  }
  oggpack_writeclear(&writer);
}

static void send(ogg_sync_state *sync, const ogg_page *page) {
  const long size = page->header_len + page->body_len;
  char *buffer = ogg_sync_buffer(sync, size);
  memcpy(buffer, page->header, (size_t)page->header_len);
  memcpy(buffer + page->header_len, page->body, (size_t)page->body_len);
  show_bytes(page->header, (size_t)page->header_len);
  if (below(12) == 0)
    buffer[below((int)size)] ^= 1;
  show_number(ogg_sync_wrote(sync, size));
}

static void receive(ogg_sync_state *sync, ogg_stream_state *stream) {
  ogg_page page;
  ogg_packet packet;
  for (int found; (found = ogg_sync_pageout(sync, &page)) != 0;) {
    if (found < 0)
      continue;
    printf("%d %d %d %d %lld %d %ld %d\n", ogg_page_version(&page), ogg_page_continued(&page),
           ogg_page_bos(&page), ogg_page_eos(&page), (long long)ogg_page_granulepos(&page),
           ogg_page_serialno(&page), ogg_page_pageno(&page), ogg_page_packets(&page));
    show_number(ogg_stream_pagein(stream, &page));
    show_number(ogg_stream_packetpeek(stream, NULL));
    for (int got; (got = ogg_stream_packetout(stream, &packet)) != 0;)
      if (got > 0)
        printf("%ld %ld %ld %lld %lld\n", packet.bytes, packet.b_o_s, packet.e_o_s,
               (long long)packet.granulepos, (long long)packet.packetno);
  }
}

static void stream_packets(void) {
  static const long sizes[] = {0, 1, 17, 254, 255, 256, 510, 5000, 70000};
  static unsigned char body[70000] = "packet";
  const int serial = below(1 << 30);
  ogg_stream_state out;
  ogg_stream_state in;
  ogg_sync_state sync;
  ogg_page page;
  ogg_stream_init(&out, serial);
  ogg_stream_init(&in, serial);
  ogg_sync_init(&sync);
  for (int count = 1 + below(12), i = 0; i < count; i++) {
    ogg_packet packet = {body, PICK(sizes), .e_o_s = i + 1 == count, .granulepos = below(1 << 30)};
    show_number(ogg_stream_packetin(&out, &packet));
    while (below(4) ? ogg_stream_pageout(&out, &page) : ogg_stream_flush(&out, &page))
      send(&sync, &page);
    receive(&sync, &in);
  }
  printf("%d %d %d\n", ogg_stream_eos(&in), ogg_stream_reset(&in), ogg_sync_reset(&sync));
  printf("%d %d %d\n", ogg_stream_clear(&out), ogg_stream_clear(&in), ogg_sync_clear(&sync));
}

int main(void) {
  for (int round = 0; round < 200; round++) {
    pack_bits(round % 2);
    stream_packets();
  }
}
