#include "sandbox/broker/model.h"

#include <pthread.h>

#include "base/embed.h"
#include "base/text.h"
#include "sandbox/broker/redact.h"

#define BYTES_PER_TOKEN 3
/* With less room than this, a reply would only be cut off. */
#define LEAST_OUTPUT_TOKENS 1024
#define MAX_ERROR_BYTES 500

extern const struct embedded_file model_request_shapes[];

/* Guards the tokens of every session, so that their events come in order too. */
static pthread_mutex_t tokens_lock = PTHREAD_MUTEX_INITIALIZER;

static bool has_shape(json_t *value, json_t *shape);

static bool has_members(json_t *object, json_t *shape)
{
	size_t known = 0;
	const char *key;
	json_t *inner;
	json_object_foreach (shape, key, inner) {
		bool optional = *key == '?';
		json_t *member = json_object_get(object, key + optional);
		if (member ? !has_shape(member, inner) : !optional)
			return false;
		known += member != NULL;
	}
	return json_is_object(object) && known == json_object_size(object);
}

/* In model_requests.json, an object lists all its keys, with "?" before an optional one; an array
 * lists the shapes that its items may have; "text" and "object" stand for any; and "=word" for that
 * word. So nothing can name an image, a file or stored state, or a provider's own tool. */
static bool has_shape(json_t *value, json_t *shape)
{
	const char *word = json_string_value(shape);
	if (text_equal(word, "text"))
		return json_is_string(value);
	if (text_equal(word, "object"))
		return json_is_object(value);
	if (word)
		return text_equal(json_string_value(value), word + 1);
	if (json_is_object(shape))
		return has_members(value, shape);
	if (!json_is_array(shape))
		return json_equal(value, shape);
	json_each (item, value) {
		bool fits = false;
		json_each (choice, shape)
			fits = fits || has_shape(item, choice);
		if (!fits)
			return false;
	}
	return json_is_array(value);
}

static json_t *load_shapes(void)
{
	return json_loadb(model_request_shapes->data, model_request_shapes->size, 0, NULL);
}

static void report_tokens(const struct session *session)
{
	auto_json json_t *fields = model_usage_to_json(&session->usage->model);
	session_emit("model.usage", fields);
}

/* Sets aside the input and as much output as the budget has left. Gives that much, or 0. */
static int64_t reserve(const struct session *session, const json_t *model, int64_t input)
{
	int64_t wanted = json_int(model, "output_tokens");
	/* Anthropic refuses a limit that is not above the budget for thinking. */
	int64_t least = LEAST_OUTPUT_TOKENS + json_int(model, "fields.thinking.budget_tokens");
	pthread_mutex_lock(&tokens_lock);
	int64_t left = json_int(model, "budget") - session->usage->model.total - input;
	int64_t output = left < MIN_OF(wanted, least) ? 0 : MIN_OF(wanted, left);
	if (output) {
		session->usage->model.total += input + output;
		report_tokens(session);
	}
	pthread_mutex_unlock(&tokens_lock);
	return output;
}

/* Signatures are long, but stand for few tokens. */
static size_t opaque_bytes(json_t *value)
{
	size_t bytes = json_string_length(json_object_get(value, "signature")) +
		       json_string_length(json_object_get(value, "thought_signature")) +
		       json_string_length(json_object_get(value, "encrypted_content"));
	const char *key;
	json_t *member;
	json_object_foreach (value, key, member)
		bytes += opaque_bytes(member);
	json_each (item, value)
		bytes += opaque_bytes(item);
	return bytes;
}

/* The mark at the top follows a conversation as it grows. That on the instructions serves the next
 * conversation, which starts alike. */
static void ask_for_caching(json_t *request)
{
	json_t *mark = json_pack("{ss}", "type", "ephemeral");
	json_object_set_new(request, "cache_control", mark);
	json_object_set_new(request, "system",
			    json_pack("[{sssOsO}]", "type", "text", "text",
				      json_at(request, "system"), "cache_control", mark));
}

static const char *admit_conversation(struct session *session, json_t *request, size_t bytes,
				      int64_t *reserved)
{
	const json_t *model = json_at(session->verdict.destination, "model");
	auto_json json_t *shapes = load_shapes();
	if (!has_shape(request, json_object_get(shapes, json_text(model, "protocol"))))
		return "only a conversation in text, with our own tools, can be sent to the model";
	int64_t input = (int64_t)((bytes - opaque_bytes(request) * 3 / 4) / BYTES_PER_TOKEN);
	int64_t output = reserve(session, model, input);
	if (!output)
		return "the token budget is spent";
	*reserved = input + output;

	if (json_flag(model, "mark_cache"))
		ask_for_caching(request);
	json_object_update_new(request, json_deep_copy(json_at(model, "fields")));
	json_set_text(request, "model", json_text(model, "name"));
	json_set_int(request, json_text(model, "output_key"), output);
	return NULL;
}

