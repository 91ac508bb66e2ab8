#include "server/review/run/intake.h"

#include <string.h>

#include "base/secret/mask.h"
#include "base/text.h"
#include "server/review/consolidate/identity.h"
#include "server/review/report.h"

#define MAX_STATS 64
#define MAX_PACKAGES 500
#define MAX_NOTES 100

struct intake intake_begin(const char *agent)
{
	return (struct intake){.agent = agent,
			       .kept = json_pack("{s[]s[]s[]s{}}", "findings", "skipped",
						 "dependencies", "stats")};
}

struct intake intake_begin_model(const char *agent)
{
	struct intake intake = intake_begin(agent);
	intake.from_model = true;
	json_object_update_new(intake.kept, json_pack("{s{}s{}s{}s{}s{}}", "doubts", "model",
						      "finished", "rechecked", "proofs"));
	return intake;
}

void intake_release(struct intake *intake)
{
	json_decref(STEAL(intake->kept));
}

/* A result is stored as it is taken here. */
static void mask_finding(struct finding *finding)
{
	mask_in_place(&finding->message);
	mask_in_place(&finding->fix);
	mask_in_place(&finding->test);
	vec_each (step, &finding->evidence)
		mask_in_place(&step->note);
	/* Applied, it would write the asterisks into the code. */
	if (mask_in_place(&finding->suggestion))
		free(STEAL(finding->suggestion));
}

static int take_finding(struct intake *intake, const json_t *record, struct error *err)
{
	auto_finding struct finding finding = {0};
	if (finding_from_json(&finding, record, err) < 0)
		return -1;
	if (!text_starts_with(finding.rule, intake->agent) ||
	    finding.rule[strlen(intake->agent)] != '/')
		return error_set(err, ERR_INPUT, "the rule %s belongs to another agent",
				 finding.rule);
	if (intake->from_model != (finding.origin == ORIGIN_MODEL))
		return error_set(err, ERR_INPUT, "a finding names the wrong origin");
	/* It would be shown as reproduced. */
	if (finding.test && !intake->from_model)
		return error_set(err, ERR_INPUT, "only a model's finding can have a test");
	/* One in the base would cancel another, and a masked one would hide another's code. */
	if (intake->from_model &&
	    (!text_equal(path_name(finding.rule), "model") || finding.side != SIDE_HEAD ||
	     finding.masked || finding.suggestion))
		return error_set(err, ERR_INPUT,
				 "a model can only add findings, under its own rule");
	mask_finding(&finding);
	/* Tokens are only ever compared, and may quote a secret. */
	auto_free char *tokens = finding.tokens;
	finding.tokens = identity_digest((const char *[]){tokens, NULL});
	json_array_append_new(json_at(intake->kept, "findings"), finding_to_json(&finding));
	return 0;
}

static const char *bounded_text(const json_t *record, const char *key, size_t max)
{
	const char *text = json_text(record, key);
	return text && strlen(text) <= max ? text : NULL;
}

static int take_skipped(struct intake *intake, const json_t *record, struct error *err)
{
	const char *path = bounded_text(record, "path", FINDING_MAX_PATH_BYTES);
	const char *reason = bounded_text(record, "reason", FINDING_MAX_MESSAGE_BYTES);
	const json_t *blocking = json_at(record, "blocking");
	if (!path || !reason || !json_is_boolean(blocking))
		return error_set(err, ERR_INPUT, "a skipped file lacks its path, reason or weight");
	auto_free char *shown = mask_secrets(reason);
	json_array_append_new(json_at(intake->kept, "skipped"),
			      json_pack("{sssssb}", "path", path, "reason", shown, "blocking",
					json_is_true(blocking)));
	return 0;
}

void intake_add_note(struct intake *intake, const char *text)
{
	if (!json_at(intake->kept, "notes"))
		json_object_set_new(intake->kept, "notes", json_array());
	json_t *notes = json_at(intake->kept, "notes");
	auto_free char *shown = mask_secrets(text);
	if (json_array_size(notes) < MAX_NOTES)
		json_array_append_new(notes, json_clean_string(shown));
}

