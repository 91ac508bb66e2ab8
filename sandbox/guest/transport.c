#include "sandbox/guest/transport.h"

#include <fcntl.h>
#include <glob.h>
#include <linux/fs.h>
#include <linux/random.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <time.h>

#include <linux/vm_sockets.h>

#include "base/alloc.h"
#include "base/text.h"

#define RETRY_US 1000
#define NS_PER_SECOND 1000000000

const char *drive_device(enum drive drive)
{
	static const char *const devices[DRIVE_COUNT] = {"/dev/vda", "/dev/vdb", "/dev/vdc",
							 "/dev/vdd"};
	return devices[drive];
}

/* The first match, or NULL. The caller frees it. */
static char *find_path(const char *pattern)
{
	glob_t found;
	if (glob(pattern, 0, NULL, &found) != 0)
		return NULL;
	char *path = xstrdup(found.gl_pathv[0]);
	globfree(&found);
	return path;
}

static int listen_on_vsock(struct transport *out, struct error *err)
{
	struct sockaddr_vm address = {
		.svm_family = AF_VSOCK, .svm_port = FRAME_VSOCK_PORT, .svm_cid = VMADDR_CID_ANY};
	auto_close int fd = socket(AF_VSOCK, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof(address)) < 0 ||
	    listen(fd, 4) < 0)
		return error_errno(err, "listening on vsock");
	*out = (struct transport){.listener = STEAL_FD(fd), .connection = -1};
	return 0;
}

int transport_open(struct transport *out, struct error *err)
{
	auto_free char *serial = find_path("/sys/bus/virtio/drivers/virtio_console/virtio*");
	if (!serial)
		return listen_on_vsock(out, err);
	/* The port appears a moment after its driver. The host gives up if it never does. */
	for (;; usleep(RETRY_US)) {
		auto_free char *port = find_path("/dev/vport*p1");
		int fd = port ? open(port, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;
		if (fd >= 0) {
			*out = (struct transport){.listener = -1, .connection = fd};
			return 0;
		}
	}
}

/* Every clone starts with the same generator. Adding to the pool changes nothing until a reseed. */
static int reseed(const struct frame_hello *hello, struct error *err)
{
	struct {
		int bits, bytes;
		uint8_t data[sizeof(hello->entropy)];
	} pool = {8 * sizeof(pool.data), sizeof(pool.data), {0}};
	memcpy(pool.data, hello->entropy, sizeof(pool.data));
	/* Kept open in the template, to spare each clone the path lookup. */
	static int device = -1;
	if (device < 0)
		device = open("/dev/urandom", O_RDWR | O_CLOEXEC);
	if (ioctl(device, RNDADDENTROPY, &pool) < 0 || ioctl(device, RNDRESEEDCRNG) < 0)
		return error_errno(err, "reseeding");
	return 0;
}

static int set_clock(const struct frame_hello *hello, struct error *err)
{
	struct timespec now = {hello->wall_ns / NS_PER_SECOND, hello->wall_ns % NS_PER_SECOND};
	return clock_settime(CLOCK_REALTIME, &now) < 0 ? error_errno(err, "setting the clock") : 0;
}

/* Firecracker announces a drive's new size by an interrupt, which may still be on its way. */
static int await_drive(enum drive drive, uint64_t expected, struct error *err)
{
	auto_close int fd = open(drive_device(drive), O_RDONLY | O_CLOEXEC);
	for (uint64_t size = 0; fd >= 0 && ioctl(fd, BLKGETSIZE64, &size) == 0; usleep(RETRY_US))
		if (size == expected)
			return 0;
	return error_errno(err, "%s", drive_device(drive));
}

static int answer(int connection, const struct frame_hello *hello, struct error *err)
{
	if (reseed(hello, err) < 0 || set_clock(hello, err) < 0)
		return -1;
	for (int drive = 0; drive < DRIVE_COUNT; drive++)
		if (hello->drive_bytes[drive] &&
		    await_drive(drive, hello->drive_bytes[drive], err) < 0)
			return -1;
	struct frame_ready ready = {.version = FRAME_VERSION, .epoch = hello->epoch};
	random_bytes(ready.nonce, sizeof(ready.nonce));
	return frame_send(connection, FRAME_READY, &ready, sizeof(ready), err);
}

int transport_await_host(struct transport *transport, struct error *err)
{
	for (;; usleep(RETRY_US)) {
		/* No vsock connection survives a snapshot; the serial port does. */
		if (transport->listener >= 0) {
			close_fd(&transport->connection);
			transport->connection = accept4(transport->listener, NULL, NULL,
							SOCK_NONBLOCK | SOCK_CLOEXEC);
		}
		struct frame_hello hello;
		if (frame_receive(transport->connection, FRAME_HELLO, &hello, sizeof(hello),
				  INT64_MAX, NULL, err) == 0)
			return answer(transport->connection, &hello, err);
		/* A serial port reads as closed until QEMU has said that the host is there. */
		if (err->kind != ERR_UNAVAILABLE)
			return -1;
		error_clear(err);
	}
}
