#include "server/forge/payload.h"

#include <ctype.h>
#include <openssl/evp.h>
#include <time.h>

#include "base/text.h"
#include "server/forge/signature.h"

#define MAX_NAME_BYTES 1024
#define MAX_LABEL_BYTES 200
/* A forge may touch a comment again while it saves it. */
#define SAVING_MS 1000

int payload_parse(json_t **out, const char *text, size_t len, struct error *err)
{
	/* Unlike json_parse, this takes a repeated key. */
	*out = text ? json_loadb(text, len, JSON_ALLOW_NUL, NULL) : NULL;
	return *out ? 0 : json_parse(out, text, len, err);
}

bool payload_is_commit(const char *text)
{
	size_t len = text ? strspn(text, "0123456789abcdef") : 0;
	return (len == 40 || len == 64) && !text[len];
}

bool payload_is_repo_name(const char *text)
{
	if (!text || !strchr(text, '/') || strlen(text) > MAX_NAME_BYTES)
		return false;
	for (const char *part = text;; part++) {
		size_t len = strcspn(part, "/");
		if (len <= 2 && strspn(part, ".") >= len)
			return false;
		for (; len > 0; len--, part++)
			if (!isalnum((unsigned char)*part) && !strchr("._-+", *part))
				return false;
		if (!*part)
			return true;
	}
}

bool payload_is_token(const char *text)
{
	for (const char *c = text; c && *c; c++)
		if ((unsigned char)*c <= ' ' || (unsigned char)*c > '~')
			return false;
	return text && *text;
}

int64_t payload_time(const char *text)
{
	struct tm time = {0}, zone = {0};
	const char *rest = text ? strptime(text, "%Y-%m-%d", &time) : NULL;
	if (rest && *rest)
		rest = strptime(rest + 1, "%H:%M:%S", &time);
	if (!rest)
		return 0;
	int64_t ms = 0;
	if (*rest == '.')
		for (int64_t unit = 100; isdigit((unsigned char)*++rest); unit /= 10)
			ms += (*rest - '0') * unit;
	long offset = strptime(rest, " %z", &zone) ? zone.tm_gmtoff : 0;
	int64_t seconds = (int64_t)timegm(&time) - offset;
	return seconds > 0 ? seconds * 1000 + ms : 0;
}

const char *payload_copy(struct arena *arena, const char *text)
{
	return text ? arena_copy(arena, text, strlen(text)) : NULL;
}

uint32_t payload_line(const json_t *object, const char *path)
{
	int64_t line = json_int(object, path);
	return line > 0 && line <= UINT32_MAX ? (uint32_t)line : 0;
}

struct forge_user payload_user(struct arena *arena, const json_t *user)
{
	const char *login = json_text_or(user, "login", json_text(user, "username"));
	/* GitLab names the accounts behind access tokens like this, and seldom sends `bot`. */
	bool token_account = login && json_text(user, "username") &&
			     (glob_matches("project_[0-9]*_bot*", login) ||
			      glob_matches("group_[0-9]*_bot*", login));
	return (struct forge_user){
		.id = json_int(user, "id"),
		.login = payload_copy(arena, login),
		.bot = token_account || json_flag(user, "bot") ||
		       text_equal(json_text(user, "type"), "Bot"),
	};
}

int payload_repo(struct arena *arena, const json_t *repo, struct forge_repo *out, struct error *err)
{
	const char *name = json_text_or(repo, "full_name", json_text(repo, "path_with_namespace"));
	int64_t id = json_int(repo, "id");
	if (id <= 0 || !payload_is_repo_name(name))
		return error_set(err, ERR_INPUT,
				 "the repository's id or name is missing or malformed");
	*out = (struct forge_repo){.id = id, .name = payload_copy(arena, name)};
	return 0;
}

void payload_add_repo(struct forge_repos *list, const json_t *repo)
{
	auto_error struct error ignored = {0};
	struct forge_repo found = {0};
	if (!json_flag(repo, "archived") &&
	    payload_repo(&list->strings, repo, &found, &ignored) == 0)
		vec_push(&list->repos, found);
}

static bool is_branch(const char *name)
{
	if (!name || !*name || strlen(name) > MAX_NAME_BYTES || strstr(name, ".."))
		return false;
	for (const char *c = name; *c; c++)
		if ((unsigned char)*c <= ' ' || strchr("\x7f~^:?*[\\", *c))
			return false;
	return true;
}

int payload_check_pull(const struct forge_pull *pull, struct error *err)
{
	if (pull->number <= 0)
		return error_set(err, ERR_INPUT, "the pull request has no number");
	if (!payload_is_commit(pull->head))
		return error_set(err, ERR_INPUT, "the head commit is missing or malformed");
	if (!is_branch(pull->target_branch) || (pull->layer_below && !is_branch(pull->layer_below)))
		return error_set(err, ERR_INPUT, "the target branch is missing or malformed");
	return 0;
}

struct forge_comment *payload_add_comment(struct forge_comments *list, const json_t *comment,
					  int64_t self_id)
{
	int64_t author = json_int(comment, json_at(comment, "author") ? "author.id" : "user.id");
	return vec_push(
		&list->comments,
		(struct forge_comment){
			.id = json_int(comment, "id"),
			.body = payload_copy(&list->strings, json_text_or(comment, "body", "")),
			.ours = author == self_id,
			.url = payload_copy(&list->strings, json_text_or(comment, "html_url", "")),
		});
}