static int take_note(struct intake *intake, const json_t *record, struct error *err)
{
	const char *text = bounded_text(record, "text", FINDING_MAX_MESSAGE_BYTES);
	if (!text)
		return error_set(err, ERR_INPUT, "a note lacks its text");
	intake_add_note(intake, text);
	return 0;
}

static int take_dependency(struct intake *intake, const json_t *record, struct error *err)
{
	const char *from = bounded_text(record, "from", FINDING_MAX_PATH_BYTES);
	const char *to = bounded_text(record, "to", FINDING_MAX_PATH_BYTES);
	enum dependency_change change;
	if (!from || !to || !dependency_change_parse(json_text(record, "change"), &change))
		return error_set(err, ERR_INPUT, "a dependency lacks its ends or its change");
	json_array_append_new(json_at(intake->kept, "dependencies"),
			      json_pack("{ssssss}", "from", from, "to", to, "change",
					dependency_change_name(change)));
	return 0;
}

static int take_package(struct intake *intake, const json_t *record, struct error *err)
{
	static const char *const keys[] = {"path", "name", "change", "from", "to"};
	static const char *const changes[] = {"added", "removed", "major", "downgraded", "total"};
	auto_json json_t *package = json_object();
	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		const char *text = bounded_text(record, keys[i], FINDING_MAX_MESSAGE_BYTES);
		if (!text)
			return error_set(err, ERR_INPUT, "a package lacks its %s", keys[i]);
		auto_free char *shown = mask_secrets(text);
		json_object_set_new(package, keys[i], json_clean_string(shown));
	}
	if (text_index(json_text(package, "change"), changes, COUNT_OF(changes)) < 0)
		return error_set(err, ERR_INPUT, "a package has an unknown change");
	if (!json_at(intake->kept, "packages"))
		json_object_set_new(intake->kept, "packages", json_array());
	if (json_array_size(json_at(intake->kept, "packages")) < MAX_PACKAGES)
		json_array_append(json_at(intake->kept, "packages"), package);
	return 0;
}

static int take_stats(struct intake *intake, const json_t *record, struct error *err)
{
	json_t *stats = json_at(intake->kept, "stats"), *value;
	const char *name;
	json_object_foreach (json_at(record, "values"), name, value) {
		if (!text_is_name(name) || !json_is_integer(value) ||
		    json_object_size(stats) >= MAX_STATS)
			return error_set(err, ERR_INPUT, "malformed statistics");
		json_set_int(stats, name, json_integer_value(value));
	}
	return 0;
}

static int take_model(struct intake *intake, const json_t *record)
{
	static const struct {
		const char *key;
		size_t max_bytes;
	} texts[] = {
		{"answer", FINDING_MAX_ANSWER_BYTES},
		{"missed", FINDING_MAX_MESSAGE_BYTES},
		{"walkthrough", FINDING_MAX_MESSAGE_BYTES},
	};
	json_object_set_new(intake->kept, "model", json_object());
	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		auto_free char *text =
			xstrdup(bounded_text(record, texts[i].key, texts[i].max_bytes));
		mask_in_place(&text);
		if (text)
			json_set_text(json_at(intake->kept, "model"), texts[i].key, text);
	}
	if (json_flag(record, "unread"))
		json_set_flag(json_at(intake->kept, "model"), "unread", true);
	json_set_int(json_at(intake->kept, "model"), "tool_calls",
		     MIN_OF(MAX_OF(json_int(record, "tool_calls"), 0), INT32_MAX));
	return 0;
}

static int take_finished(struct intake *intake, const json_t *record, struct error *err)
{
	const char *path = bounded_text(record, "path", FINDING_MAX_PATH_BYTES);
	if (!path)
		return error_set(err, ERR_INPUT, "a finished file lacks its path");
	json_set_flag(json_at(intake->kept, "finished"), path, true);
	return 0;
}

