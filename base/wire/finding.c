#include "base/wire/finding.h"

#include <string.h>

#include "base/text.h"

#define RULE_MAX_BYTES 100
#define COMMIT_MAX_BYTES 64

static const char *const severity_names[] = {"low", "medium", "high", "critical"};
static const char *const side_names[] = {"head", "base", "commit"};
static const char *const origin_names[] = {"analyser", "model"};

const char *severity_name(enum severity severity)
{
	return severity_names[severity];
}

bool severity_parse(const char *name, enum severity *out)
{
	int index = text_index(name, severity_names, COUNT_OF(severity_names));
	if (index >= 0)
		*out = (enum severity)index;
	return index >= 0;
}

static void release_evidence(struct evidence *evidence)
{
	free(evidence->path);
	free(evidence->note);
}

void finding_add_evidence(struct finding *finding, const char *path, uint32_t line,
			  const char *note)
{
	if (finding->evidence.len == FINDING_MAX_EVIDENCE)
		release_evidence(&finding->evidence.items[--finding->evidence.len]);
	vec_push(&finding->evidence, (struct evidence){xstrdup(path), line, xstrdup(note)});
}

static void set_shortened(json_t *object, const char *key, const char *text, size_t max)
{
	auto_free char *clean = text ? utf8_clean(text, strlen(text)) : NULL;
	if (clean)
		clean[utf8_prefix(clean, strlen(clean), max)] = '\0';
	json_set_text(object, key, clean);
}

json_t *finding_to_json(const struct finding *finding)
{
	json_t *record = json_object(), *trail = json_array();
	json_set_text(record, "type", "finding");
	json_set_text(record, "rule", finding->rule);
	json_set_text(record, "severity", severity_name(finding->severity));
	json_object_set_new(record, "cwe", finding->cwe ? json_integer(finding->cwe) : json_null());
	json_set_text(record, "path", finding->path);
	json_set_int(record, "line", finding->line);
	json_set_int(record, "end_line", MAX_OF(finding->line, finding->end_line));
	set_shortened(record, "message", finding->message, FINDING_MAX_MESSAGE_BYTES);
	set_shortened(record, "fix", finding->fix, FINDING_MAX_MESSAGE_BYTES);
	vec_each (evidence, &finding->evidence) {
		json_t *step = json_object();
		json_set_text(step, "path", evidence->path);
		json_set_int(step, "line", evidence->line);
		set_shortened(step, "note", evidence->note ? evidence->note : "",
			      FINDING_MAX_NOTE_BYTES);
		json_array_append_new(trail, step);
	}
	json_object_set_new(record, "evidence", trail);
	size_t len = finding->suggestion ? strlen(finding->suggestion) : 0;
	bool intact =
		len <= FINDING_MAX_SUGGESTION_BYTES && utf8_is_valid(finding->suggestion, len);
	json_set_text(record, "suggestion", intact ? finding->suggestion : NULL);
	if (finding->test)
		set_shortened(record, "test", finding->test, FINDING_MAX_TEST_BYTES);
	json_set_text(record, "side", side_names[finding->side]);
	json_set_text(record, "commit", finding->commit);
	json_set_text(record, "origin", origin_names[finding->origin]);
	set_shortened(record, "symbol", finding->symbol ? finding->symbol : "",
		      FINDING_MAX_ANCHOR_BYTES);
	set_shortened(record, "tokens", finding->tokens ? finding->tokens : "",
		      FINDING_MAX_ANCHOR_BYTES);
	if (finding->masked)
		json_set_int(record, "mask_from", finding->mask_from);
	if (finding->waived)
		json_set_text(record, "waived",
			      finding->waived == MARK_GENERATED ? "generated" : "comment");
	return record;
}

/* Reads fields, and remembers the first that is wrong. */
struct reader {
	const json_t *object;
	const char *bad_key;
};

static void require(struct reader *reader, const char *key, bool valid)
{
	if (!valid && !reader->bad_key)
		reader->bad_key = key;
}

static bool is_absent(const struct reader *reader, const char *key)
{
	const json_t *value = json_object_get(reader->object, key);
	return !value || json_is_null(value);
}

static char *read_text(struct reader *reader, const char *key, size_t max)
{
	const json_t *value = json_object_get(reader->object, key);
	const char *text = json_string_value(value);
	bool valid = text && json_string_length(value) <= max &&
		     strlen(text) == json_string_length(value);
	require(reader, key, valid);
	return xstrdup(valid ? text : "");
}

static char *read_optional_text(struct reader *reader, const char *key, size_t max)
{
	return is_absent(reader, key) ? NULL : read_text(reader, key, max);
}

static uint32_t read_number(struct reader *reader, const char *key, int64_t least)
{
	const json_t *value = json_object_get(reader->object, key);
	int64_t number = json_integer_value(value);
	require(reader, key, json_is_integer(value) && number >= least && number <= INT32_MAX);
	return (uint32_t)number;
}

