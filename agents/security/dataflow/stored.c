#include "agents/security/dataflow/stored.h"

#include <ctype.h>

#include "agents/job/words.h"
#include "base/text.h"

#define MAX_FILES 300
#define PERSONAL_FIELDS "ssn socialsecuritynumber cardnumber creditcardnumber ccnumber cvv cvc"

struct field_write {
	const struct field_write *next;
	const char *field, *path, *entry;
	uint32_t line;
	flaw_set safe;
};

/* Which half is looked for. */
enum {
	FIND_WRITERS = 1,
	FIND_READERS = 2
};

static void want_model(struct stored *stored, const struct project *project, const struct hit *hit,
		       const char *model, unsigned half)
{
	const struct step last = {.previous = hit->taint.trace, .file = hit->file, .at = hit->at};
	if (project->tree != TREE_HEAD || changeset_info(project->job->set)->empty_base ||
	    !changed_step(&last))
		return;
	struct map_entry *entry = map_insert(&stored->wanted, model, strlen(model));
	entry->value = entry->value ? entry->value : arena_alloc(&stored->arena, sizeof(unsigned));
	*(unsigned *)entry->value |= half;
}

struct search {
	struct stored *stored;
	struct project *project;
};

static bool wants_file(void *context, const struct tree_file *file)
{
	const struct search *search = context;
	return project_covers(search->project, file);
}

/* Whether a word starts with the model's name, in any case and with any underscores. */
static bool mentions_model(const char *text, const char *model)
{
	const char first[] = {*model, (char)toupper((unsigned char)*model), '\0'};
	for (const char *at = text; (at = strpbrk(at, first)); at++) {
		const char *wanted = model, *letter = at;
		for (; *wanted && (*letter == '_' || tolower((unsigned char)*letter) == *wanted);
		     letter++)
			wanted += *letter != '_';
		if (!*wanted && (at == text || !is_word_byte(at[-1])))
			return true;
	}
	return false;
}

/* A kind of field that must not be stored as it came. */
struct sensitive {
	const char *flaw;
	const char *topic, *hooks; /* what a model's file holds if it protects the field itself */
};

static const struct sensitive passwords = {
	"plaintext-password", "password",
	"password.setter set_password listens_for PasswordType pre_save has_secure_password devise "
	"before_save before_create acts_as_authentic pre beforeCreate beforeSave setDataValue "
	"BeforeCreate BeforeSave BeforeInsert PrePersist setPasswordAttribute 'hashed'"};
static const struct sensitive personal_data = {"plaintext-personal-data", "encrypt", NULL};

struct hook_search {
	struct search search; /* first, for wants_file */
	const struct sensitive *kind;
	const char *model;
	bool found;
};

static int find_hook(void *context, const struct tree_file *file, const char *text,
		     struct error *err)
{
	struct hook_search *hook = context;
	hook->found = strcasestr(text, hook->kind->topic) && mentions_model(text, hook->model) &&
		      (hook->kind->hooks
			       ? text_has_word(text, hook->kind->hooks)
			       : name_has_word(file->path, "model models entity entities schema"));
	return hook->found;
}

/* When the files cannot be read, it may. */
static bool may_protect_itself(struct stored *stored, struct project *project, const char *model,
			       const struct sensitive *kind)
{
	const void *key[] = {model, kind};
	struct map_entry *known = map_insert(&stored->hashing, key, sizeof(key));
	if (!known->value) {
		struct hook_search hook = {.search.project = project, .kind = kind, .model = model};
		struct tree_scan scan = {wants_file, find_hook, &hook};
		bool failed = changeset_scan(project->job->set, project->tree, &scan,
					     &(struct error){0}) < 0;
		known->value = failed || hook.found ? (void *)stored : (void *)project;
	}
	return known->value == stored;
}

/* Of passwords only people's own: one for another service has to be kept readable. */
static const struct sensitive *sensitive_kind(const struct taint *taint, const char *model,
					      const char *field)
{
	if (name_has_word(field, "password passwd passwordhash") && taint_is_password(taint))
		return words_contain("user account member customer admin", model) ? &passwords
										  : NULL;
	return words_contain(PERSONAL_FIELDS, field) && !(taint->flags & TAINT_ASSUMED) &&
			       name_has_word(taint->id->name, PERSONAL_FIELDS " social card cc")
		       ? &personal_data
		       : NULL;
}

