/* The broker process: it confines itself, then serves each stream that the orchestrator passes. */
#include <curl/curl.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>

#include "base/log.h"
#include "base/process/confine.h"
#include "base/vec.h"
#include "base/wire/packet.h"
#include "sandbox/broker/broker.h"
#include "sandbox/broker/registry.h"

#define MAX_POLICY_BYTES (16 * MIB)
#define MAX_ACTIVE_STREAMS 128
/* A connection takes a stream, and so does each of the lookups before it. */
#define STREAMS_PER_CONNECTION 8
#define THREAD_STACK_BYTES MIB

static int confine(const json_t *policy, struct error *err)
{
	static const struct confine_limits limits = {
		.address_space_bytes = 2048 * MIB, .cpu_seconds = 600, .open_files = 1024};
	auto_vec VEC(struct confine_path) paths = {0};
	for (size_t i = 0; i < confine_network_path_count; i++)
		vec_push(&paths, confine_network_paths[i]);
	if (json_text(policy, "ca_file"))
		vec_push(&paths, (struct confine_path){json_text(policy, "ca_file"), CONFINE_READ});

	/* Each further arena would reserve 64 MiB of the address space. */
	mallopt(M_ARENA_MAX, 2);
	if (confine_limits(&limits, err) < 0 || confine_files(paths.items, paths.len, err) < 0)
		return -1;
	if (prctl(PR_SET_DUMPABLE, 0) < 0)
		return error_errno(err, "hiding the broker's memory");
	return confine_calls_allow(CONFINE_CALLS_READ_FILES | CONFINE_CALLS_NETWORK |
					   CONFINE_CALLS_THREADS,
				   NULL, err);
}

static void resolver_serve(struct session *session)
{
	auto_buf struct buf query = BUF_INIT(EGRESS_MAX_DNS_BYTES);
	auto_buf struct buf reply = BUF_INIT(EGRESS_MAX_DNS_BYTES);
	while (session_read(session, &query))
		continue;
	egress_judge_query(&session->verdict, session->policy, query.data, query.len, &reply);
	session_record(session, session->verdict.refusal);
	session_write(session, reply.data, reply.len);
}

static void session_free(struct session *session)
{
	session->usage->active--;
	close(session->guest);
	egress_verdict_release(&session->verdict);
	json_decref(session->details);
	free(session);
}

static void *session_run(void *argument)
{
	struct session *session = argument;
	const struct timeval idle = {.tv_sec = SESSION_IDLE_SECONDS};
	setsockopt(session->guest, SOL_SOCKET, SO_RCVTIMEO, &idle, sizeof(idle));
	setsockopt(session->guest, SOL_SOCKET, SO_SNDTIMEO, &idle, sizeof(idle));

	if (session->opening.kind == EGRESS_DNS)
		resolver_serve(session);
	else if (session->opening.kind == EGRESS_TLS)
		tunnel_serve(session);
	else if (session->opening.kind == EGRESS_HTTP)
		endpoint_serve(session);
	else
		session_record(session, "an unknown kind of stream");
	session_free(session);
	return NULL;
}

static bool start_thread(struct session *session)
{
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
	pthread_t thread;
	bool started = pthread_create(&thread, &attributes, session_run, session) == 0;
	pthread_attr_destroy(&attributes);
	return started;
}

/* The cap on streams also bounds the record: past it, refusals are only counted. */
static void accept_stream(const json_t *policy, struct usage *usage, int guest,
			  struct egress_opening opening)
{
	struct session *session = xmalloc(sizeof(*session));
	*session = (struct session){.policy = policy,
				    .usage = usage,
				    .guest = guest,
				    .opening = opening,
				    .details = json_object()};
	long long excess =
		++usage->streams - json_int(policy, "max_connections") * STREAMS_PER_CONNECTION;
	bool crowded = ++usage->active > MAX_ACTIVE_STREAMS;
	if (excess <= 0 && !crowded && start_thread(session))
		return;
	if (excess <= 0)
		session_record(session, "too many connections at once");
	else if (excess == 1)
		session_record(session,
			       "the limit on attempts is reached; all later ones are refused");
	session_free(session);
}

static int load_policy(json_t **policy, struct error *err)
{
	auto_close int fd = SESSION_POLICY_FD;
	auto_secret_buf struct buf text = BUF_INIT(MAX_POLICY_BYTES);
	return buf_read_all(&text, fd, err) < 0
		       ? -1
		       : json_parse(policy, buf_text(&text), text.len, err);
}

int broker_main(int argc, char **argv)
{
	static struct usage usage;
	json_t *policy = NULL;
	struct error err = {0};
	signal(SIGPIPE, SIG_IGN);
	if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK || load_policy(&policy, &err) < 0 ||
	    confine(policy, &err) < 0) {
		log_error("the egress broker cannot start: %s",
			  err.message ? err.message : "libcurl failed");
		_exit(EXIT_FAILURE);
	}
	registry_recall(&usage, json_at(policy, "registry_charges"));
	struct egress_opening opening;
	for (int guest; packet_receive(SESSION_CONTROL_FD, &opening, sizeof(opening), &guest) > 0 &&
			guest >= 0;)
		accept_stream(policy, &usage, guest, opening);

	json_t *totals = json_object();
	json_set_int(totals, "attempts", usage.streams);
	json_set_int(totals, "connections", usage.connections);
	json_set_int(totals, "bytes_sent", usage.bytes_sent);
	json_set_int(totals, "bytes_received", usage.bytes_received);
	session_emit("egress.totals", totals);
	_exit(EXIT_SUCCESS);
}
