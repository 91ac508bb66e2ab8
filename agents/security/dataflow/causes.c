/* Which flows one edit mends, so that they can be told as one finding. */
#include "agents/job/words.h"
#include "agents/security/dataflow/flows.h"
#include "base/text.h"

#define FILE_PROBES                                                                \
	"exists Exists existsSync file_exists exist? isfile isdir is_file is_dir " \
	"access accessSync stat statSync lstat lstatSync Stat Lstat"

/* What flows of one flaw in one file share, or NULL. The caller frees it. */
static char *cause_in_file(const struct hit *hit, const struct step *source)
{
	const char *flaw = hit->flaw->name;
	/* A habit, or the passwords of a list of accounts. */
	if (hit->rule && hit->rule->once)
		return xstrdup(hit->text ? hit->sink : "");
	if (hit->slow_input)
		return xformat("%p", (const void *)hit->slow_input);
	if (text_equal(flaw, "weak-hash"))
		return xformat("%u", hit->at->start);
	if (text_equal(flaw, "insecure-cookie") && *hit->symbol)
		return xstrdup(hit->symbol);
	/* An input that names a file or a record in one function. */
	if (source && words_contain("path-traversal nosql-injection", flaw))
		return xformat("%s %p %p", hit->symbol, (const void *)source->file,
			       (const void *)hit->taint.id);
	return NULL;
}

static void set_builder(struct flow *flow, const struct hit *hit)
{
	const struct step *call = NULL, *step = hit->taint.trace;
	for (; step && step->kind != STEP_BUILD; step = step->previous)
		call = step->kind == STEP_CALL ? step : call;
	if (step && call && call->symbol == step->symbol && call->file == step->file &&
	    step->symbol != hit->symbol &&
	    words_contain("sql-injection command-injection", hit->flaw->name)) {
		flow->builder_path = name_of(call->file->path);
		flow->builder_line = call->at->line;
	}
}

void set_cause(struct flow *flow, const struct hit *hit)
{
	const struct step *source = first_step(hit->taint.trace);
	const char *flaw = hit->flaw->name;
	auto_free char *cause = NULL;
	if (hit->text && text_equal(flaw, "hardcoded-key")) {
		cause = xformat("%s %s", flaw, hit->text);
		flow->only_echoes =
			!memmem(hit->file->code + hit->at->start, hit->at->end - hit->at->start,
				hit->text, strlen(hit->text));
	} else if (source && hit->taint.origin == FROM_RANDOM) {
		cause = xformat("%s %p", flaw, (const void *)source->at);
		flow->joins_others = true;
	} else {
		auto_free char *shared = cause_in_file(hit, source);
		cause = shared ? xformat("%s %s\n%s", flaw, hit->file->path, shared) : NULL;
		flow->only_echoes = words_contain(FILE_PROBES, hit->sink);
		flow->joins_others = !text_equal(flaw, "path-traversal");
	}
	set_builder(flow, hit);
	flow->cause = cause ? name_of(cause) : NULL;
}