static int read_choice(struct reader *reader, const char *key, const char *const *names,
		       size_t count)
{
	int index = text_index(json_text(reader->object, key), names, count);
	require(reader, key, index >= 0);
	return MAX_OF(index, 0);
}

static void read_evidence(struct reader *reader, struct finding *finding)
{
	const json_t *trail = json_object_get(reader->object, "evidence");
	require(reader, "evidence",
		json_is_array(trail) && json_array_size(trail) <= FINDING_MAX_EVIDENCE);
	for (size_t i = 0; !reader->bad_key && i < json_array_size(trail); i++) {
		struct reader step = {json_array_get(trail, i), NULL};
		struct evidence *evidence = vec_push(&finding->evidence, (struct evidence){0});
		evidence->path = read_text(&step, "path", FINDING_MAX_PATH_BYTES);
		evidence->line = read_number(&step, "line", 1);
		evidence->note = read_text(&step, "note", FINDING_MAX_NOTE_BYTES);
		require(reader, "evidence", !step.bad_key);
	}
}

static bool is_rule_name(const char *rule)
{
	const char *letters = "abcdefghijklmnopqrstuvwxyz0123456789-";
	size_t agent = strspn(rule, letters);
	size_t name = rule[agent] == '/' ? strspn(rule + agent + 1, letters) : 0;
	return agent && name && !rule[agent + 1 + name];
}

int finding_from_json(struct finding *out, const json_t *record, struct error *err)
{
	struct reader reader = {record, NULL};
	auto_finding struct finding finding = {0};
	finding.rule = read_text(&reader, "rule", RULE_MAX_BYTES);
	require(&reader, "rule", is_rule_name(finding.rule));
	finding.severity =
		read_choice(&reader, "severity", severity_names, COUNT_OF(severity_names));
	finding.cwe = is_absent(&reader, "cwe") ? 0 : read_number(&reader, "cwe", 0);
	finding.side = read_choice(&reader, "side", side_names, COUNT_OF(side_names));
	finding.commit = read_optional_text(&reader, "commit", COMMIT_MAX_BYTES);
	require(&reader, "commit",
		finding.commit ? !finding.commit[strspn(finding.commit, "0123456789abcdef")]
			       : finding.side != SIDE_COMMIT);
	finding.origin = read_choice(&reader, "origin", origin_names, COUNT_OF(origin_names));
	finding.path = read_text(&reader, "path", FINDING_MAX_PATH_BYTES);
	finding.line = read_number(&reader, "line", 1);
	finding.end_line = read_number(&reader, "end_line", finding.line);
	finding.message = read_text(&reader, "message", FINDING_MAX_MESSAGE_BYTES);
	finding.fix = read_optional_text(&reader, "fix", FINDING_MAX_MESSAGE_BYTES);
	finding.suggestion =
		read_optional_text(&reader, "suggestion", FINDING_MAX_SUGGESTION_BYTES);
	finding.test = read_optional_text(&reader, "test", FINDING_MAX_TEST_BYTES);
	finding.symbol = read_text(&reader, "symbol", FINDING_MAX_ANCHOR_BYTES);
	finding.tokens = is_absent(&reader, "tokens")
				 ? xstrdup("")
				 : read_text(&reader, "tokens", FINDING_MAX_ANCHOR_BYTES);
	finding.masked = !is_absent(&reader, "mask_from");
	finding.mask_from = finding.masked ? read_number(&reader, "mask_from", 0) : 0;
	if (!is_absent(&reader, "waived"))
		finding.waived = text_equal(json_text(record, "waived"), "generated")
					 ? MARK_GENERATED
					 : MARK_COMMENT;
	read_evidence(&reader, &finding);
	if (reader.bad_key)
		return error_set(err, ERR_INPUT, "a finding's \"%s\" is missing or invalid",
				 reader.bad_key);
	*out = finding;
	finding = (struct finding){0};
	return 0;
}

void finding_release(struct finding *finding)
{
	char *owned[] = {finding->rule,    finding->commit, finding->path,
			 finding->message, finding->fix,    finding->suggestion,
			 finding->symbol,  finding->tokens, finding->test};
	for (size_t i = 0; i < COUNT_OF(owned); i++)
		free(owned[i]);
	vec_each (evidence, &finding->evidence)
		release_evidence(evidence);
	vec_release(&finding->evidence);
	*finding = (struct finding){0};
}

char *finding_quote_anchor(const char *line)
{
	char *anchor = xstrdup(line), *to = anchor;
	for (; *line; line++)
		if (!strchr(" \t\r\n", *line))
			*to++ = *line;
	anchor[utf8_prefix(anchor, (size_t)(to - anchor), FINDING_MAX_ANCHOR_BYTES / 2)] = '\0';
	return anchor;
}
