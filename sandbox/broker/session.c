#include "sandbox/broker/session.h"

#include <string.h>

#include "base/alloc.h"
#include "base/file.h"

void session_emit(const char *type, const json_t *fields)
{
	auto_json json_t *event =
		json_pack("{s:s, s:o}", "type", type, "fields", json_deep_copy(fields));
	auto_buf struct buf text = BUF_INIT(SESSION_MAX_EVENT_BYTES);
	buf_add_json(&text, event);
	/* Nothing may pass unrecorded. */
	if (text.overflowed ||
	    TEMP_FAILURE_RETRY(send(SESSION_CONTROL_FD, text.data, text.len, MSG_NOSIGNAL)) < 0)
		_exit(EXIT_FAILURE);
}

void session_record(const struct session *session, const char *refusal)
{
	auto_json json_t *fields =
		egress_describe(&session->opening, session->verdict.name, refusal);
	json_set_text(fields, "layer", "host");
	if (session->details)
		json_object_update(fields, session->details);
	session_emit("egress", fields);
}

bool session_read(const struct session *session, struct buf *into)
{
	size_t start = into->len, room = MIN_OF(into->limit - start, SESSION_CHUNK_BYTES);
	if (!room)
		return false;
	char *space = buf_extend(into, room);
	ssize_t got = TEMP_FAILURE_RETRY(read(session->guest, space, room));
	buf_truncate(into, start + (got > 0 ? (size_t)got : 0));
	return got > 0;
}

bool session_write(const struct session *session, const void *data, size_t len)
{
	auto_error struct error ignored = {0};
	return fd_write_all(session->guest, data, len, &ignored) == 0;
}

static const char over_bytes[] = "the limit on bytes is reached";

const char *session_admit(const struct session *session)
{
	if (session->usage->bytes_refused)
		return over_bytes;
	if (++session->usage->connections <= json_int(session->policy, "max_connections"))
		return NULL;
	session->usage->connections--;
	return "the limit on connections is reached";
}

bool session_charge(const struct session *session, size_t sent, size_t received)
{
	struct usage *usage = session->usage;
	usage->bytes_sent += (long long)sent;
	usage->bytes_received += (long long)received;
	if (usage->bytes_sent <= json_int(session->policy, "max_sent_mib") * (int64_t)MIB &&
	    usage->bytes_received <= json_int(session->policy, "max_received_mib") * (int64_t)MIB)
		return true;
	usage->bytes_sent -= (long long)sent;
	usage->bytes_received -= (long long)received;
	usage->bytes_refused = true;
	session_record(session, over_bytes);
	return false;
}
