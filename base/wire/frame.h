/* The bytes between host and guest: a header of type, stream and length, then the payload. Numbers
 * are little-endian, as both sides are.
 *
 * A guest is either parked, and waits for HELLO, or awake. Templates and snapshots hold a parked
 * guest, which has no stream and nothing half sent. */
#pragma once
#include "base/buf.h"
#include "base/cancel.h"

#define FRAME_VERSION 1
#define FRAME_MAX_PAYLOAD (64 * KIB)
/* The guest listens here when the channel is vsock. */
#define FRAME_VSOCK_PORT 1024

enum frame_type {
	FRAME_HELLO = 1, /* host: struct frame_hello */
	FRAME_READY,     /* guest: struct frame_ready */
	FRAME_PARK,      /* either, on stream 0: the host asks, the guest agrees; nothing follows */
	FRAME_MESSAGE,   /* on stream 0: a JSON object */
	FRAME_OPEN,      /* a JSON object that says what the new stream is for */
	FRAME_DATA,
	FRAME_CREDIT, /* 32 bits: how many more bytes the peer may send */
	FRAME_END,    /* the sender has no more data */
	FRAME_RESET,  /* the stream is refused or broken, both ways */
};

/* In the order of /dev/vda to /dev/vdd. */
enum drive {
	DRIVE_PACK,
	DRIVE_DELTA,
	DRIVE_TOOLCHAIN,
	DRIVE_SCRATCH,
	DRIVE_COUNT
};

struct frame_header {
	uint32_t type, stream, length;
};

struct frame_hello {
	uint32_t version;
	uint32_t epoch; /* 0 while a template is made, 1 in a clone, one more at each resume */
	int64_t wall_ns;
	uint8_t entropy[64];
	/* The sizes that the guest must see before it answers, or 0 where it is not told. */
	uint64_t drive_bytes[DRIVE_COUNT];
};

struct frame_ready {
	uint32_t version, epoch;
	uint8_t nonce[16];
};

struct frame {
	enum frame_type type;
	uint32_t stream;
	const char *payload; /* borrowed */
	size_t len;
};

void frame_append(struct buf *out, const struct frame *frame);
/* Gives the size of the frame at the start of `data`, 0 when it is not all there yet, or -1 with
 * ERR_INPUT when these bytes cannot be one. */
MUST_CHECK ssize_t frame_parse(struct frame *out, const char *data, size_t len, struct error *err);

/* For the handshake, on a non-blocking descriptor. Receiving takes exactly one frame, which must
 * have this type and size; end of file is ERR_UNAVAILABLE. */
MUST_CHECK int frame_send(int fd, enum frame_type type, const void *payload, size_t len,
			  struct error *err);
MUST_CHECK int frame_receive(int fd, enum frame_type type, void *payload, size_t len,
			     int64_t deadline_ms, const struct cancel *cancel, struct error *err);

/* write(), but a closed socket raises no signal. */
ssize_t frame_write_some(int fd, const void *data, size_t len);
