#include "server/http/server.h"

#include <microhttpd.h>
#include <pthread.h>
#include <stdatomic.h>

#include "base/cancel.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/vec.h"
#include "server/http/address.h"

/* Past this many, each new connection pushes out the one that has kept us waiting longest. */
#define MAX_CONNECTIONS 256
#define IDLE_SECONDS 10
#define BODY_DEADLINE_MS 30000
/* All bodies together, since each is held whole before its signature can be checked. */
#define MAX_BUFFERED_BYTES (128 * MIB)
/* Bodies this small are always taken, so large ones cannot shut ordinary webhooks out. */
#define SMALL_BODY_BYTES (256 * KIB)
#define MAX_RESPONSE_BYTES (256 * MIB)
#define STOP_GRACE_MS 5000
/* For a request that is still arriving, so that a reload drops none. */
#define ARRIVAL_GRACE_MS 3000

struct peer {
	int fd;
	int64_t waiting_since_ms; /* 0 while it waits for us */
	bool answered;            /* at least once */
};

struct http_server {
	struct MHD_Daemon *daemon;
	struct http_routes routes;
	char *address;
	atomic_size_t buffered;
	atomic_int answering;
	atomic_bool stopping;
	pthread_mutex_t lock;
	VEC(struct peer) peers;
};

struct exchange {
	struct http_request request;
	struct http_response response;
	int64_t deadline_ms;
	bool answering;
};

struct stream {
	struct http_server *server;
	http_stream_read *read;
	void *context;
	struct buf pending;
};