static int take_rechecked(struct intake *intake, const json_t *record)
{
	auto_free char *number = xformat("%lld", (long long)json_int(record, "finding"));
	json_set_flag(json_at(intake->kept, "rechecked"), number,
		      !json_is_false(json_at(record, "stands")));
	return 0;
}

static int take_proof(struct intake *intake, const json_t *record)
{
	const char *note = bounded_text(record, "note", FINDING_MAX_NOTE_BYTES);
	auto_free char *number = xformat("%lld", (long long)json_int(record, "test"));
	auto_free char *shown = mask_secrets(note ? note : "");
	return json_object_set_new(json_at(intake->kept, "proofs"), number,
				   json_pack("{sbso}", "reproduced",
					     json_flag(record, "reproduced"), "note",
					     json_clean_string(shown)));
}

static int take_command(const struct intake *intake, const json_t *record)
{
	static const char *const roles[] = {"command", "output", "note"};
	for (size_t i = 0; intake->transcribe && i < COUNT_OF(roles); i++) {
		const char *text = json_text_or(record, roles[i], "");
		auto_json json_t *entry = json_pack("{ssss}", "role", roles[i], "text", text);
		if (*text)
			intake->transcribe(intake->context, entry);
	}
	return 0;
}

static int take_doubt(struct intake *intake, const json_t *record, struct error *err)
{
	const char *fingerprint = json_text_or(record, "fingerprint", "");
	const char *reason = bounded_text(record, "reason", FINDING_MAX_NOTE_BYTES);
	if (!text_is_name(fingerprint) || !reason || !*reason)
		return error_set(err, ERR_INPUT, "a doubt lacks its finding or its reason");
	auto_free char *shown = mask_secrets(reason);
	json_set_text(json_at(intake->kept, "doubts"), fingerprint, shown);
	return 0;
}

static int take_record(struct intake *intake, const char *line, size_t len, struct error *err)
{
	if (intake->done)
		return error_set(err, ERR_INPUT, "it goes on after its end");
	if (len > FINDING_MAX_RECORD_BYTES)
		return error_set(err, ERR_LIMIT, "a record is over %zu bytes",
				 FINDING_MAX_RECORD_BYTES);
	if (intake->records > INTAKE_MAX_RECORDS)
		return error_set(err, ERR_LIMIT, "more than %d records", INTAKE_MAX_RECORDS);
	auto_json json_t *record = NULL;
	if (json_parse(&record, line, len, err) < 0)
		return -1;
	const char *type = json_text(record, "type");
	if (text_equal(type, "finding"))
		return take_finding(intake, record, err);
	if (text_equal(type, "skipped"))
		return take_skipped(intake, record, err);
	if (text_equal(type, "dependency"))
		return take_dependency(intake, record, err);
	if (!intake->from_model && text_equal(type, "package"))
		return take_package(intake, record, err);
	if (!intake->from_model && text_equal(type, "note"))
		return take_note(intake, record, err);
	if (intake->own_record && text_equal(type, intake->own_record))
		return json_object_set(intake->kept, type, record);
	if (text_equal(type, "stats"))
		return take_stats(intake, record, err);
	if (intake->from_model && text_equal(type, "doubt"))
		return take_doubt(intake, record, err);
	if (intake->from_model && text_equal(type, "finished"))
		return take_finished(intake, record, err);
	if (intake->from_model && text_equal(type, "rechecked"))
		return take_rechecked(intake, record);
	if (intake->from_model && text_equal(type, "proof"))
		return take_proof(intake, record);
	if (intake->from_model && text_equal(type, "model"))
		return take_model(intake, record);
	if (text_equal(type, "command"))
		return take_command(intake, record);
	intake->done = text_equal(type, "done");
	return intake->done ? 0 : error_set(err, ERR_INPUT, "a record of unknown type");
}

int intake_line(void *context, const char *line, size_t len, struct error *err)
{
	struct intake *intake = context;
	intake->records++;
	if (take_record(intake, line, len, err) < 0)
		return error_wrap(err, "invalid report, record %zu", intake->records);
	return 0;
}
