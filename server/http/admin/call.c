#include "server/http/admin/call.h"

#include <microhttpd.h>

#include "base/text.h"

#define DEFAULT_PAGE 50
#define MAX_PAGE 500

int admin_read_number(int64_t *out, const char *name, const char *text, struct error *err)
{
	if (text && (!text_to_int(text, out) || *out < 0))
		return error_set(err, ERR_INPUT, "%s must be a whole number", name);
	return 0;
}

static int read_query_number(int64_t *out, const struct admin_call *call, const char *name,
			     struct error *err)
{
	return admin_read_number(out, name, http_query(call->request, name), err);
}

static int read_query_text(const char **out, const struct admin_call *call, const char *name,
			   struct error *err)
{
	*out = http_query(call->request, name);
	return *out && !utf8_is_valid(*out, strlen(*out))
		       ? error_set(err, ERR_INPUT, "%s must be UTF-8", name)
		       : 0;
}

int admin_read_filter(struct review_filter *filter, const struct admin_call *call,
		      struct error *err)
{
	*filter = (struct review_filter){.id = call->id, .limit = DEFAULT_PAGE};
	if (read_query_text(&filter->state, call, "state", err) < 0 ||
	    read_query_text(&filter->forge, call, "forge", err) < 0 ||
	    read_query_text(&filter->repository, call, "repository", err) < 0 ||
	    read_query_text(&filter->search, call, "search", err) < 0 ||
	    read_query_text(&filter->status, call, "status", err) < 0 ||
	    read_query_text(&filter->rule, call, "rule", err) < 0 ||
	    read_query_number(&filter->number, call, "number", err) < 0 ||
	    read_query_number(&filter->before_id, call, "before", err) < 0 ||
	    read_query_number(&filter->limit, call, "limit", err) < 0)
		return -1;
	filter->only_open = text_equal(http_query(call->request, "open"), "true");
	if (filter->limit < 1 || filter->limit > MAX_PAGE)
		return error_set(err, ERR_INPUT, "limit must be from 1 to %d", MAX_PAGE);
	return 0;
}

int admin_read_text(const char **out, const struct admin_call *call, const char *key,
		    size_t max_bytes, struct error *err)
{
	const json_t *value = json_at(call->body, key);
	size_t len = json_string_length(value);
	if (!len || len > max_bytes || strlen(json_string_value(value)) != len)
		return error_set(err, ERR_INPUT, "the body needs \"%s\", a text of 1 to %zu bytes",
				 key, max_bytes);
	*out = json_string_value(value);
	return 0;
}

int admin_reply(const struct admin_call *call, unsigned status, json_t *body)
{
	http_reply_json(call->response, status, body);
	json_decref(body);
	return 0;
}

int admin_reply_list(const struct admin_call *call, const char *key, json_t *rows,
		     const struct review_filter *filter)
{
	rows_format_times(rows);
	json_t *body = json_pack("{so}", key, rows);
	json_t *last =
		filter ? json_at(json_array_get(rows, (size_t)filter->limit - 1), "id") : NULL;
	if (filter)
		json_object_set(body, "next_before", last ? last : json_null());
	return admin_reply(call, MHD_HTTP_OK, body);
}

int admin_audit(struct db *db, const struct admin_call *call, const char *type, json_t *details,
		struct error *err)
{
	details = details ? details : json_object();
	json_set_text(details, "actor", call->actor);
	return audit_append(db, call->id, type, details, err);
}
