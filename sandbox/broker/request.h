/* A guest's HTTP/1.1 request. The broker builds a new request from these parts and forwards none of
 * the guest's framing, so the two cannot be read differently. */
#pragma once
#include "base/json.h"
#include "base/vec.h"

#define REQUEST_MAX_HEAD_BYTES (32 * KIB)
#define REQUEST_MAX_TARGET_BYTES (8 * KIB)

struct request {
	char *method;
	char *path;      /* as sent */
	char *query;     /* as sent, from the '?' on; else "" */
	json_t *headers; /* from lower-case names to values; repeats are joined by commas */
};

/* `head` is the text before the empty line. Release `request` either way. */
bool request_parse(struct request *request, const char *head, size_t len);
const char *request_header(const struct request *request, const char *name);
/* The static reason why `endpoint` does not take this method and path, or NULL. */
const char *request_check(const struct request *request, const json_t *endpoint);
void request_release(struct request *request);
#define auto_request __attribute__((cleanup(request_release)))
