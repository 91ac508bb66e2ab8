#include "base/text.h"
#include "server/forge/api.h"
#include "server/forge/payload.h"

#define MAX_PAGES 1000
#define GITEA_PAGE_ITEMS 50

/* Only the query of a Link is used: behind a proxy its host is often wrong, and it could be
 * hostile. */
static char *linked_query(const char *links)
{
	const char *relation = links ? strstr(links, "rel=\"next\"") : NULL;
	const char *start = relation ? memrchr(links, '<', (size_t)(relation - links)) : NULL;
	if (!start)
		return NULL;
	start += strcspn(start, "?>");
	return *start == '?' ? xmemdup(start + 1, strcspn(start + 1, ">")) : NULL;
}

static char *numbered_query(const struct api_pages *pages, size_t page)
{
	return xformat("%s%s%s&page=%zu", pages->query ? pages->query : "", pages->query ? "&" : "",
		       pages->target->forge->driver->page_size, page);
}

static char *next_query(const struct api_pages *pages, const struct rest_response *response)
{
	char *linked = linked_query(rest_response_header(response, "link"));
	if (linked)
		return linked;
	/* Gitea gives only a total, and counts items that it then hides, so a page may even be
	 * empty. */
	int64_t total = rest_response_number(response, "x-total-count");
	bool short_of_total = total > (int64_t)pages->received &&
			      (json_array_size(pages->items) ||
			       total > (int64_t)(pages->pages * GITEA_PAGE_ITEMS));
	if (short_of_total || rest_response_number(response, "x-next-page") > 0)
		return numbered_query(pages, pages->pages + 1);
	return NULL;
}

static int load_page(struct api_pages *pages, struct error *err)
{
	if (pages->pages == MAX_PAGES)
		return error_set(err, ERR_LIMIT, "%s has over %d pages", pages->path, MAX_PAGES);
	auto_free char *query = pages->pages ? STEAL(pages->next_query) : numbered_query(pages, 1);
	auto_free char *path = xformat("%s?%s", pages->path, query);
	auto_api_call struct api_call call = {.path = path,
					      .token = pages->token,
					      .unless_tag =
						      pages->pages ? NULL : pages->unless_tag};
	if (api_send(pages->target, &call, err) < 0)
		return -1;
	if (call.response.status == 304) {
		pages->unchanged = true;
		pages->pages++;
		return 0;
	}

	json_t *items = pages->key ? json_at(call.reply, pages->key) : call.reply;
	if (!json_is_array(items))
		return error_set(err, ERR_UNAVAILABLE, "GET %s: the answer is not a list",
				 pages->path);
	json_decref(pages->items);
	pages->items = json_incref(items);
	pages->index = 0;
	pages->pages++;
	pages->received += json_array_size(items);
	pages->next_query = next_query(pages, &call.response);
	json_decref(pages->envelope);
	pages->envelope = json_incref(call.reply);
	const char *tag = rest_response_header(&call.response, "etag");
	if (pages->pages == 1 && !pages->next_query && payload_is_token(tag))
		pages->tag = xstrdup(tag);
	return 0;
}

static bool is_repeat(struct api_pages *pages, const json_t *item)
{
	int64_t number = json_int(item, "id");
	const char *text = json_text(item, "id");
	if (!number && !text)
		return false;
	size_t before = pages->seen.entries.len;
	map_insert(&pages->seen, text ? (const void *)text : &number,
		   text ? strlen(text) : sizeof(number));
	return pages->seen.entries.len == before;
}

int api_next(struct api_pages *pages, const json_t **item, struct error *err)
{
	for (;;) {
		while (pages->index < json_array_size(pages->items)) {
			*item = json_array_get(pages->items, pages->index++);
			if (!is_repeat(pages, *item))
				return 1;
		}
		if (pages->pages && !pages->next_query)
			return 0;
		if (load_page(pages, err) < 0)
			return -1;
	}
}

void api_pages_release(struct api_pages *pages)
{
	json_decref(pages->items);
	json_decref(pages->envelope);
	free(pages->next_query);
	free(pages->tag);
	map_release(&pages->seen);
}
