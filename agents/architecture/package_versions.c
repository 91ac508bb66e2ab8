/* How the change moves a project's direct dependencies, for the summary's table. */
#include "agents/architecture/checks.h"
#include "agents/ecosystem/ecosystem.h"
#include "agents/ecosystem/lockfile.h"
#include "agents/job/pattern.h"

struct version {
	const char *name, *text; /* the text is "" when it is not known */
	uint32_t line;
	bool is_floor;     /* any later one will do */
	bool allows_minor; /* or any later one of that major version, as with `~> 2.0` */
};

/* What one file says on one side. */
struct listing {
	struct map versions; /* by the squeezed name */
	struct map pinned;   /* every "NAME VERSION" */
	size_t pins;
	bool unreadable;
};

struct row {
	const char *path, *name, *change, *from, *to;
};

struct table {
	struct index *index;
	VEC(struct row) rows;
	struct map seen;
	struct causes downgrades;
};

static struct version *version_in(struct index *index, struct listing *listing, const char *name)
{
	auto_free char *key = package_name_squeeze(name);
	struct map_entry *entry = map_insert(&listing->versions, key, strlen(key));
	if (!entry->value) {
		struct version *version = entry->value =
			arena_alloc(&index->arena, sizeof(*version));
		*version = (struct version){.name = arena_copy(&index->arena, name, strlen(name)),
					    .text = ""};
	}
	return entry->value;
}

/* A range starts at the first number after the name, in every kind of manifest. */
static void read_requirements(struct listing *listing, const struct package *package)
{
	struct index *index = package->index;
	auto_free char *copy = xstrdup(source_text(package->manifest));
	auto_vec VEC(const char *) lines = {0};
	for (char *rest = copy, *line; (line = strsep(&rest, "\n"));)
		vec_push(&lines, line);
	listing->unreadable |= package->unreadable;
	vec_each (requirement, &package->requirements) {
		const char *line =
			requirement->line - 1 < lines.len ? lines.items[requirement->line - 1] : "";
		if (strstr(line, "// indirect"))
			continue;
		struct version *version = version_in(index, listing, requirement->name);
		const char *after = strstr(line, requirement->name);
		after = after ? after + strlen(requirement->name) : "";
		auto_vec match_list found = {0};
		pattern_match_all(&found, &index->arena,
				  "\\A(?:\\[[\\w, -]*\\])?[\\s\"':,=]*(?:\\{ *version *= "
				  "*\")?(~>|[~^>=]*) *v?(\\d+(?:\\.\\w+)*(?:-[\\w.-]+)?)",
				  after, strnlen(after, KIB));
		version->line = version->line ? version->line : requirement->line;
		if (found.len && !*version->text)
			*version = (struct version){
				version->name, found.items[0].groups[2], requirement->line,
				*found.items[0].groups[1] == '>',
				words_contain("~> ~=", found.items[0].groups[1]) &&
					pattern_is_in("\\A\\d+\\.\\d+\\z",
						      found.items[0].groups[2])};
	}
}

/* Of several versions of one package, the latest stands for it. */
static void read_pins(struct listing *listing, struct source *file, bool only_declared)
{
	struct index *index = file->view->index;
	auto_error struct error unread = {0};
	auto_lockfile struct lockfile lock = {0};
	lockfile_open(&lock, file->path);
	if (!lock.format)
		return;
	listing->unreadable |=
		!file_is_text(file->file) ||
		lockfile_read(&lock, source_text(file), strlen(source_text(file)), &unread) < 0;
	listing->pins = lock.pins.len;
	vec_each (pin, &lock.pins) {
		auto_free char *key = package_name_squeeze(pin->name);
		if (pin->source != PIN_REGISTRY ||
		    (only_declared && !map_get(&listing->versions, key)))
			continue;
		struct version *version = version_in(index, listing, pin->name);
		auto_free char *pinned = xformat("%s %s", pin->name, pin->version);
		map_put(&listing->pinned, pinned, version);
		if (!*version->text ||
		    lock.registry->compare_versions(pin->version, version->text) > 0)
			*version = (struct version){
				version->name,
				arena_copy(&index->arena, pin->version, strlen(pin->version)),
				pin->line, false, false};
	}
}

static void read_listing(struct listing *listing, struct source *file)
{
	const struct package *package = source_package(file);
	if (package)
		read_requirements(listing, package);
	if (file)
		read_pins(listing, file, package);
}

static bool add_row(struct table *table, struct source *file, const char *change,
		    const struct version *old, const struct version *now)
{
	const char *name = now ? now->name : old->name;
	auto_free char *squeezed = package_name_squeeze(name);
	auto_free char *key = xformat("%s %s", change, squeezed);
	if (map_get(&table->seen, key))
		return false;
	map_put(&table->seen, key, table);
	vec_push(&table->rows, (struct row){file->path, name, change, old ? old->text : NULL,
					    now ? now->text : NULL});
	return true;
}

