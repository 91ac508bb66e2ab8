/* Takes the supervisor's place, as whoever had taken over the guest would. The name of the policy's
 * agent says what it sends. */
#include <fcntl.h>
#include <sys/reboot.h>

#include "base/file.h"
#include "base/text.h"
#include "base/wire/channel.h"
#include "sandbox/guest/supervisor.h"

/* The second stream that the host opens. */
#define REPORT_STREAM 3

struct supervisor {
	char *act;
	bool running;
};

int supervisor_create(struct supervisor **out, struct error *err)
{
	*out = xcalloc(1, sizeof(**out));
	return 0;
}

static int hold_stream(void *context, const json_t *request, int *fd, struct error *err)
{
	int ends[2];
	if (pipe(ends) == 0)
		*fd = ends[0];
	return 0;
}

static int note_message(void *context, const json_t *message, struct error *err)
{
	struct supervisor *supervisor = context;
	if (!supervisor->act)
		supervisor->act = xstrdup(json_text(message, "policy.agent"));
	supervisor->running = text_equal(json_text(message, "type"), "run");
	return 0;
}

static void add(struct buf *bytes, enum frame_type type, uint32_t stream, const char *payload)
{
	frame_append(bytes, &(struct frame){type, stream, payload, strlen(payload)});
}

static void compose(struct buf *bytes, const char *act)
{
	static uint32_t stream = 0;
	if (text_equal(act, "rubbish"))
		buf_add_text(bytes, "This is no frame at all.");
	if (text_equal(act, "lie"))
		add(bytes, FRAME_MESSAGE, 0, "{\"type\": \"grant\", \"name\": \"everything\"}");
	if (text_equal(act, "unended")) {
		add(bytes, FRAME_DATA, REPORT_STREAM, "{}\n");
		add(bytes, FRAME_MESSAGE, 0, "{\"type\": \"exit\", \"status\": 0}");
	}
	while (text_equal(act, "flood") && bytes->len < 32 * KIB)
		add(bytes, FRAME_OPEN, stream += 2, "{}");
}

int supervisor_serve(struct supervisor *supervisor, int connection, struct error *err)
{
	struct channel_handler handler = {hold_stream, note_message, supervisor};
	CLEANUP(channel_free)
	struct channel *channel = channel_create(connection, CHANNEL_GUEST, handler);
	while (!supervisor->running) {
		if (channel_poll(channel, NULL, 0, INT64_MAX, err) < 0)
			return -1;
		if (channel_is_parked(channel))
			return 0;
	}
	if (text_equal(supervisor->act, "die"))
		reboot(RB_AUTOBOOT);
	fcntl(connection, F_SETFL, 0);
	for (;;) {
		auto_buf struct buf bytes = BUF_INIT(MIB);
		compose(&bytes, supervisor->act);
		if (fd_write_all(connection, bytes.data, bytes.len, err) < 0 ||
		    !text_equal(supervisor->act, "flood"))
			pause();
	}
}
