#include "sandbox/broker/request.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define MAX_METHOD_BYTES 16

static bool consists_of(const char *text, const char *allowed)
{
	return *text && !text[strspn(text, allowed)];
}

static bool is_printable(const char *text)
{
	for (; *text; text++)
		if (*text < ' ' || *text > '~')
			return false;
	return true;
}

static bool parse_first_line(struct request *request, char *line)
{
	const char *method = strsep(&line, " ");
	const char *target = strsep(&line, " ");
	if (!text_equal(line, "HTTP/1.1") || !consists_of(method, UPPER) ||
	    strlen(method) > MAX_METHOD_BYTES)
		return false;
	if (target[0] != '/' || strchr(target, '#') || strlen(target) > REQUEST_MAX_TARGET_BYTES)
		return false;
	size_t path_len = strcspn(target, "?");
	request->method = xstrdup(method);
	request->path = xmemdup(target, path_len);
	request->query = xstrdup(target + path_len);
	return true;
}

static bool parse_header(struct request *request, char *line)
{
	char *name = strsep(&line, ":");
	if (!line || !consists_of(name, UPPER LOWER "0123456789-_."))
		return false;
	for (char *c = name; *c; c++)
		*c = (char)tolower(*c);
	line += strspn(line, " ");
	for (size_t len = strlen(line); len && line[len - 1] == ' ';)
		line[--len] = '\0';
	const char *earlier = request_header(request, name);
	auto_free char *value = earlier ? xformat("%s, %s", earlier, line) : xstrdup(line);
	json_set_text(request->headers, name, value);
	return true;
}

bool request_parse(struct request *request, const char *head, size_t len)
{
	auto_free char *text = xmemdup(head, len);
	request->headers = json_object();
	if (strlen(text) != len)
		return false;
	for (char *line = text, *end; line; line = end ? end + 2 : NULL) {
		end = strstr(line, "\r\n");
		if (end)
			*end = '\0';
		if (!is_printable(line) ||
		    !(line == text ? parse_first_line(request, line) : parse_header(request, line)))
			return false;
	}
	return true;
}

const char *request_header(const struct request *request, const char *name)
{
	return json_string_value(json_object_get(request->headers, name));
}

/* NULL for a path that some server would take for another: one that climbs, has parameters or empty
 * segments, or could be decoded twice. */
static char *decode_path(const char *path)
{
	auto_buf struct buf plain = BUF_INIT(REQUEST_MAX_TARGET_BYTES + 1);
	for (const char *next = path; *next; next++) {
		char c = *next;
		if (c == '%') {
			auto_free char *digits = xformat("%.2s", next + 1);
			if (!hex_decode(digits, &c, 1))
				return NULL;
			next += 2;
		}
		if (c <= ' ' || c > '~' || strchr("%\\;?#", c))
			return NULL;
		buf_add_char(&plain, c);
	}
	const char *text = buf_text(&plain);
	if (strstr(text, "//") || strstr(text, "/./") || strstr(text, "/..") ||
	    text_ends_with(text, "/."))
		return NULL;
	return buf_detach(&plain);
}

const char *request_check(const struct request *request, const json_t *endpoint)
{
	if (!json_contains_text(json_at(endpoint, "methods"), request->method))
		return "the method is not granted";
	auto_free char *plain = decode_path(request->path);
	if (!plain)
		return "the path is ambiguous";
	/* Servers differ on whether %2F separates segments, so both readings must be granted. */
	const json_t *patterns = json_at(endpoint, "paths");
	for (size_t i = 0; i < json_array_size(patterns); i++) {
		const char *pattern = json_string_value(json_array_get(patterns, i));
		if (glob_matches(pattern, plain) && glob_matches(pattern, request->path))
			return NULL;
	}
	return "the path is not granted";
}

void request_release(struct request *request)
{
	free(request->method);
	free(request->path);
	free(request->query);
	json_decref(request->headers);
}