static void compare_versions(struct table *table, struct source *file,
			     const struct registry *registry, const struct version *old,
			     const struct version *now)
{
	if (!*old->text || !*now->text)
		return;
	int order = registry->compare_versions(now->text, old->text);
	if (order > 0 && strtol(now->text, NULL, 10) != strtol(old->text, NULL, 10))
		add_row(table, file, "major", old, now);
	/* A lower floor only allows more, and `2.1` is a range that holds `2.1.4`. */
	bool is_wider =
		now->is_floor ||
		(now->allows_minor && strtol(now->text, NULL, 10) == strtol(old->text, NULL, 10)) ||
		(text_starts_with(old->text, now->text) && old->text[strlen(now->text)] == '.') ||
		pattern_is_in("\\.[xX]", now->text);
	if (order >= 0 || is_wider || !add_row(table, file, "downgraded", old, now))
		return;
	struct finding finding = remark("architecture/dependency-downgrade", SEVERITY_MEDIUM, file,
					now->line, 0, now->name);
	finding.message =
		xformat("`%s` goes back from `%s` to `%s`.", now->name, old->text, now->text);
	finding.fix =
		xstrdup("If a merge or an old lock file did this, restore the later version.");
	causes_add(&table->downgrades, file->path, &finding, now->name);
}

static void list_direct(struct source *lock, const struct registry *registry,
			struct listing *direct)
{
	for (enum family family = 0; family < FAMILY_COUNT; family++)
		if (ecosystem_of(family)->registry == registry)
			vec_each (package, view_packages(lock->view, family))
				if (path_is_under(package->manifest->path, source_folder(lock)))
					read_requirements(direct, package);
}

static void compare_file(struct table *table, struct source *file)
{
	const struct package *package = source_package(file);
	auto_lockfile struct lockfile lock = {0};
	lockfile_open(&lock, file->path);
	const struct registry *registry =
		package ? ecosystem_of(package->family)->registry : lock.registry;
	if (!registry)
		return;
	struct listing before = {0}, after = {0}, direct = {0};
	read_listing(&before, source_counterpart(file));
	read_listing(&after, file);
	if (!package)
		list_direct(file, registry, &direct);
	bool is_read = !before.unreadable && !after.unreadable;
	if (is_read && !package && before.pins != after.pins)
		vec_push(&table->rows,
			 (struct row){file->path, "", "total",
				      arena_format(&table->index->arena, "%zu", before.pins),
				      arena_format(&table->index->arena, "%zu", after.pins)});
	map_each (entry, &after.versions) {
		const struct version *old = map_get(&before.versions, entry->key);
		const struct version *now = entry->value;
		auto_free char *pinned = xformat("%s %s", now->name, now->text);
		/* It was there already; only a later copy, which another package needed, is gone.
		 */
		if (map_get(&before.pinned, pinned))
			continue;
		if (is_read && old && (package || map_get(&direct.versions, entry->key)))
			compare_versions(table, file, registry, old, entry->value);
		else if (is_read && package)
			add_row(table, file, "added", NULL, entry->value);
	}
	map_each (entry, &before.versions)
		if (is_read && package && !map_get(&after.versions, entry->key))
			add_row(table, file, "removed", entry->value, NULL);
	map_release(&before.versions);
	map_release(&after.versions);
	map_release(&direct.versions);
	map_release(&before.pinned);
	map_release(&after.pinned);
}

void check_package_versions(struct index *index)
{
	static const char *const order[] = {"downgraded", "total", "major", "added", "removed"};
	struct table table = {.index = index};
	/* Manifests first, so that a finding stands where people edit. */
	for (int pass = 0; index->base.count && pass < 2; pass++) {
		for (size_t i = 0; i < index->job->change_count; i++) {
			struct source *file = view_find(&index->head, index->job->changes[i].path);
			if (file && (source_package(file) != NULL) == (pass == 0) &&
			    !(source_path_traits(file) &
			      (TRAIT_FIXTURE | TRAIT_VENDORED | TRAIT_IGNORED)))
				compare_file(&table, file);
		}
	}
	for (size_t i = 0; i < COUNT_OF(order); i++)
		vec_each (row, &table.rows)
			if (text_equal(row->change, order[i]))
				job_report_package(index->job, row->path, row->name, row->change,
						   row->from, row->to);
	causes_send(index, &table.downgrades);
	vec_release(&table.rows);
	map_release(&table.seen);
}