void payload_make_reply(struct forge_comments *list, const char *thread)
{
	struct forge_comment reply = list->comments.items[--list->comments.len];
	reply.thread = thread;
	vec_push(&list->replies, reply);
}

void payload_set_resolver(struct forge_comments *list, struct forge_comment *thread,
			  const json_t *user, int64_t self_id)
{
	thread->resolved = true;
	thread->resolver = payload_user(&list->strings, user);
	thread->resolved_by_us = thread->resolver.id == self_id;
}

int payload_file_text(const json_t *file, char **text, struct error *err)
{
	const char *content = json_text(file, "content");
	if (!content || !text_equal(json_text(file, "encoding"), "base64"))
		return error_set(err, ERR_INPUT, "the forge does not give the file's content");
	int len = (int)strlen(content), decoded = 0, last = 0; /* an answer's size is limited */
	auto_free char *bytes = xcalloc((size_t)len + 1, 1);
	EVP_ENCODE_CTX *decoder = EVP_ENCODE_CTX_new();
	EVP_DecodeInit(decoder);
	bool valid = EVP_DecodeUpdate(decoder, (uint8_t *)bytes, &decoded, (const uint8_t *)content,
				      len) >= 0 &&
		     EVP_DecodeFinal(decoder, (uint8_t *)bytes + decoded, &last) >= 0;
	EVP_ENCODE_CTX_free(decoder);
	if (!valid || memchr(bytes, 0, (size_t)decoded + (size_t)last))
		return error_set(err, ERR_INPUT, "the file is not UTF-8 text");
	*text = xmemdup(bytes, (size_t)decoded + (size_t)last);
	return 0;
}

struct forge_event *payload_add_event(struct forge_events *list, const struct forge_target *target,
				      enum forge_event_kind kind, const json_t *user,
				      const char *time)
{
	struct forge_event *event = vec_push(&list->events, (struct forge_event){.kind = kind});
	struct arena *arena = &event->pull.strings;
	event->delivery = "";
	event->name = forge_event_kind_name(kind);
	event->pull.repo =
		(struct forge_repo){target->repo.id, payload_copy(arena, target->repo.name)};
	event->pull.number = target->number;
	event->actor = payload_user(arena, user);
	event->created_ms = payload_time(time);
	return event;
}

struct forge_event *payload_add_comment_event(struct forge_events *list,
					      const struct forge_target *target,
					      const json_t *comment)
{
	const char *created = json_text(comment, "created_at");
	if (payload_time(json_text(comment, "updated_at")) > payload_time(created) + SAVING_MS)
		return NULL;
	struct forge_event *event = payload_add_event(
		list, target, FORGE_EVENT_COMMENT,
		json_at(comment, json_at(comment, "author") ? "author" : "user"), created);
	event_set_comment(event, json_int(comment, "id"), json_text_or(comment, "body", ""));
	return event;
}

static const char *label(struct arena *arena, const char *text)
{
	auto_free char *printable = text_printable(text);
	return arena_copy(arena, printable,
			  utf8_prefix(printable, strlen(printable), MAX_LABEL_BYTES));
}

void event_begin(struct forge_event *event, const struct forge_webhook *webhook,
		 const char *delivery, const char *type, const char *action)
{
	struct arena *arena = &event->pull.strings;
	bool usable = payload_is_token(delivery) && strlen(delivery) <= MAX_LABEL_BYTES;
	auto_free char *id =
		usable ? xstrdup(delivery) : signature_digest(webhook->body, webhook->len);
	event->delivery = payload_copy(arena, id);
	auto_free char *name = action ? xformat("%s.%s", type, action) : xstrdup(type);
	event->name = label(arena, name);
}

int event_ignore(struct forge_event *event, const char *reason)
{
	event->kind = FORGE_EVENT_IGNORED;
	event->reason = reason;
	return 0;
}

void event_set_comment(struct forge_event *event, int64_t id, const char *text)
{
	event->kind = FORGE_EVENT_COMMENT;
	event->comment_id = id;
	event->comment = arena_copy(&event->pull.strings, text,
				    utf8_prefix(text, strlen(text), FORGE_MAX_COMMENT_BYTES));
}

void event_set_review_text(struct forge_event *event, int64_t review, const char *text)
{
	enum forge_event_kind kind = event->kind;
	if (!text || !*text || review <= 0)
		return;
	event_set_comment(event, -review, text);
	event->kind = kind;
}

json_t *payload_title(const char *text, size_t max)
{
	auto_buf struct buf title = BUF_INIT(max + 1);
	for (size_t left = text ? strlen(text) : 0; left > 0;) {
		uint32_t character = 0;
		size_t len = utf8_decode(text, left, &character);
		if (title.len + len > max)
			break;
		if (len > 0 && len < 4)
			buf_add(&title, character < ' ' ? " " : text, len);
		len = MAX_OF(len, 1);
		text += len;
		left -= len;
	}
	return json_clean_string(buf_text(&title));
}

json_t *payload_body(const char *text)
{
	return json_pack("{so}", "body", json_clean_string(text));
}
