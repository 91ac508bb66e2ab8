#include "server/review/publish/ledger.h"

#include <string.h>

#include "base/text.h"

enum field_type {
	FIELD_TEXT,
	FIELD_INT,
	FIELD_FLAG
};

struct field {
	const char *key;
	enum field_type type;
	size_t offset;
};

/* A member's name is its key in storage: renaming one loses what was stored. */
/* clang-format off */
#define FIELD(record, member) {#member, \
	_Generic(((struct record *)NULL)->member, \
		 const char *: FIELD_TEXT, int64_t: FIELD_INT, bool: FIELD_FLAG), \
	offsetof(struct record, member)}
/* clang-format on */

static const struct field ledger_fields[] = {
	FIELD(ledger, generation),
	FIELD(ledger, unsure),
	FIELD(ledger, paused_by),
	FIELD(ledger, audit_head),
	FIELD(ledger, head.commit),
	FIELD(ledger, head.branch),
	FIELD(ledger, head.layer_below),
	FIELD(ledger, head.phase),
	FIELD(ledger, pending_commit),
	FIELD(ledger, gated_commit),
	FIELD(ledger, refusal),
	FIELD(ledger, result.commit),
	FIELD(ledger, result.branch),
	FIELD(ledger, result.generation),
	FIELD(ledger, result.changed_files),
	FIELD(ledger, result.unread_files),
	FIELD(ledger, result.incomplete),
	FIELD(ledger, result.partial),
	FIELD(ledger, result.noteworthy),
	FIELD(ledger, result.overview),
	FIELD(ledger, result.notes),
	FIELD(ledger, override.commit),
	FIELD(ledger, override.branch),
	FIELD(ledger, override.decision.by),
	FIELD(ledger, override.decision.reason),
	FIELD(ledger, summary_intended),
	FIELD(ledger, summary_url),
	FIELD(ledger, trouble),
	{0},
};

static const struct field finding_fields[] = {
	FIELD(tracked_finding, fingerprint),
	FIELD(tracked_finding, identity),
	FIELD(tracked_finding, agent),
	FIELD(tracked_finding, rule),
	FIELD(tracked_finding, path),
	FIELD(tracked_finding, line),
	FIELD(tracked_finding, end_line),
	FIELD(tracked_finding, severity),
	FIELD(tracked_finding, from_model),
	FIELD(tracked_finding, suppressed),
	FIELD(tracked_finding, commit),
	FIELD(tracked_finding, message),
	FIELD(tracked_finding, details),
	FIELD(tracked_finding, doubt),
	FIELD(tracked_finding, first_commit),
	FIELD(tracked_finding, last_commit),
	FIELD(tracked_finding, gone_in),
	FIELD(tracked_finding, unconfirmed),
	FIELD(tracked_finding, dismissal.by),
	FIELD(tracked_finding, dismissal.reason),
	FIELD(tracked_finding, dismissed_by_author),
	FIELD(tracked_finding, thread),
	FIELD(tracked_finding, thread_commit),
	FIELD(tracked_finding, thread_url),
	FIELD(tracked_finding, thread_resolved),
	{0},
};

static const struct field answer_fields[] = {
	FIELD(answer, comment_id),
	FIELD(answer, action),
	FIELD(answer, reply),
	FIELD(answer, question),
	FIELD(answer, thread),
	FIELD(answer, replied),
	{0},
};

static void read_fields(void *record, const struct field *fields, const json_t *object)
{
	for (const struct field *field = fields; field->key; field++) {
		void *member = (char *)record + field->offset;
		const json_t *value = json_object_get(object, field->key);
		if (field->type == FIELD_TEXT)
			*(const char **)member = json_string_value(value);
		else if (field->type == FIELD_INT)
			*(int64_t *)member = json_integer_value(value);
		else
			*(bool *)member = json_is_true(value);
	}
}

static json_t *write_fields(const void *record, const struct field *fields)
{
	json_t *object = json_object();
	for (const struct field *field = fields; field->key; field++) {
		const void *member = (const char *)record + field->offset;
		if (field->type == FIELD_TEXT && *(const char *const *)member)
			json_set_text(object, field->key, *(const char *const *)member);
		else if (field->type == FIELD_INT && *(const int64_t *)member)
			json_set_int(object, field->key, *(const int64_t *)member);
		else if (field->type == FIELD_FLAG && *(const bool *)member)
			json_set_flag(object, field->key, true);
	}
	return object;
}

void ledger_from_json(struct ledger *out, json_t *stored)
{
	*out = (struct ledger){.stored = stored};
	read_fields(out, ledger_fields, stored);
	out->settings = json_incref(json_at(stored, "settings"));

	size_t i;
	json_t *item;
	json_array_foreach (json_at(stored, "findings"), i, item)
		read_fields(vec_push(&out->findings, (struct tracked_finding){0}), finding_fields,
			    item);
	json_array_foreach (json_at(stored, "answers"), i, item)
		read_fields(vec_push(&out->answers, (struct answer){0}), answer_fields, item);
	json_array_foreach (json_at(stored, "refused_users"), i, item)
		vec_push(&out->refused_users, json_integer_value(item));
}

json_t *ledger_to_json(const struct ledger *ledger)
{
	json_t *findings = json_array(), *answers = json_array(), *refused = json_array();
	vec_each (finding, &ledger->findings)
		json_array_append_new(findings, write_fields(finding, finding_fields));
	vec_each (answer, &ledger->answers)
		json_array_append_new(answers, write_fields(answer, answer_fields));
	vec_each (user, &ledger->refused_users)
		json_array_append_new(refused, json_integer(*user));

	json_t *object = write_fields(ledger, ledger_fields);
	json_object_set_new(object, "findings", findings);
	json_object_set_new(object, "answers", answers);
	json_object_set_new(object, "refused_users", refused);
	if (ledger->settings)
		json_object_set(object, "settings", ledger->settings);
	return object;
}

void ledger_release(struct ledger *ledger)
{
	vec_release(&ledger->findings);
	vec_release(&ledger->answers);
	vec_release(&ledger->refused_users);
	arena_release(&ledger->strings);
	json_decref(ledger->settings);
	json_decref(ledger->stored);
	*ledger = (struct ledger){0};
}

const char *ledger_keep(struct ledger *ledger, const char *text)
{
	return text ? arena_copy(&ledger->strings, text, strlen(text)) : NULL;
}

struct tracked_finding *ledger_find(const struct ledger *ledger, const char *fingerprint)
{
	vec_each (finding, &ledger->findings)
		if (text_equal(finding->fingerprint, fingerprint))
			return finding;
	return NULL;
}