static void note_sensitive(struct stored *stored, struct flows *flows, struct hit hit,
			   const char *model, const char *field)
{
	const struct sensitive *kind = sensitive_kind(&hit.taint, model, field);
	if (!kind || may_protect_itself(stored, flows->project, model, kind))
		return;
	hit.flaw = rules_flaw(flows->project->rules, kind->flaw);
	hit.sink = kind == &passwords ? NAME("password") : field;
	hit.taint.safe = 0;
	flows_add(&hit, flows);
}

bool stored_note(struct stored *stored, struct flows *flows, const struct hit *hit)
{
	const struct project *project = flows->project;
	const struct path *record = record_of(hit->taint.id);
	if (record && !(hit->taint.safe & hit->flaw->bit) && hit->rule &&
	    hit->rule->role == ROLE_DANGER)
		want_model(stored, project, hit, record->name, FIND_WRITERS);
	if (hit->flaw != &project->rules->storing)
		return false;
	const char *space = strchr(hit->sink, ' '),
		   *model = name_of_bytes(hit->sink, (size_t)(space - hit->sink)),
		   *field = name_of(space + 1);
	struct map_entry *entry = map_insert(&stored->writes, model, strlen(model));
	const struct field_write *known = entry->value;
	if (source_is_test(hit->file))
		return true;
	note_sensitive(stored, flows, *hit, model, field);
	want_model(stored, project, hit, model, FIND_READERS);
	for (const struct field_write *at = known; at; at = at->next)
		if (at->field == field && at->safe == hit->taint.safe)
			return true;
	struct field_write *write = entry->value = arena_alloc(&stored->arena, sizeof(*write));
	*write = (struct field_write){.next = known,
				      .field = field,
				      .entry = flows->entry,
				      .path = name_of(hit->file->path),
				      .line = MAX_OF(hit->at->line, 1),
				      .safe = hit->taint.safe};
	return true;
}

static int visit_file(void *context, const struct tree_file *file, const char *text,
		      struct error *err)
{
	const struct search *search = context;
	const struct rules *rules = search->project->rules;
	bool named = false;
	map_each (model, &search->stored->wanted)
		named = named || (mentions_model(text, model->key) &&
				  text_has_word_of(text, *(unsigned *)model->value & FIND_READERS
								 ? &rules->record_words
								 : &rules->request_words));
	if (named && search->stored->files.len == MAX_FILES) {
		job_skip(search->project->job, file->path, false,
			 "not followed, with others: too many files use the models that the change "
			 "does");
		return 1;
	}
	if (named)
		strings_add(&search->stored->files, file->path);
	return 0;
}

int stored_find_files(struct stored *stored, struct project *project, struct error *err)
{
	struct tree_scan scan = {wants_file, visit_file, &(struct search){stored, project}};
	if (stored->wanted.entries.len &&
	    changeset_scan(project->job->set, TREE_HEAD, &scan, err) < 0)
		return error_wrap(err, "looking for the users of a model");
	return 0;
}

static const struct field_write *unsafe_write(const struct stored *stored,
					      const struct rules *rules, const struct flow *flow)
{
	for (const struct field_write *write =
		     map_get(&stored->writes, record_of(flow->input_id)->name);
	     write; write = write->next) {
		struct taint taint = flow->taint;
		taint.safe |= write->safe;
		if (record_reads(flow->input_id, write->field) && !(taint.safe & flow->flaw->bit) &&
		    !is_harmless(rules, &taint, flow->flaw))
			return write;
	}
	return NULL;
}

void stored_open(struct stored *stored, struct flows *flows)
{
	vec_each (flow, &flows->items) {
		const struct field_write *write =
			flow->status == FLOW_LATENT && flow->severity_if_stored >= 0 &&
					record_of(flow->input_id)
				? unsafe_write(stored, flows->project->rules, flow)
				: NULL;
		if (!write)
			continue;
		flow->status = FLOW_OPEN;
		flow->gravity = 1;
		if (flows->project->tree != TREE_HEAD)
			continue;
		strings_add(&stored->written_in, write->entry);
		struct finding *finding = &flow->finding;
		finding->severity = (enum severity)flow->severity_if_stored;
		finding_add_evidence(finding, write->path, write->line,
				     "Request data is written to the field");
		struct evidence *steps = finding->evidence.items,
				first = steps[finding->evidence.len - 1];
		if (finding->evidence.len == FINDING_MAX_EVIDENCE)
			continue;
		memmove(steps + 1, steps, (finding->evidence.len - 1) * sizeof(*steps));
		steps[0] = first;
	}
}

void stored_release(struct stored *stored)
{
	map_release(&stored->writes);
	map_release(&stored->wanted);
	map_release(&stored->hashing);
	strings_release(&stored->files);
	strings_release(&stored->written_in);
	arena_release(&stored->arena);
}