static const char *admit_mcp(struct session *session, json_t *request)
{
	const char *method = json_text_or(request, "method", "");
	const char *tool = json_text(request, "params.name");
	auto_json json_t *shapes = load_shapes();
	json_t *params = json_object_get(json_at(shapes, "mcp"), method);
	auto_json json_t *shape =
		json_pack("{ss ss sI sO?}", "jsonrpc", "=2.0", "method", "text", "?id",
			  (json_int_t)json_int(request, "id"), "params", params);
	if (!params || !has_shape(request, shape))
		return "only an MCP server's tools can be used";
	if (tool && !json_contains_text(json_at(session->verdict.destination, "mcp.tools"), tool))
		return "the tool is not allowed";
	json_set_text(session->details, "mcp_method", method);
	if (tool)
		json_set_text(session->details, "tool", tool);
	return NULL;
}

/* A query could add fields, and another type or coding would give the body another meaning. */
static bool is_plain_json(const struct request *head)
{
	return !*head->query && !request_header(head, "content-encoding") &&
	       text_equal(request_header(head, "content-type"), "application/json");
}

const char *model_admit(struct session *session, const struct request *head, struct buf *body,
			int64_t *reserved)
{
	const json_t *endpoint = session->verdict.destination;
	if (!json_at(endpoint, "model") && !json_at(endpoint, "mcp"))
		return NULL;
	if (!is_plain_json(head))
		return "only plain JSON, with no query, can be sent there";
	auto_json json_t *request =
		json_loadb(buf_text(body), body->len, JSON_REJECT_DUPLICATES, NULL);
	const char *refusal = json_at(endpoint, "model")
				      ? admit_conversation(session, request, body->len, reserved)
				      : admit_mcp(session, request);
	if (refusal)
		return refusal;
	buf_truncate(body, 0);
	buf_add_json(body, request);
	return body->overflowed ? "the body is too large" : NULL;
}

char *model_complaint(const struct session *session, long status, const struct buf *reply)
{
	auto_json json_t *answer = json_loadb(buf_text(reply), reply->len, 0, NULL);
	/* Gemini puts its error in an array. */
	const json_t *holder = json_is_array(answer) ? json_array_get(answer, 0) : answer;
	const char *message = json_text_or(holder, "error.message", json_text(holder, "error"));
	if (!status || (status == 200 && !message))
		return NULL;
	const char *code = json_text_or(holder, "error.code", json_text(holder, "error.type"));
	const char *param = json_text(holder, "error.param");
	auto_free char *words = xformat("%ld%s%s%s%s: %s", status, code ? ", " : "",
					code ? code : "", param ? ", about " : "",
					param ? param : "", message ? message : buf_text(reply));

	struct redactor redactor = {0};
	auto_buf struct buf safe = BUF_INIT(strlen(words));
	if (json_text(session->verdict.destination, "secret"))
		redactor_add(&redactor, json_text(session->verdict.destination, "secret"));
	if (json_text(session->policy, "proxy_credentials"))
		redactor_add(&redactor, json_text(session->policy, "proxy_credentials"));
	redactor_pass(&redactor, words, strlen(words), true, &safe);
	redactor_release(&redactor);
	auto_free char *start = utf8_clean(buf_text(&safe), MIN_OF(safe.len, MAX_ERROR_BYTES));
	return text_printable(start);
}

void model_settle(const struct session *session, CURL *curl, const struct buf *reply,
		  int64_t reserved)
{
	long status = 0, sent = 0;
	curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
	curl_easy_getinfo(curl, CURLINFO_REQUEST_SIZE, &sent);
	auto_json json_t *answer = json_loadb(buf_text(reply), reply->len, 0, NULL);
	struct model_usage counted = model_usage_of_reply(answer), *all = &session->usage->model;
	/* With no count, the estimate stands, unless the server plainly did no work. */
	if (!counted.total && status < 400 && sent)
		return;
	pthread_mutex_lock(&tokens_lock);
	all->total += counted.total - reserved;
	all->output += counted.output;
	all->cache_read += counted.cache_read;
	all->cache_written += counted.cache_written;
	report_tokens(session);
	pthread_mutex_unlock(&tokens_lock);
}
