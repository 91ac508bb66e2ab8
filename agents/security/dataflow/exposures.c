#include "agents/security/dataflow/exposures.h"

#include "agents/security/dataflow/influence.h"

#define MAX_KEY_BYTES (4 * KIB)
#define BRANCH_WORDS "if elif elsif else unless case when return throw raise assert"

struct protection {
	flaw_set always, ever; /* on every path, and on some */
	bool may_differ;       /* for some callers */
	uint32_t last_start;
	size_t places; /* at which the sink is written alike */
};

const char *exposure_key(const struct hit *hit)
{
	const struct step *source = first_step(hit->taint.trace);
	auto_buf struct buf key = BUF_INIT(MAX_KEY_BYTES);
	buf_printf(&key, "%s %s %s %p %u %u %s %s ", hit->flaw->name, source->file->path,
		   source->symbol, (const void *)hit->taint.id, hit->taint.place, hit->taint.flags,
		   hit->file->path, hit->symbol);
	buf_add_form(&key, hit->at);
	/* What was cut short must equal nothing on the other side. */
	if (key.overflowed) {
		buf_truncate(&key, 0);
		buf_printf(&key, "%p", (const void *)hit->at);
	}
	return name_of(buf_text(&key));
}

/* Of the base: whether the change takes out a line on the way that may have protected some callers,
 * as by a flag that they pass. */
static bool may_lose_check(const struct hit *hit)
{
	const struct step *source = first_step(hit->taint.trace);
	const struct change *change = source_change(source->file);
	const struct step *last = hit->taint.trace;
	while (last->file != source->file)
		last = last->previous;
	uint32_t end = (hit->file == source->file ? hit->at : last->at)->end_line;
	const char *at = source->file->code + source->at->start;
	for (uint32_t number = source->at->line; number <= end && *at; number++) {
		size_t len = strcspn(at, "\n");
		auto_free char *line =
			change_removes(change, number, number) ? xmemdup(at, len) : NULL;
		if (line && (text_has_word(line, BRANCH_WORDS) ||
			     (source->name && text_has_word(line, source->name))))
			return true;
		at += len + (at[len] != '\0');
	}
	return false;
}

static bool is_influenced(struct exposures *exposures, struct source *file, const struct form *at)
{
	if (!source_change(file))
		return false;
	struct map_entry *entry = map_insert(&exposures->files, file->path, strlen(file->path));
	if (!entry->value)
		influence_find(file, entry->value = xcalloc(1, sizeof(influence)));
	return influence_reaches(entry->value, at);
}

/* What a caller passes, or has made safe, does not show in the way from a parameter. */
static bool passes_influence(struct exposures *exposures, const struct hit *hit)
{
	for (const struct step *step = hit->taint.trace; step; step = step->previous)
		if (is_influenced(exposures, step->file, step->at))
			return true;
	return is_influenced(exposures, hit->file, hit->at);
}

void exposures_note(struct exposures *exposures, const struct hit *hit)
{
	if (!hit->flaw || !hit->taint.trace || hit->taint.origin != FROM_PARAMETER ||
	    !source_change(first_step(hit->taint.trace)->file) ||
	    changeset_info(hit->file->view->index->job->set)->empty_base)
		return;
	const char *key = exposure_key(hit);
	struct protection *known = map_get(&exposures->ways, key);
	if (!known) {
		/* A flaw_set needs more alignment than an arena gives. */
		known = xcalloc(1, sizeof(*known));
		known->always = hit->taint.safe;
		known->may_differ = hit->file->view->tree == TREE_BASE && may_lose_check(hit);
		map_put(&exposures->ways, key, known);
	}
	known->may_differ = known->may_differ || passes_influence(exposures, hit);
	known->always &= hit->taint.safe;
	known->ever |= hit->taint.safe;
	known->places += !known->places || hit->at->start > known->last_start;
	known->last_start = MAX_OF(known->last_start, hit->at->start);
}

bool exposure_grows(const struct exposures *head, const struct exposures *base, const char *key)
{
	const struct protection *now = map_get(&head->ways, key), *then = map_get(&base->ways, key);
	return !now || !then || now->may_differ || then->may_differ ||
	       then->always & ~now->always || then->ever & ~now->ever || now->places > then->places;
}

void exposures_release(struct exposures *exposures)
{
	map_each (entry, &exposures->ways)
		free(entry->value);
	map_release(&exposures->ways);
	map_each (entry, &exposures->files) {
		auto_free influence *lines = entry->value;
		vec_release(lines);
	}
	map_release(&exposures->files);
}