const char *http_header(const struct http_request *request, const char *name)
{
	return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const char *http_query(const struct http_request *request, const char *name)
{
	return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

static int socket_of(struct MHD_Connection *connection)
{
	return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

char *http_client_address(const struct http_request *request)
{
	return address_of_peer(socket_of(request->connection));
}

static void evict_slowest(struct http_server *server)
{
	struct peer *slowest = NULL;
	vec_each (peer, &server->peers)
		if (peer->waiting_since_ms &&
		    (!slowest || peer->waiting_since_ms < slowest->waiting_since_ms))
			slowest = peer;
	if (slowest) {
		shutdown(slowest->fd, SHUT_RDWR);
		slowest->waiting_since_ms = 0;
	}
}

/* The library closes a socket only after this call, so no listed descriptor can have been reused.
 */
static void on_connection(void *context, struct MHD_Connection *connection, void **unused,
			  enum MHD_ConnectionNotificationCode change)
{
	struct http_server *server = context;
	int fd = socket_of(connection);
	pthread_mutex_lock(&server->lock);
	if (change == MHD_CONNECTION_NOTIFY_STARTED) {
		if (server->peers.len >= MAX_CONNECTIONS)
			evict_slowest(server);
		vec_push(&server->peers, (struct peer){fd, clock_now_ms(), false});
	} else {
		vec_each (peer, &server->peers)
			if (peer->fd == fd)
				*peer = server->peers.items[--server->peers.len];
	}
	pthread_mutex_unlock(&server->lock);
}

static void note_peer(struct http_server *server, const struct exchange *exchange, bool awaited)
{
	int fd = socket_of(exchange->request.connection);
	pthread_mutex_lock(&server->lock);
	vec_each (peer, &server->peers)
		if (peer->fd == fd)
			*peer = (struct peer){fd, awaited ? clock_now_ms() : 0,
					      !exchange->answering};
	pthread_mutex_unlock(&server->lock);
}

static void set_answering(struct http_server *server, struct exchange *exchange, bool answering)
{
	if (exchange->answering == answering)
		return;
	exchange->answering = answering;
	server->answering += answering ? 1 : -1;
	note_peer(server, exchange, !answering);
}

static void drop_body(struct http_server *server, struct exchange *exchange)
{
	server->buffered -= exchange->request.body.len;
	buf_release(&exchange->request.body);
	exchange->request.body = BUF_INIT(0);
}

static void on_completed(void *context, struct MHD_Connection *connection, void **state,
			 enum MHD_RequestTerminationCode why)
{
	auto_free struct exchange *exchange = STEAL(*state);
	if (!exchange)
		return;
	drop_body(context, exchange);
	buf_release(&exchange->response.body);
	close_fd(&exchange->response.file_fd);
	set_answering(context, exchange, false);
}

static ssize_t read_stream(void *context, uint64_t position, char *out, size_t room)
{
	struct stream *stream = context;
	while (!stream->pending.len)
		if (stream->server->stopping || !stream->read(stream->context, &stream->pending))
			return MHD_CONTENT_READER_END_OF_STREAM;
	size_t len = MIN_OF(room, stream->pending.len);
	memcpy(out, stream->pending.data, len);
	buf_consume(&stream->pending, len);
	return (ssize_t)len;
}

static void free_stream(void *context)
{
	struct stream *stream = context;
	buf_release(&stream->pending);
	free(stream->context);
	free(stream);
}

static struct MHD_Response *make_response(struct http_server *server,
					  struct http_response *response)
{
	if (response->body.overflowed)
		http_reply_problem(response, MHD_HTTP_INTERNAL_SERVER_ERROR,
				   "the answer is too large");
	if (response->file_fd >= 0) {
		off_t size = lseek(response->file_fd, 0, SEEK_CUR);
		return MHD_create_response_from_fd64((uint64_t)size, STEAL_FD(response->file_fd));
	}
	if (!response->stream) {
		size_t len = response->body.len;
		return MHD_create_response_from_buffer(len, buf_detach(&response->body),
						       MHD_RESPMEM_MUST_FREE);
	}
	struct stream *stream = xmalloc(sizeof(*stream));
	*stream = (struct stream){server, response->stream, response->stream_context,
				  BUF_INIT(MAX_RESPONSE_BYTES)};
	return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, 16 * KIB, read_stream, stream,
						 free_stream);
}

static enum MHD_Result send_response(struct http_server *server, struct exchange *exchange)
{
	struct http_response *response = &exchange->response;
	struct MHD_Response *made = make_response(server, response);
	if (!made)
		return MHD_NO;
	MHD_add_response_header(made, MHD_HTTP_HEADER_CONTENT_TYPE, response->content_type);
	MHD_add_response_header(made, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
	MHD_add_response_header(made, "X-Content-Type-Options", "nosniff");
	if (server->stopping)
		MHD_add_response_header(made, MHD_HTTP_HEADER_CONNECTION, "close");
	if (response->header)
		MHD_add_response_header(made, response->header, response->header_value);
	enum MHD_Result result =
		MHD_queue_response(exchange->request.connection, response->status, made);
	MHD_destroy_response(made);
	return result;
}

static void refuse_oversized(const struct http_server *server, struct http_response *response)
{
	auto_free char *detail =
		xformat("the body is larger than %zu bytes", server->routes.max_body_bytes);
	http_reply_problem(response, MHD_HTTP_CONTENT_TOO_LARGE, detail);
}

static enum MHD_Result take_headers(struct http_server *server, struct exchange *exchange)
{
	struct http_response *response = &exchange->response;
	server->routes.admit(server->routes.context, &exchange->request, response);
	const char *declared = http_header(&exchange->request, MHD_HTTP_HEADER_CONTENT_LENGTH);
	int64_t len = 0;
	if (!response->status && declared &&
	    (!text_to_int(declared, &len) || (size_t)len > server->routes.max_body_bytes))
		refuse_oversized(server, response);
	/* A client that is already sending would see a reset connection and not our answer, so
	 * its body is read and thrown away, for as long as the deadline allows. */
	if (response->status && http_header(&exchange->request, MHD_HTTP_HEADER_EXPECT))
		return send_response(server, exchange);
	return MHD_YES;
}

static enum MHD_Result take_chunk(struct http_server *server, struct exchange *exchange,
				  const char *data, size_t len)
{
	struct buf *body = &exchange->request.body;
	if (!exchange->response.status) {
		if (len > body->limit - body->len) {
			refuse_oversized(server, &exchange->response);
		} else if (body->len + len > SMALL_BODY_BYTES &&
			   server->buffered + len > MAX_BUFFERED_BYTES) {
			http_reply_problem(&exchange->response, MHD_HTTP_SERVICE_UNAVAILABLE,
					   "too many large bodies are arriving at once");
		} else {
			buf_add(body, data, len);
			server->buffered += len;
		}
	}
	if (exchange->response.status)
		drop_body(server, exchange);
	return clock_now_ms() < exchange->deadline_ms ? MHD_YES : MHD_NO;
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
				  const char *path, const char *method, const char *version,
				  const char *data, size_t *len, void **state)
{
	struct http_server *server = context;
	struct exchange *exchange = *state;
	if (!exchange) {
		*state = exchange = xmalloc(sizeof(*exchange));
		*exchange = (struct exchange){
			.request = {connection, method, path,
				    BUF_INIT(server->routes.max_body_bytes)},
			.response = {.body = BUF_INIT(MAX_RESPONSE_BYTES), .file_fd = -1},
			.deadline_ms = clock_now_ms() + BODY_DEADLINE_MS,
		};
		return take_headers(server, exchange);
	}
	if (*len) {
		size_t taken = *len;
		*len = 0;
		return take_chunk(server, exchange, data, taken);
	}
	set_answering(server, exchange, true);
	if (!exchange->response.status)
		server->routes.handle(server->routes.context, &exchange->request,
				      &exchange->response);
	drop_body(server, exchange);
	/* A client that does not read its answer keeps us waiting too. */
	note_peer(server, exchange, !exchange->response.stream);
	return send_response(server, exchange);
}

int http_server_start(struct http_server **out, const struct http_endpoint *endpoint,
		      const struct http_routes *routes, struct error *err)
{
	CLEANUP(http_server_stop) struct http_server *server = xcalloc(1, sizeof(*server));
	server->routes = *routes;
	pthread_mutex_init(&server->lock, NULL);
	int fd = address_listen(&server->address, endpoint->address, err);
	if (fd < 0)
		return -1;
	struct MHD_OptionItem tls[] = {
		{endpoint->tls_key ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0,
		 (void *)endpoint->tls_key},
		{MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)endpoint->tls_chain},
		{MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"},
		{MHD_OPTION_END, 0, NULL},
	};
	// clang-format off
	server->daemon = MHD_start_daemon(
		MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC |
			(endpoint->tls_key ? MHD_USE_TLS : 0),
		0, NULL, NULL, on_request, server,
		MHD_OPTION_LISTEN_SOCKET, fd,
		MHD_OPTION_CONNECTION_LIMIT, (unsigned)(2 * MAX_CONNECTIONS),
		MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
		MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
		MHD_OPTION_NOTIFY_COMPLETED, on_completed, server,
		MHD_OPTION_ARRAY, tls,
		MHD_OPTION_END);
	// clang-format on
	if (!server->daemon)
		return error_set(err, ERR_SYSTEM, "cannot start the HTTP server on %s%s",
				 endpoint->address,
				 endpoint->tls_key ? "; check that tls.certificate and tls.key are "
						     "PEM and belong together"
						   : "");
	*out = STEAL(server);
	return 0;
}

static bool awaits_a_request(struct http_server *server)
{
	bool awaits = server->buffered > 0;
	pthread_mutex_lock(&server->lock);
	vec_each (peer, &server->peers)
		awaits |= !peer->answered;
	pthread_mutex_unlock(&server->lock);
	return awaits;
}

static bool is_busy(struct http_server *server, int64_t waited_ms)
{
	return (waited_ms < ARRIVAL_GRACE_MS && awaits_a_request(server)) ||
	       (waited_ms < STOP_GRACE_MS && server->answering);
}

void http_server_stop(struct http_server *server)
{
	if (!server)
		return;
	/* First, so that new connections wait in the socket's queue rather than being refused. */
	auto_close int listening = server->daemon ? MHD_quiesce_daemon(server->daemon) : -1;
	server->stopping = true;
	int64_t since_ms = clock_now_ms();
	do /* at least once, for a connection that is just being accepted */
		usleep(10000);
	while (is_busy(server, clock_now_ms() - since_ms));
	if (server->daemon)
		MHD_stop_daemon(server->daemon);
	vec_release(&server->peers);
	free(server->address);
	free(server);
}

const char *http_server_address(const struct http_server *server)
{
	return server->address;
}
